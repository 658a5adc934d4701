"""Other stores and other hosts, beside a test's own."""

import copy
import socket

from escfs_harness import need_namespaces, tool


def with_store(escfs, store):
    """The command with the same configuration and another store."""
    other = copy.copy(escfs)
    other.store = store
    return other


def new_store(escfs, engine, request):
    if engine == "etcd":
        return with_store(escfs, request.getfixturevalue("etcd").new_store())
    return with_store(escfs, escfs.new_directory() / "store")


class Host:
    """A mount namespace in which each of `accounts` is a user and a group; `escfs` runs in it."""

    def __init__(self, escfs, **accounts):
        need_namespaces()
        self.etc = escfs.new_directory()
        self.set_accounts(**accounts)
        (self.etc / "nsswitch.conf").write_text("passwd: files\ngroup: files\n")
        # Its copies of other tests' mounts would keep those from ending.
        script = f"""
            umount --all --lazy --no-canonicalize --internal-only --types fuse.escfs
            for name in passwd group nsswitch.conf; do
                mount --bind {self.etc}/$name /etc/$name || exit
            done
            echo ready; exec cat"""
        holder = escfs.spawn("unshare", "--mount", "sh", "-c", script)
        assert holder.stdout.readline() == "ready\n"
        self.prefix = prefix = ("nsenter", "--mount", "--target", str(holder.pid))

        class Inside(type(escfs)):
            def start(self, *arguments, **options):
                return super().start(*arguments, prefix=prefix, **options)

        self.escfs = copy.copy(escfs)
        self.escfs.__class__ = Inside

    def set_accounts(self, **accounts):
        accounts = {"root": 0, **accounts}.items()
        for name, line in (("passwd", "{0}:x:{1}:{1}::/:/bin/sh\n"), ("group", "{0}:x:{1}:\n")):
            (self.etc / name).write_text("".join(line.format(*each) for each in accounts))

    def run(self, *command, **options):
        return tool(*self.prefix, *command, **options)

    def break_users(self):
        """A socket cannot be opened, so each look-up of a user fails."""
        with socket.socket(socket.AF_UNIX) as unusable:
            unusable.bind(str(self.etc / "socket"))
        self.run("mount", "--bind", self.etc / "socket", "/etc/passwd")

    def mend_users(self):
        self.run("umount", "/etc/passwd")

    def mount(self):
        path = self.escfs.new_directory()
        daemon = self.escfs.start("mount", "-f", path)
        self.escfs.cleanup.callback(self.escfs.finish, daemon)
        self.escfs.cleanup.callback(daemon.terminate)
        return path

    def reads(self, path, uid):
        as_user = "setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"
        return self.run(*as_user, "cat", path, check=False).returncode == 0
