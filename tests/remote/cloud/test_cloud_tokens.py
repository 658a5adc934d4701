"""Refresh tokens, and a credentials file that pulumi has encrypted."""

import json

import pytest
from cloud_mock import TOKEN
from escfs_harness import ENV, define
from mock_server import Reply

ENVELOPE = {"$pulumiSecureStore": 1, "backend": "tpm-file", "algo": "aes-256-gcm", "data": "AAAA"}


@pytest.fixture
def store(cloud):
    cloud.put(ENV, define(a=1))
    cloud.refresh_token = "ref-first-0123456789"
    return {"env": {"ESCFS_STORE": cloud.url}}


@pytest.fixture
def pulumis(escfs, cloud, store):
    account = {"accessToken": TOKEN, "refreshToken": cloud.refresh_token, "username": "alice"}
    content = {
        "current": cloud.url,
        "accessTokens": {cloud.url: TOKEN},
        "accounts": {cloud.url: account},
    }
    return escfs.write(".pulumi/credentials.json", json.dumps(content))


def expire(cloud):
    cloud.token = "pul-not-yet-issued"


def test_pulumis_token_is_refreshed_in_its_file(escfs, cloud, store, pulumis):
    expire(cloud)
    escfs("login", "--shared")
    expire(cloud)
    assert escfs.values(ENV, **store) == {"a": 1}
    account = {"accessToken": cloud.token, "refreshToken": cloud.refresh_token, "username": "alice"}
    assert json.loads(pulumis.read_text()) == {
        "current": cloud.url,
        "accessTokens": {cloud.url: cloud.token},
        "accounts": {cloud.url: account},
    }
    assert "Token" not in (escfs.config / "credentials.json").read_text()


def test_an_oidc_login_keeps_its_refresh_token(escfs, cloud, store):
    oidc = "--oidc-token", "file:///dev/stdin", "--oidc-org", "myorg"
    escfs("login", cloud.url, *oidc, stdin="trusted.token")
    for _ in range(2):
        expire(cloud)
        assert escfs.values(ENV, **store) == {"a": 1}
        escfs("login", cloud.url)
    escfs("logout", cloud.url)
    assert cloud.refresh_token not in (escfs.config / "credentials.json").read_text()


def test_a_mount_outlives_its_token(escfs, cloud, store, pulumis):
    file = escfs.mount("-o", "ttl=0", **store) / ENV / "a"
    for _ in range(2):
        expire(cloud)
        assert file.read_text() == "1"


def test_commands_at_once_use_a_refresh_token_once(escfs, cloud, store, pulumis):
    expire(cloud)
    for process in [escfs.start("open", ENV, **store) for _ in range(6)]:
        escfs.finish(process)
    assert cloud.count("/oauth/token") == 1


def test_a_refresh_that_fails_says_why_and_changes_nothing(escfs, cloud, store, pulumis):
    before = pulumis.read_text()
    expire(cloud)
    cloud.inject(Reply(503), "/oauth/token")
    assert "503" in escfs.fails("open", ENV, **store)
    cloud.heal()
    cloud.refresh_token = "revoked"
    message = escfs.fails("open", ENV, **store)
    assert "invalid_grant" in message and "escfs login" in message
    assert pulumis.read_text() == before


def test_an_encrypted_file_does_not_pass_for_an_empty_one(escfs, cloud, store):
    file = escfs.write(".pulumi/credentials.json", json.dumps(ENVELOPE))
    assert "has encrypted" in escfs.fails("login", "--shared")
    assert "has encrypted" in escfs.fails("open", ENV, **store)
    for arguments in (), (cloud.url,), ("--all",):
        assert "pulumi logout" in escfs.fails("logout", *arguments)

    escfs("login", cloud.url, stdin=TOKEN)
    assert escfs.values(ENV, **store) == {"a": 1}
    assert "pulumi logout" in escfs("logout", cloud.url).stderr
    assert TOKEN not in (escfs.config / "credentials.json").read_text()
    assert json.loads(file.read_text()) == ENVELOPE


def test_the_credentials_path_holds_the_default_org_too(esc, cloud, store):
    config = {"backends": {cloud.url: {"defaultOrg": "myorg"}}}
    folder = esc.write("elsewhere/config.json", json.dumps(config)).parent
    assert esc.values("app/prod", env={"PULUMI_CREDENTIALS_PATH": folder}) == {"a": 1}
