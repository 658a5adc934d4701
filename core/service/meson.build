service_needs = [source, view]
# These stand without a store.
resolver_sources = files('lease.c', 'program.c', 'provider.c', 'reply.c', 'resolve.c', 'runner.c')
subdir('oidc')
subdir('rotation')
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
    'cache.c',
    'catalog.c',
    'clone.c',
    'context.c',
    'dependents.c',
    'env.c',
    'evaluation.c',
    'grant.c',
    'guard.c',
    'label.c',
    'meta.c',
    'open.c',
    'referrer.c',
    'rejection.c',
    'save.c',
    'service.c',
    'snapshot.c',
    'steps.c',
    'transaction.c',
    'tree.c',
    'tree_write.c',
    'version.c',
    oidc_sources,
    resolver_sources,
    rotation_sources,
    dependencies: service_needs,
  ),
)
