"""The command on a host, or as a user, that has neither the store nor its key."""

import base64
import json
import os
import time

import pytest
from escfs_harness import ALICE, BASE, BOB, CAROL, ENV, TEAM
from escfs_harness import can_read, define, eventually, need_namespaces, secret, user
from rpc_support import PREFIX, Relay, ask, through
from served import Served

BYTES = bytes(range(256)) * 3 + b"\xed\xa0\x80\r\n"


@pytest.fixture(params=["socket", "port"])
def served(escfs, request):
    return Served(escfs, request.param)


@pytest.fixture
def relay(api, serve):
    return Relay(serve, api)


def test_each_level_of_access_holds_for_real_users(escfs, served):
    alice, bob, carol = user(ALICE), user(BOB, TEAM), user(CAROL)
    escfs.init(BASE, define(key=secret("hunter2")))
    escfs("env", "access", "myorg/", "-m", f"u:{ALICE}:rwx")
    assert not can_read(escfs.store, alice, "ls") and not can_read(escfs.key, alice)

    escfs.fails("env", "init", ENV, "-f", "-", stdin=define("lib/base"), **alice)
    escfs("env", "access", BASE, "-m", f"u:{ALICE}:rx")
    escfs.init(ENV, define("lib/base"), **alice)
    escfs("env", "set", ENV, "--secret", "own", "s3cret", **alice)
    escfs("env", "access", ENV, "-m", f"g:{TEAM}:rx,u:{CAROL}:r", **alice)

    assert escfs.values(ENV, **bob) == {"key": "hunter2", "own": "s3cret"}
    assert "ciphertext" in escfs("env", "get", ENV, "--definition", **carol).stdout
    for who, line, cause in (
        (bob, f"open {BASE}", "needs rx"),
        (user(BOB), f"open {ENV}", "needs rx"),
        (carol, f"open {ENV}", "needs rx"),
        (bob, f"env set {ENV} a 1", "needs rwx"),
        (bob, f"env clone {ENV} copy", "needs rwx"),
        (bob, f"env access {ENV} --mode 777", "only root or the owner"),
        (bob, f"audit {ENV}", "only root or the owner"),
        (alice, "audit verify", "only root or the owner"),
        (alice, "oidc pem", "only root or the owner"),
    ):
        assert cause in escfs.fails(*line.split(), **who), line
    log = json.loads(escfs("audit", ENV, "--outcome=denied", "--output=json", **alice).stdout)
    refused = {(event["event"], event["uid"]) for event in log["events"]}
    assert refused >= {("open", CAROL), ("save", BOB), ("clone", BOB), ("access", BOB)}

    escfs("env", "access", ENV, "-x", f"g:{TEAM}", **alice)
    escfs.fails("open", ENV, **bob)
    assert list(escfs.directory.rglob("master.key")) == [escfs.key]


def test_a_user_with_no_settings_finds_the_socket_of_the_system(escfs, api):
    need_namespaces()
    escfs.init(ENV, define(a=1))
    escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")
    script = """mount -t tmpfs tmpfs /run && touch /run/escfs.sock &&
        mount --bind "$0" /run/escfs.sock && exec "$@" """
    become = ("setpriv", f"--reuid={ALICE}", f"--regid={ALICE}", "--clear-groups")
    prefix = ("unshare", "--mount", "sh", "-c", script, api.socket_path, *become)
    unset = {"ESCFS_STORE": None, "ESCFS_CONFIG_DIR": None, "ASAN_OPTIONS": "detect_leaks=0"}
    assert escfs.values(ENV, prefix=prefix, env=unset) == {"a": 1}
    (event,) = eventually(lambda: escfs.events(ENV, event="open"))
    assert event["uid"] == ALICE


def test_any_bytes_arrive_as_they_are(escfs, served):
    decoded = {"fn::fromBase64": base64.b64encode(BYTES).decode()}
    escfs.init(ENV, define(files={"PLAIN": decoded}))
    escfs("env", "set", ENV, "files.SEALED", "--secret", "-f", "-", stdin=BYTES)
    escfs("run", ENV, "--", "sh", "-c", 'cat "$PLAIN" "$SEALED" > copy')
    assert (escfs.directory / "copy").read_bytes() == BYTES * 2


def test_a_shared_value_travels_once(escfs, api, relay):
    levels = {f"v{at + 1}": [f"${{v{at}}}"] * 2 for at in range(14)}
    escfs.init(ENV, define(v0="x", **levels))
    assert escfs.values(ENV, **relay.options) == escfs.values(ENV)
    assert len(relay.heard[-1][2]["values"]) < 500


def test_a_result_of_600_000_values_arrives(escfs, api):
    text = json.dumps([f"v{at}" for at in range(600_000)])
    escfs.init(ENV, define(all={"fn::fromJSON": text}))
    assert escfs.values(ENV, **through(api, api.token)) == {"all": json.loads(text)}


def test_a_text_full_of_escapes_fits_in_a_request(escfs, api):
    text = "<" * 6_000_000  # six times as long in JSON
    escfs.init(ENV, define(a=text), **through(api, api.token))
    assert escfs.values(ENV) == {"a": text}


@pytest.mark.parametrize(
    "step, line, rival, shown",
    [
        ("edit", "set {} mine 1", "set {} theirs 1", "get {}"),
        ("change-access", "access {} -m u:daemon:r", "access {} -m g:bin:r", "access {}"),
    ],
)
def test_a_change_made_just_before_another_is_kept(escfs, relay, step, line, rival, shown):
    def run(text, **options):
        return escfs("env", *text.format(ENV).split(), **options).stdout

    escfs("env", "init", ENV)
    rivals = [rival]
    relay.before = lambda operation: operation == step and rivals and run(rivals.pop())
    run(line, **relay.options)
    assert [heard[2]["outcome"] for heard in relay.heard if heard[0] == step] == ["ok"]
    wanted = ("mine", "theirs") if step == "edit" else ("user:daemon", "group:bin")
    assert all(word in run(shown) for word in wanted)


@pytest.mark.parametrize("name", [ENV, "app/two"])
@pytest.mark.parametrize("value, stdin", [(["s3cret"], ""), ([], "s3cret\n")])
def test_setting_a_secret_takes_two_requests_and_opens_nothing(escfs, relay, name, value, stdin):
    full = name if name == ENV else f"root/{name}"
    escfs.init(full, define(a=1))
    before = escfs.events(full)
    escfs("env", "set", name, "--secret", "key", *value, stdin=stdin, **relay.options)
    assert [request.path for request in relay.server.requests] == ["/api/user", PREFIX + "edit"]
    assert [event["event"] for event in escfs.events(full)[len(before) :]] == ["save"]
    assert escfs.values(full) == {"a": 1, "key": "s3cret"}


def test_an_edit_finds_the_other_meaning_of_a_two_part_name(escfs, relay):
    escfs.init("myorg/default/two", define(a=1))
    done = escfs("env", "set", "myorg/two", "a", "2", **relay.options)
    assert "resolved to myorg/default/two" in done.stderr
    escfs.init("root/myorg/two", define(a=1))
    assert "ambiguous path" in escfs.fails("env", "rm", "myorg/two", "a", **relay.options)
    assert [escfs.values(name)["a"] for name in ("myorg/default/two", "root/myorg/two")] == [2, 1]


def test_a_long_log_comes_whole(escfs, api, relay):
    def add_records(projects):
        for number in projects:
            items = [{"name": f"myorg/p{number}/e{at}"} for at in range(100)]
            assert ask(api, "apply", items=items)["outcome"] == "ok"

    add_records(range(11))
    time.sleep(2.1)  # the reader holds events back for 2 seconds, to sort them
    add_records(range(11, 22))
    log = escfs("audit", **relay.options).stdout
    assert log == escfs("audit").stdout
    assert [len(reply["events"]) > 0 for *_, reply in relay.heard] == [True, True]
    assert f"intact: {len(log.splitlines())} records" in escfs("audit", "verify").stdout
    assert len(set(log.splitlines())) == len(log.splitlines())


def test_keys_are_stored_only_if_they_can_be_published(escfs, api):
    options = through(api, api.token)
    escfs.fails("oidc", "publish", os.devnull, **options)
    assert json.loads(escfs("oidc", "ls", "--output=json").stdout) == {"keys": []}
    escfs("oidc", "publish", "site", **options)
    stored = json.loads(escfs("oidc", "ls", "--output=json").stdout)["keys"]
    files = (escfs.directory / "site").rglob("jwks*")
    published = {key["kid"] for file in files for key in json.loads(file.read_text())["keys"]}
    assert published == {key["kid"] for key in stored} != set()
