"""Sets up a kept store, and compares it with what the version that made it read."""

import base64
import json
import lzma
import time

import jwt
from api_server import Server
from escfs_harness import BASE, ENV
from etcd_server import encode
from old_stores import BINARY, PASSWORD, Machine
from rotation_support import faked_clock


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


def load_into_etcd(escfs, folder, etcd):
    kept = json.loads(lzma.decompress((folder / "etcd.json.xz").read_bytes()))
    escfs.store = etcd.new_store()
    for key, value in kept["items"].items():
        inner = base64.b64decode(key).removeprefix(f"/{kept['name']}/".encode())
        etcd("kv/put", key=encode(escfs.store.prefix.encode() + inner), value=value)
    return prepare(escfs, folder)


def assert_answer(run, line, recorded):
    """JSON used to show the binary secret with U+FFFD, and now refuses it: read those by key."""
    values = recorded["output"]
    if not (line.startswith("open") and "keystore" in values):
        return assert_holds(run.answer(line), recorded, line)
    assert run.answer(line)["status"] == 1
    reference = line.split()[1]
    for key in values.keys() - {"keystore"}:
        path = json.dumps([key], ensure_ascii=False)
        assert json.loads(run(f"open {reference} -f json", path)) == values[key], key
    text = run(f"open {reference} keystore -f string")
    assert text.encode(errors="surrogateescape") == BINARY + b"\n"


def read_by_commands(run, record):
    events = run.answer("audit --output json")["output"]["events"]
    assert_holds(events[: len(record["events"])], record["events"], "the audit log")
    assert run.answer("audit verify --output json")["output"]["records"] >= len(record["events"])
    for line, answer in record["commands"].items():
        assert_answer(run, line, answer)
    if "signs" in record:
        token = json.loads(run(f"open {record['signs']} token"))
        keys = json.dumps(record["commands"]["oidc ls --output json"])
        assert jwt.get_unverified_header(token)["kid"] in keys
    if "token" in record:
        server = Server(run.escfs, env=run.variables)
        assert server.get("/api/user", token=record["token"]).json()["githubLogin"] == "alice"


def write_to(run, record):
    run(f"env set {ENV} db.password --secret --allow-foreign-owner", stdin="new")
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
