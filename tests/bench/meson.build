executable('file_loop', 'file_loop.c', include_directories: top)
executable('http_loop', 'http_loop.c', include_directories: top, dependencies: curl)
executable('parse_yaml', 'parse_yaml.c', dependencies: yaml)
