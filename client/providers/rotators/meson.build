provider_sources += files('generate.c', 'passphrase.c', 'password.c', 'postgres.c', 'words.c')
provider_sources += pq.found() ? files('host.c', 'libpq.c', 'role.c') : files('role_absent.c')
provider_needs += pq.partial_dependency(compile_args: true)
