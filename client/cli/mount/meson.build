cli_sources += files('daemon.c', 'mount.c', 'status.c')
