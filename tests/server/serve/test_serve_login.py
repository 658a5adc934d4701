"""Who a request is from, and what anyone may ask."""

import json
import re

import pytest
from escfs_harness import ALICE, BOB, ENV, TEAM, define, need_namespaces, tool, user
from serve_support import DEFINITION, ME, UNKNOWN_TOKEN, connection_from, curl, metric, status_with

FAILURES_ALLOWED, FAILURES_AUDITED = 10, 100


def test_a_token_names_its_user_and_the_orgs_that_it_can_list(escfs, api):
    escfs.init(ENV, define(a=1))
    escfs.init("hidden/app/prod", define(a=1))
    escfs("env", "access", "hidden/", "--mode", "700")
    answer = api.get("/api/user", token=api.new_token(ALICE, name="ci"))
    assert answer.json()["githubLogin"] == str(ALICE)
    assert answer.json()["organizations"] == [{"githubLogin": "myorg", "name": "myorg"}]
    assert answer.json()["tokenInfo"] == {"name": "ci"}
    assert answer.headers["Escfs-Protocol"] == "2"
    assert answer.headers["Cache-Control"] == "no-store"
    assert len(api.get("/api//user/").json()["organizations"]) == 2
    assert api.get("/api/user/organizations/default").json()["GitHubLogin"] == ME


def test_only_a_whole_token_under_a_known_scheme_logs_in(api):
    def status(header):
        return api.get("/api/user", token=None, headers={"Authorization": header}).status

    token = api.token
    assert [status(f"{scheme} {token}") for scheme in ("token", "Bearer", "TOKEN")] == [200] * 3
    altered = token[:-1] + ("1" if token.endswith("0") else "0")
    for header in "", token, f"Basic {token}", f"token {token[:-1]}", f"token {altered}":
        assert status(header) == 401
    answer = api.get("/api/user", token=None)
    assert answer.json()["code"] == 401 and "Authorization" in answer.json()["message"]
    assert answer.headers["WWW-Authenticate"] and answer.headers["Cache-Control"] == "no-store"


def test_on_a_socket_the_caller_is_the_peer_with_its_groups(escfs, api):
    escfs.init(ENV, define(a=1))
    escfs("env", "access", ENV, "--modify", f"g:{TEAM}:r")
    assert json.loads(curl(api, "/api/user", **user(BOB))[1])["githubLogin"] == str(BOB)
    assert curl(api, DEFINITION, **user(BOB))[0] in (403, 404)
    assert curl(api, DEFINITION, **user(ALICE, TEAM))[0] == 200
    # A token that is sent is never passed over for the peer.
    assert curl(api, DEFINITION, "-H", f"Authorization: token {UNKNOWN_TOKEN}")[0] == 401
    api.stop()
    [event] = escfs.events(uid=ALICE)
    assert event["exe"].endswith("/curl") and event["pid"] > 0


@pytest.mark.parametrize("flags", ["--pid --fork", "--user --map-root-user"])
def test_the_root_of_a_container_needs_a_token(api, flags):
    need_namespaces()
    prefix = "unshare", *flags.split()
    if tool(*prefix, "true", check=False).returncode:
        pytest.skip("needs user namespaces")
    status, body = curl(api, "/api/user", prefix=prefix)
    assert status == 401 and "namespace" in body
    assert (
        curl(api, "/api/user", "-H", f"Authorization: token {api.token}", prefix=prefix)[0] == 200
    )


def test_a_remote_reader_of_the_log_sees_the_token_and_the_address(escfs, api):
    variables = {"ESCFS_STORE": api.url, "PULUMI_ACCESS_TOKEN": api.new_token(name="deploy")}
    escfs("env", "init", ENV, "-f", "-", stdin=define(a=1), env=variables)
    assert 'exe="token deploy from 127.0.0.1"' in escfs("audit", ENV, env=variables).stdout


def test_the_log_names_the_token_and_the_address(escfs, api):
    escfs.init(ENV, define(a=1))
    token = api.new_token(name="deploy")
    assert (
        api.get(DEFINITION, token=token, connection=connection_from(api, "127.0.0.9")).status == 200
    )
    api.stop()
    assert escfs.events(exe="token deploy from 127.0.0.9")
    assert token not in json.dumps(escfs.events()) + api.log()


def test_failures_hold_back_only_requests_with_no_token(escfs, api):
    statuses = [status_with(api, None) for _ in range(30)]
    assert statuses == [401] * FAILURES_ALLOWED + [429] * 20
    answer = api.get("/api/user", token=None)
    assert answer.json()["code"] == 429 and 0 < int(answer.headers["Retry-After"]) <= 60
    assert status_with(api, api.token) == 200
    assert status_with(api, UNKNOWN_TOKEN) == 401
    assert (
        api.get("/api/user", token=None, connection=connection_from(api, "127.0.0.2")).status == 401
    )
    assert metric(api, "failed_logins_total") == 33
    api.stop()
    events = escfs.events(event="login", outcome="denied", exe="127.0.0.1")
    assert sum(event["count"] for event in events) == FAILURES_ALLOWED + 1


def test_many_addresses_cannot_flood_the_log(escfs, api):
    for host in range(2, 152):
        connection = connection_from(api, f"127.0.0.{host}")
        assert api.get("/api/user", token=UNKNOWN_TOKEN, connection=connection).status == 401
        connection.close()
    api.stop()
    assert len(escfs.events(event="login")) == FAILURES_AUDITED


def test_health_is_public_and_metrics_are_for_users(api):
    answer = api.get("/healthz", token=None)
    assert (answer.status, answer.json()) == (200, {"store": "ok", "audit": "ok"})
    assert api.request("HEAD", "/healthz", token=None).body == b""
    assert api.get("/metrics", token=None).status == 401
    text = api.get("/metrics", token=api.new_token(ALICE)).text
    assert 'escfs_replies_total{code="4xx"} 1\n' in text
    for line in text.splitlines():
        assert re.fullmatch(r'# (HELP|TYPE) escfs_\w+ .+|escfs_\w+(\{\w+="\w+"\})? [\d.e-]+', line)


@pytest.mark.embedded
def test_health_tells_of_a_store_that_fails(escfs, api):
    token = api.token
    escfs.sql("ALTER TABLE item RENAME TO aside")
    answer = api.get("/healthz", token=None)
    assert (answer.status, answer.json()["store"]) == (503, "failing")
    answer = api.get("/api/user", token=UNKNOWN_TOKEN)
    assert answer.json() == {"code": 503, "message": "the server cannot use its store"}
    escfs.sql("ALTER TABLE aside RENAME TO item")
    assert status_with(api, token) == 200


def test_both_issuers_are_published_as_they_are_now(escfs, start_server):
    path = "/oidc"
    escfs.write("config/config.yaml", f"issuer: https://esc.example.com{path}\n")
    api = start_server()
    site = escfs.new_directory()
    escfs("oidc", "publish", site)
    files = [each.relative_to(site) for each in site.rglob("*") if each.is_file()]
    assert len(files) == 4
    for name in files:
        assert api.get(f"{path}/{name}", token=None).body == (site / name).read_bytes()
    before = api.get(f"{path}/.well-known/jwks", token=None).json()["keys"]
    escfs("oidc", "rotate", "--revoke")
    after = api.get(f"{path}/.well-known/jwks", token=None).json()["keys"]
    assert after and not any(key in before for key in after)
    assert api.get("/other/.well-known/jwks", token=None).status == 404


def test_only_an_issuer_that_is_set_up_is_published(escfs, start_server):
    discovery = "/.well-known/openid-configuration"
    assert start_server().get(f"/oidc{discovery}", token=None).status == 404
    escfs.write("config/config.yaml", "issuer: https://esc.example.com\n")
    api = start_server()
    for path in "", "/v2":
        issuer = api.get(path + discovery, token=None).json()["issuer"]
        assert issuer == f"https://esc.example.com{path}"


def test_an_exchange_of_tokens_is_refused_before_any_login(api):
    for token in None, UNKNOWN_TOKEN:
        answer = api.request("POST", "/api/oauth/token", {}, token=token)
        assert answer.status == 400 and "no token exchange" in answer.json()["message"]
    assert metric(api, "failed_logins_total") == 0
