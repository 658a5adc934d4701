escfs-cloud(7)

# NAME

escfs-cloud - use an ESC service
