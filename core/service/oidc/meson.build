oidc_sources = files()
