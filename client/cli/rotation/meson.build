cli_sources += files('rotate.c', 'schedule.c')
