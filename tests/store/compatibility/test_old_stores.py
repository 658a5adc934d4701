"""Every later version opens, whole, the stores and backups that earlier ones made."""

import pytest
from escfs_harness import ALICE, BOB, CAROL, ENV, need_fuse
from kept_stores import load_into_etcd, prepare, read_by_commands, unpack, write_to
from old_stores import BINARY, STORES, describe


def having(file):
    folders = sorted(path.parent for path in STORES.glob(f"*/{file}"))
    assert folders, file
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)


@pytest.mark.embedded
@having("store.db.xz")
def test_the_commands_read_and_change_a_store(escfs, folder):
    run, record = unpack(escfs, folder)
    read_by_commands(run, record)
    write_to(run, record)
    run("key rotate")
    assert run(f"open {ENV} shared -f string") == "of the import\n"
    run("audit verify")


@pytest.mark.embedded
@having("store.db.xz")
def test_a_mount_shows_a_store(escfs, folder):
    need_fuse()
    run, record = unpack(escfs, folder)
    if "signs" in record:  # Its revision 2 is neither the latest nor tagged, and now takes rwx.
        run("env settings set myorg/app/rotated history-readable true")
    point, top = run.mount()
    for name, recorded in record["files"].items():
        assert describe(top / name) == recorded, name
    assert (top / ENV / "keystore").read_bytes() == BINARY
    readers = [uid for uid in (ALICE, BOB, CAROL) if run.reads(point / ENV / "db/password", uid)]
    assert readers == [ALICE, BOB]
    as_bob = "setpriv", f"--reuid={BOB}", f"--regid={BOB}", "--clear-groups"
    run.run(*as_bob, "mkdir", point / "myorg/app/unused")
    assert run.run(*as_bob, "mkdir", point / "myorg/app/deleted", check=False).returncode == 1


@having("backup")
def test_a_backup_is_restored(escfs, folder):
    run, record = prepare(escfs, folder)
    run("restore", folder / "backup")
    read_by_commands(run, record)


@pytest.mark.embedded
@having("etcd.json.xz")
def test_a_store_in_etcd_is_read_and_changed(escfs, folder, etcd):
    run, record = load_into_etcd(escfs, folder, etcd)
    read_by_commands(run, record)
    write_to(run, record)
