"""escfs check, and what goes on working while an item is damaged."""

import json
import re

import pytest
from escfs_harness import ALICE, BASE, ENV, define, eventually, secret, tool, user

OTHER = "myorg/web/prod"
ITEMS = {
    "tag": rb"/tag/stable$",
    "record": rb"^record/3/myorg/app/prod$",
    "project": rb"^record/2/myorg/app$",
    "grant": rb"/grant/",
    "revision": rb"/revision/0000000003$",
    "deleted": rb"^gone/",
    "token": rb"^note/token",
    "log": rb"^audit/.*03$",
}


@pytest.fixture(autouse=True)
def populated(escfs):
    escfs.init(BASE, define(shared=secret("common")))
    escfs.init(ENV, define("lib/base", password=secret("second")))
    escfs.tag(f"{ENV}@stable")
    escfs.edit(ENV, define("lib/base", password=secret("third")))
    escfs("env", "init", "myorg/app/deleted")
    escfs.remove("myorg/app/deleted")
    escfs("token", "new", "deploy")


def find(escfs, pattern):
    rows = escfs.sql("SELECT key, value FROM item")
    return next(row for row in rows if re.search(pattern, row[0]))


def flip(escfs, pattern):
    key, value = find(escfs, pattern)
    damaged = value[:-20] + bytes([value[-20] ^ 1]) + value[-19:]
    escfs.sql("UPDATE item SET value = ? WHERE key = ?", damaged, key)
    return key, damaged


def check(escfs, *flags, status=0):
    return json.loads(escfs("check", "--output", "json", *flags, status=status).stdout)


def test_a_sound_store(escfs):
    before = escfs.contents()
    assert check(escfs, "--repair") == {"damage": [], "repaired": [], "upgrade_due": False}
    assert escfs.contents() == before


@pytest.mark.parametrize("pattern", ITEMS.values(), ids=ITEMS)
def test_damage_is_named_and_set_aside(escfs, pattern):
    key, damaged = flip(escfs, pattern)
    escfs.write("tree/web/prod.yaml", define(a=1))
    for command in ("apply", "tree", "myorg"), ("audit",), ("backup", "backup"):
        escfs(*command)
    assert [each["key"] for each in check(escfs, status=1)["damage"]] == [key.decode()]

    assert [each["key"] for each in check(escfs, "--repair")["repaired"]] == [key.decode()]
    assert escfs("check").stdout == "The store is sound.\n"
    assert key + b"\n" + damaged in escfs.contents().values()
    assert escfs.values(OTHER) == {"a": 1}
    assert escfs("audit", "verify").stderr == ""

    escfs("restore", "backup", "--store", "copy")
    assert key.decode() in escfs("check", "--repair", "--store", "copy").stdout


def test_an_environment_opens_beside_its_damaged_tag(escfs):
    flip(escfs, ITEMS["tag"])
    assert escfs.values(ENV)["password"] == "third"
    assert "damaged" in escfs.fails("open", f"{ENV}@stable")
    assert "damaged" in escfs("env", "version", "tag", "ls", ENV, status=1).stderr
    assert "damaged" in escfs.fails(
        "env", "clone", ENV, "copy", "--preserve-history", "--preserve-rev-tags"
    )
    escfs.tag(f"{ENV}@stable", "@2")
    escfs("check")


def test_a_mount_hears_of_a_repair(escfs):
    flip(escfs, ITEMS["record"])
    mount = escfs.mount()
    tool("chmod", "777", mount / "myorg/app")
    escfs("check", "--repair")
    eventually(lambda: not list((mount / "myorg/app").iterdir()))
    assert tool("mkdir", mount / ENV, check=False, **user(ALICE)).returncode == 1
    escfs.init(ENV, define(a=1))
    assert (mount / ENV / "a").read_text() == "1"


def test_a_repaired_project_admits_no_one_else(escfs):
    flip(escfs, ITEMS["project"])
    escfs("check", "--repair")
    assert "other::---" in escfs("env", "access", "myorg/app/").stdout
    assert escfs.values(ENV)["password"] == "third"


@pytest.mark.parametrize("way", ["rollback", "edit", "apply"])
def test_a_lost_latest_revision_can_be_replaced(escfs, way):
    blob = json.loads(find(escfs, ITEMS["revision"])[1])["blob"]
    flip(escfs, blob.encode())
    assert f"{ENV}: revision 3 is damaged" in escfs("check", "--repair").stdout
    assert "set aside" in escfs.fails("open", ENV)
    assert "set aside" in escfs.fails("env", "set", ENV, "a", "1")
    escfs("env", "version", "history", ENV)
    path = escfs.write("tree/app/prod.yaml", define(a=1))
    commands = {
        "rollback": ("env", "version", "rollback", f"{ENV}@2"),
        "edit": ("env", "edit", ENV, "-f", path),
        "apply": ("apply", "tree", "myorg"),
    }
    escfs(*commands[way])
    assert escfs.values(ENV) in ({"a": 1}, {"password": "second", "shared": "common"})


@pytest.mark.parametrize("item", ["record", "project", "revision"])
def test_a_missing_item_is_found(escfs, item):
    escfs.sql("DELETE FROM item WHERE key = ?", find(escfs, ITEMS[item])[0])
    assert [each["problem"] for each in check(escfs, status=1)["damage"]] == ["missing"]
    escfs("check", "--repair")
    escfs("check")


def test_a_damaged_backup_does_not_cost_the_last_sound_one(escfs):
    escfs("backup", "backup")
    sound = (escfs.directory / "backup").read_bytes()
    flip(escfs, ITEMS["record"])
    for _ in range(2):
        assert "damaged" in escfs("backup", "backup").stderr
        assert (escfs.directory / "backup.before-damage").read_bytes() == sound


@pytest.mark.parametrize(
    "item, command, rest",
    [
        (ITEMS["project"], ("env", "ls"), "lib/base"),
        (ITEMS["record"], ("env", "access", "grants", BASE), "web/prod"),
        (ITEMS["record"], ("env", "referrer", "list", BASE), "web/prod"),
        (ITEMS["grant"], ("env", "access", "grants", BASE), "/prod"),
        (ITEMS["grant"], ("env", "referrer", "list", BASE), "/prod"),
        (ITEMS["tag"], ("env", "version", "history", ENV), "revision 1"),
        (ITEMS["tag"], ("env", "version", "tag", "ls", ENV), "latest"),
        (ITEMS["revision"], ("env", "version", "history", ENV), "revision 4"),
        (ITEMS["token"], ("token", "ls"), ""),
    ],
)
def test_a_list_has_the_rest_and_names_the_damage(escfs, item, command, rest):
    escfs.init(OTHER, define("lib/base"))
    escfs("env", "set", ENV, "a", "1")
    flip(escfs, item)
    done = escfs(*command, status=1)
    assert rest in done.stdout
    assert "incomplete" in done.stderr and "escfs check" in done.stderr


def test_a_list_that_lacks_nothing_succeeds(escfs):
    escfs("env", "set", ENV, "a", "1")
    flip(escfs, ITEMS["revision"])
    assert "stable" in escfs("env", "version", "tag", "ls", ENV).stdout
    flip(escfs, ITEMS["project"])
    assert escfs("env", "ls", "-p", "lib").stdout == f"{BASE}\n"
    escfs("env", "ls", "-p", "app", status=1)


def test_copies_take_a_lost_revision_as_retracted(escfs):
    escfs("env", "set", ENV, "a", "1")
    flip(escfs, ITEMS["revision"])
    escfs("check", "--repair")
    escfs("env", "clone", ENV, "web/prod", "--preserve-history")
    assert "set aside" in escfs("migrate", escfs.store, "myorg", "--store", "copy").stdout
    for name, store in (OTHER, escfs.store), (ENV, "copy"):
        history = escfs("env", "version", "history", name, "--store", store).stdout
        assert "revision 3 (retracted)" in history
        assert "second" in escfs("open", f"{name}@2", "--store", store).stdout
