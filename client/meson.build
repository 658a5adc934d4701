subdir('http')
subdir('providers')
subdir('etcd')
subdir('kms')
subdir('remote')

# These are parts of the command, and of no library.
cli_sources = []
subdir('os')
subdir('config')
subdir('export')
subdir('cli')
