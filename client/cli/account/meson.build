cli_sources += files('connect.c', 'credentials.c')
