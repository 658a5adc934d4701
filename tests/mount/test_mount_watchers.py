"""What inotify hears of changes that are made elsewhere. Names come in order, so a change to `z`
shows that nothing else is to come."""

import os
import sys
import time
from pathlib import Path

import pytest
from escfs_harness import BASE, ENV, TOOL_ENVIRONMENT, define, eventually, secret, tool
from inotify import DELETE_SELF, MODIFY, Watch
from plugins import Upstream


def test_each_save_is_heard_though_nothing_was_ever_read(escfs, mount):
    escfs.init(ENV, define(a="0", same="1", z="0"))
    watch = Watch(escfs, mount / ENV)
    for turn in "123":
        escfs.edit(ENV, define(a=turn, same="1", z=turn))
        assert watch.names_until("z") == ["a", "z"]
        assert (mount / ENV / "a").stat().st_size == 1 and (mount / ENV / "a").read_text() == turn


def test_the_event_is_a_modification(escfs, mount):
    escfs.init(ENV, define(db={"a": "0"}))
    watch = Watch(escfs, mount / ENV / "db")
    escfs("env", "set", ENV, "db.a", "1")
    assert watch.events(15)[0] == (MODIFY, "a")


def test_an_imports_save_and_a_tag_move_are_heard_through_a_read_only_bind(escfs, mount):
    escfs.init(BASE, define(z="0"))
    escfs.init(ENV, define("lib/base", a="0"))
    escfs.tag(f"{ENV}@stable")
    folder = escfs.bind(mount / ENV / "@stable")
    tool("mount", "-o", "remount,ro,bind", folder)
    watch = Watch(escfs, folder)
    escfs("env", "set", ENV, "a", "1")
    escfs("env", "set", BASE, "z", "1")
    assert watch.names_until("z") == ["z"]
    escfs.tag(f"{ENV}@stable")
    assert watch.names_until("a") == ["a"]


def test_nothing_is_heard_when_the_bytes_are_the_same(escfs, mount):
    escfs.init(ENV, define(a="1", db={"b": "2"}, z="0"))
    escfs.tag(f"{ENV}@stable")
    (mount / ENV / "a").read_text()
    places = ["", "db", "a", "@stable", "@latest/db"]
    top, *others = (Watch(escfs, mount / ENV / place) for place in places)
    escfs.edit(ENV, define(z="0", db={"b": secret("2"), "none": None}, a=1))
    escfs.tag(f"{ENV}@stable")
    escfs("env", "tag", ENV, "team", "x")
    mount.kill_worker()
    escfs("env", "set", ENV, "z", "1")
    assert top.names_until("z") == ["z"]
    assert [watch.events() for watch in others] == [[]] * len(others)


def test_new_names_lost_names_and_changes_further_down(escfs, mount):
    escfs.init(ENV, define(gone="1", deep={"er": {"a": "0"}}, kept={"a": "0"}))
    watch = Watch(escfs, mount / ENV)
    escfs.edit(ENV, define(new="1", deep={"er": {"a": "1"}}, kept={"a": "0"}))
    assert watch.names_until("") == ["deep", "new", ""]
    assert sorted(os.listdir(mount / ENV)) == ["@latest", "deep", "kept", "new"]


def test_a_broken_revision_is_passed_over(escfs, mount):
    escfs.init(BASE, define(a="0", z="0"))
    escfs.init(ENV, define("lib/base", b="${a}"))
    watch = Watch(escfs, mount / ENV)
    escfs.edit(BASE, define(z="0"))
    eventually(lambda: (mount / ENV / ".esc/errors").read_text())
    escfs.edit(BASE, define(a="0", z="1"))
    assert watch.names_until("z") == ["z"]


@pytest.mark.parametrize("busy", [False, True], ids=["idle", "being read"])
def test_a_watch_on_a_file_sees_it_replaced(escfs, mount, busy):
    escfs.init(ENV, define(a="0"))
    path = mount / ENV / "a"
    if busy:
        escfs.spawn(sys.executable, "-c", f"while True: open({str(path)!r}).close()")
    for turn in "12345":
        watch, masks = Watch(escfs, path), []
        escfs("env", "set", ENV, "a", turn)
        eventually(lambda: masks.extend(mask for mask, _ in watch.events()) or DELETE_SELF in masks)
        assert path.read_text() == turn


def test_a_renewed_lease_is_heard(escfs):
    upstream = Upstream(escfs, "up", {"same": "1", "z": "v-CALL"})
    escfs.init(ENV, define(up=upstream(), text={"z": "is ${up.z}"}))
    mount = escfs.mount("-o", "ttl=0")
    (mount / ENV / "text/z").read_text(), (mount / ENV / "up/z").read_text()
    mount.status()  # the main thread answers it, so it has caught up
    top, dynamic, derived = (Watch(escfs, mount / ENV / place) for place in ("", "up", "text"))
    (mount / ENV / "up/same").read_text()
    assert dynamic.names_until("z")[0] == derived.names_until("z")[0] == "z"
    top.names_until("text")
    assert upstream.calls == 3


def test_esc_and_a_listed_project_can_be_watched(escfs, mount):
    escfs.init(ENV, define(a="0"))
    os.listdir(mount / "myorg/app")
    mount.status()
    meta, project = Watch(escfs, mount / ENV / ".esc"), Watch(escfs, mount / "myorg/app")
    escfs("env", "set", ENV, "a", "1")
    changed = ["definition.yaml", "history", "revision", "values.json", "values.yaml"]
    assert meta.names_until("values.yaml") == changed
    escfs.init("myorg/app/new", define(a="0"))
    assert project.names_until("new") == ["new"]


def test_inotifywait_and_a_subtree_mount(escfs):
    escfs.init(ENV, define(db={"a": "0"}))
    mount = escfs.mount("-o", f"root={ENV}/db,uid=61001")
    waiter = escfs.spawn("inotifywait", "-q", "-e", "modify", "--format", "%f", mount.path)
    infos = Path(f"/proc/{waiter.pid}/fdinfo")
    eventually(lambda: "inotify wd" in tool("grep", "-rs", "wd", infos, check=False).stdout)
    escfs("env", "set", ENV, "db.a", "1")
    assert waiter.communicate(timeout=15)[0] == "a\n"


def test_a_long_listing_of_a_project_still_evaluates_nothing(escfs, mount):
    escfs.init(BASE, define(a="0"))
    escfs.init(ENV, define("lib/base", b="${a}"))
    escfs.edit(BASE, define(other="0"))
    tool("ls", "-l", mount / "myorg/app")
    mount.status()
    assert "cannot evaluate" not in mount.log()
    Watch(escfs, mount / ENV)
    assert "cannot evaluate" in mount.log()


def forget_unused_names(mount):
    """What memory pressure does, to this mount alone. A watch holds an inode, but no name."""
    mount.status()
    # FUSE takes a remount by mount(2) alone, and not by the newer fsconfig(2).
    variables = TOOL_ENVIRONMENT | {"LIBMOUNT_FORCE_MOUNT2": "always"}
    tool("mount", "--internal-only", "-o", "remount", mount.path, env=variables)
    time.sleep(0.3)


@pytest.mark.parametrize("place", ["db", "@stable"])
def test_a_watch_outlasts_the_kernels_cache_of_names(escfs, mount, place):
    escfs.init(ENV, define(db={"a": "0"}))
    escfs.tag(f"{ENV}@stable")
    watch = Watch(escfs, mount / ENV / place)
    forget_unused_names(mount)
    escfs("env", "set", ENV, "db.a", "1")
    escfs.tag(f"{ENV}@stable")
    assert watch.events(15)


@pytest.mark.parametrize("place", ["db", "@stable", ""])
def test_a_watched_directory_that_goes_is_heard(escfs, mount, place):
    escfs.init(ENV, define(db={"a": "0"}, z="1"))
    escfs.tag(f"{ENV}@stable")
    watch = Watch(escfs, mount / ENV / place)
    mount.status()
    if place == "db":
        escfs.edit(ENV, define(z="1"))
    elif place:
        escfs.tag("rm", f"{ENV}@stable")
    else:
        escfs.remove(ENV)
    assert watch.events(15)


def test_a_watch_on_a_file_that_is_held_open_hears_at_once(escfs, mount):
    escfs.init(ENV, define(a="0"))
    with open(mount / ENV / "a") as file:
        watch = Watch(escfs, mount / ENV / "a")
        escfs("env", "set", ENV, "a", "1")
        assert watch.events(15)[0] == (MODIFY, "")
        assert file.read() == "0"
