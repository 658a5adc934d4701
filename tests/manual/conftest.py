import pytest

pytest.register_assert_rewrite("fresh_host", "manual_pages")

from fresh_host import FreshHost, private_network  # noqa: E402


@pytest.fixture
def host(escfs):
    """Ask for it before any server, which must be in its network."""
    escfs.cleanup.enter_context(private_network())
    return FreshHost(escfs)
