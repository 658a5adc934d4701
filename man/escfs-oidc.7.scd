escfs-oidc(7)
