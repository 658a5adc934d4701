installed = get_option('prefix') / get_option('bindir') / 'escfs'

configure_file(
  input: 'escfs.service.in',
  output: 'escfs.service',
  configuration: {'escfs': installed},
  install_dir: 'lib/systemd/system',
)

if event.found() and event_openssl.found()
  configure_file(
    input: 'escfs-serve.service.in',
    output: 'escfs-serve.service',
    configuration: {'escfs': installed},
    install_dir: 'lib/systemd/system',
  )
  install_data('escfs-serve.socket', install_dir: 'lib/systemd/system')
endif

# mount(8) looks in /sbin alone. Any other prefix may be a user's, who cannot write there.
helper_dir = get_option('mount_helper_dir')
if helper_dir == ''
  helper_dir = get_option('prefix') == '/usr/local' ? '/sbin' : get_option('sbindir')
endif

# The second is for the type that the kernel shows, which a remount without an fstab line uses.
foreach name : ['mount.escfs', 'mount.fuse.escfs']
  install_symlink(name, pointing_to: installed, install_dir: helper_dir)
endforeach
