base_needs = [crypto, dl, threads]
base = declare_dependency(
  include_directories: top,
  dependencies: base_needs,
  link_with: static_library(
    'base',
    'arena.c',
    'backoff.c',
    'base64.c',
    'buf.c',
    'digest.c',
    'duration.c',
    'err.c',
    'file.c',
    'library.c',
    'map.c',
    'proc.c',
    'secure.c',
    'str.c',
    'stranger.c',
    'suggest.c',
    'thread.c',
    'user.c',
    'utf8.c',
    include_directories: top,
    implicit_include_directories: false,  # or limits.h would hide the system's
    dependencies: base_needs,
  ),
)
