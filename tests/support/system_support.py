"""A private mount namespace in which escfs is installed, and the examples of escfs-recipes(7)."""

import contextlib
import json
import os
import re
import signal
import socket
import threading
from pathlib import Path

from escfs_harness import (
    ENV,
    define,
    eventually,
    need_fuse,
    need_namespaces,
    secret,
    watchdog,
)

PASSWORD = "hunter2"
PAGE = Path(__file__).parents[2] / "man/escfs-recipes.7.scd"


def recipe(words, mount="/esc"):
    """The one example that has these words, for a mount in that place."""
    [found] = [each for each in PAGE.read_text().split("```\n")[1::2] if words in each]
    return re.sub(r"(?<![\w/])/esc\b", str(mount), found.replace("\\\\", "\\"))


def release(escfs, **values):
    escfs.edit(ENV, define(**values))
    escfs.tag(f"{ENV}@stable")


class Installation:
    def __init__(self, root, prefix):
        self.root, self.prefix = root, Path(prefix)
        self.files = root / self.prefix.relative_to("/")
        self.unit = self.files / "lib/systemd/system/escfs.service"
        [self.helper] = (it for it in root.rglob("mount.*") if it.name == "mount.escfs")


class Inbox:
    """A datagram socket, as systemd and a syslog daemon have."""

    def __init__(self, escfs, address):
        self.socket = escfs.cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        self.socket.bind(str(address))
        self.socket.setblocking(False)
        self.received = []

    def messages(self):
        with contextlib.suppress(BlockingIOError):
            while True:
                self.received.append(self.socket.recv(1 << 16).decode())
        return self.received

    @contextlib.contextmanager
    def draining(self):
        """The kernel queues only a few datagrams, and then makes their sender wait."""
        done = threading.Event()

        def drain():
            while not done.wait(0.002):
                self.messages()

        thread = threading.Thread(target=drain)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


# Other tests' mounts are let go, or this copy of them would keep their daemons alive.
SET_UP = """
umount --all --lazy --no-canonicalize --internal-only --types fuse.escfs || true
mount -t overlay -o "lowerdir=$1:$2" overlay "$2"
mount -t overlay -o "lowerdir=$3:/sbin/" overlay /sbin/
for each in null zero full random urandom fuse; do
    touch "dev/$each"
    mount --bind "/dev/$each" "dev/$each"
done
mount --rbind dev /dev
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /var/lib
echo ready
read -r _
"""


class Machine:
    """Calling it runs a program there, with no variable of escfs's, and checks the exit status.

    It has a /dev/log of its own, and an environment whose tag `stable` holds `db/password`.
    """

    def __init__(self, escfs, installation):
        need_fuse()
        need_namespaces()
        self.escfs, self.point = escfs, escfs.new_directory()
        self.fstab = escfs.write("fstab", "")
        escfs.write("config/config.yaml", json.dumps({"store": str(escfs.store)}))
        escfs.init(ENV, define(db={"password": secret(PASSWORD)}))
        escfs.tag(f"{ENV}@stable")
        (escfs.directory / "dev/shm").mkdir(parents=True)
        self.syslog = Inbox(escfs, escfs.directory / "dev/log")
        places = installation.files, installation.prefix, installation.helper.parent
        private = "unshare", "--mount", "--propagation", "private"
        self.holder = escfs.spawn(*private, "sh", "-ec", SET_UP, "-", *places, cwd=escfs.directory)
        assert self.holder.stdout.readline() == "ready\n"
        self.namespace = f"/proc/{self.holder.pid}/ns/mnt"
        self.binary = installation.prefix / "bin/escfs"
        escfs.cleanup.callback(self.close)

    def start(self, *command, env=None, **options):
        variables = {"ESCFS_STORE": None, "ESCFS_CONFIG_DIR": None, **(env or {})}
        # The sandbox puts its binary after the prefix, where the shell takes it as $0.
        prefix = "nsenter", f"--mount={self.namespace}", "sh", "-c", 'exec "$@"'
        return self.escfs.start(*command, prefix=prefix, env=variables, **options)

    def __call__(self, *command, status=0, **options):
        return self.escfs.finish(self.start(*command, **options), status=status)

    def mount(self, *arguments, status=0):
        done = self("mount", "--fstab", self.fstab, *arguments, status=status)
        for point in self.mounts():
            self.escfs.cleanup.enter_context(watchdog(self.status(point)["supervisor_pid"]))
        return done

    def mounts(self):
        lines = Path(f"/proc/{self.holder.pid}/mounts").read_text().splitlines()
        rows = (line.replace("\\040", "\0").split() for line in lines)
        return [Path(row[1].replace("\0", " ")) for row in rows if row[2] == "fuse.escfs"]

    def inside(self, path):
        """How this process reaches a path of the namespace."""
        return Path(f"/proc/{self.holder.pid}/root{path}")

    def password(self, beneath=f"{ENV}/@stable"):
        return self.inside(self.point / beneath / "db/password").read_text()

    def status(self, point=None):
        done = self(self.binary, "status", point or self.point, "--output", "json", status=None)
        return json.loads(done.stdout)

    def kill_worker(self):
        pid = self.status()["worker_pid"]
        os.kill(pid, signal.SIGKILL)
        eventually(lambda: self.status()["worker_pid"] not in (pid, None))
        return pid

    def close(self):
        """Waits for the daemons, which write to the store as they end."""
        for point in reversed(self.mounts()):
            self(self.binary, "unmount", point)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True
