import pytest
from tcp_proxy import proxy_to


@pytest.fixture
def engine():
    return "etcd"


@pytest.fixture
def proxy(escfs):
    return proxy_to(escfs)
