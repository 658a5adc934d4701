"""Master keys in files and credentials, and their rotation."""

import base64
import contextlib
import errno
import json
import os
import random
import shutil
import stat
import time

import pytest
from escfs_harness import ALICE, BASE, BOB, ENV, TEAM, define, errno_of, eventually, secret, user
from key_tools import (
    assert_settled,
    busy,
    configure,
    current,
    populate,
    remove_old_keys,
    show,
    write_key,
)

pytestmark = pytest.mark.embedded
ALL = "myorg/many/all"
KILLS = int(os.environ.get("ESCFS_KEY_KILLS", "10"))
SEED = int(os.environ.get("ESCFS_KEY_SEED", "1"))
RECORD = b"record/3/" + ENV.encode()


def put(escfs, key, value):
    escfs.sql("UPDATE item SET value = ? WHERE key = ?", value, key)


def interrupt(escfs):
    """Leaves a rotation unfinished, with ENV alone under the old key."""
    good = escfs.contents()[RECORD]
    damaged = {**json.loads(good), "key": base64.b64encode(bytes(60)).decode()}
    put(escfs, RECORD, json.dumps(damaged).encode())
    message = escfs.fails("key", "rotate")
    put(escfs, RECORD, good)
    return message


def open_if_read(fifo):
    with contextlib.suppress(OSError):
        return open(os.open(fifo, os.O_WRONLY | os.O_NONBLOCK), "wb")


@pytest.fixture
def two(escfs):
    escfs.init(ENV, define(a=secret("hunter2")))
    escfs.init(BASE, define(b=secret("hunter3")))


def test_a_rotation_changes_only_the_wrapped_keys(escfs, two):
    pem = escfs("oidc", "pem").stdout
    before, old, first = escfs.contents(), escfs.key.read_bytes(), current(escfs)["id"]
    said = escfs("key", "rotate").stdout
    after, second = escfs.contents(), current(escfs)["id"]

    changed = {key for key in before | after if before.get(key) != after.get(key)}
    assert changed == {b"meta", RECORD, b"record/3/" + BASE.encode()}
    rewritten = {"key": 0, "signature": 0}
    assert json.loads(after[RECORD]) | rewritten == json.loads(before[RECORD]) | rewritten
    kept = escfs.config / f"master.key.old-{first}"
    assert set(escfs.config.iterdir()) == {escfs.key, kept}
    assert kept.read_bytes() == old != escfs.key.read_bytes()
    assert {stat.S_IMODE(path.stat().st_mode) for path in (kept, escfs.key)} == {0o600}
    assert str(kept) in said and second in said

    kept.unlink()
    assert_settled(escfs, 2)
    assert escfs.values(ENV) == {"a": "hunter2"}
    assert escfs("oidc", "pem").stdout == pem
    escfs("audit", "verify")
    assert [event["detail"] for event in escfs.events(event="key")] == [
        f"{step} from {first} to {second}" for step in ("begin", "end")
    ]


def test_the_old_key_opens_an_old_copy_and_no_longer_the_store(escfs, two):
    shutil.copytree(escfs.store, escfs.directory / "copy")
    old = escfs.key.read_bytes()
    escfs("key", "rotate")
    assert escfs.values(ENV, "--store", "copy") == {"a": "hunter2"}

    needed, before = current(escfs)["id"], escfs.contents()
    escfs.key.write_bytes(old)
    for command in (["open", ENV], ["key", "rotate"], ["key", "new"], ["env", "init", ALL]):
        assert f'fingerprint "{needed}", which this host lacks' in escfs.fails(*command)
    escfs.key.unlink()
    assert f'"{escfs.key}" is missing' in escfs.fails("key", "rotate")
    assert escfs.contents() == before
    assert len(list(escfs.config.iterdir())) == 1


def test_a_mount_reads_and_creates_through_rotations(escfs, mount):
    values = populate(escfs, 20)
    watched = [mount / ALL, mount / ALL / "v0", mount / ALL / ".esc/definition.yaml"]

    def stamps():
        assert (mount / ALL / "v0").read_text() == "secret 0"
        return [(path.stat().st_ino, path.stat().st_mtime_ns) for path in watched]

    before, worker = stamps(), mount.status()["worker_pid"]
    with busy(mount, values) as made:
        for _ in range(4):
            escfs("key", "rotate")
            assert {key["state"] for key in show(escfs)["keys"][1:]} == {"unused"}
    remove_old_keys(escfs)
    assert_settled(escfs, 21 + len(made))
    assert escfs.values(made[0]) == {"v": "made 0"}
    assert stamps() == before
    assert mount.status()["worker_pid"] == worker


def test_an_environment_drafted_before_a_rotation_gets_the_new_key(escfs, two):
    """A save draws the key first and commits last. This one is held in between, by a FIFO that
    stands where it looks for the key of its import."""
    other = write_key(escfs, "other.key")
    imported = escfs.contents()[b"record/3/" + BASE.encode()]
    shutil.copytree(escfs.config, escfs.directory / "slow")
    fifo = escfs.directory / "slow/master.key.old-0000000000000000"
    os.mkfifo(fifo)
    configure(escfs, {"file": str(other)})
    first, second = (key["id"] for key in show(escfs)["keys"])
    escfs("key", "rotate", "--to", second)
    under_second = escfs.contents()[b"record/3/" + BASE.encode()]
    escfs("key", "rotate", "--to", first)
    assert under_second != imported
    put(escfs, b"record/3/" + BASE.encode(), under_second)
    shutil.copy(other, escfs.directory / f"slow/master.key.old-{second}")

    path = escfs.write("new.yaml", define("lib/base", c=secret("late")))
    save = escfs.start("env", "init", ALL, "-f", path, env={"ESCFS_CONFIG_DIR": "slow"})
    with eventually(lambda: open_if_read(fifo)):
        fifo.unlink()
        escfs("key", "rotate", "--to", second)
    escfs.finish(save)
    assert_settled(escfs, 3)
    assert escfs.values(ALL) == {"b": "hunter3", "c": "late"}


@pytest.mark.slow
def test_a_rotation_survives_kills(escfs):
    """ESCFS_KEY_KILLS and ESCFS_KEY_SEED set how many there are, and where."""
    values, chance = populate(escfs, 100), random.Random(SEED)
    start = time.monotonic()
    escfs("key", "rotate")
    span, unfinished = time.monotonic() - start, 0
    for kill in range(KILLS):
        meta = escfs.sql("SELECT value FROM item WHERE key = ?", b"meta")
        with escfs.start("key", "rotate") as rotation:
            if kill % 2:  # or on a loaded machine none might land inside
                query = "SELECT 1 FROM item WHERE key = ? AND value != ?"
                eventually(lambda: escfs.sql(query, b"meta", meta[0][0]))
            time.sleep(chance.uniform(0, span) * chance.random())
            rotation.kill()
        assert escfs.values(ALL) == values
        state = show(escfs)
        assert sum(key["environments"] for key in state["keys"]) == 101
        unfinished += state["unfinished"]
        if state["unfinished"] and chance.random() < 0.5:
            escfs("key", "rotate")
            assert current(escfs) == {
                **state["keys"][0],
                "environments": 101,
                "where": str(escfs.key),
            }
            remove_old_keys(escfs)
    print(f"{unfinished} of {KILLS} kills left a rotation unfinished")
    escfs("key", "rotate")
    remove_old_keys(escfs)
    assert_settled(escfs, 101)
    assert escfs.values(ALL) == values
    escfs("audit", "verify")


def test_rotations_at_once(escfs):
    values = populate(escfs, 40)
    for _ in range(3):
        first = current(escfs)["id"]
        for rotation in [escfs.start("key", "rotate") for _ in range(3)]:
            escfs.finish(rotation)
        remove_old_keys(escfs)
        assert_settled(escfs, 41)
        assert current(escfs)["id"] != first and current(escfs)["where"] == str(escfs.key)
    assert escfs.values(ALL) == values
    steps = [event["detail"].split()[0] for event in escfs.events(event="key")]
    assert steps == ["begin", "end"] * (len(steps) // 2)


def test_an_unfinished_rotation_shows_and_comes_first(escfs, two):
    old = current(escfs)["id"]
    message = interrupt(escfs)
    assert "unfinished" in message and f'damaged at "{ENV}"' in message
    assert len(escfs.events(event="key", outcome="error")) == 1
    state = show(escfs)
    new = state["keys"][0]["id"]
    assert state["unfinished"]
    assert [(key["id"], key["state"], key["environments"]) for key in state["keys"]] == [
        (new, "current", 1),
        (old, "previous", 1),
    ]
    assert "A rotation is unfinished" in escfs("key", "show").stdout
    assert f"a rotation to {new} came first" in escfs.fails("key", "rotate", "--to", "vault")

    escfs.key.rename(escfs.directory / "away")
    message = escfs.fails("open", ENV)
    assert old in message and "damaged" not in message
    (escfs.directory / "away").rename(escfs.key)
    escfs("key", "rotate")
    assert current(escfs)["id"] == new
    assert_settled(escfs, 2)


def test_a_key_is_handed_out_before_the_switch(escfs, two):
    elsewhere = {"ESCFS_CONFIG_DIR": shutil.copytree(escfs.config, escfs.directory / "other")}
    mount = escfs.mount(env=elsewhere)
    assert (mount / ENV / "a").read_text() == "hunter2"
    *_, command = escfs("key", "new").stdout.splitlines()
    (path,) = escfs.config.glob("master.key.new-*")
    name, content = path.name, path.read_bytes()
    escfs(*command.split()[1:])
    assert escfs.key.read_bytes() == content

    assert name[-16:] in escfs.fails("open", ENV, env=elsewhere)
    assert errno_of((mount / ENV / "a").read_text) == errno.EIO
    escfs.write(f"other/{name}", content)
    assert escfs.values(ENV, env=elsewhere) == {"a": "hunter2"}
    eventually(lambda: errno_of((mount / ENV / "a").read_text) == 0)
    assert (mount / ENV / "a").read_text() == "hunter2"

    before = escfs.contents()
    escfs(*command.split()[1:])
    assert escfs.contents() == before


def test_credentials(escfs):
    unit = {"env": {"CREDENTIALS_DIRECTORY": write_key(escfs, "unit/one").parent}}
    configure(escfs, {"credential": "one"})
    assert "CREDENTIALS_DIRECTORY is not set" in escfs.fails("env", "init", ENV)
    escfs.init(ENV, define(a=secret("hunter2")), **unit)
    assert not escfs.key.exists()
    assert "CREDENTIALS_DIRECTORY is not set" in escfs.fails("open", ENV)
    assert "cannot make a credential" in escfs.fails("key", "rotate", **unit)

    configure(escfs, {"credential": "two"}, {"credential": "one"})
    assert "unit/two" in escfs.fails("key", "rotate", **unit)
    write_key(escfs, "unit/two")
    escfs("key", "rotate", **unit)
    (escfs.directory / "unit/one").unlink()
    assert escfs.values(ENV, **unit) == {"a": "hunter2"}


def test_a_file_elsewhere(escfs):
    escfs.write("config/config.yaml", "master_key:\n  file: ../keys/mine\n")
    assert "keys/mine" in escfs.init(ENV, define(a=secret("hunter2"))).stderr
    escfs("key", "rotate")
    assert len(list((escfs.directory / "keys").iterdir())) == 2 and not escfs.key.exists()
    assert escfs.values(ENV) == {"a": "hunter2"}


def test_only_the_owner_and_root_rotate(escfs):
    home = escfs.new_directory()
    os.chown(home, ALICE, ALICE)
    env = {"ESCFS_STORE": home / "store", "ESCFS_CONFIG_DIR": home / "config"}
    escfs.init(ENV, define(a=secret("hunter2")), env=env, **user(ALICE))
    escfs.fails("key", "rotate", env=env, **user(BOB))
    escfs("key", "rotate", env=env)
    escfs("key", "rotate", env=env, **user(ALICE))
    assert {path.stat().st_uid for path in (home / "config").iterdir()} == {ALICE}
    assert escfs.values(ENV, env=env, **user(ALICE)) == {"a": "hunter2"}


@pytest.mark.parametrize(
    "owner, groups, expected",
    [
        (ALICE, [TEAM], (TEAM, 0o640)),
        (BOB, [TEAM], (TEAM, 0o640)),
        (ALICE, [], (ALICE, 0o600)),
    ],
)
def test_a_rotation_opens_the_keys_to_no_other_group(escfs, owner, groups, expected):
    alice = user(ALICE, *groups)
    home = escfs.new_directory()
    os.chown(home, ALICE, ALICE)
    env = {"ESCFS_STORE": home / "store", "ESCFS_CONFIG_DIR": home / "config"}
    escfs.init(ENV, define(a=secret("hunter2")), env=env, **alice)
    key = home / "config" / "master.key"
    os.chown(key, owner, TEAM)
    key.chmod(0o640)
    escfs("key", "rotate", env=env, **alice)
    found = [path.stat() for path in key.parent.iterdir()]
    assert [(each.st_gid, stat.S_IMODE(each.st_mode)) for each in found] == [expected] * 2


@pytest.mark.parametrize("command", ["show", "new", "rotate"])
def test_the_commands_need_a_store_that_is_there(escfs, command):
    assert "cannot find a store" in escfs.fails("key", command)
    assert "is a service" in escfs.fails("key", command, "--store", "unix:socket")
    assert not escfs.store.exists() and not escfs.config.exists()


def test_an_unknown_target(escfs, two):
    before = escfs.contents()
    assert "no master key of the kind or id" in escfs.fails("key", "rotate", "--to", "vault")
    assert "names no credential" in escfs.fails("key", "rotate", "--to", "credential")
    escfs.fails("key", "rotate", "--to", "", status=2)
    assert escfs.contents() == before


def test_the_store_cannot_name_a_server(escfs, two, serve):
    server = serve()
    configure(escfs, {"vault": "transit/mine", "address": server.url}, {"file": "master.key"})
    label = f"escfs key 1 vault:{server.url}/transit/other\nvault:v1:AAAA".encode()
    meta = {**json.loads(escfs.contents()[b"meta"]), "audit_key": base64.b64encode(label).decode()}
    put(escfs, b"meta", json.dumps(meta).encode())
    assert "which this host lacks" in escfs.fails("open", ENV, env={"VAULT_TOKEN": "token"})
    assert not server.requests


@pytest.mark.parametrize(
    "section, cause",
    [
        ("master.key", "must be a mapping"),
        ("{}", "needs one of"),
        ("{fiel: a}", "unknown setting"),
        ("{file: a, vault: a/b}", "make a list"),
        ("{file: a, cache: 1m}", "cache does not go with file"),
        ("{vault: a/b, region: x}", "region does not go with vault"),
        ("{vault: a/b, token: x}", "unknown setting"),
        ("{vault: a}", "MOUNT/KEY"),
        ("{vault: a/../b}", "MOUNT/KEY"),
        ("{vault: a/b, address: 'http://u:p@localhost'}", "no user"),
        ("{vault: a/b, cache: 0s}", "from 1s to 24h"),
        ("[{file: a}, {aws_kms: 'a b'}]", "only letters"),
        ("{credential: ../a}", "without a slash"),
        ("{vault: a/b}", "VAULT_ADDR is not set"),
        ("{aws_kms: alias/a}", "AWS_REGION is not set"),
    ],
)
def test_a_bad_section(escfs, section, cause):
    escfs.write("config/config.yaml", f"master_key: {section}\n")
    assert cause in escfs.fails("env", "init", ENV)
    assert not escfs.key.exists()
