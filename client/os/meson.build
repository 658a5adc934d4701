cli_sources += files(
  'child.c',
  'directory.c',
  'job.c',
  'private_dir.c',
  'relay.c',
  'replace.c',
)
