upstream_sources = files('change.c', 'values.c')
