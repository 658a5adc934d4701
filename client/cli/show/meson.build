cli_sources += files(
  '../private_dir.c',
  'eval.c',
  'open.c',
)
