"""Starting and ending a mount."""

import errno
import os
import signal
from pathlib import Path

import pytest
from escfs_harness import (
    ENV,
    define,
    errno_of,
    eventually,
    mount_points,
    need_fuse,
    need_namespaces,
    tool,
)


def has_ended(pid):
    try:
        return "\nState:\tZ" in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_from_a_definition_to_cat(escfs):
    escfs.write("prod.yaml", "values:\n  db:\n    password:\n      fn::secret: hunter2\n")
    esc = escfs.directory / "the mount"
    esc.mkdir()
    escfs("env", "init", "myorg/app/prod", "-f", "prod.yaml")
    escfs("env", "version", "tag", "myorg/app/prod@stable")
    pid = escfs.mount_in_background(esc)
    assert tool("cat", esc / "myorg/app/prod/db/password").stdout == "hunter2"
    assert tool("cat", esc / "myorg/app/prod/@stable/db/password").stdout == "hunter2"
    escfs("unmount", "the mount/")
    assert esc not in mount_points()
    assert len(escfs.events(ENV, event="open")) == 2
    eventually(lambda: has_ended(pid))


def test_a_background_mount_keeps_a_store_given_by_a_relative_path(escfs):
    escfs.store, escfs.config = Path("store"), Path("config")
    path = escfs.new_directory()
    escfs.mount_in_background(path)
    escfs.init(ENV, define(a=1))
    assert (path / ENV / "a").read_text() == "1"
    escfs("unmount", path)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["TERM", "INT"])
def test_a_signal_unmounts_and_writes_the_log(escfs, mount, number):
    escfs.init(ENV, define(a=1))
    with open(mount / ENV / "a"):
        mount.daemon.send_signal(number)
        assert mount.daemon.wait() == 0
    assert not mount.is_mounted()
    assert len(escfs.events(ENV, path=f"{ENV}/a")) == 1


def test_unmount_clears_a_dead_mount(escfs, mount):
    mount.kill()
    assert errno_of(os.listdir, mount.path) == errno.ENOTCONN
    assert "`escfs mount` replaces a dead mount" in escfs.fails("status", mount.path)
    mount.unmount()
    assert os.listdir(mount.path) == []


@pytest.mark.parametrize("flags", [[], ["-f"]], ids=["background", "foreground"])
@pytest.mark.parametrize(
    "name, cause",
    [("none", "does not exist"), ("full/file", "not a directory"), ("full", "not empty")],
)
def test_a_bad_mount_point(escfs, flags, name, cause):
    need_fuse()
    escfs.write("full/file", "")
    message = escfs.fails("mount", *flags, name)
    assert f'"{name}"' in message and cause in message
    assert not escfs.store.exists()


def test_a_busy_mount_point(escfs, mount):
    message = escfs.fails("mount", mount.path)
    assert "busy" in message and str(mount.path) in message
    assert mount_points().count(mount.path) == 1


def test_no_fuse_device(escfs):
    need_namespaces()
    script = 'mount -t tmpfs none /dev && mknod /dev/null c 1 3 && exec "$@"'
    prefix = ["unshare", "--mount", "sh", "-c", script, "sh"]
    assert "/dev/fuse is missing" in escfs.fails("mount", escfs.new_directory(), prefix=prefix)
    assert not escfs.store.exists()


def test_a_busy_mount_stays(escfs, mount):
    escfs.init(ENV, define(a=1))
    with open(mount / ENV / "a"):
        assert "busy" in escfs.fails("unmount", mount.path)
    assert (mount / ENV / "a").read_text() == "1"


def test_unmount_leaves_other_file_systems_alone(escfs):
    need_fuse()
    path = escfs.new_directory()
    assert "not mounted" in escfs.fails("unmount", path)
    tool("mount", "-t", "tmpfs", "none", path)
    assert "not mounted" in escfs.fails("unmount", path)
    assert path in mount_points()
