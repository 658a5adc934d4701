cli_sources += files('backup.c', 'format.c', 'migrate.c', 'restore.c', 'upgrade.c')
