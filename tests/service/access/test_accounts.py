"""Tokens and grants go by the user database, and a failed look-up is an outage."""

import json
import time

import pytest
from access_support import ROUTES, Accounts, allow, as_peer
from follow_support import Staying, holds, memory
from escfs_harness import ALICE, BASE, BOB, ENV, TEAM, define, eventually, secret
from rotation_support import faked_clock

ACCOUNTS_SECONDS = 5  # for how long an answer is believed


@pytest.fixture
def accounts(escfs):
    escfs.init(BASE, define(pw=secret("x")))
    escfs.init("myorg/app/other", define())
    accounts = Accounts(escfs)
    allow(escfs, BASE, "g:team:rx", prefix=accounts.prefix)
    allow(escfs, "myorg/app/", "o::rwx")
    return accounts


def status(api, token):
    return api.get(f"{ROUTES}/{BASE}", token=token).status


def new_token(run, name="ci", *flags):
    return run("token", "new", name, *flags).stdout.strip()


def test_a_group_that_only_the_process_has_gives_no_token_and_no_grant(accounts, start_server):
    accounts.write(members="")
    api = start_server(prefix=accounts.prefix)
    ana = as_peer(api, ALICE, TEAM)
    assert status(api, new_token(ana)) == 403
    refusal = ana("token", "new", "b", "--group", str(TEAM), status=1).stderr
    assert 'ana is not in "team"' in refusal
    refusal = ana("env", "init", ENV, "-f", "-", stdin=define("lib/base"), status=1).stderr
    assert "user database" in refusal
    assert status(api, new_token(as_peer(api, BOB, TEAM))) == 200  # who has no account
    assert status(api, api.new_token("ana", TEAM)) == 200  # which root gives on purpose


@pytest.mark.embedded  # where hosts share a store, a bare number is never an account
def test_what_was_made_before_the_user_had_an_account_loses_its_groups(accounts, start_server):
    accounts.write(uid=None, members="")
    api = start_server(prefix=accounts.prefix)
    nameless = as_peer(api, ALICE, TEAM)
    token = new_token(nameless)
    nameless("env", "init", ENV, "-f", "-", stdin=define("lib/base"))
    accounts.write(members="")
    api = start_server(prefix=accounts.prefix)
    assert status(api, token) == 403
    as_peer(api, ALICE)("open", ENV, status=1)


@pytest.mark.parametrize("successor", [None, BOB])
def test_a_deleted_accounts_tokens_end(escfs, accounts, start_server, successor):
    api = start_server(prefix=accounts.prefix)
    token = api.new_token("ana", TEAM)
    accounts.write(uid=successor)
    assert status(api, token) == 401
    assert "ana" not in escfs("token", "ls", prefix=accounts.prefix).stdout
    start_server(prefix=accounts.prefix)
    eventually(lambda: escfs.events(event="token-expire"))
    accounts.write()
    assert status(api, token) == 401


@pytest.mark.parametrize("way", ["use", "list"])
def test_an_account_that_is_made_again_revives_no_token(escfs, accounts, start_server, way):
    api = start_server(prefix=accounts.prefix)
    token = api.new_token("ana", TEAM)
    accounts.write(uid=None)
    if way == "use":
        assert status(api, token) == 401
    else:
        escfs("token", "ls", prefix=accounts.prefix)
    accounts.write()
    assert status(api, token) == 401


@pytest.mark.parametrize("files", [("unreadable", "group"), ("passwd", "unreadable")])
def test_with_no_answer_nothing_is_issued_refused_or_deleted(escfs, accounts, start_server, files):
    healthy = start_server(prefix=accounts.prefix)
    token = new_token(as_peer(healthy, ALICE, TEAM))
    api = start_server(prefix=accounts.prefix_with(*files))
    ana = as_peer(api, ALICE, TEAM)
    assert status(api, token) == 503
    assert "cannot look up" in ana("token", "new", "b", status=1).stderr
    refusal = ana("env", "init", ENV, "-f", "-", stdin=define("lib/base"), status=1).stderr
    assert "cannot look up" in refusal
    assert status(healthy, token) == 200


def test_the_last_answer_holds_through_an_outage(escfs, accounts, start_server):
    api = start_server(prefix=accounts.prefix)
    ana = as_peer(api, ALICE, TEAM)
    token = new_token(ana)
    ana("env", "init", ENV, "-f", "-", stdin=define("lib/base"))
    script = "trap 'echo stopped; exit' TERM; echo started; while sleep 0.02; do :; done"
    run = Staying(escfs, "run", ENV, "--watch", "--", "sh", "-c", script, prefix=accounts.prefix)
    target = memory(escfs) / "values"
    export = Staying(escfs, "export", ENV, target, "--watch", prefix=accounts.prefix)
    run.prints("started")
    holds(target, {"pw": b"x"})
    assert status(api, token) == 200

    accounts.fail(api.process, "passwd")
    accounts.fail(run.process, "passwd")
    accounts.fail(export.process, "group")
    time.sleep(ACCOUNTS_SECONDS + 0.5)
    assert status(api, token) == 200
    escfs("env", "set", BASE, "more", "y")
    holds(target, {"pw": b"x", "more": b"y"})
    assert (run.lines, run.errors, export.errors) == (["started"], "", "")
    ana("token", "new", "b", status=1)

    accounts.write(members="")
    accounts.recover(run.process, "passwd")
    escfs("env", "set", BASE, "more", "z")
    run.prints("started", "stopped")


def test_a_clock_that_is_ahead_deletes_no_token(escfs, start_server):
    token = new_token(escfs)
    ahead = faked_clock("+365d")
    wrong = start_server(**ahead)
    assert wrong.get("/api/user", token=token).status == 401
    escfs("token", "new", "another", **ahead)
    wrong.stop()
    assert start_server().get("/api/user", token=token).status == 200
    tokens = json.loads(escfs("token", "ls", "--output", "json").stdout)["tokens"]
    assert [each["name"] for each in tokens] == ["another", "ci"]
