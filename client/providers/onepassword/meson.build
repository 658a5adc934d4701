provider_sources += files('secrets.c')
