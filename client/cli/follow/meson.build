cli_sources += files(
  'copy.c',
  'export.c',
  'feed.c',
  'links.c',
  'shelf.c',
  'survey.c',
  'watch.c',
)
