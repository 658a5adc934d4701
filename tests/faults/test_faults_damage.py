"""A damaged store or key gives the right value or a reason, and never a wrong value or a crash."""

import base64
import collections
import errno
import json
import re
import shutil

import pytest
from escfs_harness import BASE, ENV, define, errno_of, secret
from fault_support import chance, refusal, size

pytestmark = pytest.mark.embedded

ROUNDS = size("DAMAGES", 8)
PAGE = 4096
RECORD = f"record/3/{ENV}".encode()
READS = [
    ("open", ENV),
    ("open", f"{ENV}@stable"),
    ("env", "access", ENV, "--numeric"),
    ("env", "version", "history", ENV, "--output", "json"),
]


def populate(escfs):
    escfs.init(BASE, define(shared=secret("common")))
    escfs.init(ENV, define("lib/base", password=secret("second")))
    escfs.tag(f"{ENV}@stable")
    for password in "third", "fourth":
        escfs.edit(ENV, define("lib/base", password=secret(password)))


def flip(data, at, bit=0):
    return data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]


def flip_a_bit(data, random):
    """Most of a page is empty, and damage there would show nothing."""
    while not data[at := random.randrange(len(data))]:
        continue
    return flip(data, at, random.randrange(8))


def replace_a_page(data, random):
    at = PAGE * random.randrange(len(data) // PAGE)
    other = PAGE * random.randrange(len(data) // PAGE)
    page = random.choice([bytes(PAGE), random.randbytes(PAGE), data[other : other + PAGE]])
    return data[:at] + page + data[at + PAGE :]


def cut_short(data, random):
    length = random.randrange(len(data))
    return data[: random.choice([length, length - length % PAGE])]


def store_with_journal(escfs):
    """The files as a crash leaves them, with the changes still in the journal."""
    escfs("env", "init", "myorg/app/first")
    mount = escfs.mount()
    populate(escfs)
    copy = shutil.copytree(escfs.store, escfs.directory / "crashed")
    mount.unmount()
    (copy / "store.db-shm").unlink()
    return copy


def closed_store(escfs):
    populate(escfs)
    return shutil.copytree(escfs.store, escfs.directory / "closed")


@pytest.mark.parametrize(
    "name, make", [("store.db", closed_store), ("store.db-wal", store_with_journal)]
)
def test_random_damage(escfs, name, make):
    random, sound = chance(name), make(escfs)
    expected = [escfs(*command).stdout for command in READS]
    key, outcomes = escfs.key.read_bytes(), collections.Counter()
    damages = flip_a_bit, replace_a_page, flip_a_bit, cut_short
    for turn in range(ROUNDS):
        shutil.rmtree(escfs.store)
        shutil.copytree(sound, escfs.store)
        damage = damages[turn % len(damages)]
        (escfs.store / name).write_bytes(damage((sound / name).read_bytes(), random))
        for command, right in zip(READS, expected):
            done = escfs(*command, status=None)
            if done.returncode == 0:
                assert done.stdout == right, (turn, command)
                outcomes["right"] += 1
            else:
                outcomes["damaged" if "damaged" in refusal(done) else "other error"] += 1
        assert escfs("audit", "verify", status=None).returncode in (0, 1)
        assert escfs("env", "set", ENV, "a", "1", status=None).returncode in (0, 1)
        assert escfs.key.read_bytes() == key
    print(f"{ROUNDS} damages to {name}: {dict(outcomes)}")


def overwrite(escfs, old, new):
    """In the file, as a disk would, wherever that text is."""
    path = escfs.store / "store.db"
    assert len(old) == len(new) and old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    "old, new, reference",
    [
        (b'{"revision":2,', b'{"revision":3,', f"{ENV}@stable"),
        (b'"latest":4,', b'"latest":3,', ENV),
        (b'"mode":448,', b'"mode":449,', ENV),
        (b"/tag/stable", b"/tag/stabld", f"{ENV}@stabld"),
    ],
    ids=["tag", "latest", "mode", "name"],
)
def test_damage_that_still_makes_sense(escfs, old, new, reference):
    populate(escfs)
    overwrite(escfs, old, new)
    assert "damaged" in escfs.fails("open", reference)
    assert "damaged" in escfs("backup", "backup").stderr
    mount = escfs.mount()
    assert errno_of((mount / reference / "password").read_text) == errno.EIO
    assert "damaged" in mount.log()


def test_a_check_names_the_damaged_environment_and_the_way_out(escfs):
    populate(escfs)
    escfs.init("myorg/app/other", define(a=1))
    overwrite(escfs, b'"revision":4,"imports"', b'"revision":5,"imports"')
    assert "escfs check" in escfs("backup", "backup").stderr
    done = escfs("check", status=1)
    assert f"{ENV}: revision 4 is damaged" in done.stdout and "--repair" in done.stderr
    escfs.remove(ENV)
    assert escfs("backup", "backup").stderr == ""


def test_a_key_rotation_goes_on_past_a_damaged_record_and_leaves_it_damaged(escfs):
    populate(escfs)
    escfs.init("myorg/app/z", define(a=secret("hunter2")))
    overwrite(escfs, b'"latest":4,', b'"latest":3,')
    record = b"record/3/myorg/app/z"
    before = escfs.contents()[record]
    message = escfs.fails("key", "rotate")
    assert "damaged" in message and ENV in message and "delete" not in message
    assert escfs.contents()[record] != before
    assert escfs.values("myorg/app/z") == {"a": "hunter2"}
    assert "damaged" in escfs.fails("open", ENV)


def test_items_without_checksums_are_read_and_changed(escfs):
    populate(escfs)
    escfs.sql("UPDATE item SET version = rowid")
    assert escfs.values(f"{ENV}@stable")["password"] == "second"
    escfs.tag(f"{ENV}@stable", "@3")
    assert escfs.values(f"{ENV}@stable")["password"] == "third"
    escfs("audit", "verify")


def test_a_backup_is_not_made_without_what_a_damaged_index_hides(escfs):
    populate(escfs)
    path = escfs.store / "store.db"
    # In the table a key is followed by the rest of its row, and in the index by a small number.
    pattern = rb"(/tag/stabl)e(?=.{8}\{\"revision)"
    data, count = re.subn(pattern, rb"\1d", path.read_bytes(), flags=re.DOTALL)
    assert count
    path.write_bytes(data)
    assert "damaged" in escfs.fails("backup", "backup")
    assert "damaged" in escfs.fails("check")
    assert '"stabld"' in escfs("check", "--repair").stdout
    escfs("backup", "backup")


@pytest.mark.parametrize("name", ["store.db", "store.db-wal"])
def test_lost_changes_are_not_passed_over(escfs, name):
    escfs.store = store_with_journal(escfs)
    (escfs.store / name).write_bytes(b"")
    assert str(escfs.store / "changes") in escfs.fails("env", "ls")
    (escfs.store / "changes").unlink()
    assert escfs.names() == ([] if name == "store.db" else ["myorg/app/first"])


def test_a_store_that_lost_its_first_item_is_not_taken_for_new(escfs):
    populate(escfs)
    escfs.sql("DELETE FROM item WHERE key = ?", b"meta")
    escfs.key.unlink()
    assert "damaged" in escfs.fails("open", ENV)
    assert not escfs.key.exists()


def test_a_damaged_log_keeps_no_one_out_and_does_not_verify(escfs):
    populate(escfs)
    overwrite(escfs, b'{"sequence":', b'{"sequencd":')
    assert escfs.values(ENV)["password"] == "fourth"
    assert "tampered" in escfs.fails("audit", "verify")


def flips(data, random):
    for _ in range(ROUNDS):
        yield flip(data, random.randrange(len(data)), random.randrange(8))
    yield from (data[:-1], data[: len(data) // 2], data + b"\0", b"")


@pytest.mark.parametrize("key, member", [(RECORD, "key"), (b"meta", "audit_key")])
def test_a_damaged_wrapped_key(escfs, key, member):
    populate(escfs)
    item = json.loads(escfs.contents()[key])
    for wrapped in flips(base64.b64decode(item[member]), chance(member)):
        value = json.dumps({**item, member: base64.b64encode(wrapped).decode()})
        escfs.sql("UPDATE item SET value = ? WHERE key = ?", value.encode(), key)
        assert re.search("damaged|master key", escfs.fails("open", ENV))


def test_a_damaged_master_key(escfs):
    populate(escfs)
    sound = escfs.key.read_bytes()
    for key in flips(base64.b64decode(sound), chance("master")):
        escfs.key.write_bytes(base64.b64encode(key) + b"\n")
        assert "master.key" in escfs.fails("open", ENV)
    escfs.key.write_bytes(sound)
    assert escfs.values(ENV)["password"] == "fourth"


def test_damaged_ciphertext(escfs):
    escfs.init(ENV, define(a=secret("b")))
    sealed = escfs("env", "encrypt", ENV, stdin="text").stdout
    envelope = base64.b64decode(re.search(r"ZXNjeA[\w+/=]+", sealed)[0])
    for damaged in flips(envelope, chance("ciphertext")):
        definition = define(a=secret({"ciphertext": base64.b64encode(damaged).decode()}))
        message = escfs.fails("env", "edit", ENV, "-f", "-", stdin=definition)
        assert re.search("ciphertext|decrypt", message.splitlines()[0])
    assert escfs.values(ENV) == {"a": "b"}
