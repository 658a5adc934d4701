"""Audit records that could not be written are reported, and leave a gap in the log."""

import os
import signal

import pytest
from escfs_harness import BASE, ENV, define, eventually, secret
from etcd_server import Etcd
from fault_support import SmallDisk, opens

pytestmark = pytest.mark.embedded


@pytest.fixture
def disk(escfs):
    disk = SmallDisk(escfs)
    escfs.store = disk.path / "store"
    escfs.init(ENV, define(a=secret("kept")))
    return disk


def lost(escfs, *flags, **options):
    printed = escfs("audit", "--event", "gap", *flags, **options).stdout
    return [int(line.split("count=")[1].split()[0]) for line in printed.splitlines()]


def read_and_unmount(escfs, mount):
    for _ in range(3):
        assert (mount / ENV / "a").read_text() == "kept"
    mount.expected_status = 1
    assert "audit records" in escfs.fails("unmount", mount.path)
    assert not mount.is_mounted()
    escfs.mounts.clear()


def test_an_unmount_on_a_full_disk(escfs, disk):
    mount = escfs.mount()
    disk.fill()
    read_and_unmount(escfs, mount)
    assert escfs.names() == [ENV]
    disk.make_room()
    escfs.init(BASE, define())
    gap, create = escfs.events()[-2:]
    assert (gap["event"], create["event"]) == ("gap", "create") and gap["count"] >= 3
    assert len(lost(escfs)) == 1
    escfs("audit", "verify")


def test_an_unmount_while_etcd_is_away(escfs):
    etcd = escfs.cleanup.enter_context(Etcd())
    escfs.store = etcd.new_store()
    escfs.write("config/config.yaml", "etcd: {timeout: 1s}\n")
    escfs.init(ENV, define(a=secret("kept")))
    mount = escfs.mount()
    (mount / ENV / "a").read_text()
    etcd.members[0].kill()
    read_and_unmount(escfs, mount)
    mount.daemon.wait()
    etcd.members[0].start()
    escfs.write("config/config.yaml", "")
    assert lost(escfs)[0] >= 3


def test_an_unmount_of_a_service_on_a_full_disk(escfs, disk, start_server):
    escfs.store = escfs.directory / "served"
    escfs.init(ENV, define(a=secret("kept")))
    client = {"env": {"ESCFS_STORE": start_server().socket_url, "ESCFS_CONFIG_DIR": disk.path}}
    mount = escfs.mount(**client)
    disk.fill()
    read_and_unmount(escfs, mount)
    disk.make_room()
    assert lost(escfs, "--local", **client)[0] >= 3


@pytest.mark.parametrize("how", ["stopped", "killed"])
def test_a_server_that_ends_on_a_full_disk(escfs, disk, start_server, how):
    api = start_server()
    disk.fill()
    escfs.values(ENV, env={"ESCFS_STORE": api.socket_url})
    eventually(lambda: api.get("/healthz", token=None).status == 503)
    api.expected_status = 1
    api.kill() if how == "killed" else api.stop()
    disk.make_room()
    assert lost(escfs) == [1]


def test_a_worker_that_is_killed_loses_nothing(escfs, disk):
    mount = escfs.mount()
    disk.fill()
    (mount / ENV / "a").read_text()
    eventually(lambda: mount.status(None)["health"] != "ok")
    os.kill(mount.status(None)["worker_pid"], signal.SIGKILL)
    disk.make_room()
    eventually(lambda: opens(escfs) == 1)
    mount.close()
    assert lost(escfs) == [] and not list(escfs.store.glob("unwritten*"))


def test_what_works_on_a_disk_that_was_full_beforehand(escfs, disk):
    disk.fill()
    assert escfs.names() == [ENV]
    assert "warning" in escfs("backup", "copy").stderr
    read_and_unmount(escfs, escfs.mount("-o", "audit=lossy"))
    disk.make_room()
    assert sum(lost(escfs)) >= 4
    restored = {"env": {"ESCFS_STORE": escfs.directory / "restored"}}
    escfs("restore", "copy", **restored)
    assert escfs.values(ENV, **restored) == {"a": "kept"}
