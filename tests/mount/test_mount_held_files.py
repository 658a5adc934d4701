"""A descriptor that is held through a change of a file that has one inode for all its contents."""

import errno
import mmap
import os
import signal
import subprocess
import sys

import pytest
from escfs_harness import ENV, define, errno_of, tool

OLD = "A" * 16
MAP = "import mmap, sys; file = open(sys.argv[1]); print(mmap.mmap(file.fileno(), 0, {})[:])"


@pytest.fixture(params=["bind", "root", "reopened"])
def file(escfs, request):
    escfs.init(ENV, define(a=OLD))
    if request.param == "root":
        yield escfs.mount("-o", f"root={ENV}/a", path=escfs.write("point", "")).path
    elif request.param == "bind":
        yield escfs.bind(escfs.mount() / ENV / "a")
    else:
        descriptor = os.open(escfs.mount() / ENV / "a", os.O_PATH)
        yield escfs.directory / f"/proc/{os.getpid()}/fd/{descriptor}"
        os.close(descriptor)


def test_it_keeps_its_bytes(escfs, file):
    with file.open("rb", buffering=0) as held:
        start = held.read(8)
        with mmap.mmap(held.fileno(), 0, prot=mmap.PROT_READ) as pages:
            escfs.edit(ENV, define(a="B" * 16))
            with file.open("rb", buffering=0) as second:
                assert second.read(8) == b"B" * 8
                escfs.edit(ENV, define(a="C" * 16))
                assert file.read_text() == "C" * 16
                assert second.read() == b"B" * 8
            assert start + held.read() == pages[:] == OLD.encode()
    assert file.read_text() == "C" * 16


@pytest.mark.parametrize("new", ["", "B" * 12, "B" * 10000], ids=["empty", "shorter", "longer"])
def test_it_fails_if_the_size_has_changed(escfs, file, new):
    with file.open("rb", buffering=0) as held:
        assert held.read(8) == b"A" * 8
        escfs.edit(ENV, define(a=new))
        assert (file.read_text(), file.stat().st_size) == (new, len(new))
        assert errno_of(held.read, 8) == errno.ESTALE


def test_its_mapping_is_not_padded_to_the_new_size(escfs, file):
    script = "import mmap; print(mmap.mmap(0, 0, prot=mmap.PROT_READ)[:])"
    with file.open("rb", buffering=0) as held:
        escfs.edit(ENV, define(a="B" * 32))
        assert file.read_text() == "B" * 32
        mapper = subprocess.run([sys.executable, "-c", script], stdin=held, capture_output=True)
    assert (mapper.returncode, mapper.stdout) == (-signal.SIGBUS, b"")


@pytest.mark.parametrize("sharing", ["mmap.MAP_SHARED", "mmap.MAP_PRIVATE"])
def test_a_later_mapping_cannot_change_it(escfs, file, sharing):
    script = MAP.format(f"{sharing}, mmap.PROT_READ")
    with file.open("rb", buffering=0) as held:
        escfs.edit(ENV, define(a="B" * 16))
        assert tool(sys.executable, "-c", script, file, check=False).stdout == ""
        assert held.read() == OLD.encode()


def test_it_keeps_its_bytes_through_a_crash(escfs, mount):
    escfs.init(ENV, define(a=OLD))
    file = escfs.bind(mount / ENV / "a")
    with file.open("rb", buffering=0) as held:
        escfs.edit(ENV, define(a="B" * 16))
        assert file.read_text() == "B" * 16
        mount.kill_worker()
        assert file.read_text() == "B" * 16
        assert held.read() == OLD.encode()


def test_a_bound_definition_is_no_mixture(escfs, mount):
    old, new = define(a=OLD), define(a="B" * 16)
    escfs.init(ENV, old)
    file = escfs.bind(mount / ENV / ".esc/definition.yaml")
    with file.open("rb", buffering=0) as held:
        start = held.read(24)
        escfs.edit(ENV, new)
        assert file.read_text() == new
        assert start + held.read() == old.encode()
