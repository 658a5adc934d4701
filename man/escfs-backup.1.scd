escfs-backup(1)

# NAME

escfs-backup - copy a store
