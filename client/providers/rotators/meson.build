provider_sources += files('passphrase.c', 'password.c', 'postgres.c')
