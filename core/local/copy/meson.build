copy = declare_dependency(
  dependencies: local,
  link_with: static_library(
    'copy',
    'backup.c',
    'frames.c',
    'owners.c',
    'restore.c',
    'sharing.c',
    dependencies: local,
  ),
)
