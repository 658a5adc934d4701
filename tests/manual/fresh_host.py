"""A machine on which escfs is installed and has never run, and that reaches no other."""

import contextlib
import ctypes
import os
import signal
from pathlib import Path

from escfs_harness import ENV, define, need_fuse, need_namespaces, secret, tool, watchdog
from manual_pages import steps

CLONE_NEWNET = 0x40000000
ACCOUNTS = {"root": 0, "www-data": 33, "postgres": 70, "app": 1000, "ci": 1001}
GROUPS = {**ACCOUNTS, "checkout": 2000, "payments": 2001}

# The root is a tmpfs, so that /esc, /etc/escfs and /var/lib/escfs can be made.
SET_UP = """
work=$PWD
mount -t tmpfs -o mode=755 tmpfs root
cd root
mkdir -p dev etc proc root run tmp var/lib old layers/upper layers/work opt/bin ".$work/home"
for each in bin sbin lib lib64 usr; do
    if [ -L "/$each" ]; then cp -P "/$each" .
    elif [ -d "/$each" ]; then mkdir "$each"; mount --rbind -o ro "/$each" "$each"
    fi
done
mount --rbind /dev dev
mount --rbind /proc proc
mount --bind "$work/home" ".$work/home"
mount -t overlay -o lowerdir=/etc,upperdir=layers/upper,workdir=layers/work overlay etc
rm -rf etc/escfs
for each in "$1" $(command -v vault); do
    touch "opt/bin/${each##*/}"
    mount --bind -o ro "$each" "opt/bin/${each##*/}"
done
pivot_root . old
umount --lazy --no-canonicalize --internal-only /old
echo ready
read -r _
"""


@contextlib.contextmanager
def private_network():
    """This thread, and the threads and processes that it starts, have only their own loopback."""
    need_namespaces()
    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as original:
        assert libc.unshare(CLONE_NEWNET) == 0
        try:
            tool("ip", "link", "set", "lo", "up")
            yield
        finally:
            assert libc.setns(original.fileno(), CLONE_NEWNET) == 0


class FreshHost:
    """Calling it runs a script in bash, as root, and gives its output. `host / path` is a file."""

    def __init__(self, escfs):
        need_fuse()
        self.escfs, self.home = escfs, escfs.directory / "home"
        for name in "home", "root":
            (escfs.directory / name).mkdir()
        command = "unshare", "--mount", "--propagation", "private", "sh", "-ec", SET_UP
        self.holder = escfs.spawn(*command, "-", escfs.binary, cwd=escfs.directory)
        assert self.holder.stdout.readline() == "ready\n"
        self.variables = {
            "PATH": "/opt/bin:/usr/sbin:/usr/bin:/sbin:/bin",
            "HOME": "/root",
            **dict.fromkeys(("ESCFS_STORE", "ESCFS_CONFIG_DIR")),
        }
        self.write("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n")
        self.write("/etc/passwd", "".join(f"{n}:x:{i}:{i}::/:\n" for n, i in ACCOUNTS.items()))
        self.write("/etc/group", "".join(f"{n}:x:{i}:\n" for n, i in GROUPS.items()))
        self.guards = escfs.cleanup.enter_context(contextlib.ExitStack())
        escfs.cleanup.callback(self.close)

    def __truediv__(self, path):
        return Path(f"/proc/{self.holder.pid}/root{self.home / path}")

    def write(self, path, content, mode=0o644):
        file = self / path
        file.parent.mkdir(0o755, parents=True, exist_ok=True)
        file.unlink(missing_ok=True)  # a link would lead out of the namespace
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        file.chmod(mode)

    def stand_in(self, path, script):
        """For a program that is not escfs's."""
        self.write(path, f"#!/bin/sh\n{script}\n", 0o755)

    def start(self, script):
        enter = "nsenter", f"--mount=/proc/{self.holder.pid}/ns/mnt"
        script = f"set -e -o pipefail; cd {self.home}\n{script}"
        # The sandbox puts its binary after the prefix, where the shell takes it as $0.
        return self.escfs.start(prefix=(*enter, "bash", "-c", script), env=self.variables)

    def __call__(self, script, stdin=b"", status=0):
        done = self.escfs.finish(self.start(script), stdin, status)
        self.errors = done.stderr
        if "escfs mount" in script and "/esc" in self.mounts():
            pid = int(os.getxattr(self / "/esc", "user.escfs.pid"))
            self.guards.enter_context(watchdog(pid))
        return done.stdout

    def in_background(self, line):
        process = self.start("exec " + line)
        self.escfs.cleanup.callback(self.escfs.finish, process)
        self.escfs.cleanup.callback(process.send_signal, signal.SIGTERM)
        return process

    def session(self, text):
        """Runs a console session, and compares the output where it shows any."""
        for command, shown in steps(text):
            printed = self(command)
            assert not shown or printed.rstrip("\n") == shown.rstrip("\n"), command

    def save(self, name, definition):
        verb = "edit" if name in self("escfs env ls").split() else "init"
        self(f"escfs env {verb} {name} -f -", definition)

    def release(self, **more):
        """Makes myorg/app/prod@stable, as most examples assume."""
        self.save(ENV, define(**{"db": {"password": secret("hunter2")}, **more}))
        self(f"escfs env version tag {ENV}@stable")

    def mount(self):
        self("mkdir /esc && escfs mount /esc")

    def read(self, path):
        return (self / path).read_text()

    def reads(self, path, user, group=None):
        """Whether that user can."""
        who = f"setpriv --reuid={user} --regid={group or user} --clear-groups"
        self(f"{who} cat {path}", status=None)
        assert not self.errors or "Permission denied" in self.errors
        return not self.errors

    def mounts(self):
        lines = Path(f"/proc/{self.holder.pid}/mounts").read_text().splitlines()
        return [line.split()[1] for line in lines if line.split()[2] == "fuse.escfs"]

    def close(self):
        for point in self.mounts():
            self(f"escfs unmount {point}")
