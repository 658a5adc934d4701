escfs-key(1)

# NAME

escfs-key - the master key
