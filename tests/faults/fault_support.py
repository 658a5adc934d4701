"""What these tests share. The variables ESCFS_STRESS_* set their sizes and their seed."""

import contextlib
import os
import random
import re

from escfs_harness import BASE, ENV, need_root, tool

FULL = re.compile("disk is full|No space left on device")
CHANGES = [
    ("env", "init", BASE),
    ("env", "set", ENV, "a", "2"),
    ("env", "version", "tag", f"{ENV}@stable"),
    ("env", "access", ENV, "--mode", "755"),
    ("env", "rm", ENV, "--yes"),
    ("token", "new", "refused"),
]


def size(name, default):
    return int(os.environ.get(f"ESCFS_STRESS_{name}", default))


def chance(purpose):
    return random.Random(f"{size('SEED', 1)} {purpose}")


def refusal(done):
    """The message of a command that failed as it should: with a reason, and no result."""
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    assert re.search(r"^Error: \S", done.stderr, re.MULTILINE), done.stderr
    return done.stderr


def opens(escfs, **fields):
    """How many the audit log holds."""
    return sum(event.get("count", 1) for event in escfs.events(event="open", **fields))


def save(mount, text):
    with (mount / ENV / ".esc/definition.yaml").open("w") as file:
        file.write(text)


class SmallDisk:
    """A file system that a test can fill."""

    def __init__(self, escfs):
        need_root()
        self.path = escfs.new_directory()
        tool("mount", "-t", "tmpfs", "-o", "size=16m", "none", self.path)

    def fill(self, spare=0):
        with (self.path / "filler").open("ab", buffering=0) as file:
            with contextlib.suppress(OSError):
                while file.write(bytes(1 << 20)):
                    continue
            file.truncate(file.tell() - spare)

    def make_room(self):
        (self.path / "filler").unlink()

    def remount(self, option):
        tool("mount", "-o", f"remount,{option}", self.path)
