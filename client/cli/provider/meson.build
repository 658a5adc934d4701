cli_sources += files('issuer.c')
