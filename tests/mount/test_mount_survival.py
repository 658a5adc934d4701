"""The mount outlives its worker."""

import errno
import os
import random
import shutil
import signal
import sys
import threading
import time
from pathlib import Path

import pytest
import store_kinds
from escfs_harness import (
    ALICE,
    ENV,
    define,
    errno_of,
    eventually,
    need_namespaces,
    secret,
    tool,
    user,
)
from plugins import Upstream
from racing_reader import content
from store_kinds import on, unheard

pytestmark = pytest.mark.embedded
escfs, kind = store_kinds.escfs, store_kinds.kind

KILLS = 30
READER = Path(__file__).with_name("racing_reader.py")
LAST = 9999999

# Opens a file until its input ends, and prints how often.
COUNTER = """
import select, sys
count = 0
while not select.select([0], [], [], 0)[0]:
    with open(sys.argv[1]) as file:
        assert file.read() == "steady"
    count += 1
print(count)
"""


# Makes directories until its input ends, and prints how many.
MAKER = """
import os, select, sys
count = 0
while not select.select([0], [], [], 0)[0]:
    os.mkdir(f"{sys.argv[1]}/new{count}")
    count += 1
print(count)
"""


def version(number):
    return define(dir={"v": content(number)}, steady=secret("steady"), pad="-" * 300000)


class Writer(threading.Thread):
    """Saves one version after another through the mount, in each of the ways that tools do."""

    def __init__(self, workspace):
        super().__init__()
        self.workspace, self.saved, self.stopping, self.failure = workspace, 0, False, None

    def save(self, number):
        text, target = version(number), self.workspace / "definition.yaml"
        if number % 3 == 0:
            target.write_text(text)
        elif number % 3 == 1:
            (self.workspace / "next").write_text(text)
            (self.workspace / "next").rename(target)
        else:
            with open(os.open(target, os.O_WRONLY | os.O_TRUNC | os.O_APPEND), "wb", 0) as file:
                for start in range(0, len(text), 9000):
                    file.write(text[start : start + 9000].encode())

    def run(self):
        try:
            while not self.stopping:
                self.save(self.saved + 1)
                self.saved += 1
        except OSError as error:
            self.failure = error


def test_nothing_is_lost_across_30_kills_under_load(escfs, mount):
    escfs.init(ENV, version(0))
    prod = mount / ENV
    folder, single = escfs.bind(prod / "dir"), escfs.bind(prod / "steady")
    races = [("read", prod / "dir/v"), ("mmap", prod / "dir/v"), ("read", folder / "v")]
    readers = [escfs.spawn(sys.executable, READER, *race, str(LAST)) for race in races]
    counters = [escfs.spawn(sys.executable, "-c", COUNTER, p) for p in (prod / "steady", single)]
    assert [reader.stdout.readline() for reader in readers] == ["ready\n"] * len(races)
    writer = Writer(prod / ".esc")
    pauses = random.Random(1)
    with open(prod / "dir/v", "rb", 0) as held:
        writer.start()
        try:
            for _ in range(KILLS):
                time.sleep(pauses.uniform(0.02, 0.08))
                mount.kill_worker()
                os.posix_fadvise(held.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                assert os.pread(held.fileno(), 99999, 0).decode() == content(0)
            eventually(lambda: writer.saved > 3 or writer.failure)
        finally:
            writer.stopping = True
            writer.join()
    assert writer.failure is None
    escfs.edit(ENV, version(LAST))
    assert [reader.wait(60) for reader in readers] == [0] * len(races)
    opens = sum(int(counter.communicate("")[0]) for counter in counters)

    assert (prod / ".esc/revision").read_text() == f"{writer.saved + 3}\n"
    for number in range(writer.saved + 1):
        assert (prod / f"@{number + 2}/dir/v").read_text() == content(number)
    counts = mount.status()["counters"]
    assert (counts["restarts"], counts["requests_given_up"]) == (KILLS, 0)
    assert counts["requests_replayed"] > 0
    tool("sync", mount.path)
    logged = sum(event["count"] for event in escfs.events(ENV, path=f"{ENV}/steady"))
    assert opens <= logged <= opens + KILLS * len(counters)
    escfs("audit", "verify")


def test_an_environment_made_across_a_kill_is_its_makers(escfs, mount):
    escfs.init(ENV, define(a="1"))
    project = mount / "myorg/app"
    project.chmod(0o777)
    maker = escfs.spawn("/usr/bin/python3", "-IS", "-c", MAKER, project, **user(ALICE))
    pauses = random.Random(1)
    for _ in range(KILLS // 3):
        time.sleep(pauses.uniform(0.02, 0.06))
        mount.kill_worker()
    count = int(maker.communicate("")[0])
    assert [path.stat().st_uid for path in project.glob("new*")] == [ALICE] * count != []


def test_what_changed_while_no_worker_was_there_is_seen(escfs, mount):
    escfs.init(ENV, define(a="old", same="1"))
    tool("setfacl", "-m", f"u:{ALICE}:rx", mount / ENV)
    assert tool("cat", mount / ENV / "a", **user(ALICE)).stdout == "old"
    before = (mount / ENV / "same").stat()
    pid = mount.status()["worker_pid"]
    os.kill(pid, signal.SIGSTOP)
    unheard(escfs, "env", "set", ENV, "a", "newer")
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: (mount / ENV / "a").stat().st_size == len("newer"))
    assert tool("cat", mount / ENV / "a", **user(ALICE)).stdout == "newer"
    after = (mount / ENV / "same").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_write_and_a_scratch_file_go_on(escfs, mount):
    escfs.init(ENV, define(a=1))
    (mount / ENV / ".esc/notes").write_text("kept")
    with open(mount / ENV / ".esc/definition.yaml", "wb", 0) as file:
        file.write(b"values:\n")
        mount.kill_worker()
        file.write(b"  a: 2\n")
    assert (mount / ENV / "a").read_text() == "2"
    assert (mount / ENV / ".esc/notes").read_text() == "kept"


def test_a_reader_waiting_for_a_provider_is_served_by_the_next_worker(escfs, mount):
    upstream = Upstream(escfs, "slow", "late")
    escfs.init(ENV, define(k=upstream(), typed="is ${k}"))
    upstream.hold()
    reader, doomed = (escfs.spawn("cat", mount / ENV / name) for name in ("typed", "k"))
    eventually(lambda: mount.status()["waiting_requests"] == 2)
    mount.kill_worker()
    escfs("mount", "--reload", mount.path)
    doomed.terminate()
    assert doomed.wait(10) == -signal.SIGTERM
    upstream.release()
    assert reader.communicate()[0] == "is late"


@on("directory", "etcd")  # with a service, the plug-in is not a child of the worker
@pytest.mark.parametrize("name, tries", [("ABRT", 3), ("KILL", 33)])
def test_a_request_that_keeps_crashing_the_worker_is_failed(escfs, mount, name, tries):
    escfs.write("config/providers/fatal", f"#!/bin/sh\nkill -{name} $PPID; sleep 2\n").chmod(0o755)
    escfs.init(ENV, define(plain="1", bad={"fn::open::fatal": {}}))
    assert errno_of((mount / ENV / "bad").read_bytes) == errno.EIO
    counts = mount.status()["counters"]
    assert (counts["restarts"], counts["requests_given_up"]) == (tries, 1)
    assert (mount / ENV / "plain").read_text() == "1"


def test_with_no_worker_to_be_had_requests_fail_and_later_recover(escfs, mount):
    escfs.init(ENV, define(a="1"))
    assert (mount / ENV / "a").read_text() == "1"
    pid = mount.status()["worker_pid"]
    config = escfs.write("config/config.yaml", "nonsense: 1\n")
    os.kill(pid, signal.SIGKILL)
    status = eventually(lambda: (now := mount.status(None))["worker_pid"] is None and now)
    assert status["health"] == "down" and "nonsense" in mount.log()
    assert errno_of((mount / ENV / "a").read_bytes) == errno.EIO
    config.unlink()
    eventually(lambda: mount.status(None)["health"] == "ok")
    assert (mount / ENV / "a").read_text() == "1"


def test_a_reload_moves_to_a_new_binary_and_configuration(escfs, kind, mount):
    """A service runs the plug-ins, under its own configuration and leases."""
    upstream = Upstream(escfs, "up", "v-CALL")
    escfs.init(ENV, define(steady="steady", k=upstream()))
    folder = escfs.bind(mount / ENV)
    counter = escfs.spawn(sys.executable, "-c", COUNTER, folder / "steady")
    assert (folder / "k").read_text() == "v-1"
    escfs.binary, old = Path(shutil.copy(escfs.binary, escfs.directory / "upgraded")), escfs.binary
    escfs("mount", "--reload", mount.path, "-o", "ttl=0")
    escfs.binary = old
    for _ in range(2):
        assert os.readlink(f"/proc/{mount.status()['worker_pid']}/exe").endswith("/upgraded")
        first, second = ((folder / "k").read_text() for _ in range(2))
        assert (first == second) == (kind == "service")
        mount.kill_worker()

    escfs.write("config/config.yaml", "plugins: {up: {environments: [myorg/other/*]}}\n")
    escfs("mount", "--reload", mount.path)
    assert errno_of((folder / "k").read_bytes) == (0 if kind == "service" else errno.EIO)
    assert int(counter.communicate("")[0]) > 0
    assert mount.status()["counters"]["reloads"] == 2


def test_a_bad_reload_changes_nothing(escfs, mount):
    pid = mount.status()["worker_pid"]
    assert "cannot set the option ro" in escfs.fails(
        "mount", "--reload", "-o", "ro", mount.path, status=2
    )
    assert "permission denied" in escfs.fails("mount", "--reload", mount.path, **user(ALICE))
    config = escfs.write("config/config.yaml", "nonsense: 1\n")
    assert 'unknown setting "nonsense"' in escfs.fails("mount", "--reload", mount.path)
    config.unlink()

    ours = escfs.binary.read_bytes()
    theirs = escfs.write("other", ours.replace(b"escfs layout ", b"escfs layout#"))
    theirs.chmod(0o755)
    done = tool(theirs, "mount", "--reload", mount.path, check=False)
    assert done.returncode == 1 and "shared layout" in done.stderr
    assert mount.status()["worker_pid"] == pid


def test_mount_clears_what_a_killed_supervisor_left(escfs, mount):
    escfs.init(ENV, define(a="1"))
    with open(mount / ENV / "a"):
        mount.kill(spare_worker=True)
        again = escfs.mount(path=mount.path)
    assert (again / ENV / "a").read_text() == "1"
    assert "already mounted" in escfs.fails("mount", mount.path)
    again.unmount()
    assert len(escfs.events(ENV, path=f"{ENV}/a")) == 2


@on("directory", "etcd")  # a service's providers show as one session
def test_status(escfs, mount):
    good, bad = Upstream(escfs, "good", "canary", ttl=600), Upstream(escfs, "bad", "x")
    bad.fail()
    escfs.init(ENV, define(a="is ${good}", good=good(), b="is ${bad}", bad=bad()))
    (mount / ENV / "a").read_text()
    errno_of((mount / ENV / "b").read_text)
    status = mount.status()
    assert (status["health"], status["supervisor_pid"]) == ("ok", mount.daemon.pid)
    assert Path(f"/proc/{status['worker_pid']}/comm").read_text() == "escfs\n"
    wanted = {"opens": 1, "opens_failed": 1, "provider_calls": 2, "provider_failures": 1}
    assert wanted.items() <= status["counters"].items()
    held, failing = status["leases"]
    assert (held["environment"], held["provider"], held["state"]) == (ENV, "good", "held")
    assert 0 < held["renews_in"] <= 300 < held["expires_in"] and failing["state"] == "failing"

    text = escfs("status", mount.path).stdout
    assert f"worker pid: {status['worker_pid']}\n" in text and ENV in text and "canary" not in text
    metrics = escfs("status", mount.path, "--output", "prometheus").stdout.splitlines()
    assert "# TYPE escfs_opens_total counter" in metrics
    assert f'escfs_opens_total{{mountpoint="{mount.path}"}} 1' in metrics
    assert "permission denied" in escfs.fails("status", mount.path, **user(ALICE))
    assert "not mounted" in escfs.fails("status", escfs.directory)


def test_a_containers_root_cannot_reload(escfs, mount):
    need_namespaces()
    theirs = shutil.copy(escfs.binary, escfs.directory / "from-the-container")
    inside = ("unshare", "--mount", "--pid", "--fork", "--mount-proc")
    powerless = ("setpriv", "--bounding-set=-all", "--inh-caps=-all")
    done = tool(*inside, *powerless, theirs, "mount", "--reload", mount.path, check=False)
    running = os.readlink(f"/proc/{mount.status()['worker_pid']}/exe")
    assert (done.returncode, running) == (1, str(escfs.binary))


def test_a_stop_just_after_a_crash_loses_no_audit_record(escfs, mount):
    escfs.init(ENV, define(a="1"))
    worker = mount.status()["worker_pid"]
    (mount / ENV / "a").read_text()
    os.kill(worker, signal.SIGKILL)
    mount.daemon.terminate()
    assert mount.daemon.wait(30) == 0
    assert escfs.events(ENV, path=f"{ENV}/a")


def test_a_write_that_the_supervisor_failed_spoils_the_draft(escfs, mount):
    escfs.init(ENV, define(a="0", b="0", c="0"))
    fd = os.open(mount / ENV / ".esc/definition.yaml", os.O_WRONLY | os.O_TRUNC)
    os.write(fd, b"values:\n  a: 1\n")
    worker = mount.status()["worker_pid"]
    config = escfs.write("config/config.yaml", "nonsense: 1\n")
    os.kill(worker, signal.SIGKILL)
    assert errno_of(os.write, fd, b"  b: 1\n") == errno.EIO
    config.unlink()
    eventually(lambda: not errno_of(os.statvfs, mount.path))
    errno_of(os.close, fd)
    assert escfs.values(ENV) == {"a": "0", "b": "0", "c": "0"}


def test_a_replayed_rename_that_saves_nothing_fails(escfs, mount):
    escfs.init(ENV, define(a="0"))
    meta = mount / ENV / ".esc"
    text = define("lib/missing", **{f"k{i}": i for i in range(200000)})
    (meta / "next").write_text(text)
    assert errno_of(os.rename, meta / "next", meta / "definition.yaml") != 0
    killer = threading.Timer(0.01, os.kill, (mount.status()["worker_pid"], signal.SIGKILL))
    killer.start()
    result = errno_of(os.rename, meta / "next", meta / "definition.yaml")
    killer.join()
    assert mount.status()["counters"]["requests_replayed"]
    assert result != 0


def test_a_worker_that_dies_during_a_slow_reload_is_replaced(escfs, mount):
    escfs.init(ENV, define(a="1"))
    worker = mount.status()["worker_pid"]
    config = escfs.config / "config.yaml"
    os.mkfifo(config)  # the new worker waits on it
    reload = escfs.start("mount", "--reload", mount.path)
    with open(config, "w"):
        config.unlink()
        os.kill(worker, signal.SIGKILL)
        assert "too slow" in escfs.finish(reload, status=1).stderr
    assert (mount / ENV / "a").read_text() == "1"


def test_a_reload_does_not_cut_short_the_wait_for_a_bound_files_readers(escfs, mount):
    escfs.init(ENV, define(a="old"))
    single = escfs.bind(mount / ENV / "a")
    worker = mount.status()["worker_pid"]
    with open(single, "rb", 0) as held:
        escfs("env", "set", ENV, "a", "NEW-NEW")
        deadline = time.monotonic() + 0.15  # of the 200 ms that other readers are given
        opener = escfs.spawn("cat", single)
        wchan = Path(f"/proc/{opener.pid}/wchan")
        eventually(lambda: opener.poll() is not None or "request_wait" in wchan.read_text())
        os.kill(worker, signal.SIGTERM)
        time.sleep(0.03)
        os.posix_fadvise(held.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        in_time = time.monotonic() < deadline
        assert os.pread(held.fileno(), 3, 0) == b"old" or not in_time
    assert opener.communicate()[0] == "NEW-NEW"
