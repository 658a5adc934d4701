"""The first examples of the pages about mounts and about looking after a store."""

import json

import pytest
from escfs_harness import ENV
from manual_pages import example

pytestmark = pytest.mark.embedded


def test_mounting_and_unmounting(host):
    host.release()
    assert host(example("escfs-mount", "escfs unmount")) == "hunter2"
    assert not host.mounts()


def test_reading_saving_and_tagging_through_files(host):
    host.release()
    host.mount()
    latest, tagged, everything = map(host, example("escfs-tree", "cat /esc").splitlines())
    assert latest == tagged == json.loads(everything)["db"]["password"] == "hunter2"
    host(example("escfs-tree", "tags/stable"))
    assert host.read(f"/esc/{ENV}/@stable/db/host") == "db2"


def test_rotating_the_key(host):
    host.release()
    old = host.read("/etc/escfs/master.key")
    assert "master.key.old-" in host(example("escfs-key", "key show"))
    assert host.read("/etc/escfs/master.key") != old
    assert json.loads(host(f"escfs open {ENV} db.password")) == "hunter2"


def test_backing_up_and_restoring(host):
    host.release()
    host(example("escfs-backup", "escfs-restored"))
    restored = host(f"escfs --store /var/lib/escfs-restored open {ENV}@stable db.password")
    assert json.loads(restored) == "hunter2"


def test_upgrading_and_checking(host):
    host.release()
    host(example("escfs-upgrade", "escfs upgrade"))
    assert (host / "before-upgrade.backup").exists()
    host.session(example("escfs-check", "escfs check"))


def test_the_commands_of_esc(host):
    host.release()
    host(example("escfs-differences", "env set"))
    assert json.loads(host(f"escfs open {ENV} db.host")) == "db1"
