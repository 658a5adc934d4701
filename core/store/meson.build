store_needs = [base, sqlite]
store = declare_dependency(
  dependencies: store_needs,
  link_with: static_library(
    'store',
    'change_counter.c',
    'filesystem.c',
    'sql.c',
    'sqlite.c',
    'store.c',
    'upgrade_lock.c',
    dependencies: store_needs,
  ),
)
