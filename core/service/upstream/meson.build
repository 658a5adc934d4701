upstream_sources = files('change.c', 'identity.c', 'values.c')
