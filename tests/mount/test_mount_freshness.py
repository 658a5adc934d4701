"""What a mount shows after a save by another process."""

import errno
import mmap
import os

from escfs_harness import BASE, ENV, define, errno_of, eventually, read_tree


def identity(path):
    """Of what the next open finds."""
    with open(path) as file:
        status = os.fstat(file.fileno())
    return status.st_ino, status.st_mtime_ns


def test_the_next_open_sees_a_save(escfs, mount):
    escfs("env", "init", ENV)
    for revision in range(2, 22):
        text = str(revision) * (revision * 7 % 5)
        escfs.edit(ENV, define(db={"a": text}))
        assert (mount / ENV / "db/a").read_text() == text
        assert (mount / ENV / "@latest/db/a").read_text() == text
        assert (mount / ENV / ".esc/revision").read_text() == f"{revision}\n"
        assert f'"{text}"' in (mount / ENV / "db/.esc/values.json").read_text()


def test_the_next_open_sees_a_save_of_an_indirect_import(escfs, mount):
    escfs.init(BASE, define(a=0))
    escfs.init("myorg/lib/middle", define("lib/base"))
    escfs.init(ENV, define("lib/middle", b="<${a}>"))
    for n in range(1, 8):
        escfs.edit(BASE, define(a=n))
        assert (mount / ENV / "b").read_text() == (mount / ENV / "@2/b").read_text() == f"<{n}>"


def test_the_next_open_sees_a_tag_move(escfs, mount):
    escfs.init(BASE, define(a=2))
    escfs.edit(BASE, define(a=3))
    escfs.tag(f"{BASE}@stable")
    escfs.init(ENV, define("lib/base@stable"))
    for revision in "2323":
        escfs.tag(f"{BASE}@stable", revision)
        for path in f"{BASE}/@stable/a", f"{BASE}@stable/a", f"{ENV}/a":
            assert (mount / path).read_text() == revision


def test_a_miss_is_never_cached(escfs, mount):
    steps = [
        (f"{ENV}/a", escfs.init, ENV, define(a=1)),
        ("myorg/app/next/a", escfs.init, "myorg/app/next", define(a=1)),
        (f"{ENV}/b", escfs.edit, ENV, define(b=1)),
        (f"{ENV}/@4/b", escfs.edit, ENV, define(b=1)),
        (f"{ENV}/@stable/b", escfs.tag, f"{ENV}@stable"),
        (f"{ENV}@beta/b", escfs.tag, f"{ENV}@beta"),
    ]
    for path, change, *arguments in steps:
        assert errno_of((mount / path).read_text) == errno.ENOENT
        change(*arguments)
        assert (mount / path).read_text() == "1"


def test_removed_names_go(escfs, mount):
    escfs.init(ENV, define(a=1, b=1, db={"c": 1}, kept=1))
    assert len(read_tree(mount / ENV)) == 5
    escfs.edit(ENV, define(b=None, kept=1, new=1))
    for name in "a", "b", "db/c":
        assert errno_of((mount / ENV / name).read_text) == errno.ENOENT
    assert sorted(os.listdir(mount / ENV)) == ["@latest", "kept", "new"]
    eventually(lambda: not any((mount / ENV / name).exists() for name in ("a", "b", "db")))


def test_an_environment_goes_and_comes_back_as_another(escfs, mount):
    escfs.init(ENV, define(a="old"))
    assert (mount / ENV / "a").read_text() == (mount / ENV / "@2/a").read_text() == "old"
    escfs.remove(ENV)
    assert errno_of((mount / ENV / "a").read_text) == errno.ENOENT
    escfs.init(ENV, define(a="new"))
    assert (mount / ENV / "a").read_text() == (mount / ENV / "@2/a").read_text() == "new"
    escfs.remove(ENV)
    eventually(lambda: not (mount / ENV).exists())


def test_a_name_changes_type(escfs, mount):
    path = mount / ENV / "a"
    escfs("env", "init", ENV)
    for value, tree in [("x", b"x"), ({"b": 1}, {"b": b"1"}), ([2], {"0": b"2"}), ("y", b"y")]:
        escfs.edit(ENV, define(a=value))
        eventually(path.is_file if isinstance(value, str) else path.is_dir)
        assert read_tree(path) == tree


def test_stat_follows_without_an_open(escfs, mount):
    escfs.init(ENV, define(a="1"))
    assert (mount / ENV / "a").stat().st_size == 1
    escfs.edit(ENV, define(a="12345"))
    eventually(lambda: (mount / ENV / "a").stat().st_size == 5)


def test_mtime_advances_a_second_when_the_bytes_change_and_only_then(escfs, mount):
    changing, steady = mount / ENV / "a", mount / ENV / "db/b"
    escfs.init(ENV, define(a=0, db={"b": "same"}))
    first = identity(steady)
    for n in 1, 0, 1, 2:
        before = identity(changing)
        escfs.edit(ENV, define(a=n, db={"b": "same", "c": n}))
        after = identity(changing)
        assert after[1] - before[1] >= 10**9
        assert identity(steady) == first
    escfs.edit(ENV, define(a="2", db={"b": "same"}))
    assert identity(changing) == after


def test_the_inode_number_belongs_to_the_path(escfs, mount):
    escfs.init(ENV, define(db={"a": 1}))
    paths = [mount / ENV / "db", mount / ENV / "db/a"]
    before = [path.stat().st_ino for path in paths]
    escfs.edit(ENV, define(db={"a": 2}))
    assert paths[1].read_text() == "2"
    assert [path.stat().st_ino for path in paths] == before


def test_a_file_replaced_while_open_gets_a_new_inode_number(escfs, mount):
    """That is what `tail -F` looks for."""
    path = mount / ENV / "a"
    escfs.init(ENV, define(a=1))
    with open(path) as file:
        before = os.fstat(file.fileno()).st_ino
        escfs.edit(ENV, define(a=2))
        eventually(lambda: path.stat().st_ino != before)


def test_an_open_file_keeps_its_bytes(escfs, mount):
    path, old = mount / ENV / "a", "old" * 200_000
    escfs.init(ENV, define(a=old))
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapping:

        def assert_unchanged():
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            assert os.fstat(file.fileno()).st_size == len(old)
            assert os.pread(file.fileno(), 2 * len(old), 0) == old.encode()

        escfs.edit(ENV, define(a="new"))
        assert path.read_text() == "new"
        assert_unchanged()
        escfs.remove(ENV)
        eventually(lambda: not path.exists())
        assert_unchanged()
        assert mapping[:] == old.encode()
