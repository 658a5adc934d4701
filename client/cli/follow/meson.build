cli_sources += files(
  'bound.c',
  'copy.c',
  'export.c',
  'feed.c',
  'links.c',
  'shelf.c',
  'survey.c',
  'watch.c',
)
