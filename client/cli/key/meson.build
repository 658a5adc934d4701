cli_sources += files('master.c', 'rotate.c', 'section.c', 'show.c', 'target.c')
