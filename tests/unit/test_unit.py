"""Runs each of the C unit tests in a process and a directory of its own.

Those of the store run once more on etcd; with --engine etcd, so do all that open a store.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("ESCFS_BUILD", Path(__file__).parents[2] / "build")).resolve()
UNIT = BUILD / "tests" / "unit" / "unit"
STORE_TESTS = re.findall(r"^TEST\((\w+)", Path(__file__).with_name("store.c").read_text(), re.M)


def run(name, directory, **variables):
    options = {"cwd": directory, "env": {**os.environ, **variables}, "timeout": 60}
    done = subprocess.run([UNIT, name], capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("name", sorted(subprocess.check_output([UNIT], text=True).split()))
def test_unit(name, tmp_path, request):
    run(name, tmp_path)
    engine = request.config.getoption("--engine")
    if (tmp_path / "store").exists() and (engine == "etcd" or not engine and name in STORE_TESTS):
        store = request.getfixturevalue("etcd").new_store()
        (tmp_path / "again").mkdir()
        run(name, tmp_path / "again", ESCFS_UNIT_ETCD=store)
        assert store.exists()
