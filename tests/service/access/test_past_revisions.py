"""`rx` opens the latest revision and the tagged ones. Any other takes `rwx`."""

import json

import pytest
from access_support import ROUTES, allow, as_peer, open_session
from escfs_harness import (
    ALICE,
    BASE,
    ENV,
    TEAM,
    can_read,
    define,
    eventually,
    secret,
    tool,
    user,
)

MINE = "myorg/app/mine"


@pytest.fixture(params=["embedded", "etcd"])
def history(escfs, request):
    """Revision 2 imports a secret, 3 is tagged and 4 is the latest. Alice has rx."""
    if request.param == "etcd" and not escfs.is_in_etcd:
        escfs.store = request.getfixturevalue("etcd").new_store()
    escfs.init(BASE, define(pw=secret("imported")))
    escfs.init(ENV, define("lib/base"))
    escfs.edit(ENV, define(pw=secret("three")))
    escfs.tag(ENV + "@stable")
    escfs.edit(ENV, define(pw=secret("four")))
    allow(escfs, ENV, f"u:{ALICE}:rx")


def share_history(run, value="true", **options):
    return run("env", "settings", "set", ENV, "history-readable", value, **options)


def test_in_a_mount(escfs, history):
    env, alice = escfs.mount() / ENV, user(ALICE)

    def readable():
        return [each for each in (2, 3, 4) if can_read(env / f"@{each}/pw", alice)]

    assert (env / "@2/pw").read_text() == "imported"  # so that the kernel has it all
    assert readable() == [3, 4] and can_read(env / "@stable/pw", alice)
    for name in ".esc/values.json", ".esc/definition.yaml", ".esc/env.sh":
        assert not can_read(env / "@2" / name, alice)
    assert not can_read(env / "@2", alice, "ls")
    assert not can_read(env / "@2/pw", alice, "stat")
    share_history(escfs)
    assert readable() == [2, 3, 4]
    share_history(escfs, "false")
    escfs.tag(ENV + "@stable", "@4")
    assert readable() == [4]
    eventually(lambda: not can_read(env / "@3/pw", alice, "stat"))
    escfs.tag(ENV + "@old", "@2")
    assert readable() == [2, 4]
    allow(escfs, ENV, f"g:{TEAM}:rwx")
    escfs("env", "access", ENV, "-x", f"u:{ALICE}")
    assert can_read(env / "@3/pw", user(ALICE, TEAM))


def test_a_bind_mount_ends_when_its_revision_is_replaced(escfs, history):
    bound = escfs.bind(escfs.mount() / ENV / "@4/pw")
    assert can_read(bound, user(ALICE))
    escfs.edit(ENV, define(pw=secret("five")))
    assert not can_read(bound, user(ALICE))


def test_by_command(escfs, history, start_server):
    alice = as_peer(start_server(), ALICE)
    for version in "@3", "@4", "@stable", "":
        alice("open", ENV + version)
    alice("env", "diff", ENV + "@3", "@4")
    commands = [
        ("open", ENV + "@2"),
        ("env", "get", ENV + "@2"),
        ("env", "get", ENV + "@2", "--definition"),
        ("env", "diff", ENV + "@2", "@4"),
        ("run", ENV + "@2", "--", "true"),
        ("run", ENV + "@2", "--watch", "--", "true"),
    ]
    for command in commands:
        assert "history-readable" in alice(*command, status=1).stderr, command
    assert "owner" in share_history(alice, status=1).stderr
    share_history(as_peer(start_server(), 0))
    assert alice("env", "settings", "get", ENV, "history-readable").stdout == "true\n"
    shown = json.loads(alice("env", "settings", "get", ENV, "--output", "json").stdout)
    assert shown == {"deletion-protected": False, "history-readable": True}
    assert escfs.events(event="settings", detail="history-readable true")
    for command in commands:
        eventually(lambda: alice(*command, status=None).returncode == 0)


def test_a_follower_of_the_store_itself(escfs):
    escfs.init(ENV, define(a=1))
    escfs.edit(ENV, define(a=2))
    allow(escfs, ENV, f"u:{ALICE}:rx")
    escfs.hand_to(ALICE)
    refusal = escfs.fails("run", ENV + "@2", "--watch", "--", "true", **user(ALICE))
    assert "needs rwx" in refusal


def test_by_rest(escfs, api):
    escfs.init(ENV, define(a=1))
    allow(escfs, ENV, f"u:{ALICE}:rwx")
    alice = {"token": api.new_token(ALICE)}
    while_latest = open_session(api, ENV, **alice)
    escfs.edit(ENV, define(a=2))
    when_past = open_session(api, ENV + "/versions/2", **alice)
    allow(escfs, ENV, f"u:{ALICE}:rx")
    assert [api.get(each, **alice).status for each in (while_latest, when_past)] == [200, 403]
    for method, tail in ("GET", ""), ("POST", "/open"):
        assert api.request(method, f"{ROUTES}/{ENV}/versions/2{tail}", **alice).status == 403
    unsaved = api.request("POST", f"{ROUTES}/myorg/yaml/open", define("app/prod@2"), **alice)
    assert unsaved.status != 200 and "needs rwx" in unsaved.text


def test_a_new_pin_takes_rwx_and_one_that_exists_keeps_working(escfs, history, start_server):
    allow(escfs, "myorg/app/", f"u:{ALICE}:rwx")
    alice = as_peer(start_server(), ALICE)

    def save(text, verb="edit", **options):
        return alice("env", verb, MINE, "-f", "-", stdin=text, **options).stderr

    save(define("app/prod@4"), "init")
    escfs.edit(ENV, define(pw=secret("five")))
    eventually(lambda: "five" in alice("open", ENV).stdout)
    save(define("app/prod@4", other=1))
    assert json.loads(alice("open", MINE).stdout) == {"pw": "four", "other": 1}
    assert "needs rwx" in save(define("app/prod@2"), status=1)
    assert "needs rwx" in save(define("app/prod@4", "app/prod@2"), status=1)
    save(define("app/prod@3"))
    assert "needs rwx" in save(define("app/prod@4"), status=1)


@pytest.mark.parametrize("folder", ["myorg/", "myorg/app/"])
def test_closing_a_folder_stops_those_who_are_inside(escfs, mount, folder):
    escfs.init(ENV, define(pw=secret("x")))
    allow(escfs, ENV, f"u:{ALICE}:rx")
    below = escfs.mount("-o", f"root={ENV}")

    def reads(*groups):
        done = tool("cat", "pw", cwd=mount / ENV, check=False, **user(ALICE, *groups))
        assert done.stdout == "x" or "Permission denied" in done.stderr
        return done.returncode == 0

    assert reads()
    escfs("env", "access", folder, "--mode", "750", "--group", str(TEAM))
    assert not reads() and reads(TEAM)
    assert can_read(below / "pw", user(ALICE))
    escfs("env", "access", folder, "--mode", "755")
    assert reads()
