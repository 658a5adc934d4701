cli_sources += files(
  'copy.c',
  'export_dir.c',
  'links.c',
)
