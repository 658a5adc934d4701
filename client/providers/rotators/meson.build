provider_sources += files(
  'passphrase.c',
  'password.c',
  'pg_tls.c',
  'postgres.c',
  'words.c',
)
if pq.found()
  provider_sources += files('host.c', 'pg_session.c', 'role.c')
else
  provider_sources += files('role_absent.c')
endif
provider_needs += pq.partial_dependency(compile_args: true)
