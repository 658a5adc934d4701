from api_server import api, start_server  # noqa: F401
