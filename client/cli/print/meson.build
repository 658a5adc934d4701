cli_sources += files('account.c', 'json_out.c', 'mark.c', 'table.c')
