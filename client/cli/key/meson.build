cli_sources += files('master.c', 'open.c', 'rotate.c', 'section.c', 'show.c', 'target.c')
