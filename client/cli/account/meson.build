cli_sources += files('connect.c')
