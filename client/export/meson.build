cli_sources += files(
  'bind_mounts.c',
  'copy.c',
  'export_dir.c',
  'links.c',
)
