"""Every signed AWS call, on the system's libcurl and on a current one. moto checks signatures."""

import json
import os
import uuid
from pathlib import Path

import pytest
from escfs_harness import ENV, define, secret
from opening import call, configure, opened
from real_servers import element

pytestmark = pytest.mark.servers


@pytest.fixture(params=["system", "current"])
def env(request, moto):
    """The variables of a command that calls moto through the chosen libcurl."""
    if request.param == "system":
        return moto.environment
    folder = os.environ.get("ESCFS_CURRENT_LIBCURL")
    if not folder:
        pytest.skip("needs ESCFS_CURRENT_LIBCURL, which scripts/test --all sets")
    assert Path(folder, "libcurl.so.4").exists()
    return {**moto.environment, "LD_LIBRARY_PATH": folder}


def test_secrets_and_parameters(escfs, moto, env):
    name = uuid.uuid4().hex
    moto.call("secretsmanager", "secretsmanager.CreateSecret", Name=name, SecretString="one")
    moto.call("ssm", "AmazonSSM.PutParameter", Name=name, Type="String", Value="two")
    where = {"region": "us-east-1", "login": moto.login}
    both = [
        call("aws-secrets", **where, get={"a": {"secretId": name}}),
        call("aws-parameter-store", **where, get={"b": {"name": name}}),
    ]
    assert opened(escfs, both, env) == [{"a": "one"}, {"b": "two"}]


def test_the_iam_rotator(escfs, moto, env):
    name = uuid.uuid4().hex
    inputs = {"login": moto.login, "userArn": element(moto.iam("CreateUser", UserName=name), "Arn")}
    escfs.init(ENV, define(key={"fn::rotate::aws-iam": {"inputs": inputs}}))
    escfs("env", "rotate", ENV, env=env)
    listed = element(moto.iam("ListAccessKeys", UserName=name), "AccessKeyId")
    assert escfs.values(ENV)["key"]["current"]["accessKeyId"] == listed


def test_a_master_key_in_kms(escfs, moto, env):
    arn = moto.call("kms", "TrentService.CreateKey")["KeyMetadata"]["Arn"]
    configure(escfs, master_key=[{"aws_kms": arn}])
    env = {
        **env,
        "AWS_ACCESS_KEY_ID": moto.login["accessKeyId"],
        "AWS_SECRET_ACCESS_KEY": moto.login["secretAccessKey"],
    }
    escfs.init(ENV, define(a=secret("hunter2")), env=env)
    assert escfs.values(ENV, env=env) == {"a": "hunter2"}
    keys = json.loads(escfs("key", "show", "--output", "json", env=env).stdout)["keys"]
    assert keys[0]["kind"] == "aws_kms"
