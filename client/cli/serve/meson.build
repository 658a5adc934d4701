cli_sources += files('serve.c', 'token.c')
