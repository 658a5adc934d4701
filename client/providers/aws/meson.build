provider_sources += files('iam.c', 'login.c', 'parameter_store.c', 'secrets.c')
