"""Real servers on loopback. A test that uses one is marked `servers`."""

import pytest
from real_servers import Moto, Vault


@pytest.fixture(scope="session")
def vault():
    """Shared, so give what you make in it a name of its own."""
    with Vault() as server:
        yield server


@pytest.fixture(scope="session")
def moto():
    """Shared too. It checks signatures; `moto.login` may do anything."""
    with Moto() as server:
        yield server
