"""No one user can make the daemon's memory grow without end, or take it from the others."""

import contextlib
import errno
import os

import pytest
from escfs_harness import ALICE, BASE, ENV, MIB, define, errno_of, eventually, tool, user

BOUND = 96 * MIB


def save_revisions(mount, count):
    """Each imports BASE. Returns their directories."""
    for number in range(count):
        (mount / ENV / ".esc/definition.yaml").write_text(define("lib/base", number=number))
    return [mount / ENV / f"@{number + 3}" for number in range(count)]


def shared_bytes(mount):
    return mount.status()["shared_bytes"]


@pytest.fixture
def large(escfs, mount):
    """Revisions whose `big` is 8 MiB, by references to one string."""
    escfs.init(BASE, define(part="x" * (MIB // 8), big="${part}" * 64))
    escfs.init(ENV, define("lib/base"))
    escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")
    return save_revisions(mount, 34)


def test_contents_of_old_revisions_are_let_go(mount, large):
    with open(large[0] / "big", "rb") as held:
        for revision in large[:20]:
            with open(revision / "big", "rb") as file:
                assert file.read(1) == b"x"
        eventually(lambda: shared_bytes(mount) <= BOUND + 16 * MIB)
        assert held.read() == b"x" * 8 * MIB
    assert (large[1] / "big").read_bytes() == b"x" * 8 * MIB


def test_open_files_count_against_their_user_alone(mount, large):
    with contextlib.ExitStack() as files:
        for revision in large[:32]:
            files.enter_context(open(revision / "big", "rb"))
        mount.kill_worker()
        assert errno_of(open, large[32] / "big") == errno.ENOMEM
        assert (large[32] / "number").read_text() == "32"
        assert tool("head", "-c1", large[33] / "big", **user(ALICE)).stdout == "x"
    eventually(lambda: errno_of(lambda: open(large[32] / "big").close()) == 0)


@pytest.mark.slow
def test_paths_of_old_revisions_are_forgotten(escfs, mount):
    """Long paths, so that few are needed."""
    tree, keys = {f"k{number}": "v" for number in range(800)}, ["d" * 250] * 12
    for key in keys:
        tree = {key: tree}
    escfs.init(BASE, define(**tree))
    escfs.init(ENV, define("lib/base"))
    revisions = save_revisions(mount, 45)
    current = mount / ENV / "/".join(keys) / "k0"
    before = current.stat()
    first = os.open(revisions[0], os.O_RDONLY)
    try:
        for revision in revisions:
            directory = os.open(revision / "/".join(keys), os.O_PATH)
            for number in range(800):
                os.stat(f"k{number}", dir_fd=directory)
            os.close(directory)
        eventually(lambda: shared_bytes(mount) <= BOUND)
        assert os.stat("number", dir_fd=first).st_size == 1
    finally:
        os.close(first)
    mount.kill_worker()
    assert (revisions[1] / "/".join(keys) / "k799").read_text() == "v"
    after = current.stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_scratch_files_count_against_their_user_alone(escfs, mount):
    escfs.init(ENV, define(a=1))
    escfs("env", "access", ENV, "-m", f"u:{ALICE}:rwx")
    folder = mount / ENV / ".esc"

    def grow(name, size):
        with open(folder / name, "wb") as file:
            file.truncate(size)

    assert errno_of(grow, "huge", 33 * MIB) == errno.EFBIG
    assert [errno_of(grow, f"s{n}", 32 * MIB) for n in range(4)] == [0, 0, 0, errno.EDQUOT]
    assert errno.EDQUOT in (errno_of(grow, f"e{n}", 0) for n in range(1024))
    tool("truncate", "-s", "32M", folder / "hers", **user(ALICE))
    (folder / "s0").unlink()
    eventually(lambda: errno_of(grow, "again", MIB) == 0)
