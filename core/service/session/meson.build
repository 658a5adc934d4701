session_sources = files('session.c', 'table.c')
