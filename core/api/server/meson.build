api_sources += files('throttle.c', 'workers.c')
if event.found() and event_openssl.found()
  api_needs += event.partial_dependency(compile_args: true)
  api_sources += files(
    'answer.c',
    'connection.c',
    'decode.c',
    'library.c',
    'listener.c',
    'login.c',
    'peer.c',
    'request.c',
    'routes.c',
    'server.c',
    'tls.c',
    'upload.c',
  )
else
  api_sources += files('absent.c')
endif
