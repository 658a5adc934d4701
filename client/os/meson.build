cli_sources += files(
  'bind_mounts.c',
  'child.c',
  'daemon.c',
  'directory.c',
  'private_dir.c',
  'process_group.c',
  'relay.c',
  'replace.c',
  'report.c',
)
