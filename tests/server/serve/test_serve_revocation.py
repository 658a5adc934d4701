"""A token that has ended is told so, whatever else has failed from its address."""

import errno

from escfs_harness import ENV, define, errno_of, eventually
from serve_support import UNKNOWN_TOKEN, status_with


def fail_logins(api):
    for _ in range(20):
        status_with(api, UNKNOWN_TOKEN)


def test_a_mount_stops_serving_although_its_address_keeps_failing(escfs, api):
    escfs.init(ENV, define(a="kept"))
    token = api.new_token(name="mount")
    mount = escfs.mount(env={"ESCFS_STORE": api.url, "PULUMI_ACCESS_TOKEN": token})
    value = mount / ENV / "a"
    assert value.read_text() == "kept"
    fail_logins(api)
    escfs("token", "rm", "mount")
    assert status_with(api, token) == 401
    assert api.request("POST", "/api/user", b"x" * 1000000, token=token).status == 401
    eventually(lambda: errno_of(value.read_text) in (errno.EIO, errno.EACCES))
    assert mount.status(None)["health"] != "ok"


def test_login_replaces_a_stored_token_that_has_ended(escfs, api):
    client = {"env": {"ESCFS_STORE": None, "ESCFS_CONFIG_DIR": escfs.new_directory()}}
    escfs("login", api.url, stdin=api.new_token(name="old"), **client)
    escfs("token", "rm", "old")
    fail_logins(api)
    assert "does not accept" in escfs.fails("env", "ls", **client)
    escfs("login", api.url, stdin=api.new_token(), **client)
    escfs("env", "ls", **client)
