upstream_sources = files('calls.c', 'change.c', 'grants.c', 'identity.c', 'values.c')
