cloud_sources += files('link.c')
