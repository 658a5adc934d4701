escfs-plugins(7)
