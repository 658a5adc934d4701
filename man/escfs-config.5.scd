escfs-config(5)
