"""aws-login, aws-secrets and aws-parameter-store: against moto, and a mock for what moto accepts
without looking."""

import base64
import datetime
import os
import time
import uuid

import jwt
import pytest
from escfs_harness import ENV, define, secret
from mock_server import Reply
from opening import call, configure, failure, opened, rejection
from real_servers import element, policy

KEY = {"accessKeyId": "AKIAEXAMPLEEXAMPLE", "secretAccessKey": "the-secret-access-key"}
ROLE = {"roleArn": "arn:aws:iam::123456789012:role/deploy", "sessionName": "escfs"}


def reader(provider, login=KEY, region="us-east-1", **get):
    return call(provider, region=region, login=login, get=get)


def session(expiration="2100-01-01T00:00:00.123Z"):
    return Reply(
        200,
        "<Credentials><AccessKeyId>ASIA1</AccessKeyId><SecretAccessKey>s</SecretAccessKey>"
        f"<SessionToken>t&amp;</SessionToken><Expiration>{expiration}</Expiration></Credentials>",
    )


def use(escfs, server):
    configure(escfs, endpoints={"aws": server.url})
    return server


@pytest.fixture
def name():
    return uuid.uuid4().hex


@pytest.mark.servers
def test_secrets_manager(escfs, moto, name):
    def store(action, **parameters):
        return moto.call("secretsmanager", f"secretsmanager.{action}", **parameters)

    first = store("CreateSecret", Name=name, SecretString="old")
    store("PutSecretValue", SecretId=name, SecretString='{"né": 1}\n')
    store("CreateSecret", Name=name + "-raw", SecretBinary=base64.b64encode(b"a\0b").decode())
    secrets = reader(
        "aws-secrets",
        "${login}",
        latest={"secretId": first["ARN"]},
        staged={"secretId": name, "versionStage": "AWSPREVIOUS"},
        pinned={"secretId": name, "versionId": first["VersionId"]},
        raw={"secretId": name + "-raw"},
    )
    result = opened(escfs, secrets, moto.environment, login=call("aws-login", static=moto.login))
    assert result == {"latest": '{"né": 1}\n', "staged": "old", "pinned": "old", "raw": "a\0b"}


@pytest.mark.servers
def test_parameter_store(escfs, moto, name):
    for kind, value in {"String": "a,b", "StringList": "a,b", "SecureString": "pw"}.items():
        moto.call("ssm", "AmazonSSM.PutParameter", Name=f"/{name}/{kind}", Type=kind, Value=value)
    parameters = reader(
        "aws-parameter-store",
        moto.login,
        text={"name": f"/{name}/String:1"},
        items={"name": f"/{name}/StringList"},
        clear={"name": f"/{name}/SecureString", "decrypt": True},
        sealed={"name": f"/{name}/SecureString"},
    )
    expected = {"text": "a,b", "items": ["a", "b"], "clear": "pw", "sealed": "kms:alias/aws/ssm:pw"}
    assert opened(escfs, parameters, moto.environment) == expected


@pytest.mark.servers
def test_a_role_signs_with_its_session(escfs, moto, name):
    trust = policy(Action="sts:AssumeRoleWithWebIdentity", Principal={"Federated": "*"})
    arn = element(moto.iam("CreateRole", RoleName=name, AssumeRolePolicyDocument=trust), "Arn")
    reading = policy(Action="secretsmanager:GetSecretValue", Resource="*")
    moto.iam("PutRolePolicy", RoleName=name, PolicyName="read", PolicyDocument=reading)
    moto.call("secretsmanager", "secretsmanager.CreateSecret", Name=name, SecretString="pw")
    use(escfs, moto)
    login = call("aws-login", oidc={**ROLE, "roleArn": arn, "duration": "1h"})
    escfs.init(ENV, define(login=login, it=reader("aws-secrets", "${login}", a={"secretId": name})))
    moto.let_through(1)
    values = escfs.values(ENV)
    assert values["it"] == {"a": "pw"}
    expiration = datetime.datetime.strptime(values["login"]["expiration"], "%Y-%m-%dT%H:%M:%S%z")
    assert expiration.timestamp() == pytest.approx(time.time() + 3600, abs=300)


@pytest.mark.servers
@pytest.mark.parametrize(
    "provider, entry, change, code",
    [
        ("aws-secrets", {"secretId": "absent"}, {}, "ResourceNotFoundException"),
        ("aws-parameter-store", {"name": "absent"}, {}, "ParameterNotFound"),
        ("aws-secrets", {"secretId": "a"}, {"secretAccessKey": "wrong"}, "SignatureDoesNotMatch"),
        ("aws-secrets", {"secretId": "a"}, KEY, "InvalidClientTokenId"),
    ],
)
def test_refusals_give_the_code(escfs, moto, provider, entry, change, code):
    message = failure(escfs, reader(provider, {**moto.login, **change}, a=entry), moto.environment)
    assert f'"{provider}" at "values.it": get "a": ' in message and code in message


def test_a_static_login_calls_nobody(escfs, serve):
    server = use(escfs, serve(Reply(500)))
    assert opened(escfs, call("aws-login", static=KEY)) == KEY
    shown = escfs("run", ENV, "--", "echo", *KEY.values()).stdout
    assert shown == f"{KEY['accessKeyId']} [secret]\n"
    assert server.requests == []


def test_what_sts_is_asked(escfs, serve):
    server = use(escfs, serve(session()))
    attributes = ["currentEnvironment.name"]
    role = {**ROLE, "policyArns": ["arn:a", "arn:b&c"], "subjectAttributes": attributes}
    assert opened(escfs, call("aws-login", oidc=role)) == {
        "accessKeyId": "ASIA1",
        "secretAccessKey": "s",
        "sessionToken": "t&",
        "expiration": "2100-01-01T00:00:00Z",
    }
    [request] = server.requests
    form = request.form
    claims = jwt.decode(form.pop("WebIdentityToken"), options={"verify_signature": False})
    assert claims["aud"] == "aws:myorg"
    assert claims["sub"].endswith(":currentEnvironment.name:app/prod")
    assert "Authorization" not in request.headers
    assert form == {
        "Action": "AssumeRoleWithWebIdentity",
        "Version": "2011-06-15",
        "RoleArn": ROLE["roleArn"],
        "RoleSessionName": "escfs",
        "DurationSeconds": "7200",
        "PolicyArns.member.1.arn": "arn:a",
        "PolicyArns.member.2.arn": "arn:b&c",
    }


def quote_token(request):
    message = f"<Message>bad &quot;{request.form['WebIdentityToken'][:300]}&quot;</Message>"
    return Reply(400, f"<Error><Code>InvalidIdentityToken</Code>{message}</Error>")


@pytest.mark.parametrize(
    "answer, reason",
    [
        (quote_token, 'answered 400: InvalidIdentityToken: bad "[secret]"'),
        (session("2001-01-01T00:00:00Z"), "expired already"),
        (session("soon"), "lacks the credentials or their expiration"),
    ],
)
def test_a_login_that_fails(escfs, serve, answer, reason):
    use(escfs, serve(answer))
    assert reason in failure(escfs, call("aws-login", oidc=ROLE))


def test_throttling_is_read_from_the_body(escfs, serve, authority):
    throttled = Reply(400, {"__type": "com.amazon#ThrottlingException", "Message": "slow"})
    server = use(escfs, serve(throttled, {"SecretString": ""}, tls=True))
    secrets = reader("aws-secrets", region="eu-west-1", a={"secretId": "s"})
    assert opened(escfs, secrets, {"AWS_CA_BUNDLE": authority.file}) == {"a": ""}
    assert "/eu-west-1/secretsmanager/aws4_request" in server.requests[1].headers["Authorization"]


def test_a_reason_quotes_no_key(escfs, serve):
    login = {**KEY, "sessionToken": "the-session-token"}
    use(escfs, serve(Reply(400, {"__type": "Denied", "message": " ".join(login.values())})))
    message = failure(escfs, reader("aws-secrets", login, a={"secretId": "s"}))
    assert message.endswith("Denied: [secret] [secret] [secret]")


def test_ambient_keys_are_not_used(escfs, serve):
    server = use(escfs, serve({"SecretString": "pw"}))
    empty = dict.fromkeys(KEY, "")
    env = {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b"}
    assert "is empty" in failure(escfs, reader("aws-secrets", empty, a={"secretId": "s"}), env)
    assert server.requests == []


@pytest.mark.parametrize(
    "value, reason",
    [
        (call("aws-login"), "exactly one of static and oidc"),
        (call("aws-login", static=KEY, oidc=ROLE), "exactly one of static and oidc"),
        (call("aws-login", oidc={**ROLE, "duration": "13h"}), "from 15m to 12h"),
        (call("aws-login", oidc={**ROLE, "sessionName": "a b"}), "pattern"),
        (call("aws-login", static={"secretAccessKey": secret("s")}), "accessKeyId"),
        (reader("aws-secrets", region="a.example/", a={"secretId": "s"}), "pattern"),
        (reader("aws-secrets"), "minProperties"),
        (reader("aws-secrets", call("aws-login", oidc=ROLE), a={"secretID": "s"}), "secretId"),
        (reader("aws-parameter-store", a={"name": "n", "decrypt": "yes"}), "boolean"),
    ],
)
def test_inputs_are_checked_at_save(escfs, value, reason):
    assert reason in rejection(escfs, value)


def test_a_mount_lists_without_a_call_and_reads_from_one_session(escfs, serve):
    server = use(escfs, serve(session(), {"SecretString": "pw"}))
    values = {
        "role": call("aws-login", oidc=ROLE),
        "key": call("aws-login", static=KEY),
        "secrets": reader("aws-secrets", "${role}", a={"secretId": "s"}),
    }
    escfs.init(ENV, define(**values))
    root = escfs.mount() / ENV
    assert set(os.listdir(root / "role")) == {*KEY, "sessionToken", "expiration"}
    assert set(os.listdir(root / "key")) == set(KEY)
    assert os.listdir(root / "secrets") == ["a"]
    assert (root / "secrets/a").is_file() and (root / "role/sessionToken").is_file()
    assert server.requests == []
    assert (root / "secrets/a").read_text() == "pw"
    assert (root / "role/sessionToken").read_text() == "t&"
    assert [it.headers["X-Amz-Security-Token"] for it in server.requests] == [None, "t&"]
