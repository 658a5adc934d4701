"""The Azure and Google Cloud providers, against strict mocks."""

import calendar
import json
import os
import time

import pytest

from escfs_harness import ENV, define, secret
from mock_server import Reply
from relying_party import CURRENT, RelyingParty
from vendor_mocks import Azure, Google, google_error

APP = {"clientId": "app", "tenantId": "tenant"}
STATIC = {**APP, "clientSecret": Azure.CLIENT_SECRET}
POOL = {"workloadPoolId": "pool", "providerId": "escfs", "serviceAccount": Google.ACCOUNT}
GIVEN = {"accessToken": {"accessToken": Google.TOKEN}}


def azure(login=STATIC, vault="my-vault", **get):
    inputs = {"login": "${login}", "vault": vault, "get": get or {"db": {"name": "db"}}}
    return define(login={"fn::open::azure-login": login}, out={"fn::open::azure-secrets": inputs})


def gcp(method=GIVEN, project=Google.PROJECT, **access):
    inputs = {"login": "${login}", "access": access or {"db": {"name": "db"}}}
    login = {"fn::open::gcp-login": {"project": project, **method}}
    return define(login=login, out={"fn::open::gcp-secrets": inputs})


@pytest.fixture
def cloud(escfs, serve):
    """cloud(MOCK, definition, FIRST_ANSWER...) saves the definition and serves every endpoint."""

    def start(kind, definition, *first):
        party = RelyingParty(escfs) if '"oidc"' in definition else None
        vendor = kind(party and party.verify_login)
        server = serve(*first, vendor)
        server.vendor = vendor
        names = "azure_authority", "gcp_sts", "gcp_iam_credentials", "gcp_secret_manager"
        endpoints = {**dict.fromkeys(names, server.url), "azure_vault": server.url + "/{vault}"}
        escfs.config.mkdir(exist_ok=True)
        with (escfs.config / "config.yaml").open("a") as config:
            config.write(f"endpoints: {json.dumps(endpoints)}\n")
        escfs.init(ENV, definition)
        return server

    return start


def seconds_until(text):
    return calendar.timegm(time.strptime(text, "%Y-%m-%dT%H:%M:%SZ")) - time.time()


def secret_keys(escfs, name):
    members = escfs.values(ENV, "--format", "detailed")["value"][name]["value"]
    return {key for key, value in members.items() if value.get("secret")}


def test_azure_with_a_client_secret(escfs, cloud):
    old = {"name": "db", "version": "0a1b"}
    server = cloud(Azure, azure(new={"name": "db"}, old=old, empty={"name": "empty"}))
    assert server.requests == []
    out = {"new": "newest\n", "old": "older", "empty": ""}
    assert escfs.values(ENV) == {"login": STATIC, "out": out}
    assert [request.method for request in server.requests] == ["POST", "GET", "GET", "GET"]
    assert secret_keys(escfs, "login") == {"clientSecret"}
    assert secret_keys(escfs, "out") == out.keys()


def test_azure_with_oidc(escfs, cloud):
    cloud(Azure, azure({**APP, "subscriptionId": "sub", "oidc": True}))
    values = escfs.values(ENV)
    assert values["out"] == {"db": "newest\n"}
    assert values["login"].keys() == {*APP, "subscriptionId", "oidc", "expiration"}
    assert 3000 < seconds_until(values["login"]["expiration"]) <= 3600


def test_gcp_with_oidc(escfs, cloud):
    method = {"oidc": {**POOL, "tokenLifetime": "20m"}}
    server = cloud(Google, gcp(method, new={"name": "db"}, old={"name": "db", "version": 2}))
    values = escfs.values(ENV)
    assert values["out"] == {"new": "123456789", "old": "\0" * 32}
    assert values["login"] == {
        "project": Google.PROJECT,
        "accessToken": Google.TOKEN,
        "tokenType": "Bearer",
        **dict.fromkeys(("expiry", "expiration"), server.vendor.expiry),
    }
    assert server.requests[1].json["lifetime"] == "1200s"
    assert secret_keys(escfs, "login") == {"accessToken"}
    assert secret_keys(escfs, "out") == {"new", "old"}


def test_gcp_token_is_passed_on(escfs, cloud):
    server = cloud(Google, gcp(project={"fn::fromJSON": "1.23456789012e14"}))
    values = escfs.values(ENV)
    assert values["login"].keys() == {"project", "accessToken", "tokenType"}
    assert (values["out"], len(server.requests)) == ({"db": "123456789"}, 1)


def test_gcp_token_acts_as_an_account(escfs, cloud):
    method = {"accessToken": secret(Google.FEDERATED), "serviceAccount": Google.ACCOUNT}
    cloud(Google, gcp({"accessToken": method}))
    assert 3000 < seconds_until(escfs.values(ENV)["login"]["expiration"]) <= 3600


@pytest.mark.parametrize(
    "kind, definition, reason",
    [
        (Azure, azure({**APP, "clientSecret": "hunter2"}), "AADSTS7000215: [secret] is wrong"),
        (Azure, azure({**STATIC, "tenantId": "a/../b?"}), "no tenant a/../b?"),
        (Azure, azure({**APP, "oidc": True, "subjectAttributes": [CURRENT]}), "for [secret]"),
        (Azure, azure(key={"name": "../db?x"}), "SecretNotFound: No secret ../db?x"),
        (Google, gcp({"oidc": {**POOL, "subjectAttributes": [CURRENT]}}), "[secret] fails the"),
        (Google, gcp({"oidc": {**POOL, "serviceAccount": "x/y"}}), "403: PERMISSION_DENIED"),
        (Google, gcp({"oidc": {**POOL, "tokenLifetime": "2h"}}), "lifetime is too long"),
        (Google, gcp({"accessToken": {"accessToken": "hunter2"}}), "Bearer [secret]"),
        (Google, gcp(key={"name": "a/b#"}), "NOT_FOUND: Secret [a/b#]"),
    ],
    ids=range(9),
)
def test_refusal_gives_the_vendors_reason(escfs, cloud, kind, definition, reason):
    server = cloud(kind, definition)
    message = escfs.fails("open", ENV).split("the provider failed")[1].splitlines()[0]
    assert reason in message and "hunter2" not in message and "eyJ" not in message
    assert ('"key":' in message) == ('"key"' in definition)
    assert len({request.target for request in server.requests}) == len(server.requests)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("kind, definition", [(Azure, azure()), (Google, gcp())], ids=["az", "gcp"])
def test_throttling_is_waited_out(escfs, cloud, kind, definition, status):
    busy = google_error(status, "RESOURCE_EXHAUSTED", "slow down")
    server = cloud(kind, definition, Reply(status, busy.body, {"Retry-After": 0}))
    assert escfs.values(ENV)["out"]["db"]
    assert server.requests[0].target == server.requests[1].target


@pytest.mark.parametrize(
    "reply, reason",
    [
        ({"payload": {"data": "MTIzNDU2Nzg4", "dataCrc32c": str(0xE3069283)}}, "CRC-32C"),
        ({"payload": {"data": "MTIz", "dataCrc32c": "none"}}, "CRC-32C"),
        ({"payload": {"data": "?"}}, "not base64"),
        ({"name": "db"}, "no payload.data"),
    ],
)
def test_gcp_damaged_payload(escfs, cloud, reply, reason):
    cloud(Google, gcp(), reply)
    assert reason in escfs.fails("open", ENV)


@pytest.mark.parametrize(
    "definition, reason",
    [
        (azure(APP), "either clientSecret or oidc"),
        (azure({**STATIC, "oidc": True}), "either clientSecret or oidc"),
        (azure({**STATIC, "oidc": "yes"}), "boolean"),
        (azure(vault="example.test/"), "pattern"),
        (azure(db={"nmae": "db"}), "name"),
        (azure(db={"name": "${login.clientId}", "version": 1}), "string"),
        (gcp({}), "either oidc or accessToken"),
        (gcp({**GIVEN, "oidc": POOL}), "either oidc or accessToken"),
        (gcp(project="demo"), "number"),
        (gcp(project=1.5), "multiple"),
        (gcp({"oidc": {**POOL, "subjectAttributes": ["pulumi.user.login"]}}), CURRENT),
        (gcp(db={"name": "db", "version": "${login.tokenType}"}), "number"),
    ],
    ids=range(12),
)
def test_inputs_are_checked_at_save(escfs, definition, reason):
    message = escfs.fails("env", "init", ENV, "-f", "-", stdin=definition)
    assert any(reason in line for line in message.splitlines() if "rror" in line), message


@pytest.mark.parametrize(
    "kind, definition, text",
    [
        (Azure, azure(), "newest\n"),
        (Azure, azure({**APP, "oidc": True}), "newest\n"),
        (Google, gcp(), "123456789"),
        (Google, gcp({"oidc": POOL}), "123456789"),
    ],
    ids=range(4),
)
def test_a_mount_lists_without_calling(escfs, cloud, kind, definition, text):
    server = cloud(kind, definition)
    tree = escfs.mount() / ENV
    foreseen = set(os.listdir(tree / "login"))
    assert os.listdir(tree / "out") == ["db"] and (tree / "out/db").is_file()
    assert server.requests == []
    assert (tree / "out/db").read_text() == text
    assert foreseen == escfs.values(ENV)["login"].keys()
