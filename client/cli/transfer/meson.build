cli_sources += files('backup.c', 'migrate.c', 'restore.c')
