cli_sources += files(
  'client.c',
  'config_edit.c',
  'config_file.c',
  'connect.c',
  'credentials.c',
  'local_state.c',
  'master_key.c',
  'master_key_section.c',
  'open_store.c',
  'settings.c',
  'store_format.c',
  'token_refresh.c',
)
