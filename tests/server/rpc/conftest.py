import pytest

pytest.register_assert_rewrite("rpc_support")

from api_server import api, start_server  # noqa: E402, F401
