"""vault-login and vault-secrets: against Vault, and a mock for what its free edition ignores."""

import datetime
import os
import re
import time
import urllib.error
import urllib.request
import uuid

import pytest
from escfs_harness import COMMAND_SECONDS, ENV, define, eventually, secret
from mock_server import Reply
from opening import call, configure, failure, opened, rejection
from real_servers import DIRECT, Vault

ISSUER = "https://issuer.example"
NOWHERE = "http://127.0.0.1:1"  # for definitions that are never opened
LOGGED_IN = {"auth": {"client_token": "child", "lease_duration": 60}}


def as_root(vault):
    return {"address": vault.url, "token": vault.token}


def read(login, **entries):
    return call("vault-secrets", login=login, read=entries)


@pytest.fixture
def name(vault):
    """Of a secret, and of a policy that may read just that."""
    name = uuid.uuid4().hex
    vault(f"secret/data/{name}", data={"password": "old"})
    vault(f"secret/data/{name}", data={"password": "new", "port": 5432})
    rule = f'path "secret/data/{name}" {{ capabilities = ["read"] }}'
    vault(f"sys/policies/acl/{name}", policy=rule)
    return name


@pytest.mark.servers
def test_both_versions_of_kv(escfs, vault, name):
    vault(f"sys/mounts/{name}", type="kv")
    vault(f"{name}/a%20b", password="one", list=[1, True])
    one, two = f"{name}/a b", f"secret/data/{name}"
    entries = {
        "one": {"path": one},
        "oneField": {"path": one, "field": "password"},
        "two": {"path": two},
        "twoData": {"path": two, "field": "data"},
        "twoField": {"path": two, "field": "port"},
    }
    result = opened(escfs, read(as_root(vault), **entries))
    assert result["two"].pop("metadata")["version"] == 2
    assert result == {
        "one": {"password": "one", "list": [1, True]},
        "oneField": "one",
        "two": {"data": {"password": "new", "port": 5432}},
        "twoData": {"password": "new", "port": 5432},
        "twoField": 5432,
    }


@pytest.mark.servers
def test_a_token_login_makes_a_lesser_child(escfs, vault, name):
    parent = {"token": secret(vault.token), "maxTtl": "10m", "policies": [name]}
    login = call("vault-login", address=vault.url + "/", token={**parent, "metadata": {"a": "b"}})
    password = read("${it}", a={"path": f"secret/data/{name}", "field": "password"})
    escfs.init(ENV, define(it=login, password=password))
    values = escfs.values(ENV)
    assert values["password"] == {"a": "new"}
    child = vault("auth/token/lookup", token=values["it"]["token"])["data"]
    assert (child["explicit_max_ttl"], child["display_name"]) == (600, "token-pulumi")
    assert (set(child["policies"]), child["meta"]) == ({"default", name}, {"a": "b"})
    expiration = datetime.datetime.strptime(values["it"]["expiration"], "%Y-%m-%dT%H:%M:%S%z")
    assert 0 < expiration.timestamp() - time.time() <= 600


@pytest.mark.servers
def test_vault_verifies_our_token(escfs, vault, name):
    configure(escfs, issuer=ISSUER)
    login = call("vault-login", address=vault.url, jwt={"role": "app", "mount": name})
    password = read(login, a={"path": f"secret/data/{name}", "field": "password"})
    escfs.init(ENV, define(it=password))
    escfs.init("myorg/app/other", define(it=password))
    keys = re.findall("-----BEGIN.*?END PUBLIC KEY-----", escfs("oidc", "pem").stdout, re.DOTALL)
    vault(f"sys/auth/{name}", type="jwt")
    vault(f"auth/{name}/config", jwt_validation_pubkeys=keys, bound_issuer=ISSUER)
    vault(
        f"auth/{name}/role/app",
        role_type="jwt",
        user_claim="sub",
        bound_audiences=["myorg"],
        bound_subject="pulumi:environments:org:myorg:env:app/prod",
        token_policies=[name],
    )
    assert escfs.values(ENV) == {"it": {"a": "new"}}
    message = escfs.fails("open", "myorg/app/other")
    assert "answered 400" in message and "subject" in message


@pytest.mark.servers
@pytest.mark.parametrize(
    "path, change, reason",
    [
        ("secret/data/absent", {}, "answered 404: there is nothing at this path"),
        ("secret/{}", {}, "Invalid path for a versioned K/V secrets engine"),
        ("secret/data/{}", {}, 'read "a": unknown field "absent"'),
        ("secret/data/{}", {"token": "not-a-token"}, "permission denied"),
    ],
)
def test_refusals_give_the_reason(escfs, vault, name, path, change, reason):
    entry = {"path": path.format(name), "field": "absent"}
    assert reason in failure(escfs, read({**as_root(vault), **change}, a=entry))


@pytest.mark.servers
def test_a_deleted_secret(escfs, vault, name):
    vault(f"secret/data/{name}", "DELETE")
    assert "is deleted" in failure(escfs, read(as_root(vault), a={"path": f"secret/data/{name}"}))


@pytest.mark.servers
def test_a_quota_is_waited_out_and_a_seal_is_reported(escfs, serve):
    def relay(request):
        sent = urllib.request.Request(vault.url + request.target, headers=dict(request.headers))
        try:
            reply = DIRECT.open(sent, timeout=COMMAND_SECONDS)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return Reply(reply.status, reply.read(), {"Retry-After": reply.headers["Retry-After"]})

    def use_up_the_quota(request):
        return eventually(lambda: (reply := relay(request)).status == 429 and reply)

    with Vault() as vault:
        vault("sys/mounts/kv", type="kv")
        vault("kv/app", k="v")
        vault("sys/quotas/config", enable_rate_limit_response_headers=True)
        vault("sys/quotas/rate-limit/slow", rate=1, path="kv/")
        server = serve(use_up_the_quota, relay)
        login = {"address": server.url, "token": vault.token}
        assert opened(escfs, read(login, a={"path": "kv/app", "field": "k"})) == {"a": "v"}
        assert len(server.requests) > 1
        vault("sys/seal", "PUT")
        assert "answered 503: Vault is sealed" in escfs.fails("open", ENV)


@pytest.mark.servers
def test_a_changed_secret_reaches_a_mount(escfs, vault, name):
    entry = {"path": f"secret/data/{name}", "field": "password"}
    escfs.init(ENV, define(it=read(as_root(vault), a=entry)))
    path = escfs.mount("-o", "ttl=100ms") / ENV / "it/a"
    assert path.read_text() == "new"
    vault(f"secret/data/{name}", data={"password": "newer"})
    eventually(lambda: path.read_text() == "newer")


def test_the_namespace_goes_with_every_request(escfs, serve):
    server = serve({**LOGGED_IN, "data": {"k": "the-value"}})
    login = call("vault-login", address=server.url, namespace="team/a", token={"token": "parent"})
    assert opened(escfs, read(login, a={"path": "kv/a"})) == {"a": {"k": "the-value"}}
    sent = [
        (it.headers["X-Vault-Namespace"], it.headers["X-Vault-Token"]) for it in server.requests
    ]
    assert sent == [("team/a", "parent"), ("team/a", "parent"), ("team/a", "child")]
    assert server.requests[0].json["explicit_max_ttl"] == "7200s"
    assert escfs("run", ENV, "--", "echo", "the-value").stdout == "[secret]\n"


def test_a_login_is_not_repeated_and_its_token_is_not_quoted(escfs, serve):
    server = serve(lambda request: Reply(500, {"errors": [request.json["jwt"]]}))
    message = failure(escfs, call("vault-login", address=server.url, jwt={"role": "app"}))
    assert message.endswith("answered 500: [secret]")
    assert [it.path for it in server.requests] == ["/v1/auth/jwt/login"]


@pytest.mark.parametrize("lease_ids, calls", [(["db/1"], 1), ([""], 2), (["db/1", ""], 2)])
def test_only_a_real_lease_outlasts_the_ttl(escfs, serve, lease_ids, calls):
    def answer(request):
        lease_id = lease_ids[int(request.path[-1])]
        return {"lease_id": lease_id, "lease_duration": 3600, "data": {"k": "v"}}

    server = serve(answer)
    entries = {f"e{n}": {"path": f"db/{n}"} for n in range(len(lease_ids))}
    escfs.init(ENV, define(it=read({"address": server.url, "token": "root"}, **entries)))
    path = escfs.mount("-o", "ttl=1ms") / ENV / "it/e0/k"
    for _ in range(2):
        assert path.read_text() == "v"
        time.sleep(0.01)
    assert min(len(server.requests) // len(entries), 2) == calls


def test_a_lease_ends_with_its_token(escfs, serve):
    server = serve({"lease_id": "db/1", "lease_duration": 3600, "data": {}})
    login = {"address": server.url, "token": "root", "expiration": "2001-01-01T00:00:00Z"}
    assert "expired already" in failure(escfs, read(login, a={"path": "db/creds/a"}))


def test_a_mount_lists_a_login_without_a_call(escfs, serve):
    server = serve(LOGGED_IN)
    escfs.init(ENV, define(it=call("vault-login", address=server.url, token={"token": "parent"})))
    login = escfs.mount() / ENV / "it"
    assert set(os.listdir(login)) == {"address", "token", "expiration"}
    assert (login / "token").is_file() and server.requests == []
    assert (login / "token").read_text() == "child"


@pytest.mark.parametrize(
    "value, reason",
    [
        (call("vault-login", address=NOWHERE), "exactly one of jwt and token"),
        (call("vault-login", address=NOWHERE + "/v1", jwt={"role": "r"}), "pattern"),
        (call("vault-login", address="unix:///vault.sock", jwt={"role": "r"}), "pattern"),
        (call("vault-login", address=NOWHERE, token={"token": "t", "maxTtl": "1d"}), "pattern"),
        (read({"address": NOWHERE}, a={"path": "p"}), "token"),
        (read({"address": NOWHERE, "token": "t"}, a={"path": "p", "feild": "f"}), "feild"),
    ],
)
def test_inputs_are_checked_at_save(escfs, value, reason):
    assert reason in rejection(escfs, value)
