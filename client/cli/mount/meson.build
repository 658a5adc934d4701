cli_sources += files('daemon.c', 'fstab.c', 'helper.c', 'mount.c', 'running.c', 'status.c')
