upstream_sources = files('change.c', 'grants.c', 'identity.c', 'values.c')
