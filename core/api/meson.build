api_needs = [service, jansson]
api_sources = []
subdir('native')
subdir('rest')
subdir('server')
api = declare_dependency(
  dependencies: api_needs,
  link_with: static_library('api', api_sources, dependencies: api_needs),
)
