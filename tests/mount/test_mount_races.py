"""No torn, failed or backwards read under a rapid writer."""

import sys

import pytest
import racing_reader
from escfs_harness import COMMAND_SECONDS, ENV, define, need_namespaces
from racing_reader import content

SAVES = 80


# On etcd the harness waits for each change by `escfs status`, which gives none for such a daemon.
OUTSIDE = pytest.param("outside the daemon", marks=pytest.mark.embedded)


@pytest.mark.parametrize("way", ["by name", "directory bind", "file bind", OUTSIDE])
def test_readers_under_a_rapid_writer(escfs, way):
    escfs.init(ENV, define(db={"a": content(0)}))
    prefix, env = [], {}
    if way == "outside the daemon":
        # A daemon in a pid namespace of its own sees every caller as pid 0.
        need_namespaces()
        prefix = ["unshare", "--pid", "--kill-child"]
        env = {"ASAN_OPTIONS": "detect_leaks=0"}  # LeakSanitizer needs a /proc of that namespace
    path = escfs.mount(prefix=prefix, env=env) / ENV / "db/a"
    if way == "directory bind":
        path = escfs.bind(path.parent) / "a"
    elif way == "file bind":
        path = escfs.bind(path)
    race(escfs, path)


def test_readers_in_another_pid_namespace(escfs, mount):
    need_namespaces()
    escfs.init(ENV, define(db={"a": content(0)}))
    race(escfs, mount / ENV / "db/a", "unshare", "--pid", "--kill-child")


def race(escfs, path, *prefix):
    readers = [
        escfs.spawn(*prefix, sys.executable, racing_reader.__file__, method, path, str(SAVES))
        for method in ("read", "mmap", "read")
    ]
    for reader in readers:
        assert reader.stdout.readline() == "ready\n"
    for version in range(1, SAVES + 1):
        escfs.edit(ENV, define(db={"a": content(version)}))
        assert racing_reader.fetch("read", path).decode() == content(version)
    for reader in readers:
        seen = reader.communicate(timeout=COMMAND_SECONDS)[0].split()
        assert reader.returncode == 0
        assert len(seen) > 2
