"""A refusal names the user, the owner and a remedy that works."""

import re

import pytest
from access_support import ROUTES, Accounts, allow, as_peer
from escfs_harness import ALICE, BASE, BOB, ENV, define


@pytest.mark.parametrize(
    "closed, flags, command, words",
    [
        (ENV, "-m u:ana:-", f"open {ENV}", f"ana needs rx on {ENV}; its owner, root"),
        (ENV, "-m u:ana:rx", f"env set {ENV} a 2", f"ana needs rwx on {ENV}"),
        (ENV, "--owner ana --mode 0", f"open {ENV}", "its owner, ana"),
        ("myorg/app/", "-m u:ana:r", f"open {ENV}", "myorg/app/ -m u:ana:rx"),
        ("myorg/app/", "--mode 755", "env init myorg/app/new", "ana needs wx on myorg/app"),
        (BASE, "--mode 700", f"env edit {ENV} -f -", f"ana needs rx on {BASE}; its owner, root"),
    ],
)
def test_the_remedy_works(escfs, start_server, closed, flags, command, words):
    host = {"prefix": Accounts(escfs).prefix}
    escfs.init(ENV, define(a=1))
    escfs.init(BASE, define(b=1))
    allow(escfs, ENV, "u:ana:rwx", **host)
    escfs("env", "access", closed, *flags.split(), **host)
    ana = as_peer(start_server(**host), ALICE)
    refusal = ana(*command.split(), stdin=define("lib/base"), status=1).stderr
    assert words in refusal
    escfs(*re.search("`escfs (env access .*?)`", refusal)[1].split(), **host)
    ana(*command.split(), stdin=define("lib/base"))


def test_the_owner_is_named_only_to_those_who_can_reach_it(escfs, api):
    escfs.init(ENV, define(a=1))
    escfs("env", "access", ENV, "--owner", str(BOB))
    alice = as_peer(api, ALICE)
    refusal = alice("env", "rm", ENV, "--yes", status=1).stderr
    assert f"you are user {ALICE}, so ask user {BOB}" in refusal
    escfs("env", "access", "myorg/app/", "--mode", "700")
    assert str(BOB) not in alice("open", ENV, status=1).stderr


@pytest.mark.parametrize("retraction", [(ENV + "@2",), (ENV, "--before", "@latest")])
def test_a_retraction_moves_no_tag_unasked(escfs, api, retraction):
    escfs.init(ENV, define(a="released"))
    escfs.tag(ENV + "@stable")
    escfs.tag(ENV + "@canary")
    escfs.edit(ENV, define(a="unreleased"))
    for run in escfs, as_peer(api, 0):
        refusal = run("env", "version", "retract", *retraction, status=1).stderr
        assert all(each in refusal for each in ("@stable", "@canary", "--replace-with"))
    answer = api.request("POST", f"{ROUTES}/{ENV}/versions/2/retract", {})
    assert answer.status == 400 and "@stable" in answer.text
    assert escfs.values(ENV + "@stable") == {"a": "released"}
    escfs("env", "version", "retract", *retraction, "--replace-with", "@3")
    assert escfs.values(ENV + "@canary") == {"a": "unreleased"}
