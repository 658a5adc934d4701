rotation_sources = files('hold.c', 'journal.c', 'rotate.c')
service_needs += jansson
