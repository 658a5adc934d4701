"""Runs each of the C unit tests in a process and a directory of its own.

One that opens a store runs once more, with that store in etcd.
"""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("ESCFS_BUILD", Path(__file__).parents[2] / "build")).resolve()
UNIT = BUILD / "tests" / "unit" / "unit"


def run(name, directory, **variables):
    options = {"cwd": directory, "env": {**os.environ, **variables}, "timeout": 60}
    done = subprocess.run([UNIT, name], capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("name", sorted(subprocess.check_output([UNIT], text=True).split()))
def test_unit(name, tmp_path, request):
    run(name, tmp_path)
    if (tmp_path / "store").exists():
        store = request.getfixturevalue("etcd").new_store()
        (tmp_path / "again").mkdir()
        run(name, tmp_path / "again", ESCFS_UNIT_ETCD=store)
        assert store.exists()
