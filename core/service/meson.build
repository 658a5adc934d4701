service_needs = [source, view]
# These stand without a store.
resolver_sources = files('lease.c', 'program.c', 'provider.c', 'reply.c', 'resolve.c', 'runner.c')
subdir('oidc')
subdir('rotation')
subdir('token')
subdir('session')
subdir('transfer')
subdir('upstream')
service = declare_dependency(
  dependencies: service_needs,
  link_with: static_library(
    'service',
    'access.c',
    'admit.c',
    'apply.c',
    'audit.c',
    'backlog.c',
    'batch.c',
    'browse.c',
    'cache.c',
    'catalog.c',
    'census.c',
    'clone.c',
    'context.c',
    'dependents.c',
    'descent.c',
    'desk.c',
    'env.c',
    'env_file.c',
    'evaluation.c',
    'feed.c',
    'flush.c',
    'follow.c',
    'grant.c',
    'guard.c',
    'imports.c',
    'label.c',
    'layer.c',
    'meta.c',
    'open.c',
    'org.c',
    'referrer.c',
    'rejection.c',
    'save.c',
    'service.c',
    'snapshot.c',
    'steps.c',
    'transaction.c',
    'tree.c',
    'tree_write.c',
    'uuid.c',
    'version.c',
    'waker.c',
    oidc_sources,
    resolver_sources,
    rotation_sources,
    session_sources,
    token_sources,
    transfer_sources,
    upstream_sources,
    dependencies: service_needs,
  ),
)
