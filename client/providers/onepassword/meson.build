provider_sources += files('connect.c', 'op.c', 'secrets.c')
