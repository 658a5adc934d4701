cli_sources += files(
  'address.c',
  'config.c',
  'connect.c',
  'credentials.c',
  'login.c',
  'logout.c',
  'renewal.c',
)
