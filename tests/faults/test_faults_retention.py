"""A wrong clock removes no audit record, and records still expire afterwards."""

import pytest
from escfs_harness import ENV, define, eventually, need_namespaces
from rotation_support import faked_clock


@pytest.fixture(params=["directory", "etcd"], autouse=True)
def store(request, escfs):
    if request.param == "etcd":
        escfs.store = request.getfixturevalue("etcd").new_store()
    escfs.init(ENV, define(a=1))


def retain(escfs, duration):
    escfs.write("config/config.yaml", f"audit_retention: {duration}\n")


def on_host(name):
    need_namespaces()
    return {"prefix": ("unshare", "--uts", "sh", "-c", f'hostname {name} && exec "$@"', "sh")}


@pytest.mark.parametrize("jump", ["+1y", "+3d", "-1y"])
def test_a_server_with_a_wrong_clock(escfs, start_server, jump):
    token = escfs("token", "new", "kept", "--expires", "1d").stdout.strip()
    before = escfs.events()
    retain(escfs, "1d")
    api = start_server(**faked_clock(jump))
    escfs.values(ENV, env={"ESCFS_STORE": api.socket_url})
    api.stop()
    escfs.values(ENV, **faked_clock(jump), **on_host("new"))
    escfs.values(ENV)
    events = escfs.events()
    assert all(event in events for event in before)
    assert len(escfs.events(event="open")) == 3
    assert start_server().get("/api/user", token=token).status == 200

    retain(escfs, "1ns")
    assert escfs.events() == []
    escfs("audit", "verify")


def test_one_hosts_young_records_do_not_keep_anothers_old_ones(escfs):
    for host, jump in ("first", "+1y"), ("second", "+2y"):
        escfs.values(ENV, **faked_clock(jump), **on_host(host))
    escfs.values(ENV, **on_host("second"))
    retain(escfs, "2s")

    def only_first_is_left():
        escfs.values(ENV, **on_host("first"))
        return {event["host"] for event in escfs.events()} <= {"first"}

    eventually(only_first_is_left)
    escfs("audit", "verify")
