etcd_needs = [http, store, jansson]
etcd = declare_dependency(
  dependencies: etcd_needs,
  link_with: static_library(
    'etcd',
    'commit.c',
    'etcd.c',
    'feed.c',
    'gateway.c',
    'guards.c',
    'range.c',
    'settings.c',
    'space.c',
    'watcher.c',
    'wire.c',
    'writes.c',
    dependencies: etcd_needs,
  ),
)
