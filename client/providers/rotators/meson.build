provider_sources += files('generate.c', 'passphrase.c', 'password.c', 'postgres.c', 'words.c')
provider_sources += pq.found() ? files('host.c', 'role.c') : files('role_absent.c')
provider_needs += pq
