executable('file_loop', 'file_loop.c', include_directories: top)
executable('parse_yaml', 'parse_yaml.c', dependencies: yaml)
