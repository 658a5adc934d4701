oidc_sources = files('discovery.c', 'keyring.c', 'keys.c', 'rsa.c', 'subject.c', 'token.c')
