transfer_sources = files(
  'custody.c',
  'links.c',
  'migrate.c',
  'original.c',
  'provenance.c',
  'replica.c',
  'survey.c',
)
