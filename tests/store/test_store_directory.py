"""What a store in a directory asks of its disk, and of the other processes that use it."""

import fcntl
import os
from pathlib import Path

import pytest
from escfs_harness import (
    ENV,
    define,
    detach,
    eventually,
    mount_points,
    need_fuse,
    secret,
    tool,
)

pytestmark = pytest.mark.embedded


def has_open(pid, path):
    links = Path(f"/proc/{pid}/fd").iterdir()
    return any(os.path.realpath(link) == str(path) for link in links)


def test_a_commit_and_its_checkpoint_hold_the_lock_that_other_writers_wait_for(escfs):
    """A definition of many pages, so that its commit ends with a checkpoint."""
    escfs.init(ENV, define(a=1))
    big = escfs.write("big.yaml", define(a=os.urandom(3 << 20).hex()))
    trace = escfs.directory / "trace"
    strace = ("strace", "-f", "-y", "-e", "trace=flock,pwrite64", "-o", trace)
    env = {"ASAN_OPTIONS": "detect_leaks=0"}
    escfs("env", "edit", ENV, "-f", big, prefix=strace, env=env)

    is_locked, locked_writes, journal_writes = False, 0, 0
    for line in trace.read_text().splitlines():
        if "flock(" in line and "/changes>" in line and line.endswith("= 0"):
            is_locked = "LOCK_EX" in line
        elif "/store.db-wal>" in line:
            assert is_locked
            journal_writes += 1
        elif "/store.db>" in line:
            locked_writes += is_locked
    assert journal_writes and locked_writes


def test_a_writer_waits_for_the_lock_and_a_reader_does_not(escfs):
    escfs.init(ENV, define(a=1))
    with (escfs.store / "changes").open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        writer = escfs.start("env", "version", "tag", f"{ENV}@stable")
        if os.geteuid() == 0:
            eventually(lambda: has_open(writer.pid, escfs.store / "changes"))
        for _ in range(5):
            assert escfs.names() == [ENV]
        assert writer.poll() is None
    escfs.finish(writer)
    assert escfs.values(f"{ENV}@stable") == {"a": 1}


def test_a_store_on_a_network_file_system_is_refused(escfs):
    need_fuse()
    escfs.init(ENV, define(a=secret("kept")))
    server = escfs.write("sftp", "#!/bin/sh\nexec /usr/lib/openssh/sftp-server\n")
    server.chmod(0o755)
    share = escfs.new_directory()
    escfs.spawn("sshfs", "-f", "-o", f"ssh_command={server}", f"here:{escfs.directory}", share)
    escfs.cleanup.callback(detach, share)
    eventually(lambda: share in mount_points())

    for store in share / "store", share / "new/store":
        message = escfs.fails("env", "init", "myorg/app/other", "--store", store)
        assert "network file system (fuse.sshfs)" in message
    assert not (escfs.directory / "new").exists()
    assert escfs.values(ENV) == {"a": "kept"}


def test_a_path_that_looks_like_a_uri(escfs):
    escfs.store = escfs.directory / "file:a?mode=memory#b %41"
    escfs.init(ENV, define(a=1))
    assert escfs.values(ENV) == {"a": 1}
    assert tool("find", escfs.directory, "-name", "store.db").stdout == f"{escfs.store}/store.db\n"
