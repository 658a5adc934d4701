"""The files that hold the login to a key service."""

import pytest
from escfs_harness import ENV
from key_tools import configure


@pytest.mark.parametrize("value", ['"hunter2"', "hunter2 # until May"])
def test_more_than_a_value_in_aws_credentials_is_pointed_out(escfs, serve, value):
    lines = "[default]", "aws_access_key_id = AKIA1", f"aws_secret_access_key = {value}"
    escfs.write("config/aws", "\n".join(lines))
    where = {"region": "us-east-1", "address": serve().url}
    configure(escfs, {"aws_kms": "key", "credentials_file": "aws", **where})
    message = escfs.fails("env", "init", ENV)
    assert "AWS_SECRET_ACCESS_KEY of the profile" in message and "hunter2" not in message
