"""Logins that end before they said that they would."""

import datetime
import errno
import time
import uuid

import pytest
from api_server import Server
from escfs_harness import ENV, define, errno_of
from mock_server import Reply
from opening import call, configure, opened

ROLE = {"roleArn": "arn:aws:iam::123456789012:role/deploy", "sessionName": "escfs"}


def define_reader(escfs, address, parent, path):
    login = call("vault-login", address=address, token={"token": parent, "maxTtl": "768h"})
    entry = {"path": path, "field": "k"}
    escfs.init(
        ENV, define(login=login, it=call("vault-secrets", login="${login}", read={"a": entry}))
    )


@pytest.fixture
def revoke(escfs, vault):
    """Defines a login to the real Vault and a secret, and gives a function that revokes a token."""
    path = f"secret/data/{uuid.uuid4().hex}"
    vault(path, data={"k": "v"})
    define_reader(escfs, vault.url, vault.token, path)
    return lambda token: vault("auth/token/revoke", token=token)


@pytest.mark.servers
def test_a_mount_replaces_a_revoked_token(escfs, revoke):
    root = escfs.mount("-o", "ttl=0") / ENV
    assert (root / "it/a").read_text() == "v"
    dead = (root / "login/token").read_text()
    revoke(dead)
    assert (root / "it/a").read_text() == "v"
    assert (root / "login/token").read_text() != dead


@pytest.mark.servers
def test_a_server_replaces_a_revoked_token(escfs, revoke):
    server = Server(escfs)
    client = {"ESCFS_STORE": server.url, "PULUMI_ACCESS_TOKEN": server.token}
    dead = escfs.values(ENV, "login", env=client)["token"]
    revoke(dead)
    values = escfs.values(ENV, env=client)
    assert values["it"] == {"a": "v"} and values["login"]["token"] != dead


@pytest.mark.servers
def test_a_login_is_reused_for_an_hour_at_most(escfs, revoke):
    mount = escfs.mount()
    assert (mount / ENV / "login/token").read_text()
    [lease] = mount.status()["leases"]
    assert 3000 < lease["renews_in"] <= 3600


@pytest.mark.servers
def test_a_child_token_expires_with_its_parent(escfs, vault):
    parent = vault("auth/token/create", ttl="10m", policies=["root"])["auth"]["client_token"]
    login = opened(escfs, call("vault-login", address=vault.url, token={"token": parent}))
    expiration = datetime.datetime.strptime(login["expiration"], "%Y-%m-%dT%H:%M:%S%z")
    assert time.time() < expiration.timestamp() <= time.time() + 600


def test_a_forbidden_path_does_not_cost_a_login_for_each_read(escfs, serve):
    def answer(request):
        if request.path.endswith("/create"):
            return {"auth": {"client_token": uuid.uuid4().hex, "lease_duration": 3600}}
        return Reply(403, {"errors": ["permission denied"]})

    server = serve(answer)
    define_reader(escfs, server.url, "parent", "kv/a")
    root = escfs.mount() / ENV
    assert (root / "login/token").read_text()
    for _ in range(20):
        assert errno_of((root / "it/a").read_text) == errno.EIO
    assert 2 <= sum(it.path.endswith("/create") for it in server.requests) < 6


def session(request=None):
    return Reply(
        200,
        f"<AccessKeyId>ASIA1</AccessKeyId><SecretAccessKey>{uuid.uuid4().hex}</SecretAccessKey>"
        "<SessionToken>token</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>",
    )


def test_a_mount_replaces_an_aws_session_that_is_refused(escfs, serve):
    good, dead = {"SecretString": "pw"}, Reply(400, {"__type": "ExpiredTokenException"})
    server = serve(session, good, dead, session, good)
    configure(escfs, endpoints={"aws": server.url})
    login = call("aws-login", oidc=ROLE)
    secrets = call("aws-secrets", region="us-east-1", login=login, get={"a": {"secretId": "s"}})
    escfs.init(ENV, define(it=secrets))
    path = escfs.mount("-o", "ttl=0") / ENV / "it/a"
    assert [path.read_text(), path.read_text()] == ["pw", "pw"]
    assert sum(b"AssumeRole" in it.body for it in server.requests) == 2


def test_sts_is_asked_again_when_it_could_not_fetch_the_issuers_keys(escfs, serve):
    server = serve(Reply(400, "<Error><Code>InvalidIdentityToken</Code></Error>"), session)
    configure(escfs, endpoints={"aws": server.url})
    assert opened(escfs, call("aws-login", oidc=ROLE))["accessKeyId"] == "ASIA1"
