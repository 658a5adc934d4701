cli_sources += files('issuer.c', 'login.c', 'login_commands.c', 'oidc.c', 'site.c')
