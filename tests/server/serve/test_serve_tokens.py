"""escfs token new, ls and rm, and what a token is good for."""

import json
import re
from datetime import datetime, timedelta

import pytest
from escfs_harness import ALICE, BOB, ENV, TEAM, define, eventually, need_namespaces, user
from serve_support import DEFINITION, ME, metric, park, reply_on, status_with


def listed(run):
    tokens = json.loads(run("token", "ls", "--output", "json").stdout)["tokens"]
    return {token["name"]: token for token in tokens}


def term(token):
    return datetime.fromisoformat(token["expires"]) - datetime.fromisoformat(token["created"])


def as_peer(api, *ids):
    """Runs escfs over the socket as that user."""
    env = {"ESCFS_STORE": api.socket_url, "ESCFS_CONFIG_DIR": api.escfs.new_directory()}
    return lambda *arguments, **options: api.escfs(*arguments, env=env, **user(*ids), **options)


def as_bearer(api, token):
    env = {"ESCFS_STORE": api.url, "PULUMI_ACCESS_TOKEN": token}
    return lambda *arguments, **options: api.escfs(*arguments, env=env, **options)


def new(run, name, *flags):
    return run("token", "new", name, *flags).stdout.strip()


def refusal(run, *arguments):
    return run("token", *arguments, status=1).stderr


def test_a_token_is_printed_once_and_listed_without_its_text(escfs):
    printed = escfs("token", "new", "ci").stdout
    assert re.fullmatch(r"escfs_[0-9a-f]{64}\n", printed)
    new(escfs, "app", "--user", str(ALICE), "--group", str(TEAM), "--expires", "12h")
    tokens = listed(escfs)
    assert (tokens["ci"]["user"], term(tokens["ci"])) == (ME, timedelta(days=30))
    assert (tokens["app"]["groups"], term(tokens["app"])) == ([str(TEAM)], timedelta(hours=12))
    assert re.search(rf"app +. {ALICE} +. {TEAM} ", escfs("token", "ls").stdout)
    random = printed[-40:-1].encode()
    assert not any(random in path.read_bytes() for path in escfs.directory.glob("store/*"))
    details = [event["detail"] for event in escfs.events(event="token-create")]
    assert details == [f"ci of {ME}", f"app of {ALICE}"]


def test_bad_wishes_are_refused(escfs):
    new(escfs, "ci")
    assert "named ci already" in refusal(escfs, "new", "ci")
    for name in "", "a b", ".a", "a\nb", "x" * 65:
        assert "cannot name a token" in refusal(escfs, "new", name)
    for duration in "0s", "soon", "-1h":
        assert "--expires takes" in escfs.fails(
            "token", "new", "a", "--expires", duration, status=2
        )
    assert "3650 days" in refusal(escfs, "new", "a", "--expires", "3651d")
    assert "no user" in refusal(escfs, "new", "a", "--user", "no such user")
    assert "no group" in refusal(escfs, "new", "a", "--group", "no such group")
    assert "no token named" in refusal(escfs, "rm", "ci", "--user", str(ALICE))
    assert list(listed(escfs)) == ["ci"]


def test_a_user_has_a_hundred_tokens_at_most(escfs, api):
    for number in range(99):  # and one to make them with
        wish = '{"name": "t%02d"}' % number
        assert b"escfs_" in api.request("POST", "/api/escfs/v2/new-token", wish).body
    assert "limit" in refusal(escfs, "new", "more")
    new(escfs, "more", "--user", str(ALICE))
    escfs("token", "rm", "t00")
    new(escfs, "more")


def test_removal_holds_at_once_on_every_server_and_ends_a_wait(escfs, start_server):
    servers = start_server("--timeout", "1h"), start_server()
    token, other = new(escfs, "ci"), new(escfs, "other")
    assert [status_with(api, token) for api in servers] == [200, 200]
    waiting = park(servers[0], token)
    eventually(lambda: metric(servers[0], "parked_requests", token=other))
    escfs("token", "rm", "ci")
    assert [status_with(api, token) for api in servers] == [401, 401]
    assert reply_on(waiting)[0] == 401
    assert [status_with(api, other) for api in servers] == [200, 200]
    assert escfs.events(event="token-delete", detail=f"ci of {ME}")


def test_an_expired_token_is_refused_and_then_cleared_away(escfs, start_server):
    api = start_server()
    token = new(escfs, "brief", "--expires", "1ms")
    assert status_with(api, token) == 401 and not listed(escfs)
    new(escfs, "brief", "--expires", "1ms")
    assert len(escfs.events(event="token-expire")) >= 1
    start_server()
    eventually(lambda: len(escfs.events(event="token-expire")) == 2)


def test_a_user_deals_only_in_own_tokens_and_groups(escfs, api):
    alice = as_peer(api, ALICE, TEAM)
    new(escfs, "roots")
    assert "another user" in refusal(alice, "new", "a", "--user", str(BOB))
    assert "another user" in refusal(alice, "new", "a", "--user", "root")
    assert "groups of your own" in refusal(alice, "new", "a", "--group", "0")
    assert "another user" in refusal(alice, "rm", "roots", "--user", "root")
    new(alice, "mine")
    assert list(listed(alice)) == ["mine"] and list(listed(escfs)) == ["roots", "mine"]
    assert listed(alice)["mine"]["groups"] == [str(ALICE), str(TEAM)]
    alice("token", "rm", "mine")
    api.stop()
    assert escfs.events(event="token-create", outcome="denied", uid=ALICE)


def test_the_owner_of_a_store_makes_no_token_for_root(escfs):
    home = escfs.new_directory()
    home.chmod(0o777)
    env = {"ESCFS_STORE": home / "store", "ESCFS_CONFIG_DIR": home / "config"}
    escfs("token", "new", "a", "--user", str(BOB), env=env, **user(ALICE))
    assert "only root" in escfs.fails("token", "new", "a", "--user", "0", env=env, **user(ALICE))


def test_a_group_that_is_left_out_gives_nothing_and_still_shuts_out(escfs, api):
    escfs.init(ENV, define(a=1))
    alice = as_peer(api, ALICE, TEAM)
    whole, narrow = new(alice, "whole"), new(alice, "narrow", "--group", str(ALICE))
    tokens = whole, narrow, new(as_bearer(api, narrow), "child"), api.new_token(BOB)

    def readers(*flags):
        escfs("env", "access", ENV, *flags)
        return [status_with(api, token, DEFINITION) == 200 for token in tokens]

    assert readers("--modify", f"g:{TEAM}:r") == [True, False, False, False]
    assert readers("--modify", "o::r") == [True, True, True, True]
    assert readers("--modify", f"g:{TEAM}:-,m::r") == [False, False, False, True]


def test_a_token_with_no_group_is_listed_through_a_server(api):
    api.new_token(ALICE, name="bare")
    assert listed(as_bearer(api, api.token))["bare"]["groups"] == []


def test_users_with_no_group_do_not_share_one(escfs, api):
    escfs.init("myorg/app/other", define(a=1))
    escfs("env", "access", "myorg/app/", "--mode", "777")
    alice = as_bearer(api, api.new_token(ALICE))
    alice("env", "init", ENV)
    alice("env", "access", ENV, "--mode", "750")
    assert status_with(api, api.new_token(BOB), DEFINITION) == 403


def test_a_token_made_with_a_token_ends_with_it(escfs, api):
    tokens = [new(escfs, "t0", "--expires", "1h")]
    for number in 1, 2, 3:
        tokens.append(new(as_bearer(api, tokens[-1]), f"t{number}", "--user", str(ALICE)))
    assert "4 deep" in refusal(as_bearer(api, tokens[-1]), "new", "t4")
    assert "another user" in refusal(as_bearer(api, tokens[1]), "new", "up", "--user", "0")
    assert "your own" in refusal(as_bearer(api, tokens[1]), "new", "up", "--group", "0")
    assert len({token["expires"] for token in listed(escfs).values()}) == 1
    assert [status_with(api, token) for token in tokens] == [200] * 4
    escfs("token", "rm", "t0")
    assert [status_with(api, token) for token in tokens] == [401] * 4
    assert not listed(escfs)


def accounts(escfs, uid, members):
    """A prefix that runs escfs on a host where `ana` has that uid, and `team` those members."""
    need_namespaces()
    folder = escfs.new_directory()
    (folder / "passwd").write_text(f"root:x:0:0::/:\nana:x:{uid}:{uid}::/:\n")
    (folder / "group").write_text(f"root:x:0:\nana:x:{uid}:\nteam:x:{TEAM}:{members}\n")
    script = 'mount --bind "$0/passwd" /etc/passwd; mount --bind "$0/group" /etc/group; exec "$@"'
    return folder, ("unshare", "--mount", "--propagation", "private", "sh", "-ec", script, folder)


def test_a_token_goes_by_name_on_a_host_with_other_numbers(escfs, start_server):
    token = escfs("token", "new", "a", "--user", "ana", prefix=accounts(escfs, ALICE, "")[1])
    api = start_server(prefix=accounts(escfs, BOB, "")[1])
    assert api.get("/api/user", token=token.stdout.strip()).json()["githubLogin"] == "ana"


def test_a_group_counts_while_the_user_database_says_so(escfs, start_server):
    folder, prefix = accounts(escfs, ALICE, "ana")
    escfs.init(ENV, define(a=1), prefix=prefix)
    escfs("env", "access", ENV, "--modify", "g:team:r", prefix=prefix)
    api = start_server(prefix=prefix)
    token = api.new_token("ana")
    tokens = token, new(as_bearer(api, token), "child")
    assert [status_with(api, each, DEFINITION) for each in tokens] == [200, 200]
    (folder / "group").write_text((folder / "group").read_text().replace(":ana", ":"))
    eventually(lambda: 200 not in [status_with(api, each, DEFINITION) for each in tokens])
    assert status_with(api, token) == 200


class TestOnEtcd:
    @pytest.fixture
    def engine(self):
        return "etcd"

    def test_a_bare_number_of_another_host_is_not_whoever_has_it_here(self, escfs, start_server):
        new(escfs, "theirs", "--user", str(ALICE))
        api = start_server(prefix=accounts(escfs, ALICE, "")[1])
        ana, root = as_bearer(api, api.new_token("ana", name="hers")), as_bearer(api, api.token)
        assert list(listed(ana)) == ["hers"]
        assert "no token named" in refusal(ana, "rm", "theirs")
        assert listed(root)["theirs"]["user"] == f"#{ALICE}"
        root("token", "rm", "theirs", "--user", str(ALICE))
