"""Kernels that are older than this one, or are built or set up otherwise."""

import subprocess

import pytest
from escfs_harness import ENV, define, eventually, tool
from plugins import Upstream

# A /proc with no `children` files, and with a request time-out of one second. The real sysctl would
# apply to every FUSE mount of the machine.
OTHER_PROC = r"""
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

static const char *redirect(const char *path) {
    if (strncmp(path, "/proc/", 6) != 0)
        return path;
    if (strstr(path, "/children"))
        return "/proc/absent";
    return strstr(path, "/max_request_timeout") ? TIMEOUT_FILE : path;
}

int access(const char *path, int mode) {
    return faccessat(AT_FDCWD, redirect(path), mode, 0);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    return openat(AT_FDCWD, redirect(path), flags, mode);
}
"""


@pytest.fixture
def other_proc(escfs):
    library = escfs.directory / "proc.so"
    setting = f'-DTIMEOUT_FILE="{escfs.write("timeout", "1")}"'
    tool("cc", "-shared", "-fPIC", setting, "-o", library, escfs.write("proc.c", OTHER_PROC))
    return {"LD_PRELOAD": library, "ASAN_OPTIONS": "verify_asan_link_order=0"}


def test_an_old_kernel_is_refused(escfs):
    escfs.init(ENV, define(a=1))
    prefix = ["setarch", "--uname-2.6"]
    assert "needs Linux 5.6" in escfs.fails("mount", escfs.new_directory(), prefix=prefix)


def test_no_part_is_saved_where_proc_lists_no_children(escfs, other_proc):
    escfs.init(ENV, define(a=1))
    folder = escfs.mount(env=other_proc) / ENV / ".esc"
    with (folder / "definition.yaml").open("w") as file:
        file.write("values:\n  a: 2\n")
        file.flush()
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file)
    revision_meanwhile = (folder / "revision").read_text()
    child.communicate(b"  b: 3\n")
    assert revision_meanwhile == "2\n"
    eventually(lambda: escfs.values(ENV) == {"a": 2, "b": 3})
    (folder / "definition.yaml").write_text(define(a=4))
    assert (folder / "revision").read_text() == "4\n"


def test_a_reader_is_answered_before_the_kernel_would_abort_the_mount(escfs, other_proc):
    upstream = Upstream(escfs, "hung", "late")
    escfs.init(ENV, define(a=upstream()))
    mount = escfs.mount(env=other_proc)
    upstream.hold()
    assert "Input/output error" in tool("cat", mount / ENV / "a", check=False).stderr
    assert [lease["state"] for lease in mount.status()["leases"]] == ["calling"]
