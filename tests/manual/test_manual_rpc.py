"""The call of the RPC that escfs-api(7) shows."""

from api_server import Server
from escfs_harness import ENV, define, tool
from manual_pages import example, steps


def test_calling_an_operation_with_curl(escfs):
    escfs.init(ENV, define(a=1))
    places = {"/run/escfs.sock": Server(escfs).socket_path, "localhost": "127.0.0.1"}
    ((command, shown),) = steps(example("escfs-api", "--unix-socket /run/escfs.sock", places))
    assert tool("sh", "-c", command).stdout == shown.strip()
