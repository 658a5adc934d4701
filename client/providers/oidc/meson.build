provider_sources += files('token.c')
