"""These tests are small by default; scripts/stress runs them at full size."""


import pytest

pytest.register_assert_rewrite("fault_support")

from api_server import api, start_server  # noqa: E402, F401
