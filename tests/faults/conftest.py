"""These tests are small by default; scripts/stress runs them at full size."""

import sys
from pathlib import Path

import pytest

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("cli", "mount", "rotation")]
pytest.register_assert_rewrite("fault_support")

from api_server import api, start_server  # noqa: E402, F401
