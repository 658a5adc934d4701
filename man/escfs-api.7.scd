escfs-api(7)

# NAME

escfs-api - the routes of escfs serve
