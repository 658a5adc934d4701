import pytest

pytest.register_assert_rewrite("rest_support", "shapes")

from rest_support import Client  # noqa: E402

from api_server import Server  # noqa: E402


@pytest.fixture
def rest(escfs):
    """A client of a server of its own, as the store's owner."""
    return Client(Server(escfs))


@pytest.fixture
def plugin(escfs):
    """plugin(SCRIPT) makes a shell script the provider, and the rotator, `plug`."""

    def install(script):
        escfs.write("config/providers/plug", f"#!/bin/sh\ncat >/dev/null\n{script}\n").chmod(0o755)

    return install
