"""escfs env rotate."""

import signal

import pytest
from rotation_support import (
    Counter,
    faked_clock,
    kill,
    revision,
    rotate,
    rotator,
    stored,
)

from escfs_harness import ALICE, BASE, ENV, define, secret, unmerged, user

PASSWORD = rotator("password")


def test_keeps_two_credentials_and_stores_neither_in_clear(escfs):
    text = "# mine\nvalues:\n  db:\n    fn::rotate::password:\n      inputs: {}  # usual\n  n: 1\n"
    escfs.init(ENV, text)
    assert escfs.values(ENV)["db"] == {}
    assert rotate(escfs) == f"Environment '{ENV}' rotated.\nNew revision '3' was created.\n"
    first = escfs.values(ENV)["db"]
    rotate(escfs)
    second = escfs.values(ENV)["db"]
    assert first.keys() == {"current"}
    assert second["previous"] == first["current"] != second["current"]
    others = [line for line in stored(escfs).splitlines() if "state:" not in line]
    assert others == text.splitlines()
    on_disk = escfs.stored_bytes()
    assert not any(each.encode() in on_disk + stored(escfs).encode() for each in second.values())
    notes = [key.partition(b"/note/")[2] for key in escfs.contents() if b"/note/" in key]
    assert notes == [b"rotation/history"]


def test_revoke_replaces_both(escfs):
    escfs.init(ENV, define(db=rotator("password", {"current": "one", "previous": "two"})))
    assert "New revision '4'" in rotate(escfs, "--revoke")
    after = escfs.values(ENV)["db"]
    assert len({"one", "two", after["current"], after["previous"]}) == 4


def test_rotates_only_the_chosen_paths(escfs):
    escfs.init(ENV, define(a=PASSWORD, list=[{"b-c": PASSWORD}], **{"d.e": PASSWORD}))
    rotate(escfs, 'list[0]["b-c"]', '["d.e"]', "--revoke")
    values = escfs.values(ENV)
    assert (values["a"], len(values["list"][0]["b-c"]), len(values["d.e"])) == ({}, 2, 2)


@pytest.mark.parametrize(
    "values, arguments, message",
    [
        ({"a": PASSWORD, "b": 1}, (ENV, "a", "b"), 'no fn::rotate at "b"'),
        ({"b": 1}, (ENV,), "has no fn::rotate"),
        ({"a": PASSWORD}, (ENV + "@2",), "version"),
        ({"a": PASSWORD}, (ENV + "x",), "does not exist"),
    ],
)
def test_refuses_what_names_no_rotator(escfs, values, arguments, message):
    escfs.init(ENV, define(**values))
    assert message in escfs.fails("env", "rotate", *arguments)
    assert revision(escfs) == 2


def test_each_path_fails_by_itself(escfs):
    bad = Counter(escfs, "bad")
    bad.file("fail").touch()
    after = Counter(escfs, "after")(needs="${bad.current}")
    escfs.init(ENV, define(a=PASSWORD, bad=bad(), after=after, z=PASSWORD))
    lines = rotate(escfs, status=1).splitlines()
    assert lines[:4] == [
        f"Environment '{ENV}' rotated with errors.",
        "New revision '3' was created.",
        "",
        "Failed secrets:",
    ]
    failures = dict(line.removeprefix("Path: ").split(", error: ") for line in lines[4:])
    assert failures.keys() == {"bad", "after"}
    assert "told to fail" in failures["bad"] and "could not be evaluated" in failures["after"]
    assert stored(escfs).count("state") == 2
    calls = {(event["detail"], event["outcome"]) for event in escfs.events(ENV, event="rotator")}
    assert calls == {("password at a", "ok"), ("password at z", "ok"), ("counter at bad", "error")}
    assert [each["revision"] for each in escfs.events(ENV, event="rotate", outcome="error")] == [3]
    assert "New revision" not in rotate(escfs, "bad", status=1)


def test_a_consumer_of_a_tag_follows_its_unpinned_import(escfs, mount):
    escfs.init(BASE, define(db=PASSWORD))
    rotate(escfs, name=BASE)
    escfs.init(ENV, define(unmerged("lib/base"), password='${imports["lib/base"].db.current}'))
    escfs.tag(ENV + "@stable")
    path = mount / ENV / "@stable/password"
    before = path.read_text()
    rotate(escfs, name=BASE)
    assert {"current": path.read_text(), "previous": before} == escfs.values(BASE)["db"]


def test_rotations_at_once_take_turns(escfs):
    counter = Counter(escfs, "a")
    escfs.init(ENV, define(a=counter()))
    for process in [escfs.start("env", "rotate", ENV) for _ in range(5)]:
        escfs.finish(process)
    assert counter.calls() == [0, 1, 2, 3, 4]
    assert escfs.values(ENV)["a"] == {"current": 5}


def held_rotation(escfs, counter):
    counter.hold()
    process = escfs.start("env", "rotate", ENV)
    counter.wait_for_call()
    return process


def test_an_edit_meanwhile_is_kept(escfs):
    counter = Counter(escfs, "a")
    escfs.init(ENV, define(a=counter()))
    process = held_rotation(escfs, counter)
    escfs("env", "set", ENV, "other", "new")
    counter.release()
    escfs.finish(process)
    assert escfs.values(ENV) == {"a": {"current": 1}, "other": "new"}


def test_a_state_outlasts_the_removal_of_its_rotator(escfs):
    counter = Counter(escfs, "a")
    escfs.init(ENV, define(a=counter(), b=PASSWORD))
    process = held_rotation(escfs, counter)
    escfs("env", "rm", ENV, "a")
    counter.release()
    assert "Path: a, error: its fn::rotate was removed" in escfs.finish(process, status=1).stdout
    assert "current" in escfs.values(ENV)["b"]
    escfs.edit(ENV, define(a=counter()))
    rotate(escfs)
    assert (counter.calls(), escfs.values(ENV)["a"]) == ([0], {"current": 1})


def test_an_environment_made_again_gets_nothing(escfs):
    counter = Counter(escfs, "a")
    escfs.init(ENV, define(a=counter()))
    process = held_rotation(escfs, counter)
    escfs.remove(ENV)
    escfs.init(ENV, define(a=counter()))
    counter.release()
    assert "was deleted while" in escfs.finish(process, status=1).stderr
    assert escfs.values(ENV) == {"a": {}}


@pytest.mark.parametrize("replaced", [False, True])
def test_the_next_rotation_finishes_one_that_was_killed(escfs, replaced):
    first, second = Counter(escfs, "a"), Counter(escfs, "b")
    escfs.init(ENV, define(a=first(), b=second()))
    process = held_rotation(escfs, second)
    process.kill()  # and not waited for
    second.release()
    if replaced:
        escfs("env", "set", ENV, 'a["fn::rotate::counter"].state', "{current: 7}")
    rotate(escfs)
    kill(escfs, process)
    assert (first.calls(), second.calls()) == ([0, 7] if replaced else [0], [0, 0])
    assert escfs.values(ENV) == {"a": {"current": 8 if replaced else 1}, "b": {"current": 1}}
    assert "ciphertext" in stored(escfs).split('"b"')[0]


def test_a_stalled_rotation_is_taken_over_and_saves_nothing(escfs):
    stalling, other = Counter(escfs, "a"), Counter(escfs, "b")
    escfs.init(ENV, define(a=stalling(), b=other()))
    process = held_rotation(escfs, stalling)
    escfs.cleanup.callback(process.kill)
    process.send_signal(signal.SIGSTOP)
    stalling.release()
    rotate(escfs, "b", **faked_clock("+0 x100"))
    process.send_signal(signal.SIGCONT)
    assert "another has taken its place" in escfs.finish(process, status=1).stderr
    assert escfs.values(ENV) == {"a": {}, "b": {"current": 1}}
    rotate(escfs, "a")
    assert (stalling.calls(), other.calls(), escfs.values(ENV)["a"]) == ([0], [0], {"current": 1})


def test_readers_do_not_resolve_rotate_only_inputs(escfs, serve):
    server = serve({})
    login = {"fn::open::vault-login": {"address": server.url, "token": {"token": secret("t")}}}
    escfs.init(BASE, define(login=login))
    key = {"accessKeyId": "AKIA1", "secretAccessKey": "hidden"}
    inputs = dict(userArn="arn:aws:iam::1:user/app")
    inputs["login"] = {**key, "sessionToken": "${environments.lib.base.login.token}"}
    escfs.init(ENV, define(key=rotator("aws-iam", {"current": key}, **inputs)))
    escfs.remove(BASE)
    assert escfs.values(ENV) == {"key": {"current": key}}
    assert server.requests == []


def test_needs_write_and_open_on_imports_and_leaves_grants_alone(escfs):
    escfs.init(BASE, define(length=20))
    escfs.init(ENV, define("lib/base", db=rotator("password", length="${length}")))
    escfs.hand_to(ALICE)
    alice = user(ALICE)
    escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")
    assert "denied" in escfs.fails("env", "rotate", ENV, **alice)
    escfs("env", "access", ENV, "-m", f"u:{ALICE}:rwx")
    assert "takes open on each import" in escfs.fails("env", "rotate", ENV, **alice)
    assert len(escfs.events(ENV, event="rotate", outcome="denied", uid=ALICE)) == 2

    grants = escfs("env", "access", "grants", BASE, "--output", "json").stdout
    escfs("env", "access", BASE, "-m", f"u:{ALICE}:rx")
    rotate(escfs, **alice)
    assert escfs("env", "access", "grants", BASE, "--output", "json").stdout == grants
    assert len(escfs.values(ENV)["db"]["current"]) == 20
    referrers = escfs("env", "referrer", "list", BASE, "--output", "json").stdout
    assert "prod" in referrers
