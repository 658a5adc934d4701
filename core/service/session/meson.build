session_sources = files('table.c')
