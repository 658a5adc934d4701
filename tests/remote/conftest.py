"""A host that mounts a service, and the two kinds of service."""

import pytest
from api_server import Server
from cloud_mock import start_cloud
from escfs_harness import Sandbox


class Host(Sandbox):
    """It has a configuration of its own, and no store."""

    variables = {}

    def start(self, *arguments, env=None, **options):
        return super().start(*arguments, env={**self.variables, **(env or {})}, **options)


class Escfs:
    """`escfs serve`, with as much of the mock's interface as both have."""

    def __init__(self, escfs):
        self.escfs, self.server = escfs, Server(escfs)
        self.token = self.server.new_token(name="host")
        self.variables = {"ESCFS_STORE": self.server.url, "PULUMI_ACCESS_TOKEN": self.token}

    def put(self, name, text):
        (self.escfs.edit if name in self.escfs.names() else self.escfs.init)(name, text)

    def tag(self, name, tag, revision):
        self.escfs.tag(f"{name}@{tag}", f"@{revision}")

    def restart(self):
        self.server = Server(self.escfs, port=self.server.port)


def joined(escfs, service):
    """Gives the service a `host`, which ends before it."""
    host = Host(escfs.binary)
    escfs.cleanup.enter_context(host.cleanup)
    host.variables, service.host = service.variables, host
    return service


@pytest.fixture
def cloud(escfs):
    return joined(escfs, start_cloud(escfs))


@pytest.fixture
def served(escfs):
    return joined(escfs, Escfs(escfs))


@pytest.fixture(params=["cloud", "served"])
def service(request):
    return request.getfixturevalue(request.param)
