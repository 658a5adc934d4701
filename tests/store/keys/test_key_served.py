"""Rotations beside a server that clones, and beside backups."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from api_server import Server
from key_tools import assert_settled, populate, remove_old_keys

pytestmark = pytest.mark.embedded


def test_clones_and_backups_made_during_rotations_open(escfs):
    values = populate(escfs, 10)
    served = {"env": {"ESCFS_STORE": Server(escfs).socket_url}}
    rounds = range(3)

    def clone(n):
        escfs("env", "clone", f"myorg/many/e{n}", f"many/copy{n}", **served)
        assert escfs.values("myorg/many/all", **served) == values

    with ThreadPoolExecutor() as pool:
        for n in rounds:
            jobs = pool.submit(clone, n), pool.submit(escfs, "backup", f"backup{n}")
            escfs("key", "rotate")
            for job in jobs:
                job.result()
    for n in rounds:
        restored = {"env": {"ESCFS_STORE": escfs.directory / f"restored{n}"}}
        escfs("restore", f"backup{n}", **restored)
        assert escfs.values("myorg/many/all", **restored) == values
    remove_old_keys(escfs)
    assert_settled(escfs, 11 + len(rounds))
    for n in rounds:
        assert escfs.values(f"myorg/many/copy{n}", **served) == {f"v{n}": f"secret {n}"}
