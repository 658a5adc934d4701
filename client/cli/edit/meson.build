cli_sources += files(
  'env_rm.c',
  'env_save.c',
)
