cli_sources += files('master.c')
