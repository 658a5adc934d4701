"""A full etcd, a service with a full disk, and a full disk under a mount of a service.

test_faults_disk.py has the same for a store in a directory.
"""

import contextlib
import errno
import os
import re
import signal

import pytest
import store_kinds
from escfs_harness import BASE, ENV, MIB, define, errno_of, eventually, secret
from etcd_server import Etcd, encode
from fault_support import CHANGES, FULL, SmallDisk, opens, save
from store_kinds import on

pytestmark = pytest.mark.embedded
escfs, kind = store_kinds.escfs, store_kinds.kind

NO_ROOM = re.compile(f"{FULL.pattern}|database space exceeded")


class SmallEtcd:
    def __init__(self, escfs):
        self.etcd = escfs.cleanup.enter_context(Etcd("--quota-backend-bytes", str(2 * MIB)))
        escfs.store = self.etcd.new_store()

    def fill(self):
        with contextlib.suppress(AssertionError):
            while True:
                self.etcd("kv/put", key=encode("filler"), value=encode(bytes(MIB // 4)))
        eventually(lambda: self.etcd("maintenance/alarm").get("alarms"))

    def make_room(self):
        deleted = self.etcd("kv/deleterange", key=encode("filler"))
        self.etcd("kv/compaction", revision=deleted["header"]["revision"], physical=True)
        self.etcd("maintenance/defragment")
        for alarm in self.etcd("maintenance/alarm")["alarms"]:
            self.etcd("maintenance/alarm", action="DEACTIVATE", **alarm)


@pytest.fixture
def room(escfs, kind):
    """What the store is kept in. It holds ENV."""
    room = (SmallEtcd if kind == "etcd" else SmallDisk)(escfs)
    if kind != "etcd":
        escfs.store = room.path / "store"
    escfs.init(ENV, define(a=secret("kept")))
    return room


def assert_recovers(escfs, mount):
    eventually(lambda: mount.status(None)["health"] == "ok")
    assert escfs.values(ENV) == {"a": "kept"} and BASE not in escfs.names()
    save(mount, define(a=secret("next")))
    assert escfs.values(f"{ENV}@3") == {"a": "next"}
    escfs("audit", "verify")


def read_across_a_kill_and_a_reload(escfs, mount):
    """Three times in all."""
    assert (mount / ENV / "a").read_text() == "kept"
    os.kill(mount.status(None)["worker_pid"], signal.SIGKILL)
    eventually(lambda: mount.status(None)["counters"]["restarts"])
    assert (mount / ENV / "a").read_text() == "kept"
    escfs("mount", "--reload", mount.path)
    assert (mount / ENV / "a").read_text() == "kept"


@on("etcd", "service")
def test_a_store_with_no_room(escfs, room):
    mount = escfs.mount()
    before = escfs.contents()
    room.fill()
    for command in CHANGES:
        done = escfs.finish(escfs.start(*command), status=1)
        assert NO_ROOM.search(done.stderr), command
    assert errno_of(save, mount, define(a=secret("refused"))) == errno.ENOSPC
    assert errno_of((mount / "myorg/app/new").mkdir) == errno.ENOSPC
    assert errno_of((mount / ENV / ".esc/tags/stable").write_text, "2") == errno.ENOSPC
    read_across_a_kill_and_a_reload(escfs, mount)

    room.make_room()
    eventually(lambda: opens(escfs, path=f"{ENV}/a") == 3)
    assert escfs.contents() == before
    assert_recovers(escfs, mount)


@on("service")
def test_a_host_with_no_room_for_its_log_of_a_service(escfs):
    escfs.init(ENV, define(a=secret("kept")))
    disk = SmallDisk(escfs)
    escfs.config = disk.path  # the server keeps its own; this host's state goes with it
    mount = escfs.mount()
    disk.fill()
    assert errno_of((mount / ENV).chmod, 0o755) == errno.ENOSPC
    read_across_a_kill_and_a_reload(escfs, mount)
    eventually(lambda: mount.status(None)["problems"] == ["the audit log cannot be written"])

    disk.make_room()
    eventually(lambda: opens(escfs, path=f"{ENV}/a") == 3)
    assert (mount / ENV).stat().st_mode & 0o777 == 0o700
    assert_recovers(escfs, mount)
