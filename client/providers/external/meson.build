provider_sources += files('adapter.c')
