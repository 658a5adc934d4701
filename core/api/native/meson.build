api_sources += files(
  'coder.c',
  'names.c',
  'orders.c',
  'protocol.c',
  'records.c',
  'reports.c',
  'routes.c',
  'steps.c',
  'values.c',
)
