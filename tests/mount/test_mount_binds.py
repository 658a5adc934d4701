"""Bind mounts, as containers make them."""

import errno
import os

from escfs_harness import BASE, ENV, define, errno_of, eventually, read_tree, tool


def test_a_directory_bind_follows_saves(escfs, mount):
    escfs.init(ENV, define(db={"a": 0}))
    bound = escfs.bind(mount / ENV / "db")
    for n in range(1, 5):
        escfs.edit(ENV, define(db={"a": n, f"new{n}": n}))
        assert read_tree(bound) == {"a": b"%d" % n, f"new{n}": b"%d" % n}


def test_a_bind_of_a_tag_follows_the_tag(escfs, mount):
    escfs.init(ENV, define(a=2))
    escfs.tag(f"{ENV}@stable")
    bound = escfs.bind(mount / f"{ENV}@stable")
    escfs.edit(ENV, define(a=3))
    assert (bound / "a").read_text() == "2"
    escfs.tag(f"{ENV}@stable")
    assert (bound / "a").read_text() == "3"


def test_a_file_bind_follows_saves(escfs, mount):
    escfs.init(ENV, define(a="first"))
    bound = escfs.bind(mount / ENV / "a")
    for text in "long" * 3000, "short", "", "SHORT", "first":
        escfs.edit(ENV, define(a=text))
        assert bound.read_text() == (mount / ENV / "a").read_text() == text
    escfs.edit(ENV, define(a="unopened"))
    eventually(lambda: bound.stat().st_size == len("unopened"))


def test_a_file_bind_fails_while_its_key_is_gone(escfs, mount):
    escfs.init(ENV, define(a="first"))
    bound = escfs.bind(mount / ENV / "a")
    assert bound.read_text() == "first"
    escfs.edit(ENV, define(b=1))
    assert errno_of(bound.read_text) in (errno.ENOENT, errno.ESTALE)
    escfs.edit(ENV, define(a="back"))
    assert bound.read_text() == "back"


def test_reopening_a_descriptor_gives_the_current_value(escfs, mount):
    escfs.init(ENV, define(a="old"))
    with open(mount / ENV / "a") as file:
        escfs.edit(ENV, define(a="newer"))
        with open(f"/proc/self/fd/{file.fileno()}") as again:
            assert again.read() == "newer"


def test_a_mount_beneath_survives_saves_failures_and_chmod(escfs, mount):
    escfs.init(BASE, define(a=1))
    escfs.init(ENV, define("lib/base", db={"sub": {}, "b": "${a}"}))
    db = mount / ENV / "db"
    tool("mount", "-t", "tmpfs", "none", db / "sub")
    escfs.cleanup.callback(tool, "umount", db / "sub")
    (db / "sub/marker").write_text("here")

    def survives():
        # Opening a replaced file makes the kernel ask again about every directory on the way.
        errno_of((db / "b").read_text)
        return os.listdir(db / "sub") == ["marker"]

    escfs.edit(BASE, define(a=22))
    eventually(lambda: (db / "b").stat().st_size == 2)
    assert survives()
    escfs.edit(BASE, define())
    assert errno_of((db / "b").read_text) == errno.EIO
    assert survives()
    escfs.edit(BASE, define(a=3))
    (mount / ENV).chmod(0o750)
    assert survives()
    assert (db / "b").read_text() == "3"
