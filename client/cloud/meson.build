cloud_needs = [api, http]
cloud_sources = files('editing.c', 'precheck.c')
subdir('link')
subdir('mirror')
subdir('native')
subdir('rest')
cloud = declare_dependency(
  dependencies: cloud_needs,
  link_with: static_library('cloud', cloud_sources, dependencies: cloud_needs),
)
