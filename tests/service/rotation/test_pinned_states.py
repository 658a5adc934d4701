"""A revision that is tagged or pinned never serves a credential that a rotation has ended."""

import errno

import pytest
from rotation_support import rotate, rotator

from escfs_harness import ENV, define, errno_of, secret

STABLE = ENV + "@stable"
IMPORTER = "myorg/app/importer"


def release(escfs, text):
    escfs.init(ENV, text)
    rotate(escfs)
    escfs.tag(STABLE)


def test_a_tag_and_a_pin_take_the_live_state(escfs, mount):
    def text(**more):
        return define(db=rotator("password", overrideSpecial=secret("!?"), length=20), **more)

    release(escfs, text(version="old"))
    escfs.init(IMPORTER, define("app/prod@3"))
    files = [mount / ENV / "@stable/db/current", mount / IMPORTER / "db/current"]
    dead = {each.read_text() for each in files}
    escfs.edit(ENV, text(version="new"))  # which seals the input anew
    rotate(escfs, "--revoke")
    live = escfs.values(ENV)["db"]
    assert escfs.values(STABLE) == escfs.values(IMPORTER) == {"db": live, "version": "old"}
    assert {each.read_text() for each in files} == {live["current"]} != dead


@pytest.mark.parametrize(
    "latest, reason",
    [
        (define(size=20, db=rotator("password", length=30)), "other inputs"),
        (define(size=30, db=rotator("password", length="${size}")), "other inputs"),
        (define(size=20, db=rotator("passphrase")), "no longer has this rotator"),
        (
            define(size=20, moved=rotator("password", length="${size}")),
            "no longer has this rotator",
        ),
    ],
)
def test_otherwise_it_fails_with_the_reason(escfs, mount, latest, reason):
    release(escfs, define(size=20, db=rotator("password", length="${size}")))
    escfs.init(IMPORTER, define("app/prod@stable"))
    escfs.edit(ENV, latest)
    assert f"{STABLE} no longer opens" in escfs("env", "rotate", ENV).stderr
    assert reason in escfs.fails("open", STABLE)
    assert reason in escfs.fails("open", IMPORTER)
    assert "move the tag or the pin" in escfs.fails("open", IMPORTER)
    assert errno_of((mount / ENV / "@stable/db/current").read_text) == errno.EIO
    assert reason in (mount / ENV / "@stable/.esc/errors").read_text()
    escfs.tag(STABLE)
    assert escfs.values(IMPORTER) == escfs.values(ENV)


def test_other_inputs_do_no_harm_until_the_next_rotation(escfs):
    release(escfs, define(db=rotator("password", length=20)))
    escfs.edit(ENV, define(db=rotator("password", length=30)))
    assert escfs.values(STABLE) == escfs.values(ENV)


def test_nor_after_a_rotation_with_the_pinned_inputs(escfs):
    release(escfs, define(db=rotator("password", length=20)))
    assert escfs("env", "rotate", ENV).stderr == ""
    for length in 14, 15:
        escfs("env", "set", ENV, 'db["fn::rotate::password"].inputs.length', str(length))
        assert escfs.values(STABLE) == escfs.values(ENV)
    rotate(escfs)
    for length in 20, 14:
        escfs("env", "set", ENV, 'db["fn::rotate::password"].inputs.length', str(length))
    assert "other inputs" in escfs.fails("open", STABLE)


def test_items_of_a_list_keep_their_own_states_when_they_move(escfs):
    items = [{"name": name, "pw": rotator("password")} for name in "ab"]
    release(escfs, define(users=items))
    escfs.edit(ENV, define(users=items[::-1]))
    rotate(escfs)
    assert escfs.values(STABLE)["users"] == escfs.values(ENV)["users"][::-1]


def test_previous_is_null_until_there_is_one(escfs):
    escfs.init(ENV, define(db=rotator("password"), old="${db.previous}"))
    assert escfs.values(ENV) == {"db": {}, "old": None}
    rotate(escfs)
    first = escfs.values(ENV)
    assert first["old"] is None and escfs.values(ENV, "db.previous") is None
    rotate(escfs)
    assert escfs.values(ENV)["old"] == first["db"]["current"]


def test_so_is_a_part_of_it(escfs):
    key = {"accessKeyId": "A", "secretAccessKey": secret("S"), "createdAt": "2025-01-01T00:00:00Z"}
    login = {"accessKeyId": "B", "secretAccessKey": secret("T")}
    iam = rotator("aws-iam", {"current": key}, login=login, userArn="arn:aws:iam::1:user/app")
    escfs.init(ENV, define(key=iam, old="${key.previous.accessKeyId}"))
    assert escfs.values(ENV)["old"] is None


def test_a_save_that_breaks_a_tag_names_it(escfs):
    release(escfs, define(db=rotator("password")))
    assert escfs("env", "set", ENV, "a", "1").stderr == ""
    assert f"{STABLE} no longer opens" in escfs("env", "rm", ENV, "db").stderr
