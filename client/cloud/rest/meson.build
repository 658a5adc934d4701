cloud_needs += providers
cloud_sources += files(
  'audit.c',
  'author.c',
  'change.c',
  'desk.c',
  'diagnostics.c',
  'listing.c',
  'record.c',
  'rotation.c',
  'save.c',
  'secrets.c',
  'talk.c',
  'user.c',
  'values.c',
)
