"""These tests borrow the plug-ins of the mount's tests, and PostgreSQL from those of rotation."""

import sys
from pathlib import Path

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("mount", "rotation")]

from test_postgres import postgres  # noqa: E402, F401
