provider_sources += files('api.c', 'iam.c', 'login.c', 'parameter_store.c', 'partition.c', 'secrets.c', 'xml.c')
