escfs-providers(7)
