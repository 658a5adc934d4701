"""The call of the RPC that escfs-api(7) shows."""

from api_server import Server
from escfs_harness import ENV, define, tool
from manual_pages import block, steps


def test_calling_an_operation_with_curl(escfs):
    escfs.init(ENV, define(a=1))
    ((command, shown),) = steps(block("escfs-api", "--unix-socket /run/escfs.sock"))
    command = command.replace("/run/escfs.sock", str(Server(escfs).socket_path))
    assert tool("sh", "-c", command).stdout == shown.strip()
