lang_driver = executable(
  'driver',
  'driver.c',
  'doubles.c',
  'report.c',
  dependencies: service,
)
