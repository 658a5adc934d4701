"""Every open through a mount is recorded."""

import errno
import os
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote_to_bytes

import pytest
from escfs_harness import (
    ALICE,
    BASE,
    ENV,
    TEAM,
    define,
    errno_of,
    eventually,
    need_fuse,
    tool,
    user,
)


def opens(escfs, name=ENV, **fields):
    return sum(event["count"] for event in escfs.events(name, event="open", **fields))


def test_a_record_says_who_opened_what(escfs, mount):
    escfs.init(ENV, define(db={"a": 1}))
    escfs.tag(f"{ENV}@stable")
    escfs.edit(ENV, define(db={"a": 2}))
    (mount / ENV).chmod(0o755)
    cat = escfs.spawn("cat", mount / ENV / "@stable/db/a", **{**user(ALICE), "group": TEAM})
    assert cat.communicate()[0] == "1"
    mount.unmount()
    (event,) = escfs.events(ENV, event="open")
    assert event == {
        "time": event["time"],
        "event": "open",
        "outcome": "ok",
        "path": f"{ENV}/@stable/db/a",
        "revision": 2,
        "count": 1,
        "host": socket.gethostname(),
        "uid": ALICE,
        "gid": TEAM,
        "pid": cat.pid,
        "exe": os.path.realpath(shutil.which("cat")),
    }
    assert event["time"] > escfs.events(ENV, event="save")[0]["time"]


def test_records_are_written_while_mounted(escfs, mount):
    escfs.init(ENV, define(a=1))
    (mount / ENV / ".esc/values.json").read_text()
    eventually(lambda: opens(escfs, path=f"{ENV}/.esc/values.json") == 1)


def test_repeats_fold_into_counts_that_add_up(escfs, mount):
    escfs.init(ENV, define(a=1, b=1))
    for name in "aab" * 1000:
        (mount / ENV / name).read_bytes()
    mount.unmount()
    assert [opens(escfs, path=f"{ENV}/{name}") for name in "ab"] == [2000, 1000]
    assert len(escfs.events(ENV)) < 1000


def test_an_open_that_finds_a_change_counts_once(escfs, mount):
    escfs("env", "init", ENV)
    for n in range(2, 12):
        escfs.edit(ENV, define(a=n, same=0))
        assert (mount / ENV / "a").read_text() == str(n)
        assert (mount / ENV / "same").read_text() == "0"
    mount.unmount()
    for name in "a", "same":
        events = escfs.events(ENV, path=f"{ENV}/{name}")
        assert [(e["revision"], e["count"]) for e in events] == [(n, 1) for n in range(2, 12)]


def test_stat_and_listing_are_not_opens(escfs, mount):
    escfs.init(ENV, define(db={"a": 1}))
    tool("ls", "-lR", mount.path)
    mount.unmount()
    assert opens(escfs) == 0


def test_a_thread_is_recorded_as_its_process(escfs, mount):
    escfs.init(ENV, define(a=1))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (mount / ENV / "a").read_text(), range(40)))
    mount.unmount()
    assert opens(escfs, pid=os.getpid(), exe=os.path.realpath(sys.executable)) == 40


def test_a_process_that_becomes_another_program_is_recorded_as_each(escfs, mount):
    escfs.init(ENV, define(a=1))
    tool("sh", "-c", ': < "$0"; exec cat "$0"', mount / ENV / "a")
    mount.unmount()
    programs = [os.path.realpath(shutil.which(name)) for name in ("sh", "cat")]
    assert [event["exe"] for event in escfs.events(ENV, event="open")] == programs


def test_the_log_of_an_import_has_reads_through_its_importers(escfs, mount):
    escfs.init(BASE, define(a=1))
    escfs.init("myorg/lib/middle", define("lib/base"))
    escfs.init("myorg/lib/unrelated", define(a=1))
    escfs.init(ENV, define("lib/middle"))
    (mount / ENV / "a").read_text()
    mount.unmount()
    assert opens(escfs, BASE, path=f"{ENV}/a") == opens(escfs, "myorg/lib/middle") == 1
    assert opens(escfs, "myorg/lib/unrelated") == 0


@pytest.mark.parametrize("known", [False, True], ids=["new name", "known name"])
@pytest.mark.parametrize("name", ["a", ".esc/values.json"])
def test_a_failed_open_is_recorded(escfs, mount, name, known):
    escfs.init(BASE, define(a=1))
    escfs.init(ENV, define("lib/base"))
    if known:
        (mount / ENV / name).stat()
    escfs.remove(BASE)
    assert errno_of((mount / ENV / name).read_text) == errno.EIO
    mount.unmount()
    assert opens(escfs) == opens(escfs, outcome="error", path=f"{ENV}/{name}") == 1


def test_a_change_of_access_is_recorded_at_once(escfs, mount):
    escfs.init(ENV, define(a=1))
    (mount / ENV).chmod(0o750)
    mount.kill()
    assert len(escfs.events(ENV, event="access", outcome="ok", pid=os.getpid())) == 1


def test_odd_bytes_in_the_name_of_a_program_forge_no_line(escfs, mount):
    escfs.init(ENV, define(a=1))
    program = escfs.directory / os.fsdecode(b'odd "\n\x1b\xff end')
    shutil.copy(shutil.which("bash"), program)
    tool(program, "-c", ': < "$0"', mount / ENV / "a")
    mount.unmount()
    (event,) = escfs.events(ENV, event="open")
    assert unquote_to_bytes(event["exe"]) == bytes(program)
    text = escfs("audit", ENV).stdout
    assert text.count("\n") == 2 and "\x1b" not in text


class TestFullDisk:
    # Deep, long and distinct paths do not fold, and fill the buffer in few opens.
    PARENTS = ["p" * 250] * 12
    KEYS = [f"k{n}" for n in range(6000)]

    @pytest.fixture
    def disk(self, escfs):
        need_fuse()
        disk = escfs.new_directory()
        tool("mount", "-t", "tmpfs", "-o", "size=64m", "none", disk)
        escfs.store = disk / "store"
        values = dict.fromkeys(self.KEYS, 1)
        for parent in self.PARENTS:
            values = {parent: values}
        escfs.init(ENV, define(**values))
        return disk

    def open_all_while_full(self, disk, mount):
        """The errno of each open."""
        directory = mount / ENV / "/".join(self.PARENTS)
        assert len(os.listdir(directory)) == len(self.KEYS)
        assert errno_of((disk / "filler").write_bytes, bytes(64 << 20)) == errno.ENOSPC
        try:
            return [errno_of((directory / key).read_bytes) for key in self.KEYS]
        finally:
            (disk / "filler").unlink()

    def test_strict_refuses_what_it_cannot_record(self, escfs, disk):
        mount = escfs.mount()
        results = self.open_all_while_full(disk, mount)
        assert set(results) == {0, errno.EIO}
        assert "audit log" in mount.log()
        eventually(lambda: errno_of((mount / ENV / ".esc/values.json").read_bytes) == 0)
        mount.unmount()
        assert opens(escfs, outcome="ok") == results.count(0) + 1

    def test_lossy_serves_and_records_the_gap(self, escfs, disk):
        mount = escfs.mount("-o", "allow_other,audit=lossy")
        assert set(self.open_all_while_full(disk, mount)) == {0}
        mount.unmount()
        lost = sum(event["count"] for event in escfs.events(ENV, event="gap"))
        assert lost > 0
        assert opens(escfs) + lost == len(self.KEYS)
