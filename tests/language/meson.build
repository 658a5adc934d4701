executable(
  'driver',
  'driver.c',
  'doubles.c',
  'report.c',
  '../../core/service/resolve.c',
  dependencies: lang,
)
