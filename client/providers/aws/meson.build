provider_sources += files('api.c', 'iam.c', 'login.c', 'parameter_store.c', 'secrets.c', 'xml.c')
