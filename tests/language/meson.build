lang_driver = executable(
  'driver',
  'driver.c',
  'doubles.c',
  'report.c',
  resolver_sources,
  dependencies: lang,
)
