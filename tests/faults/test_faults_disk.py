"""A store that cannot be written: a clear error, nothing lost, and recovery once it can be."""

import errno
import os
import signal

import pytest
from escfs_harness import (
    BASE,
    ENV,
    define,
    errno_of,
    eventually,
    secret,
    tool,
)
from fault_support import CHANGES, FULL, SmallDisk, opens, save

pytestmark = pytest.mark.embedded


@pytest.fixture
def disk(escfs):
    """It has the store on it, which holds ENV."""
    disk = SmallDisk(escfs)
    escfs.store = disk.path / "store"
    escfs.init(ENV, define(a=secret("kept")))
    return disk


def assert_recovers(escfs):
    assert escfs.names() == [ENV]
    assert escfs.values(ENV) == {"a": "kept"}
    escfs.edit(ENV, define(a=secret("3")))
    assert escfs.values(f"{ENV}@3") == {"a": "3"}
    escfs("audit", "verify")
    assert escfs.sql("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("spare", [0, 36 * 1024], ids=["no room", "room to open it"])
def test_commands_on_a_full_disk(escfs, disk, spare):
    before = escfs.contents()
    disk.fill(spare)
    # A value is not shown if that cannot be recorded.
    for command in *CHANGES, ("key", "rotate"), ("open", ENV), ("run", ENV, "--", "echo", "ran"):
        assert FULL.search(escfs.fails(*command)), command
    disk.make_room()
    assert escfs.contents() == before
    assert_recovers(escfs)


def test_commands_on_a_read_only_disk(escfs, disk):
    before = escfs.contents()
    escfs.names()  # puts back the journal, which contents() removes
    disk.remount("ro")
    for command in *CHANGES, ("open", ENV):
        assert "Read-only file system" in escfs.fails(*command), command
    assert escfs.names() == [ENV]
    escfs("backup", escfs.directory / "backup")
    disk.remount("rw")
    assert escfs.contents() == before
    assert_recovers(escfs)
    restored = {"ESCFS_STORE": escfs.directory / "restored"}
    escfs("restore", escfs.directory / "backup", env=restored)
    assert escfs.values(ENV, env=restored) == {"a": "kept"}


def test_a_read_only_store_with_no_journal_is_refused(escfs, disk):
    """Another SQLite program removes the journal as it closes the database."""
    escfs.sql("SELECT 1 FROM item")
    disk.remount("ro")
    for command in *CHANGES, ("open", ENV), ("mount", escfs.new_directory()):
        assert "Read-only file system" in escfs.fails(*command), command
    assert "Read-only file system" in escfs.fails("serve", "--listen", "127.0.0.1:0")
    disk.remount("rw")
    assert_recovers(escfs)


def test_no_part_of_a_key_or_a_backup_is_left_on_a_full_disk(escfs, disk):
    other = {"ESCFS_STORE": escfs.directory / "other", "ESCFS_CONFIG_DIR": disk.path / "config"}
    disk.fill()
    assert FULL.search(escfs.fails("env", "init", ENV, env=other))
    assert FULL.search(escfs.fails("backup", disk.path / "backup"))
    assert {path.name for path in disk.path.iterdir()} <= {"store", "filler", "config"}
    disk.make_room()
    escfs.init(ENV, define(a=secret("b")), env=other)
    assert escfs.values(ENV, env=other) == {"a": "b"}


def test_a_result_that_cannot_be_written_is_a_failure(escfs):
    escfs.init(ENV, define(a=1))
    for command in ("open", ENV), ("env", "get", ENV), ("backup", "-"), ("audit",), ("env", "ls"):
        with open("/dev/full", "wb") as full:
            assert FULL.search(escfs(*command, stdout=full, status=1).stderr), command


def test_a_mount_on_a_full_disk(escfs, disk):
    mount = escfs.mount()
    disk.fill()
    assert errno_of(save, mount, define(a=2)) == errno.ENOSPC
    assert errno_of((mount / ENV).chmod, 0o755) == errno.ENOSPC
    assert errno_of((mount / "myorg/app/new").mkdir) == errno.ENOSPC
    assert errno_of((mount / ENV / ".esc/tags/stable").write_text, "2") == errno.ENOSPC
    for _ in range(5):
        assert (mount / ENV / "a").read_text() == "kept"
    eventually(lambda: mount.status(None)["problems"] == ["the audit log cannot be written"])
    assert FULL.search(mount.log())
    os.kill(mount.status(None)["worker_pid"], signal.SIGKILL)
    eventually(lambda: mount.status(None)["counters"]["restarts"])
    assert (mount / ENV / "a").read_text() == "kept"

    disk.make_room()
    eventually(lambda: opens(escfs, path=f"{ENV}/a") == 6)
    eventually(lambda: mount.status(None)["health"] == "ok")
    assert (mount / ENV).stat().st_mode & 0o777 == 0o700
    assert_recovers(escfs)
    assert (mount / ENV / "a").read_text() == "3"


def test_a_mount_that_stops_on_a_full_disk_says_what_is_lost(escfs, disk):
    mount = escfs.mount()
    disk.fill()
    (mount / ENV / "a").read_text()
    mount.expected_status = 1
    escfs.fails("unmount", mount.path)
    mount.close()
    assert "cannot write to the audit log" in mount.log()


@pytest.mark.parametrize("mode", ["strict", "lossy"])
def test_the_audit_buffer_fills(escfs, disk, mode):
    """Long paths, each opened once, so that the records are large and none folds."""
    tree = names = dict.fromkeys(map(str, range(2000)), "x")
    for _ in range(12):
        tree = {"d" * 250: tree}
    escfs.init(BASE, define(**tree))
    mount = escfs.mount("-o", f"audit={mode}")
    folder = os.open(mount / BASE / "/".join(["d" * 250] * 12), os.O_PATH)
    escfs.cleanup.callback(os.close, folder)

    def try_open(name):
        return errno_of(lambda: os.close(os.open(name, os.O_RDONLY, dir_fd=folder)))

    disk.fill()
    results = [try_open(name) for name in names]
    assert set(results) == ({0, errno.EIO} if mode == "strict" else {0})
    disk.remount("size=64m")
    eventually(lambda: mount.status(None)["health"] == "ok")

    def accounted_for():
        lost = sum(gap["count"] for gap in escfs.events(event="gap"))
        return opens(escfs, outcome="ok") + lost == results.count(0) and [lost]

    (lost,) = eventually(accounted_for)
    assert bool(lost) == (mode == "lossy")
    assert try_open("0") == 0


def test_a_server_on_a_full_disk(escfs, disk, start_server):
    api = start_server()
    client = {"env": {"ESCFS_STORE": api.socket_url}}
    before = escfs.contents()
    disk.fill()
    for command in CHANGES:
        assert FULL.search(escfs.fails(*command, **client)), command
    path = f"/api/esc/environments/{ENV}"
    answer = api.request("PATCH", path, define(a=2), token=None, connection=api.connect(True))
    assert answer.status >= 500 and FULL.search(answer.json()["message"])
    assert escfs.values(ENV, **client) == {"a": "kept"}
    eventually(lambda: api.get("/healthz", token=None).status == 503)

    disk.make_room()
    eventually(lambda: opens(escfs, path=ENV) == 1)
    eventually(lambda: api.get("/healthz", token=None).status == 200)
    assert escfs.contents() == before
    assert_recovers(escfs)
    escfs.edit(ENV, define(a=4), **client)


@pytest.mark.parametrize("way", ["mount", "serve"])
def test_a_store_that_turns_read_only_under_a_daemon(escfs, disk, start_server, way):
    """A file system with writers cannot be remounted, but its files can be made immutable."""
    if tool("chattr", "-i", escfs.store / "changes", check=False).returncode != 0:
        pytest.skip("needs a tmpfs that has file attributes")
    if way == "mount":
        mount = escfs.mount()
    else:
        client = {"env": {"ESCFS_STORE": start_server().socket_url}}
    tool("chattr", "+i", *escfs.store.iterdir())
    try:
        if way == "mount":
            assert errno_of(save, mount, define(a=2)) == errno.EIO
            assert (mount / ENV / "a").read_text() == "kept"
        else:
            assert str(escfs.store) in escfs.fails("env", "set", ENV, "a", "2", **client)
            assert escfs.values(ENV, **client) == {"a": "kept"}
    finally:
        tool("chattr", "-i", *escfs.store.iterdir())
    eventually(lambda: opens(escfs, path=f"{ENV}/a" if way == "mount" else ENV) == 1)
    assert_recovers(escfs)
