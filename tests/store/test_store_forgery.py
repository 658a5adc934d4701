"""Whoever can write to the store, but lacks the master key, cannot change what is served."""

import errno
import json

import pytest
from escfs_harness import ALICE, BASE, ENV, define, errno_of, secret, tool, user

OTHER = "myorg/app/other"


def record(name):
    return f"record/{name.count('/') + 1}/{name}".encode()


def key_of(escfs, name, part):
    return f"env/{json.loads(escfs.contents()[record(name)])['id']}/{part}".encode()


def put(escfs, key, value):
    """With no checksum, which a directory accepts from older versions."""
    escfs.sql("INSERT OR REPLACE INTO item VALUES (?, 1, ?)", key, value)


def rewrite(escfs, key, **members):
    """A member that is None is removed."""
    item = json.loads(escfs.contents()[key]) | members
    item = {name: it for name, it in item.items() if it is not None or name not in members}
    put(escfs, key, json.dumps(item, separators=(",", ":")).encode())


@pytest.fixture(autouse=True)
def populated(escfs):
    escfs.init(BASE, define(shared=secret("common")))
    escfs.init(ENV, define("lib/base", password=secret("leaked")))
    escfs.edit(ENV, define("lib/base", password=secret("current")))
    escfs.tag(f"{ENV}@stable")
    escfs("env", "version", "retract", f"{ENV}@2")


@pytest.mark.parametrize("more", [{}, {"signature": None}], ids=["signed", "unsigned"])
def test_a_wider_mode_and_no_retractions(escfs, more):
    policy = json.loads(escfs.contents()[record(ENV)])["policy"] | {"mode": 0o777}
    rewrite(escfs, record(ENV), policy=policy, retractions=[], **more)
    assert "damaged" in escfs.fails("open", f"{ENV}@2")
    mount = escfs.mount()
    assert errno_of((mount / ENV / "@2/password").read_text) == errno.EIO
    assert tool("cat", mount / ENV / "password", check=False, **user(ALICE)).stdout == ""
    assert "damaged" in escfs("audit", "verify").stderr


def test_a_record_under_another_name(escfs):
    put(escfs, record(OTHER), escfs.contents()[record(ENV)])
    assert "damaged" in escfs.fails("open", OTHER)
    escfs("check", "--repair")
    assert escfs.values(ENV)["password"] == "current"


def test_a_project_with_another_owner(escfs):
    policy = {"uid": ALICE, "gid": ALICE, "mode": 0o777, "acl": None}
    rewrite(escfs, record("myorg/app"), policy=policy)
    assert "damaged" in escfs.fails("env", "access", "myorg/app/")


def test_a_changed_or_copied_tag(escfs):
    stable = key_of(escfs, ENV, "tag/stable")
    put(escfs, key_of(escfs, ENV, "tag/copy"), escfs.contents()[stable])
    assert "damaged" in escfs.fails("open", f"{ENV}@copy")
    rewrite(escfs, stable, revision=1)
    assert "damaged" in escfs.fails("open", f"{ENV}@stable")


def test_a_grant_for_another_importer(escfs):
    escfs.init(OTHER, define("lib/base"))
    escfs("env", "access", "revoke", BASE, OTHER)
    ids = {name: json.loads(escfs.contents()[record(name)])["id"] for name in (ENV, OTHER)}
    grant = escfs.contents()[key_of(escfs, BASE, f"grant/{ids[ENV]}")]
    for value in grant, grant.replace(ids[ENV].encode(), ids[OTHER].encode()):
        put(escfs, key_of(escfs, BASE, f"grant/{ids[OTHER]}"), value)
        assert "damaged" in escfs.fails("open", OTHER)


def test_the_author_of_a_revision(escfs):
    rewrite(escfs, key_of(escfs, ENV, "revision/0000000003"), uid=ALICE)
    assert "damaged" in escfs.fails("env", "version", "history", ENV)


def test_a_token_under_another_id(escfs):
    escfs("token", "new", "deploy")
    (key,) = (key for key in escfs.contents() if key.startswith(b"note/token"))
    put(escfs, key[:-1] + (b"0" if key[-1:] != b"0" else b"1"), escfs.contents()[key])
    assert "damaged" in escfs("check", status=1).stdout


@pytest.mark.parametrize(
    "members",
    [{"format": 1}, {"format": 1, "signature": None}, {"upgrading": True}, {"signature": None}],
    ids=str,
)
def test_the_mark_cannot_be_stripped(escfs, members):
    rewrite(escfs, b"meta", **members)
    newcomer = {"HOME": escfs.new_directory()}
    for command in ("open", ENV), ("upgrade",):
        assert "damaged" in escfs.fails(*command, env=newcomer)


def test_neither_a_rotation_nor_a_backup_signs_a_forgery(escfs):
    rewrite(escfs, record(ENV), retractions=[])
    escfs("backup", "backup")
    escfs("restore", "backup", "--store", "copy")
    assert "damaged" in escfs.fails("open", f"{ENV}@2", "--store", "copy")
    escfs("key", "new")
    (new,) = escfs.config.glob("master.key.new-*")
    assert "damaged" in escfs.fails("key", "rotate", "--to", new.name.rpartition("-")[2])
    assert "damaged" in escfs.fails("open", f"{ENV}@2")
    assert escfs.values(BASE) == {"shared": "common"}


def test_a_check_finds_an_old_record_that_was_put_back(escfs):
    old = escfs.contents()[record(ENV)]
    escfs.edit(ENV, define(password=secret("next")))
    put(escfs, record(ENV), old)
    assert f"{ENV}: the record is outdated" in escfs("check", status=1).stdout


def test_a_running_mount_commits_nothing_to_a_newer_format(escfs, mount):
    assert (mount / ENV / "password").read_text() == "current"
    meta = escfs.contents()[b"meta"]
    rewrite(escfs, b"meta", format=3)
    before = escfs.contents()
    assert errno_of((mount / ENV).chmod, 0o755) != 0
    assert errno_of((mount / "neworg").mkdir) != 0
    assert escfs.contents() == before
    put(escfs, b"meta", meta)
