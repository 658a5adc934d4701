"""With default settings, the audit log does not fill etcd."""

import os

import pytest
from escfs_harness import ENV, MIB, define
from etcd_server import Etcd


pytestmark = pytest.mark.embedded

QUOTA, NAMES, ROUNDS = 8 * MIB, 125, 60


def test_the_log_keeps_to_its_share(escfs):
    """Long paths, so that the records add up to more than the quota."""
    etcd = escfs.cleanup.enter_context(Etcd("--quota-backend-bytes", str(QUOTA)))
    escfs.store = etcd.new_store()
    tree = dict.fromkeys(map(str, range(NAMES)), "x")
    for _ in range(4):
        tree = {"d" * 250: tree}
    escfs.init(ENV, define(**tree))
    mount = escfs.mount()
    folder = os.open(mount / ENV / "/".join(["d" * 250] * 4), os.O_RDONLY)
    try:
        for _ in range(ROUNDS):
            for name in range(NAMES):
                os.close(os.open(str(name), os.O_RDONLY, dir_fd=folder))
            os.fsync(folder)
    finally:
        os.close(folder)
    mount.close()
    escfs.edit(ENV, define(a=1))
    assert not etcd("maintenance/alarm").get("alarms")
    events = escfs.events()
    assert escfs("audit", "verify").stdout.split()[-2] == str(len(events))
    assert any(event["event"] == "gap" and "etcd" in event["detail"] for event in events)
    assert sum(event["event"] == "open" for event in events) > NAMES
