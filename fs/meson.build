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

fs_needs = [service, fuse]
fs = declare_dependency(
  dependencies: fs_needs,
  link_with: static_library(
    'fs',
    'options.c',
    'cache/acl.c',
    'cache/attr.c',
    'cache/evict.c',
    'cache/inotify.c',
    'cache/invalidate.c',
    'cache/resolve.c',
    'daemon/control.c',
    'daemon/mountpoint.c',
    'daemon/status.c',
    'daemon/supervisor.c',
    'daemon/worker.c',
    'daemon/worker_procs.c',
    'ops/create.c',
    'ops/dirops.c',
    'ops/lookup.c',
    'ops/mutation.c',
    'ops/open.c',
    'ops/ops.c',
    'ops/permissions.c',
    'ops/read.c',
    'ops/write.c',
    'ops/writers.c',
    'ops/xattr.c',
    'request/caller.c',
    'request/kernel.c',
    'request/notify_thread.c',
    'request/process.c',
    'request/queue.c',
    'request/requests.c',
    'request/trace.c',
    'shm/entry.c',
    'shm/inode.c',
    'shm/quota.c',
    'shm/recover.c',
    'shm/retry.c',
    'shm/shared.c',
    'shm/shm_alloc.c',
    'shm/slots.c',
    'shm/write_buffer.c',
    c_args: fuse_args,
    dependencies: fs_needs,
  ),
)
