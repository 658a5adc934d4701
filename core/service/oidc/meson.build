oidc_sources = files('keyring.c', 'rsa.c', 'subject.c', 'token.c')
