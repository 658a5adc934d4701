"""An acknowledged save survives kill -9 and power loss; an interrupted one harms nothing."""

import random
import signal
import time

import pytest
from escfs_harness import ENV, MIB, define, need_root, secret, tool


def timed(function, *arguments):
    start = time.monotonic()
    function(*arguments)
    return time.monotonic() - start


def kill_after(escfs, seconds, *arguments):
    """Whether the command succeeded first."""
    process = escfs.start(*arguments)
    time.sleep(seconds)
    process.kill()
    status = escfs.finish(process, status=None).returncode
    assert status in (0, -signal.SIGKILL)
    return status == 0


@pytest.mark.slow
def test_saves_killed_at_random_points(escfs):
    def values(n):
        return {"n": n, "bulk": f"{n:08}" * (MIB // 6)}

    rng = random.Random(1)
    escfs("env", "init", ENV)
    duration = timed(escfs.edit, ENV, define(**values(0)))
    acknowledged, rounds = {0}, 12 if escfs.is_in_etcd else 40
    for n in range(1, rounds):
        path = escfs.write("next.yaml", define(**values(n)))
        if kill_after(escfs, rng.uniform(0, 1.3) * duration, "env", "edit", ENV, "-f", path):
            acknowledged.add(n)
    assert len(acknowledged) < rounds
    escfs.edit(ENV, define(**values(rounds)))

    revisions = [event["revision"] for event in escfs.events(ENV, event="save")]
    assert revisions == list(range(2, len(revisions) + 2))
    survivors = []
    for revision in revisions:
        stored = escfs.values(f"{ENV}@{revision}")
        assert stored == values(stored["n"])
        survivors.append(stored["n"])
    assert survivors == sorted(set(survivors))
    assert acknowledged | {rounds} <= set(survivors)
    assert escfs.sql("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.embedded
def test_first_use_killed_at_random_points(escfs):
    rng = random.Random(2)
    duration = timed(escfs, "env", "init", ENV)
    for _ in range(25):
        home = escfs.new_directory()
        escfs.store, escfs.config = home / "store", home / "config"
        acknowledged = kill_after(escfs, rng.uniform(0, 1.1) * duration, "env", "init", ENV)
        escfs.init("myorg/app/next", define(a=secret("b")))
        assert escfs.values("myorg/app/next") == {"a": "b"}
        assert not acknowledged or ENV in escfs.names()


def mount_image(escfs, image):
    """Nothing reaches the image for ten minutes unless it is synced."""
    path = escfs.new_directory()
    tool("mount", "-t", "ext4", "-o", "loop,commit=600", image, path)
    return path


@pytest.mark.parametrize("mounted", [False, True], ids=["alone", "beside a mount"])
@pytest.mark.embedded
def test_power_loss_right_after_each_change(escfs, mounted):
    need_root()
    if tool("losetup", "--find", check=False).returncode != 0:
        pytest.skip("needs a loop device")
    image = escfs.directory / "disk.img"
    tool("mkfs.ext4", "-q", "-E", "lazy_itable_init=0,lazy_journal_init=0", image, "16M")
    disk = mount_image(escfs, image)
    escfs.store, escfs.config = disk / "data/store", disk / "etc/config"
    if mounted:
        # With the store held open, no command is the last to close it and sync it for that reason.
        escfs.mount()

    def lose_power():
        """The variables that choose the store as the disk holds it now."""
        name = f"control{next(escfs.numbers)}"
        (disk / name).write_text("unsynced")
        copy = mount_image(escfs, escfs.write(f"{name}.img", image.read_bytes()))
        assert not (copy / name).exists() or (copy / name).read_text() != "unsynced"
        return {"ESCFS_STORE": copy / "data/store", "ESCFS_CONFIG_DIR": copy / "etc/config"}

    escfs.init(ENV, define(a=secret("first")))
    assert escfs.values(ENV, env=lose_power()) == {"a": "first"}
    escfs.edit(ENV, define(a=secret("second")))
    assert escfs.values(ENV, env=lose_power()) == {"a": "second"}
    escfs.tag(f"{ENV}@stable", "@2")
    assert escfs.values(f"{ENV}@stable", env=lose_power()) == {"a": "first"}


@pytest.mark.embedded
def test_a_save_on_a_full_disk_leaves_the_earlier_revision(escfs):
    need_root()
    disk = escfs.new_directory()
    tool("mount", "-t", "tmpfs", "-o", "size=1m", "none", disk)
    escfs.store = disk / "store"
    escfs.init(ENV, define(a=1))
    assert "full" in escfs.fails("env", "edit", ENV, "-f", "-", stdin=define(a="x" * 2 * MIB))
    tool("mount", "-o", "remount,size=16m", disk)
    assert escfs.values(ENV) == {"a": 1}
    escfs.edit(ENV, define(a=3))
    assert escfs.values(f"{ENV}@3") == {"a": 3}
