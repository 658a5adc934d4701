"""Stores in format 1, as the last version to write it left them, move to format 2."""

import contextlib
import json
import lzma
import shutil
import sqlite3

import pytest
from api_server import Server
from escfs_harness import ENV, eventually, need_root, tool
from etcd_server import encode
from kept_stores import load_into_etcd, prepare, read_by_commands, unpack, write_to
from old_stores import PASSWORD, STORES
from transfer_world import new_store

pytestmark = pytest.mark.embedded

FOLDER = STORES / "4-a2425eb"
RECORD = f"record/3/{ENV}".encode()
READ = "open", ENV, "db.password", "-f", "string"


def meta(escfs):
    ((value,),) = escfs.sql("SELECT value FROM item WHERE key = ?", b"meta")
    return json.loads(value)


def put(escfs, key, value):
    escfs.sql("INSERT OR REPLACE INTO item VALUES (?, 1, ?)", key, value)


def signed(escfs):
    """For each item that format 2 signs, whether it is."""
    kinds = b"record/", b"gone/", b"/tag/", b"/revision/", b"/grant/"
    items = escfs.contents().items()
    return {b'"signature":' in value for key, value in items if any(map(key.__contains__, kinds))}


def many_tags(escfs, count):
    key, value = next(each for each in escfs.contents().items() if b"/tag/v1" in each[0])
    return [(key + b"-%d" % number, value) for number in range(count)]


def older_process(escfs):
    """It holds the same locks as an older escfs."""
    script = (
        "import sqlite3, sys; database = sqlite3.connect(sys.argv[1]);"
        "print(database.execute('SELECT count(*) FROM item').fetchall(), flush=True); input()"
    )
    process = escfs.spawn("python3", "-c", script, escfs.store / "store.db")
    assert process.stdout.readline()
    return process


@pytest.fixture(params=["directory", "etcd"])
def old(escfs, request):
    if request.param == "etcd":
        return load_into_etcd(escfs, FOLDER, request.getfixturevalue("etcd"))
    return unpack(escfs, FOLDER)


@pytest.fixture
def shared(escfs, etcd):
    return load_into_etcd(escfs, FOLDER, etcd)


def test_a_directory_moves_by_itself(escfs):
    unpack(escfs, FOLDER)
    done = escfs(*READ)
    assert (done.stdout, done.stderr) == (PASSWORD + "\n", "")
    assert meta(escfs)["format"] == 2 and signed(escfs) == {True}
    assert len(escfs.events(event="upgrade")) == 1
    assert escfs("check").stdout == "The store is sound.\n"
    assert "already" in escfs("upgrade").stdout


def test_a_directory_waits_for_an_older_process_and_not_for_a_newer(escfs):
    unpack(escfs, FOLDER)
    older = older_process(escfs)
    mount = escfs.mount()
    escfs("env", "set", ENV, "a", "1")
    assert meta(escfs)["format"] == 1 and signed(escfs) == {False}
    assert "escfs upgrade" in escfs("status", mount.path).stdout
    assert "older escfs" in escfs.fails("upgrade")
    older.communicate("\n")
    # A read is audited, and with that commit the mount finds that it may go ahead.
    eventually(lambda: (mount / ENV / "a").read_text() and not mount.status()["upgrade_due"])
    (mount / ENV).chmod(0o750)
    assert signed(escfs) == {True}
    escfs("check")


def test_a_directory_on_a_full_disk_is_read_as_it_is(escfs):
    need_root()
    unpack(escfs, FOLDER)
    escfs("backup", "before")
    disk = escfs.new_directory()
    tool("mount", "-t", "tmpfs", "-o", "size=2m", "none", disk)
    escfs.store = shutil.copytree(escfs.store, disk / "store")
    with contextlib.suppress(OSError):
        (disk / "filler").write_bytes(bytes(2 << 20))
    assert ENV in escfs.names()
    assert "escfs upgrade" in escfs("check").stderr
    assert "not in the audit log" in escfs("backup", "backup").stderr
    (disk / "filler").unlink()
    assert "escfs upgrade" not in escfs("check").stderr
    escfs("restore", "backup", "--store", "copy")


def test_a_kill_leaves_a_directory_in_one_format_or_the_other(escfs):
    unpack(escfs, FOLDER)
    with contextlib.closing(sqlite3.connect(escfs.store / "store.db")) as database, database:
        database.executemany("INSERT INTO item VALUES (?, 1, ?)", many_tags(escfs, 20000))
    process, journal = escfs.start("upgrade"), escfs.store / "store.db-wal"
    eventually(lambda: process.poll() is not None or journal.exists() and journal.stat().st_size)
    process.kill()
    escfs.finish(process, status=None)
    assert "upgrading" not in meta(escfs)
    assert signed(escfs) == {meta(escfs)["format"] == 2}
    assert escfs("check").stdout == "The store is sound.\n"


def test_etcd_stays_as_older_hosts_need_it(escfs, shared):
    run, record = shared
    write_to(run, record)
    assert meta(escfs).keys() == {"format", "audit_key"} and meta(escfs)["format"] == 1
    assert signed(escfs) == {False}
    assert "escfs upgrade" in escfs("check").stderr
    assert "escfs upgrade" in escfs("status", escfs.mount().path).stdout
    assert "escfs upgrade" in escfs.fails("env", "settings", "set", ENV, "history-readable", "true")


def test_etcd_moves_by_the_command_and_loses_nothing(escfs, shared):
    run, record = shared
    run("upgrade")
    assert meta(escfs)["format"] == 2 and signed(escfs) == {True}
    read_by_commands(run, record)
    write_to(run, record)
    run(f"env settings set {ENV} history-readable true")
    assert run("check") == "The store is sound.\n"


def test_an_older_version_cannot_parse_a_signed_record(escfs, shared):
    """Its jansson refuses a NUL, so one that has not yet heard of the upgrade commits nothing."""
    escfs("upgrade")
    assert "\0" in json.loads(escfs.contents()[RECORD])["signature"]


def test_a_killed_upgrade_of_etcd_goes_on_working_and_is_finished(escfs, shared):
    store = escfs.store
    tags = [(f"{store.prefix}:item/".encode() + key, it) for key, it in many_tags(escfs, 3000)]
    for at in range(0, len(tags), 100):
        puts = [{"key": encode(key), "value": encode(it)} for key, it in tags[at : at + 100]]
        store.etcd("kv/txn", success=[{"request_put": each} for each in puts])
    mount, position = escfs.mount(), store.position()
    process = escfs.start("upgrade")
    eventually(lambda: store.position() != position)
    process.kill()
    escfs.finish(process, status=None)
    assert meta(escfs)["format"] == 2
    assert escfs(*READ).stdout == PASSWORD + "\n"

    process = escfs.start("upgrade")
    while process.poll() is None:
        (mount / ENV).chmod(0o750)
    escfs.finish(process)
    assert "upgrading" not in meta(escfs) and signed(escfs) == {True}
    eventually(lambda: not mount.status()["upgrade_due"])
    assert escfs("check").stdout == "The store is sound.\n"


def test_a_host_that_has_seen_format_2_refuses_format_1(escfs, old):
    before = escfs.contents()
    escfs("upgrade")
    for key, value in before.items():
        put(escfs, key, value)
    for command in READ, ("upgrade",), ("backup", "backup"), ("check", "--repair"):
        message = escfs.fails(*command)
        assert "gone back to format 1" in message
    if escfs.is_in_etcd:
        assert "gone back" in escfs.fails(
            *READ, "--store", escfs.store.through(*[escfs.store.etcd.members[0].port] * 2)
        )
    for pin in escfs.directory.rglob("format-2.*"):
        assert str(pin) in message
        pin.unlink()
    assert escfs(*READ).stdout == PASSWORD + "\n"


def test_a_mount_remembers_an_upgrade_that_another_host_made(escfs, shared):
    before, home = escfs.contents(), {"HOME": escfs.new_directory()}
    mount = escfs.mount(env=home)
    escfs("upgrade")
    eventually(
        lambda: (mount / ENV / "db/password").read_text() and not mount.status()["upgrade_due"]
    )
    mount.unmount()
    put(escfs, b"meta", before[b"meta"])
    assert "gone back to format 1" in escfs.fails(*READ, env=home)


def test_an_upgrade_does_not_sign_damage(escfs):
    unpack(escfs, FOLDER)
    path = escfs.store / "store.db"
    path.write_bytes(path.read_bytes().replace(b'"protected":true,', b'"protected":null,'))
    escfs("upgrade")
    assert "damaged" in escfs.fails(*READ)


@pytest.mark.parametrize("into", ["embedded", "etcd"])
def test_an_old_backup_is_restored_in_format_2(escfs, into, request):
    escfs = new_store(escfs, into, request)
    prepare(escfs, FOLDER)
    shutil.copy(FOLDER / "backup", escfs.directory)
    escfs("restore", "backup")
    assert meta(escfs)["format"] == 2 and signed(escfs) == {True}
    escfs("check")
    escfs("backup", "backup")


def test_a_host_keeps_what_it_does_not_understand(escfs, shared):
    record = json.loads(escfs.contents()[RECORD]) | {"approvers": ["carol"]}
    put(escfs, RECORD, json.dumps(record).encode())
    escfs("env", "set", ENV, "a", "1")
    record = json.loads(escfs.contents()[RECORD])
    assert record["approvers"] == ["carol"]
    record["policy"]["expires"] = 1
    put(escfs, RECORD, json.dumps(record).encode())
    assert "newer escfs" in escfs.fails("env", "set", ENV, "a", "2")
    assert escfs(*READ).stdout == PASSWORD + "\n"


def test_what_a_host_keeps_for_a_service_moves_too(escfs):
    escfs("env", "init", ENV)
    server = Server(escfs)
    host = {"ESCFS_STORE": server.url, "PULUMI_ACCESS_TOKEN": server.token}
    escfs.mount(env=host).unmount()
    (home,) = (path.parent for path in escfs.config.rglob("audit.key"))
    shutil.rmtree(home)
    shutil.rmtree(escfs.directory / ".local")
    home.mkdir()
    (home / "store.db").write_bytes(lzma.decompress((FOLDER / "store.db.xz").read_bytes()))
    shutil.copy(FOLDER / "test-only.key", home / "audit.key")
    (home / "audit.key").chmod(0o600)
    escfs.mount(env=host).unmount()
    assert escfs("check", env=host).stdout == "The store is sound.\n"
    escfs.store = home
    assert meta(escfs)["format"] == 2
