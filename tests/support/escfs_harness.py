"""Runs the escfs command and real mounts in a throwaway directory."""

import contextlib
import errno
import itertools
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

BUILD = Path(__file__).resolve().parents[2] / os.environ.get("ESCFS_BUILD", "build")
ENV = "myorg/app/prod"
BASE = "myorg/lib/base"
MIB = 1024 * 1024

# These end a hang. None of them is a claim about speed.
COMMAND_SECONDS = 120
MOUNT_SECONDS = 180
EVENTUALLY_SECONDS = 15

SANITIZER_REPORT = re.compile(r"\w+Sanitizer|: runtime error: ")
TOOL_ENVIRONMENT = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin", "LC_ALL": "C"}

# So that an item which a test changes passes for one that was written that way.
DROP_CHECKSUMS = """CREATE TEMP TRIGGER forge AFTER UPDATE OF key, value ON item
BEGIN UPDATE item SET version = version % (1 << 32) + 1 WHERE rowid = new.rowid; END"""

# Numeric ids, which need no account.
ALICE, BOB, CAROL, TEAM = 61001, 61002, 61003, 62001


def define(*imports, **values):
    """A definition with these imports and values."""
    members = {"imports": imports} if imports else {}
    return json.dumps({**members, "values": values}, ensure_ascii=False) + "\n"


def secret(text):
    return {"fn::secret": text}


def unmerged(name):
    return {name: {"merge": False}}


def user(uid, *groups):
    """Keywords that run a process as this user, whose own group has the same number."""
    need_root()
    return {"user": uid, "group": uid, "extra_groups": list(groups)}


def need_root():
    if os.geteuid() != 0:
        pytest.skip("needs root")


def need_fuse():
    need_root()
    try:
        os.close(os.open("/dev/fuse", os.O_RDWR))
    except OSError as error:
        pytest.skip(f"needs /dev/fuse: {error.strerror}")


def need_namespaces():
    need_root()
    done = tool("unshare", "--mount", "--pid", "--fork", "true", check=False)
    if done.returncode != 0:
        pytest.skip(f"needs namespaces: {done.stderr}")


def tool(*command, check=True, **options):
    """Runs a program other than escfs."""
    options = {"env": TOOL_ENVIRONMENT, "cwd": "/", "timeout": COMMAND_SECONDS, **options}
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stderr
    return done


def eventually(condition):
    deadline = time.monotonic() + EVENTUALLY_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)
    return result


def errno_of(function, *arguments):
    """0 if the call succeeds."""
    try:
        function(*arguments)
    except OSError as error:
        return error.errno
    return 0


def can_read(path, who, program="cat"):
    """False only for a lack of permission; any other failure fails the test."""
    done = tool(program, path, check=False, **who)
    assert done.returncode == 0 or "Permission denied" in done.stderr, done.stderr
    return done.returncode == 0


def read_tree(path):
    """A file's bytes, or a dictionary of a directory's listed entries."""
    if path.is_dir():
        return {entry.name: read_tree(entry) for entry in path.iterdir()}
    return path.read_bytes()


def mount_points():
    lines = Path("/proc/self/mounts").read_text(errors="replace").splitlines()
    fields = (line.split()[1] for line in lines)
    return [Path(re.sub(r"\\(\d{3})", lambda m: chr(int(m[1], 8)), each)) for each in fields]


def detach(directory):
    """Unmounts everything at or beneath a directory, busy or not."""
    for point in reversed(mount_points()):
        if point.is_relative_to(directory):
            tool("umount", "--lazy", "--no-canonicalize", "--internal-only", point, check=False)


def check_sanitizers(stderr):
    assert not SANITIZER_REPORT.search(stderr), stderr


@contextlib.contextmanager
def watchdog(pid):
    """Kills a daemon that outstays its time or the tests, which fails all that waits on it.

    It is a process, since a thread could not run while a stuck call held the interpreter's lock.
    """
    script = f"read -r -t {MOUNT_SECONDS} || kill -KILL {pid}"
    guard = subprocess.Popen(["bash", "-c", script], stdin=subprocess.PIPE, cwd="/")
    try:
        yield
    finally:
        guard.communicate(b"\n")


def sql_on_copy(store, statement, parameters):
    """Runs it on a table of a store's items, and writes back what it changed."""
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE item (key BLOB UNIQUE, version INTEGER, value BLOB)")
        database.executemany("INSERT INTO item VALUES (?, ?, ?)", store.rows())
        before = dict(database.execute("SELECT key, value FROM item"))
        result = database.execute(statement, parameters).fetchall()
        after = dict(database.execute("SELECT key, value FROM item"))
    for key in before.keys() | after.keys():
        if before.get(key) != after.get(key):
            store.write(key, after.get(key))
    return result


class Sandbox:
    """Calling it runs escfs and checks the exit status."""

    def __init__(self, binary):
        self.binary = binary
        # Not under pytest's directory, which other users cannot enter.
        self.directory = Path(tempfile.mkdtemp(prefix="escfs-test-")).resolve()
        self.directory.chmod(0o755)
        self.store = self.directory / "store"
        self.config = self.directory / "config"
        self.numbers = itertools.count()
        self.mounts = []  # that are served
        self.cleanup = contextlib.ExitStack()
        self.cleanup.callback(shutil.rmtree, self.directory)
        self.cleanup.callback(detach, self.directory)

    @property
    def key(self):
        return self.config / "master.key"

    @property
    def is_in_etcd(self):
        return hasattr(self.store, "etcd")

    @contextlib.contextmanager
    def using(self, binary):
        """Commands, mounts and servers that start in the block are those of another build."""
        usual, self.binary = self.binary, binary
        try:
            yield
        finally:
            self.binary = usual

    def start(self, *arguments, env=None, prefix=(), **options):
        """In `env`, None removes a variable."""
        variables = {
            **{name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")},
            **TOOL_ENVIRONMENT,
            "HOME": self.directory,
            "ESCFS_STORE": self.store,
            "ESCFS_CONFIG_DIR": self.config,
            **(env or {}),
        }
        if options.get("user", os.geteuid()) != 0:
            # LeakSanitizer traces its process, which only root may do to one that cannot dump.
            variables["ASAN_OPTIONS"] = variables.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [*prefix, self.binary, *arguments],
            env={name: str(value) for name, value in variables.items() if value is not None},
            **{"cwd": self.directory, **pipes, **options},
        )

    def finish(self, process, stdin=b"", status=0):
        """A status of None accepts any."""
        with process:
            try:
                data = stdin.encode() if isinstance(stdin, str) else stdin
                streams = process.communicate(data, timeout=COMMAND_SECONDS)
            finally:
                process.kill()
        stdout, stderr = ((each or b"").decode(errors="surrogateescape") for each in streams)
        check_sanitizers(stderr)
        assert status is None or process.returncode == status, stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def __call__(self, *arguments, stdin=b"", status=0, **options):
        with self.heard_by_mounts(arguments[:1] not in [("status",), ("unmount",)]):
            return self.finish(self.start(*arguments, **options), stdin, status)

    @contextlib.contextmanager
    def heard_by_mounts(self, may_change=True):
        """A mount hears of a change in etcd a moment after it is made, so this waits for that."""
        mounts = self.mounts if may_change and self.is_in_etcd else []
        before = self.store.position() if mounts else None
        yield
        if mounts and (after := self.store.position()) != before:
            for mount in mounts:
                eventually(lambda: mount.has_heard(after))

    def fails(self, *arguments, status=1, **options):
        """The message of a command that must fail and print no result."""
        done = self(*arguments, status=status, **options)
        assert done.stdout == ""
        assert re.search(r"^Error: \S", done.stderr, re.MULTILINE), done.stderr
        return done.stderr

    def init(self, name, definition, **options):
        return self("env", "init", name, "-f", "-", stdin=definition, **options)

    def edit(self, name, definition, **options):
        return self("env", "edit", name, "-f", "-", stdin=definition, **options)

    def tag(self, *arguments):
        return self("env", "version", "tag", *arguments)

    def remove(self, name):
        return self("env", "rm", name, "--yes")

    def values(self, *arguments, **options):
        return json.loads(self("open", *arguments, **options).stdout)

    def names(self, *arguments, **options):
        return self("env", "ls", *arguments, **options).stdout.splitlines()

    def events(self, *reference, **fields):
        """The audit records that have these fields."""
        events = json.loads(self("audit", *reference, "--output", "json").stdout)["events"]
        return [event for event in events if fields.items() <= event.items()]

    def sql(self, statement, *parameters):
        if self.is_in_etcd:
            return sql_on_copy(self.store, statement, parameters)
        with contextlib.closing(sqlite3.connect(self.store / "store.db")) as database, database:
            if statement.startswith("UPDATE item"):
                database.execute(DROP_CHECKSUMS)
            return database.execute(statement, parameters).fetchall()

    def contents(self):
        """All that the store holds but its audit log."""
        rows = self.sql("SELECT key, value FROM item")
        return {key: value for key, value in rows if not key.startswith((b"audit/", b"chain/"))}

    def stored_bytes(self):
        """All that the store has written, in which to look for what must not be there."""
        if self.is_in_etcd:
            return b"".join(key + value for key, _, value in self.store.rows())
        return b"".join(path.read_bytes() for path in self.store.iterdir() if path.is_file())

    def hand_to(self, uid):
        """Makes a user the owner of the key and of a store in a directory."""
        need_root()
        tool("chown", "-R", str(uid), self.config, *([] if self.is_in_etcd else [self.store]))

    def write(self, name, content):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def new_directory(self):
        path = self.directory / f"dir{next(self.numbers)}"
        path.mkdir()
        path.chmod(0o755)
        return path

    def bind(self, source):
        """Bind-mounts a file or a directory on a new path."""
        target = self.directory / f"bind{next(self.numbers)}"
        if source.is_dir():
            target.mkdir()
        else:
            target.touch()
        tool("mount", "--bind", source, target)
        self.cleanup.callback(detach, target)
        return target

    def spawn(self, *command, **options):
        """Starts another program, which ends with the test at the latest."""
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        process = subprocess.Popen(command, env=TOOL_ENVIRONMENT, text=True, **pipes, **options)
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)
        return process

    def mount(self, *flags, path=None, **options):
        need_fuse()
        return Mount(self, path or self.new_directory(), flags, options)

    def mount_in_background(self, path):
        """Returns the supervisor's pid."""
        need_fuse()
        self("mount", path)
        pid = int(os.getxattr(path, "user.escfs.pid"))
        self.cleanup.enter_context(watchdog(pid))
        self.cleanup.callback(detach, path)
        return pid


class Mount:
    """`escfs mount -f` on a new directory; `mount / name` is a path in it."""

    def __init__(self, escfs, path, flags, options):
        self.escfs = escfs
        self.path = path
        self.log_path = self.path.with_suffix(".log")
        self.expected_status = 0
        with self.log_path.open("wb") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.daemon = escfs.start("mount", "-f", *flags, self.path, **streams, **options)
        escfs.cleanup.enter_context(watchdog(self.daemon.pid))
        escfs.cleanup.callback(self.close)
        eventually(lambda: self.answers() or self.daemon.poll() is not None)
        assert self.daemon.poll() is None, self.log()
        is_elsewhere = {"ESCFS_STORE", "ESCFS_CONFIG_DIR"} & set(options.get("env") or ())
        if not is_elsewhere and "--store" not in flags:
            escfs.mounts.append(self)

    def has_heard(self, position):
        """Or has no worker that could."""
        if self.daemon.poll() is not None or not self.is_mounted():
            return True
        return self.status(None).get("store_position", position) >= position

    def answers(self):
        """Neither the bare directory nor a dead mount."""
        with contextlib.suppress(OSError):
            return os.statvfs(self.path).f_blocks == 0

    def __truediv__(self, name):
        return self.path / name

    def is_mounted(self):
        return self.path in mount_points()

    def log(self):
        return self.log_path.read_text(errors="replace")

    def unmount(self):
        self.escfs("unmount", self.path)
        assert not self.is_mounted()

    def kill(self, spare_worker=False):
        """A worker that is spared leaves by itself."""
        self.expected_status = -signal.SIGKILL
        if not spare_worker:
            worker = self.status()["worker_pid"]
            self.daemon.send_signal(signal.SIGSTOP)
            os.kill(worker, signal.SIGKILL)
        self.daemon.kill()
        self.daemon.wait()
        eventually(lambda: errno_of(os.statvfs, self.path) == errno.ENOTCONN)

    def status(self, status=0):
        return json.loads(self.escfs("status", self.path, "--output", "json", status=status).stdout)

    def kill_worker(self, number=signal.SIGKILL):
        """Returns once another is serving."""
        pid = self.status()["worker_pid"]
        os.kill(pid, number)
        eventually(lambda: self.status(None)["worker_pid"] not in (pid, None))

    def close(self):
        try:
            if self.daemon.poll() is None and self.is_mounted():
                self.unmount()
            self.daemon.wait(COMMAND_SECONDS)
        finally:
            self.daemon.kill()
            self.daemon.wait()
            detach(self.path)
            print(self.log(), end="")
        check_sanitizers(self.log())
        assert self.daemon.returncode == self.expected_status, self.log()
