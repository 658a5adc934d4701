"""These tests borrow from those of backups and of rotation."""

import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("kept_stores")

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("transfer", "rotation")]
