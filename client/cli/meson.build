cli_sources = files(
  'args.c',
  'client.c',
  'colour.c',
  'daemon.c',
  'help.c',
  'io.c',
  'main.c',
  'mount.c',
  'pager.c',
  'reference.c',
  'report.c',
  'settings.c',
)
subdir('completion')
subdir('edit')
subdir('manage')
subdir('show')
