"""escfs backup and escfs restore."""

import itertools
import os
import struct

import pytest
from escfs_harness import ALICE, BASE, ENV, MIB, define, eventually, secret, user
from transfer_world import new_store, with_store

ENGINES = ["embedded", "etcd"]
FIRST_LINE = b"escfs backup 1\n"


def fields(data):
    """The salt, the wrapped key and the frames, each with its length."""
    found, at = [], len(FIRST_LINE)
    while at < len(data):
        end = at + 4 + struct.unpack_from(">I", data, at)[0]
        found.append(data[at:end])
        at = end
    return found


def backup_of(escfs):
    escfs("backup", "backup")
    return (escfs.directory / "backup").read_bytes()


@pytest.fixture
def large(escfs):
    """A backup of several frames."""
    escfs.init(ENV, define(a=secret("hunter2"), padding="x" * (3 * MIB // 2)))
    return backup_of(escfs)


@pytest.mark.parametrize("engine, into", itertools.product(ENGINES, ENGINES))
def test_a_store_moves_whole(escfs, engine, into, request):
    escfs.init(BASE, define(password=secret("hunter2")))
    escfs.init(ENV, define("lib/base"))
    escfs.tag(f"{ENV}@stable")
    escfs.edit(ENV, define(a=secret("swordfish")))
    escfs("env", "version", "retract", f"{ENV}@1")
    escfs("env", "access", ENV, "-m", "u:61001:rx")
    escfs("env", "schedule", "new", ENV, "--cron", "0 3 * * *")
    escfs("token", "new", "deploy")
    escfs.init("myorg/app/gone", define(a=1))
    escfs.remove("myorg/app/gone")
    data = backup_of(escfs)
    assert (escfs.directory / "backup").stat().st_mode & 0o777 == 0o600
    assert not [it for it in (b"hunter2", b"swordfish", b"myorg") if it in data]
    events = escfs.events()
    assert events[-1]["event"] == "backup"

    other = new_store(escfs, into, request)
    other("restore", "-", stdin=data)
    *copied, last = other.events()
    assert copied == events and last["event"] == "restore"
    other("audit", "verify")
    assert other.contents().keys() == escfs.contents().keys()
    for command in (
        ("open", ENV),
        ("open", f"{ENV}@stable"),
        ("env", "version", "history", ENV),
        ("env", "access", ENV),
        ("env", "access", "grants", BASE),
        ("env", "schedule", "list", ENV),
        ("token", "ls"),
    ):
        assert other(*command).stdout == escfs(*command).stdout
    assert other.values(f"{ENV}@stable", "password") == "hunter2"


@pytest.mark.parametrize("engine", ENGINES)
def test_it_is_of_one_moment(escfs, engine, large, request):
    """The backup is held up by its pipe, amid the chunks, while the store changes."""
    escfs.init(BASE, define(a=0))
    for number in range(20):
        escfs.edit(BASE, define(a=number))
    before = escfs.contents()
    process = escfs.start("backup", "-")
    start = os.read(process.stdout.fileno(), 1)
    escfs.edit(BASE, define(a="late"))
    escfs.remove(ENV)
    escfs.init("myorg/app/new", define(a=1))
    data = start + escfs.finish(process).stdout.encode(errors="surrogateescape")

    other = new_store(escfs, "embedded", request)
    other("restore", "-", stdin=data)
    assert other.contents() == before
    other("audit", "verify")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_long_log_verifies(escfs, engine, request):
    escfs.init(ENV, define(**{f"k{number}": number for number in range(1100)}))
    mount = escfs.mount()
    for number in range(1100):
        (mount / ENV / f"k{number}").read_bytes()
    mount.close()
    other = new_store(escfs, "etcd", request)
    other("restore", "-", stdin=backup_of(escfs))
    other("audit", "verify")
    assert len(other.events(event="open")) == 1100
    assert other.values(ENV, "k7") == 7


@pytest.mark.parametrize("engine", ["etcd"])
def test_compaction_fails_it_rather_than_mix_moments(escfs, engine, large):
    for number in range(20):
        escfs.edit(ENV, define(a=number))
    process = escfs.start("backup", "-")
    os.read(process.stdout.fileno(), 1)
    escfs.store.etcd.compact()
    assert "compacted" in escfs.finish(process, status=1).stderr


@pytest.mark.parametrize("engine", ENGINES)
def test_another_user_gets_no_backup(escfs, engine):
    escfs.init(ENV, define(a=1))
    escfs.fails("backup", "-", **user(ALICE))


def flip(field):
    return field[:-1] + bytes([field[-1] ^ 1])


def test_a_damaged_backup_is_refused_and_leaves_nothing(escfs, large, request):
    salt, key, first, second, *rest, end = fields(large)
    head = FIRST_LINE + salt + key
    foreign = fields(backup_of(escfs))[2]
    other = new_store(escfs, "embedded", request)
    for message, parts in (
        ("not a file that", []),
        ("not a file that", [b"values:\n  some: definition\n"]),
        ("newer escfs", [large.replace(b"backup 1", b"backup 2", 1)]),
        ("cut short", [head[:-5]]),
        ("cut short", [head]),
        ("cut short", [large[: len(large) // 2]]),
        ("cut short", [head, first, second, *rest]),
        ("altered", [large, b"\n"]),
        ("altered", [head, b"\xff\xff\xff\xff"]),
        ("altered", [FIRST_LINE, flip(salt), key, first, second, *rest, end]),
        ("altered", [head, first, flip(second), *rest, end]),
        ("altered", [head, second, first, *rest, end]),
        ("altered", [head, first, second, end]),
        ("altered", [head, foreign, second, *rest, end]),
    ):
        assert message in other.fails("restore", "-", stdin=b"".join(parts))
        assert other.sql("SELECT key FROM item") == []
    other("restore", "-", stdin=large)
    assert other.values(ENV, "a") == "hunter2"


def test_it_needs_the_same_key_and_makes_none(escfs, large, request):
    other = new_store(escfs, "embedded", request)
    other.config = escfs.new_directory()
    assert "master key" in other.fails("restore", "backup")
    assert not other.key.exists()
    with_store(other, escfs.new_directory())("env", "init", ENV)
    assert "is not the one" in other.fails("restore", "backup")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_store_in_use_is_not_restored_into(escfs, engine):
    escfs.init(ENV, define(a=1))
    escfs("backup", "backup")
    escfs.edit(ENV, define(a=2))
    before = escfs.contents()
    assert "not empty" in escfs.fails("restore", "backup")
    assert escfs.contents() == before


@pytest.mark.parametrize("into", ENGINES)
@pytest.mark.parametrize("is_killed", [True, False])
def test_an_unfinished_restore_does_not_open_and_is_started_over(
    escfs, large, into, is_killed, request
):
    other = new_store(escfs, into, request)
    end = fields(large)[-1]
    process = other.start("restore", "-")
    escfs.cleanup.callback(process.kill)
    process.stdin.write(large[: -len(end)])
    process.stdin.flush()
    eventually(lambda: f"record/3/{ENV}".encode() in other.contents())
    if is_killed:
        process.kill()
    for command in ("open", ENV), ("env", "ls"), ("backup", "again"):
        assert "has not finished" in other.fails(*command)

    escfs.remove(ENV)
    escfs.init(BASE, define(a=1))
    other("restore", "-", stdin=backup_of(escfs))
    late = other.finish(process, end, status=None)
    assert is_killed or "another escfs" in late.stderr
    assert other.contents() == escfs.contents()
    other("audit", "verify")


def test_a_backup_replaces_only_a_backup(escfs):
    assert "cannot find a store" in escfs.fails("backup", "backup")
    assert not escfs.store.exists()
    escfs.init(ENV, define(a=1))
    key = escfs.key.read_bytes()
    for path in escfs.key, escfs.store:
        assert "is not a backup" in escfs.fails("backup", path)
    assert escfs.key.read_bytes() == key
    assert backup_of(escfs) != backup_of(escfs)
    assert "cannot create" in escfs.fails("backup", "missing/backup")


def test_a_backup_that_fails_leaves_the_last(escfs, large):
    names = sorted(escfs.directory.iterdir())
    limit = "prlimit", f"--fsize={len(large) - 1}", "env", "--ignore-signal=XFSZ"
    assert "cannot write the backup" in escfs.fails("backup", "backup", prefix=limit)
    assert (escfs.directory / "backup").read_bytes() == large
    assert sorted(escfs.directory.iterdir()) == names


@pytest.mark.parametrize("engine", ENGINES)
def test_a_backup_replaces_only_one_of_the_same_store(escfs, engine, request):
    escfs.init(ENV, define(a=1))
    first = backup_of(escfs)
    other = new_store(escfs, engine, request)
    other.init(ENV, define(a=2))
    assert "another store" in other.fails("backup", "backup")
    assert (escfs.directory / "backup").read_bytes() == first
    restored = new_store(escfs, "embedded", request)
    restored("restore", "backup")
    restored("key", "rotate")
    assert backup_of(restored) != first


def test_a_service_is_no_store(escfs, serve):
    service = with_store(escfs, serve().url)
    for command in ("backup", "-"), ("restore", "-"), ("migrate", escfs.store, "myorg"):
        assert "needs the store itself" in service.fails(*command)
