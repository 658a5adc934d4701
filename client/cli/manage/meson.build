cli_sources += files(
  'audit.c',
  'env_ls.c',
  'version.c',
)
