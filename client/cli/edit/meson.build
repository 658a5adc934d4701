cli_sources += files(
  'confirm.c',
  'editor.c',
  'env_import.c',
  'env_rm.c',
  'env_save.c',
  'env_set.c',
  'input.c',
  'session.c',
  'upsert.c',
)
