api_needs = [service]
if event.found() and event_openssl.found()
  api_needs += event.partial_dependency(compile_args: true)
  server_sources = files(
    'http/answer.c',
    'http/connection.c',
    'http/decode.c',
    'http/dynlib.c',
    'http/listener.c',
    'http/login.c',
    'http/peer.c',
    'http/request.c',
    'http/routes.c',
    'http/server.c',
    'http/tls.c',
  )
else
  server_sources = files('http/disabled.c')
endif

api = declare_dependency(
  dependencies: api_needs,
  link_with: static_library(
    'api',
    'esc/audit.c',
    'esc/call.c',
    'esc/diagnostics.c',
    'esc/environment.c',
    'esc/label.c',
    'esc/listing.c',
    'esc/open.c',
    'esc/rotation.c',
    'esc/routes.c',
    'esc/schedule.c',
    'esc/shape.c',
    'esc/unknown_inputs.c',
    'esc/version.c',
    'http/throttle.c',
    'rpc/protocol.c',
    'rpc/routes.c',
    server_sources,
    dependencies: api_needs,
  ),
)
