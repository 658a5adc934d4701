cli_sources += files('rotate.c')
