http_needs = [lang, curl.partial_dependency(compile_args: true)]
http = declare_dependency(
  dependencies: http_needs,
  link_with: static_library(
    'http',
    'address.c',
    'http.c',
    'libcurl.c',
    'network.c',
    'options.c',
    'section.c',
    'sigv4.c',
    'transfer.c',
    'url.c',
    dependencies: http_needs,
  ),
)
