"""Whoever makes a project's name first is not handed what is meant for it."""

import pytest
from access_support import allow, as_peer
from escfs_harness import ALICE, BASE, define, secret

PROJECT, TAKEN, NEW = "myorg/pay/", "myorg/pay/prod", "myorg/pay/db"


@pytest.fixture
def alice(escfs, api):
    escfs.init(BASE, define())
    allow(escfs, "myorg/", f"u:{ALICE}:rwx")
    alice = as_peer(api, ALICE)
    alice("env", "init", TAKEN)
    return alice


@pytest.mark.parametrize(
    "command",
    [
        ("env", "set", TAKEN, "pw", "--secret", "x"),
        ("env", "import", TAKEN, "vars.env"),
        ("apply", "tree", "myorg"),
    ],
    ids=["set", "import", "apply"],
)
def test_a_save_is_refused_until_root_gives_the_project(escfs, alice, command):
    escfs.write("vars.env", "PASSWORD=x\n")
    escfs.write("tree/pay/prod.yaml", define(a=1))
    assert "--allow-foreign-owner" in escfs.fails(*command)
    alice("env", "access", PROJECT, "--owner", str(ALICE), status=None)
    escfs("env", "access", PROJECT, "--mode", "775")
    assert "--allow-foreign-owner" in escfs.fails(*command)
    escfs("env", "access", PROJECT, "--owner", str(ALICE))
    escfs(*command)


def test_its_default_acl_applies_only_once_it_is_given(escfs, alice):
    allow(alice, PROJECT, f"d:u:{ALICE}:rx")
    escfs.init(NEW, define(pw=secret("x")))
    alice("open", NEW, status=1)
    escfs("env", "access", PROJECT, "--owner", str(ALICE))
    escfs.init(NEW + "2", define(pw=secret("x")))
    alice("open", NEW + "2")
