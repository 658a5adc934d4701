"""The last release of escfs, for tests across versions. `scripts/test --all` builds it."""

import os
from pathlib import Path

import pytest

# The one reason to skip that ESCFS_NO_SKIPS=1 allows. A clone can fetch its history instead.
NOT_A_CLONE = "needs the last release, which is built from git history, and this is not a clone"


def released_binary():
    path = os.environ.get("ESCFS_RELEASED")
    assert path, "scripts/test --all builds the last release, and sets ESCFS_RELEASED"
    if os.path.exists(path):
        return Path(path)
    if not (Path(__file__).parents[2] / ".git").exists():
        pytest.skip(NOT_A_CLONE)
    pytest.skip("needs the last release, whose commit this clone lacks: git fetch --unshallow")
