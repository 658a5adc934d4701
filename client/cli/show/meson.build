cli_sources += files(
  'eval.c',
  'open.c',
)
