"""What a mount of a service tells its readers, and its log, of the service's errors."""

import errno

import pytest
from cloud_mock import error
from escfs_harness import ENV, define, errno_of


def told(mount):
    assert errno_of((mount / ENV / "it").read_bytes) == errno.EIO
    return (mount / ENV / ".esc/errors").read_text() + mount.log()


def test_a_providers_diagnostic_is_withheld(cloud):
    cloud.put(ENV, define(it={"fn::open::broken": {}}))
    assert "could not log in" in cloud.host.fails("open", ENV)
    text = told(cloud.host.mount())
    assert "the provider failed" in text and "could not log in" not in text


@pytest.mark.parametrize("status", [400, 500])
def test_the_services_remark_is_withheld(cloud, status):
    cloud.put(ENV, define(it={"fn::open::echo": "x"}))
    cloud.inject(error(status, "the vendor says hunter2"), "POST .*/open")
    text = told(cloud.host.mount())
    assert f"({status})" in text and "hunter2" not in text


def test_an_error_in_the_definition_is_shown(cloud):
    cloud.put(ENV, define(it={"fn::misspelt": {}}))
    assert "unknown function" in told(cloud.host.mount())
