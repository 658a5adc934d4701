"""These tests borrow from those of etcd, of the mount and of the installed system."""

import sys
from pathlib import Path

import pytest

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("etcd", "mount", "system")]
pytest.register_assert_rewrite("serve_support")

from api_server import api, start_server  # noqa: E402, F401
