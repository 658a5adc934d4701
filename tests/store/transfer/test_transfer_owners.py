"""Users and groups in a store that hosts with different uids share."""

import json
import time

import pytest
from api_server import Server
from escfs_harness import BASE, ENV, define, eventually, secret
from transfer_world import Host, new_store

STRANGERS = 0x77400000


@pytest.fixture
def shared(escfs, request):
    return new_store(escfs, "etcd", request)


def policy(host, name=ENV):
    return json.loads(host.escfs("env", "access", name, "--output", "json").stdout)


def named(entries):
    return {(it["type"], it["name"]): it["id"] for it in entries if "id" in it}


def stored(escfs, key):
    return json.loads(escfs.contents()[key.encode()])


def share(host, *flags, name=ENV):
    host.escfs("env", "access", name, *flags)


def soon():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 2))


def mounted(host):
    path = host.mount() / ENV / "password"
    eventually(lambda: host.reads(path, 0))
    return path


def test_a_name_means_the_same_where_its_number_does_not(shared):
    one = Host(shared, alice=5001, bob=5002, team=5003)
    two = Host(shared, alice=5002, bob=5003, team=5004, mallory=5001)
    one.escfs.init(ENV, define(password=secret("hunter2")))
    share(one, "--owner", "alice", "--group", "team", "-m", "u:bob:rx")
    share(one, "-m", "d:g:team:rx", name="myorg/app/")

    seen = policy(two)
    assert (seen["uid"], seen["gid"]) == (5002, 5004)
    assert named(seen["entries"]) == {("user", "bob"): 5003}
    assert named(policy(two, "myorg/app/")["defaults"]) == {("group", "team"): 5004}
    path = mounted(two)
    assert [two.reads(path, uid) for uid in (5001, 5002, 5003)] == [False, True, True]
    assert stored(shared, "record/1/myorg")["policy"]["uid"] == 0


@pytest.mark.parametrize("engine", ["embedded", "etcd"])
def test_what_a_user_does_is_kept_under_their_name(escfs, engine, request):
    """From a directory, it gets into etcd by a backup."""
    one = Host(escfs, alice=5001)
    one.run("chown", "alice", escfs.directory)

    def alice(*arguments, stdin="", check=True):
        environment = f"ESCFS_STORE={escfs.store}", f"ESCFS_CONFIG_DIR={escfs.config}"
        as_alice = "setpriv", "--reuid=alice", "--regid=alice", "--clear-groups", "env"
        command = *as_alice, *environment, "ASAN_OPTIONS=detect_leaks=0", escfs.binary
        return one.run(*command, *arguments, input=stdin, check=check).stdout

    alice("env", "init", BASE, "-f", "-", stdin=define(a=1))
    rotator = {"fn::rotate::password": {"inputs": {}}}
    alice("env", "init", ENV, "-f", "-", stdin=define("lib/base", p=rotator))
    alice("env", "version", "tag", f"{ENV}@stable")
    alice("env", "tag", ENV, "team", "red")
    alice("env", "version", "retract", f"{ENV}@1")
    eventually(lambda: alice("env", "schedule", "new", ENV, "--once", soon(), check=False))
    shared = escfs if engine == "etcd" else new_store(escfs, "etcd", request)
    two = Host(shared, alice=5002, mallory=5001)
    if shared is not escfs:
        alice("backup", escfs.directory / "backup")
        two.escfs("restore", escfs.directory / "backup")

    clear = [it for key, it in shared.contents().items() if it.startswith(b'{"')]
    assert not [it for it in clear if b":5001," in it or b":5001}" in it or b"[5001" in it]
    (grant,) = [json.loads(it) for key, it in shared.contents().items() if b"/grant/" in key]
    assert (grant["uid"], grant["groups"]) == ("alice", ["alice"])
    for command in ("version", "history", ENV), ("access", "grants", BASE), ("tag", "ls", ENV):
        shown = two.escfs("env", *command, "--output", "json").stdout
        assert '"alice"' in shown and "mallory" not in shown
    assert two.escfs.values(ENV, "a") == 1

    # A schedule runs as its author, which the log of the host that ran it shows.
    two.mount()
    assert {it["uid"] for it in eventually(lambda: shared.events(event="rotate"))} == {5002}


def test_a_name_that_a_host_lacks_gives_no_right_and_survives_its_changes(shared):
    one = Host(shared, alice=5001, bob=5002, team=5003)
    two = Host(shared, mallory=5001, eve=5002, others=5003)
    one.escfs.init(ENV, define(password="hunter2"))
    share(one, "--owner", "alice", "--group", "team", "-m", "u:bob:rx,g::rx")
    before = policy(one)

    path = mounted(two)
    assert not any(two.reads(path, uid) for uid in (5001, 5002, 5003))
    assert policy(two)["owner"] == "alice" and policy(two)["uid"] >= STRANGERS
    two.escfs.edit(ENV, define(password="other"))
    share(two, "-m", "u:eve:r")
    two.run("setfacl", "-x", "u:eve", path.parent)
    assert policy(one) == before


def test_a_bare_number_never_means_an_account_that_has_a_name(shared):
    one, two, three = Host(shared), Host(shared, mallory=5001), Host(shared)
    one.escfs.init(ENV, define(password="hunter2"))
    share(one, "--owner", "5001")
    assert policy(two)["uid"] >= STRANGERS
    two.escfs.edit(ENV, define(password="other"))
    assert policy(three)["uid"] == 5001


def test_an_alias_is_not_taken_for_the_account(shared):
    one = Host(shared, alice=5001, toor=5002)
    two = Host(shared, mallory=5001, alice=5001, toor=0)
    one.escfs.init(ENV, define(a=1))
    share(one, "--owner", "alice", "-m", "u:toor:rx")
    before = policy(one)
    two.escfs.edit(ENV, define(a=2))
    assert policy(two)["uid"] >= STRANGERS
    assert policy(one) == before


def test_a_mount_follows_the_accounts_of_its_host(shared):
    one, two = Host(shared, alice=5001), Host(shared)
    one.escfs.init(ENV, define(password="hunter2"))
    share(one, "-m", "u:alice:rx")
    path = mounted(two)
    assert not two.reads(path, 5007)
    two.set_accounts(alice=5007)
    eventually(lambda: two.reads(path, 5007))
    two.set_accounts(mallory=5007)
    eventually(lambda: not two.reads(path, 5007))
    two.run("chmod", "750", path.parent)
    assert named(policy(one)["entries"]) == {("user", "alice"): 5001}


def test_a_failing_user_database_stops_reads_and_changes_nothing(shared):
    host = Host(shared, alice=5001)
    host.escfs.init(ENV, define(a=1))
    host.escfs.init(BASE, define(a=1))
    share(host, "--owner", "alice")
    before = shared.contents()
    host.break_users()
    for command in ("open", ENV), ("env", "set", ENV, "a", "2"):
        assert 'cannot look up the user "alice"' in host.escfs.fails(*command)
    assert "cannot look up" in host.escfs.fails("env", "access", BASE, "--owner", "5001")
    assert shared.contents() == before
    assert host.escfs.values(BASE) == {"a": 1}
    host.mend_users()
    assert policy(host)["owner"] == "alice"


def test_a_mount_outlasts_a_failing_user_database(shared):
    host = Host(shared, alice=5001, bob=5002)
    for name, owner in (ENV, "alice"), (BASE, "bob"):
        host.escfs.init(name, define(password="hunter2"))
        share(host, "--owner", owner, name=name)
    known = mounted(host)
    unknown = known.parents[3] / BASE / "password"
    host.break_users()
    assert host.reads(known, 5001) and not host.reads(unknown, 5002)
    host.mend_users()
    eventually(lambda: host.reads(unknown, 5002))


def test_a_directory_keeps_numbers(escfs):
    host = Host(escfs, alice=5001)
    host.escfs.init(ENV, define(a=1))
    share(host, "--owner", "alice", "-m", "g:alice:rx")
    kept = stored(escfs, f"record/3/{ENV}")["policy"]
    assert (kept["uid"], kept["acl"]["entries"]) == (5001, [[True, 5001, 5]])


@pytest.mark.parametrize("engine", ["embedded", "etcd"])
def test_a_backup_moves_owners_by_name(escfs, engine, request):
    one = Host(escfs, alice=5001, bob=5002)
    two = Host(new_store(escfs, "embedded", request), alice=5009, mallory=5002, eve=5003)
    one.escfs.init(ENV, define(a=1))
    share(one, "--owner", "alice", "-m", "u:bob:rx,u:5003:rx,u:5004:rx")
    file = escfs.directory / "backup"
    one.escfs("backup", file)
    two.escfs("restore", file)
    two.escfs.edit(ENV, define(a=2))

    kept = stored(two.escfs, f"record/3/{ENV}")["policy"]
    assert kept["uid"] == 5009
    assert [it[1] for it in kept["acl"]["entries"]] == ["bob", "#5003", 5004]
    ids = sorted(named(policy(two)["entries"]).values())
    assert ids[0] == 5004 and ids[1] >= STRANGERS


def test_a_token_for_a_bare_number_is_not_an_account_that_has_it(shared):
    one, two = Host(shared), Host(shared, alice=5001)
    two.escfs.init(ENV, define(a=1))
    share(two, "-m", "u:alice:rx")
    bare = one.escfs("token", "new", "bare", "--user", "5001").stdout.strip()
    server = Server(two.escfs)
    tokens = bare, two.escfs("token", "new", "named", "--user", "alice").stdout.strip()
    path = f"/api/esc/environments/{ENV}"
    assert [server.get(path, token=token).status for token in tokens] == [403, 200]
