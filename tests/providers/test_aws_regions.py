"""The region and the time that AWS calls are made for. Default hosts are in tests/unit."""

import datetime
import email.utils
import time
import urllib.request
import uuid

import pytest
from escfs_harness import ENV, define
from mock_server import Handler, Reply
from opening import call, configure, failure, opened
from real_servers import DIRECT

KEY = {"accessKeyId": "AKIA1", "secretAccessKey": "the-secret-access-key"}


@pytest.mark.parametrize(
    "partition, variable, region",
    [
        ("aws", None, "us-east-1"),
        ("aws", "ap-east-1", "ap-east-1"),
        ("aws-cn", "eu-west-1", "cn-north-1"),
        ("aws-us-gov", None, "us-gov-west-1"),
        ("aws-eusc", None, "eusc-de-east-1"),
    ],
)
def test_a_login_goes_to_a_region_of_its_roles_partition(escfs, serve, partition, variable, region):
    server = serve(Reply(403))
    configure(escfs, endpoints={"aws_sts": server.url + "/{region}"})
    role = {"roleArn": f"arn:{partition}:iam::123456789012:role/app", "sessionName": "escfs"}
    failure(escfs, call("aws-login", oidc=role), {"AWS_REGION": variable})
    assert [it.path for it in server.requests] == [f"/{region}/"]


@pytest.mark.parametrize(
    "partition, region",
    [
        ("aws-us-gov", "us-gov-west-1"),
        ("aws-iso-b", "us-isob-east-1"),
        ("aws-eusc", "eusc-de-east-1"),
    ],
)
def test_iam_is_signed_for_its_users_partition(escfs, serve, partition, region):
    server = serve(Reply(403))
    configure(escfs, endpoints={"aws": server.url})
    inputs = {"login": KEY, "userArn": f"arn:{partition}:iam::123456789012:user/app"}
    escfs.init(ENV, define(key={"fn::rotate::aws-iam": {"inputs": inputs}}))
    escfs("env", "rotate", ENV, status=1)
    assert f"/{region}/iam/aws4_request" in server.requests[-1].headers["Authorization"]


@pytest.mark.servers
def test_a_wrong_clock_is_corrected_from_the_refusal(escfs, serve, moto, monkeypatch):
    def now():
        return time.time() + 3600

    def answer(request):
        [date] = request.headers.get_all("X-Amz-Date")
        signed = datetime.datetime.strptime(date, "%Y%m%dT%H%M%S%z").timestamp()
        if abs(signed - now()) > 300:
            return Reply(400, {"__type": "InvalidSignatureException"})
        onward = urllib.request.Request(moto.url + "/", request.body, dict(request.headers))
        return Reply(200, DIRECT.open(onward).read())  # moto checks the signature

    monkeypatch.setattr(
        Handler, "date_time_string", lambda _: email.utils.formatdate(now(), usegmt=True)
    )
    configure(escfs, endpoints={"aws": serve(answer).url})
    name = uuid.uuid4().hex
    moto.call("secretsmanager", "secretsmanager.CreateSecret", Name=name, SecretString="pw")
    entries = {"a": {"secretId": name}}
    secrets = call("aws-secrets", region="us-east-1", login=moto.login, get=entries)
    assert opened(escfs, secrets) == {"a": "pw"}
