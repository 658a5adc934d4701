provider_sources += files('login.c', 'secrets.c')
