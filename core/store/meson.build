store_needs = [base, sqlite]
store = declare_dependency(
  dependencies: store_needs,
  link_with: static_library(
    'store',
    'beacon.c',
    'embedded.c',
    'filesystem.c',
    'key.c',
    'keycache.c',
    'keyfile.c',
    'master.c',
    'reindex.c',
    'snapshot.c',
    'sql.c',
    'stamp.c',
    'store.c',
    'upgrade_lock.c',
    dependencies: store_needs,
  ),
)
