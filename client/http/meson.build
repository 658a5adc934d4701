http_needs = [lang, curl]
http = declare_dependency(
  dependencies: http_needs,
  link_with: static_library('http', 'network.c', dependencies: http_needs),
)
