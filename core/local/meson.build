local_needs = [source, store, jansson]
local = declare_dependency(
  dependencies: local_needs,
  link_with: static_library(
    'local',
    'chain.c',
    'change.c',
    'datakey.c',
    'event.c',
    'grant.c',
    'layout.c',
    'local.c',
    'log_check.c',
    'log_read.c',
    'meta.c',
    'note.c',
    'record.c',
    'revision.c',
    'rewrap.c',
    dependencies: local_needs,
  ),
)
