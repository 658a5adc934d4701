escfs-serve(1)

# NAME

escfs-serve - serve the ESC API
