cli_sources += files('backup.c', 'check.c', 'format.c', 'migrate.c', 'restore.c', 'upgrade.c')
