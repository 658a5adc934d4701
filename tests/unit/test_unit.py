"""Runs each of the C unit tests in a process and a directory of its own."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("ESCFS_BUILD", Path(__file__).parents[2] / "build")).resolve()
UNIT = BUILD / "tests" / "unit" / "unit"


@pytest.mark.parametrize("name", sorted(subprocess.check_output([UNIT], text=True).split()))
def test_unit(name, tmp_path):
    done = subprocess.run([UNIT, name], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
