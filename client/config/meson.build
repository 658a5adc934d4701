cli_sources += files(
  'client.c',
  'config_file.c',
  'credentials.c',
  'local_state.c',
  'master_key.c',
  'master_key_section.c',
  'settings.c',
  'store.c',
  'token_refresh.c',
)
