scdoc = find_program('scdoc', required: false)
pages = [
  'escfs.1',
  'escfs-api.7',
  'escfs-architecture.7',
  'escfs-backup.1',
  'escfs-changes.7',
  'escfs-check.1',
  'escfs-cloud.7',
  'escfs-config.5',
  'escfs-differences.7',
  'escfs-edit.1',
  'escfs-etcd.7',
  'escfs-key.1',
  'escfs-language.5',
  'escfs-manage.1',
  'escfs-mount.1',
  'escfs-oidc.7',
  'escfs-open.1',
  'escfs-performance.7',
  'escfs-plugins.7',
  'escfs-providers.7',
  'escfs-recipes.7',
  'escfs-rotation.7',
  'escfs-security.7',
  'escfs-serve.1',
  'escfs-tree.5',
  'escfs-upgrade.1',
  'escfs-watch.1',
]

foreach page : scdoc.found() ? pages : []
  custom_target(
    page,
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[1],
  )
endforeach
