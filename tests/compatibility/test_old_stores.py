"""Every later version opens, whole, the stores and backups that earlier ones made."""

import base64
import json
import lzma
import time

import jwt
import pytest
from api_server import Server
from escfs_harness import ALICE, BASE, BOB, CAROL, ENV, need_fuse
from etcd_server import encode
from old_stores import BINARY, PASSWORD, STORES, Machine, describe
from rotation_support import faked_clock


def having(file):
    folders = sorted(path.parent for path in STORES.glob(f"*/{file}"))
    assert folders, file
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)


def assert_holds(found, recorded, place):
    """A later version may add members to an object, and change nothing else."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        assert recorded.keys() <= found.keys(), place
        for key, value in recorded.items():
            assert_holds(found[key], value, f"{place}: {key}")
    elif isinstance(recorded, list) and isinstance(found, list) and len(found) == len(recorded):
        for index, pair in enumerate(zip(found, recorded)):
            assert_holds(*pair, f"{place}: {index}")
    else:
        assert found == recorded, place


def prepare(escfs, folder):
    """A machine with the key, whose clock says that the store is ten minutes old."""
    record = json.loads((folder / "expected.json").read_text())
    escfs.write("config/master.key", (folder / "test-only.key").read_bytes()).chmod(0o600)
    clock = faked_clock(f"{record['time'] + 600 - int(time.time()):+}")["env"]
    return Machine(escfs, {**clock, "FAKETIME_DONT_FAKE_MONOTONIC": 1}), record


def unpack(escfs, folder):
    escfs.write("store/store.db", lzma.decompress((folder / "store.db.xz").read_bytes()))
    (escfs.store / "store.db").chmod(0o600)
    escfs.store.chmod(0o700)
    return prepare(escfs, folder)


def read_by_commands(run, record):
    events = run.answer("audit --output json")["output"]["events"]
    assert_holds(events[: len(record["events"])], record["events"], "the audit log")
    assert run.answer("audit verify --output json")["output"]["records"] >= len(record["events"])
    for line, answer in record["commands"].items():
        assert_holds(run.answer(line), answer, line)
    if "signs" in record:
        token = json.loads(run(f"open {record['signs']} token"))
        keys = json.dumps(record["commands"]["oidc ls --output json"])
        assert jwt.get_unverified_header(token)["kid"] in keys
    if "token" in record:
        server = Server(run.escfs, env=run.variables)
        assert server.get("/api/user", token=record["token"]).json()["githubLogin"] == "alice"


def write_to(run, record):
    run(f"env set {ENV} db.password --secret", stdin="new")
    run(f"env version tag {ENV}@next")
    run(f"env set {BASE} added true")
    if "signs" in record:
        old = json.loads(run("open myorg/app/rotated key"))
        run("env rotate myorg/app/rotated")
        assert json.loads(run("open myorg/app/rotated key"))["previous"] == old["current"]
    run("env init myorg/app/new")
    assert "group:team:r-x" in run("env access myorg/app/new")
    run(f"env rm {ENV} --yes", status=1)
    assert run(f"open {ENV}@next db.password -f string") == "new\n"
    assert run(f"open {ENV}@stable db.password -f string") == PASSWORD + "\n"
    run("audit verify")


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
    kept = json.loads(lzma.decompress((folder / "etcd.json.xz").read_bytes()))
    escfs.store = etcd.new_store()
    for key, value in kept["items"].items():
        inner = base64.b64decode(key).removeprefix(f"/{kept['name']}/".encode())
        etcd("kv/put", key=encode(escfs.store.prefix.encode() + inner), value=value)
    run, record = prepare(escfs, folder)
    read_by_commands(run, record)
    write_to(run, record)
