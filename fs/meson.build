fuse_args = ['-DFUSE_USE_VERSION=35']
fuse_header = '#include <fuse_lowlevel.h>'
# Both came after libfuse 3.10. Without them a mount is slower, but the same.
if cc.has_function('fuse_session_custom_io', prefix: fuse_header, args: fuse_args, dependencies: fuse)
  fuse_args += '-DHAVE_FUSE_CUSTOM_IO'
endif
if cc.compiles(
  fuse_header + '\nstruct fuse_file_info info = { .noflush = 1 };',
  name: 'noflush',
  args: fuse_args,
  dependencies: fuse,
)
  fuse_args += '-DHAVE_FUSE_NOFLUSH'
endif

fs_needs = [service, fuse, jansson]
fs = declare_dependency(
  dependencies: fs_needs,
  link_with: static_library(
    'fs',
    'acl.c',
    'aside.c',
    'attr.c',
    'caller.c',
    'change.c',
    'control.c',
    'create.c',
    'crew.c',
    'draft.c',
    'entry.c',
    'inode.c',
    'kernel.c',
    'lookup.c',
    'mountpoint.c',
    'names.c',
    'open.c',
    'ops.c',
    'options.c',
    'permissions.c',
    'pool.c',
    'process.c',
    'push.c',
    'queue.c',
    'quota.c',
    'read.c',
    'recover.c',
    'requests.c',
    'retry.c',
    'shared.c',
    'shed.c',
    'sighting.c',
    'slots.c',
    'status.c',
    'supervisor.c',
    'top.c',
    'watchers.c',
    'worker.c',
    'write.c',
    'writers.c',
    'xattr.c',
    c_args: fuse_args,
    dependencies: fs_needs,
  ),
)
