provider_sources += files('api.c', 'login.c', 'secrets.c')
