"""An environment's owner, group, mode and ACL govern all that is beneath it."""

import errno
import os
import stat

import pytest
from escfs_harness import (
    ALICE,
    BASE,
    BOB,
    CAROL,
    ENV,
    TEAM,
    can_read,
    define,
    errno_of,
    eventually,
    need_namespaces,
    secret,
    tool,
    unmerged,
    user,
)

FILES = ["db/a", "@latest/db/a", "@2/db/a", ".esc/values.json", "db/.esc/values.yaml"]


@pytest.fixture
def prod(escfs, mount):
    escfs.init(ENV, define(db={"a": secret("hunter2")}))
    return mount / ENV


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def acl(path):
    return tool("getfacl", "--omit-header", "--numeric", "--no-effective", path).stdout.split()


def opens(prod, who):
    """Whether a user can read the values, which is all of them or none."""
    (answer,) = {can_read(prod / name, who) for name in FILES}
    return answer


def test_a_new_environment_is_private(mount, prod):
    assert [mode(mount / name) for name in ("myorg", "myorg/app", ENV)] == [0o755, 0o755, 0o700]
    assert {mode(prod / name) for name in FILES} == {0o400}
    assert tool("ls", prod.parent, **user(ALICE)).stdout == "prod\n"
    assert not opens(prod, user(ALICE))
    assert not can_read(prod, user(ALICE), "ls")
    assert not can_read(prod / "missing", user(ALICE))


def test_owner_group_and_other(prod):
    def who_opens():
        return [opens(prod, who) for who in (user(ALICE), user(BOB, TEAM), user(CAROL))]

    os.chown(prod, ALICE, TEAM)
    assert who_opens() == [True, False, False]
    assert (mode(prod / "db/a"), (prod / "db/a").stat().st_uid) == (0o400, ALICE)
    prod.chmod(0o750)
    assert who_opens() == [True, True, False]
    prod.chmod(0o705)
    assert who_opens() == [True, False, True]
    prod.chmod(0o700)
    os.chown(prod, CAROL, -1)
    assert who_opens() == [False, False, True]


def test_named_entries_and_the_mask(prod):
    tool("setfacl", "-m", f"u:{ALICE}:rx,g:{TEAM}:rx,u:{CAROL}:-", prod)
    assert mode(prod) == 0o750
    assert opens(prod, user(ALICE)) and opens(prod, user(BOB, TEAM))
    assert not any(opens(prod, who) for who in (user(BOB), user(BOB, 0), user(CAROL, TEAM)))
    prod.chmod(0o700)
    assert {"mask::---", f"user:{ALICE}:r-x"} <= set(acl(prod))
    assert not opens(prod, user(ALICE))
    tool("setfacl", "-m", "m::rx", prod)
    assert opens(prod, user(ALICE))
    tool("setfacl", "-x", f"u:{ALICE}", prod)
    assert not opens(prod, user(ALICE)) and opens(prod, user(BOB, TEAM))
    tool("setfacl", "-b", prod)
    assert acl(prod) == ["user::rwx", "group::---", "other::---"]
    assert not opens(prod, user(BOB, TEAM))


@pytest.mark.parametrize("entry", ["o::{}", f"u:{ALICE}:{{}}", f"u:{ALICE}:rx,m::{{}}"])
@pytest.mark.parametrize("right", ["r", "x"])
def test_opening_takes_both_r_and_x(escfs, prod, entry, right):
    tool("setfacl", "-m", entry.format(right), prod)
    assert not opens(prod, user(ALICE))
    assert not can_read(escfs.bind(prod / "db/a"), user(ALICE))
    if right == "r":
        assert tool("ls", prod, **user(ALICE)).stdout == "@latest\ndb\n"
    else:
        assert not can_read(prod, user(ALICE), "ls")
        assert not can_read(prod / "db", user(ALICE), "ls")


def test_only_the_owner_changes_access(prod):
    os.chown(prod, ALICE, ALICE)
    tool("setfacl", "-m", f"u:{BOB}:rwx", prod, **user(ALICE))
    tool("chgrp", str(TEAM), prod, **user(ALICE, TEAM))
    before = acl(prod)
    for uid, *command in [
        (BOB, "chmod", "777"),
        (BOB, "setfacl", "-m", f"u:{CAROL}:rx"),
        (BOB, "chown", str(BOB)),
        (ALICE, "chown", str(BOB)),
    ]:
        assert "not permitted" in tool(*command, prod, check=False, **user(uid)).stderr
    assert (acl(prod), prod.stat().st_uid, prod.stat().st_gid) == (before, ALICE, TEAM)
    assert opens(prod, user(BOB))


@pytest.mark.parametrize("name", ["myorg", "myorg/app"])
def test_closing_an_org_or_a_project_closes_the_way(mount, prod, name):
    prod.chmod(0o755)
    assert opens(prod, user(ALICE))
    (mount / name).chmod(0o700)
    assert not opens(prod, user(ALICE))


def test_nothing_inside_has_a_policy_of_its_own(prod):
    for name in "db", "db/a", "@latest", ".esc/values.json":
        assert errno_of(os.chmod, prod / name, 0o755) == errno.EPERM
        assert errno_of(os.chown, prod / name, ALICE, -1) == errno.EPERM
        assert tool("setfacl", "-m", f"u:{ALICE}:r", prod / name, check=False).returncode == 1
    assert (mode(prod), mode(prod / "db/a"), prod.stat().st_uid) == (0o700, 0o400, 0)


def test_access_is_stored_and_outlasts_saves(escfs, mount, prod):
    names = ["myorg", "myorg/app", ENV]
    for name in names:
        os.chown(mount / name, ALICE, TEAM)
        (mount / name).chmod(0o710)
        tool("setfacl", "-m", f"u:{BOB}:rx", mount / name)
    before = acl(prod)
    mount.kill()
    escfs.tag(ENV + "@kept")  # so that rx still opens it
    escfs.edit(ENV, define(db={"a": 1}))
    again = escfs.mount()
    for path in (again / name for name in names):
        assert (acl(path), path.stat().st_uid, path.stat().st_gid) == (before, ALICE, TEAM)
    assert opens(again / ENV, user(BOB)) and not opens(again / ENV, user(CAROL))


def test_a_name_created_again_is_private_again(escfs, prod):
    prod.chmod(0o755)
    assert opens(prod, user(ALICE))
    escfs.remove(ENV)
    escfs.init(ENV, define(db={"a": secret("hunter2")}))
    assert not opens(prod, user(ALICE))


@pytest.mark.parametrize("through", ["this mount", "another mount"])
def test_revocation_holds_for_the_next_open_from_anywhere(escfs, prod, through):
    control = prod if through == "this mount" else escfs.mount() / ENV
    tool("setfacl", "-m", f"u:{ALICE}:rx", prod)
    paths = [escfs.bind(prod / "db/a"), escfs.bind(prod / "db") / "a", prod / "db/a"]
    escfs.edit(ENV, define(db={"a": "replaced"}))
    script = 'while read -r _; do echo "$(cat a 2>&1)"; done'
    shell = escfs.spawn("sh", "-c", script, cwd=prod / "db", **user(ALICE))

    def read_in_cwd():
        print(file=shell.stdin, flush=True)
        return shell.stdout.readline()

    for _ in range(3):
        tool("setfacl", "-m", f"u:{ALICE}:rx", control)
        eventually(lambda: all(can_read(path, user(ALICE)) for path in paths))
        assert read_in_cwd() == "replaced\n"
        control.chmod(0o700)
        assert "Permission denied" in read_in_cwd()
        assert [can_read(path, user(ALICE)) for path in paths] == [False] * 3


def test_a_consumer_uses_a_secret_that_it_cannot_read(escfs, mount):
    escfs.init(BASE, define(password=secret("hunter2"), admin=secret("hidden")))
    escfs.init(ENV, define(unmerged("lib/base"), url='db:${imports["lib/base"].password}'))
    tool("setfacl", "-m", f"g:{TEAM}:rx", mount / ENV)
    consumer = user(ALICE, TEAM)
    assert tool("cat", mount / ENV / "url", **consumer).stdout == "db:hunter2"
    assert not can_read(mount / BASE / "password", consumer)
    everything = tool("grep", "-r", "", mount / ENV, mount / ENV / ".esc", **consumer).stdout
    assert "hunter2" in everything and "hidden" not in everything


def test_another_pid_namespace_reads_but_changes_nothing(prod):
    need_namespaces()
    inside = ["unshare", "--pid", "--fork"]
    assert tool(*inside, "cat", prod / "db/a").stdout == "hunter2"
    for command in ["chmod", "755"], ["chown", str(ALICE)], ["setfacl", "-m", f"u:{ALICE}:rx"]:
        assert "not permitted" in tool(*inside, *command, prod, check=False).stderr
    assert not opens(prod, user(ALICE))
