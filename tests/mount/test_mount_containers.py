"""Subtree mounts, and containers in real mount, user and pid namespaces."""

import errno
import os
import stat

import pytest
from escfs_harness import (
    ALICE,
    BOB,
    ENV,
    TEAM,
    can_read,
    define,
    errno_of,
    eventually,
    need_namespaces,
    read_tree,
    tool,
    user,
)
from plugins import Upstream

SYSTEM = [arg for top in ("/usr", "/bin", "/lib", "/lib64") for arg in ("--ro-bind-try", top, top)]


@pytest.fixture
def prod(escfs):
    escfs.init(ENV, define(db={"password": "one"}, files={"KEY": "pem"}))
    escfs.tag(f"{ENV}@stable")


class Container:
    """A shell in namespaces of its own, which sees the source at /secrets."""

    def __init__(self, escfs, source, inner_uid, who):
        need_namespaces()
        flags = ["--unshare-user", "--unshare-pid", "--uid", str(inner_uid), "--die-with-parent"]
        flags += ["--cap-add", "ALL"] if inner_uid == 0 else []
        command = ["bwrap", *flags, *SYSTEM, "--bind", source, "/secrets", "/bin/sh"]
        self.shell = escfs.spawn(*command, cwd="/", **who)

    def __call__(self, line):
        """What it prints, on one line."""
        self.shell.stdin.write(f"echo $({{ {line}; }} 2>&1)\n")
        self.shell.stdin.flush()
        return self.shell.stdout.readline().rstrip("\n")


@pytest.mark.parametrize("inner_uid", [0, 1000], ids=["root inside", "user inside"])
@pytest.mark.parametrize(
    "source, path",
    [
        ("", "/@stable/db/password"),
        ("@stable", "/db/password"),
        ("@stable/db", "/password"),
        ("@stable/db/password", ""),
    ],
)
def test_a_container_follows_changes_and_obeys_revocation(escfs, prod, source, path, inner_uid):
    mount = escfs.mount()
    tool("setfacl", "-m", f"u:{ALICE}:rx", mount / ENV)
    container = Container(escfs, mount / ENV / source, inner_uid, user(ALICE))
    assert container("id -u") == str(inner_uid)
    assert container(f"cat /secrets{path}") == "one"
    escfs("env", "set", ENV, "db.password", "second", "--plaintext")
    assert container(f"cat /secrets{path}") == "one"
    escfs.tag(f"{ENV}@stable")
    assert container(f"cat /secrets{path}") == "second"
    mount.kill_worker()
    assert container(f"cat /secrets{path}") == "second"
    escfs("env", "access", ENV, "--remove", f"u:{ALICE}")
    assert "Permission denied" in container(f"cat /secrets{path}")
    tool("sync", mount.path)
    assert {event["uid"] for event in escfs.events(ENV, event="open", outcome="ok")} >= {ALICE}


@pytest.mark.parametrize("source, path", [("", "/db/password"), ("db/password", "")])
def test_a_container_follows_saves(escfs, prod, mount, source, path):
    container = Container(escfs, mount / ENV / source, 0, {})
    for text in "two", "the third":
        escfs("env", "set", ENV, "db.password", text, "--plaintext")
        assert container(f"cat /secrets{path}") == text


CHANGES = [
    "echo 'values: {}' > ENV/.esc/definition.yaml",
    "echo 2 > ENV/.esc/tags/new",
    "rm ENV/.esc/tags/stable",
    "touch ENV/.esc/scratch",
    "mv ENV/.esc/definition.yaml ENV/.esc/old",
    "chmod 777 ENV",
    "chown 0:0 ENV",
    "setfacl -m u:0:rwx ENV",
    "mkdir ENV/../new",
    "rmdir ENV/../empty",
    "touch ENV/db/password",
]


@pytest.mark.parametrize("how", ["bwrap", "unshare", "ro"])
def test_nothing_can_be_changed_by_a_containers_root_or_through_ro(escfs, prod, how):
    need_namespaces()
    mount = escfs.mount(*(["-o", "ro"] if how == "ro" else []))
    escfs("env", "init", "myorg/app/empty")
    before = escfs.contents()
    container = how == "bwrap" and Container(escfs, mount.path, 0, {})
    prefix = ["unshare", "--mount", "--pid", "--fork"] if how == "unshare" else []
    for change in CHANGES:
        if container:
            said = container(change.replace("ENV", f"/secrets/{ENV}"))
        else:
            line = change.replace("ENV", str(mount / ENV))
            said = tool(*prefix, "sh", "-c", line, check=False).stderr
        assert "Read-only" in said or (how != "ro" and "not permitted" in said), change
    assert escfs.contents() == before
    assert (mount / ENV / "db/password").read_text() == "one"


@pytest.mark.parametrize(
    "root, path",
    [
        ("myorg", "app/prod/@stable/db/password"),
        ("/myorg/app/", "prod@stable/db/password"),
        (ENV, "@stable/db/password"),
        (f"{ENV}@stable", "db/password"),
        (f"{ENV}/@stable/db", "password"),
        (f"{ENV}@stable/db/password", ""),
    ],
)
def test_root_mounts_a_subtree_that_follows_its_tag(escfs, prod, root, path):
    mount = escfs.mount("-o", f"root={root}", path=None if path else escfs.write("file", ""))
    assert (mount / path).read_text() == "one"
    escfs("env", "set", ENV, "db.password", "second", "--plaintext")
    escfs.tag(f"{ENV}@stable")
    eventually(lambda: (mount / path).stat().st_size == len("second"))
    assert (mount / path).read_text() == "second"
    mount.kill_worker()
    assert (mount / path).read_text() == "second"
    assert not can_read(mount / path, user(ALICE))
    escfs("env", "access", ENV, "--modify", f"u:{ALICE}:rx")
    eventually(lambda: can_read(mount / path, user(ALICE)))


def test_a_subtree_outlasts_the_loss_of_its_root(escfs, prod):
    mount = escfs.mount("-o", f"root={ENV}@stable")
    assert read_tree(mount.path) == {"db": {"password": b"one"}, "files": {"KEY": b"pem"}}
    assert (mount / ".esc/env.docker").read_text() == f"KEY={mount.path}/files/KEY\n"
    escfs.tag("rm", f"{ENV}@stable")
    assert errno_of((mount / "db/password").read_text) == errno.ENOENT
    escfs.tag(f"{ENV}@stable")
    assert (mount / "db/password").read_text() == "one"


def test_an_environment_as_the_root_can_be_edited_and_shared(escfs, prod):
    mount = escfs.mount("-o", f"root={ENV}")
    (mount / ".esc/definition.yaml").write_text(define(a="1"))
    tool("setfacl", "-m", f"u:{ALICE}:rx", mount.path)
    assert tool("cat", mount / "a", **user(ALICE)).stdout == "1"


def test_uid_gives_it_to_one_user_read_only(escfs, prod):
    escfs("env", "set", ENV, "db.token", '{"fn::open::%s": {}}' % Upstream(escfs, "up", "t").name)
    escfs("env", "access", ENV, "--modify", f"u:{BOB}:rwx")
    mount = escfs.mount("-o", f"root={ENV},uid={ALICE},gid={TEAM}")
    for name in "", "db", "db/password", ".esc", ".esc/definition.yaml":
        status = (mount / name).stat()
        mode = 0o500 if stat.S_ISDIR(status.st_mode) else 0o400
        assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (ALICE, TEAM, mode)
        assert os.listxattr(mount / name) == []
    assert tool("cat", mount / "db/password", mount / "db/token", **user(ALICE)).stdout == "onet"
    assert not can_read(mount / "db/password", user(BOB, TEAM))
    assert errno_of(os.chmod, mount.path, 0o777) == errno.EROFS
    assert errno_of((mount / ".esc/definition.yaml").write_text, "values: {}") == errno.EROFS
    assert Container(escfs, mount.path, 999, user(ALICE))("cat /secrets/db/password") == "one"
    mount.unmount()
    assert {event["uid"] for event in escfs.events(ENV, path=f"{ENV}/db/password")} == {ALICE}


def test_a_user_gets_every_environment_only_if_that_is_said(escfs, prod):
    mount = escfs.mount("-o", f"uid={ALICE}", "-o", "root=/")
    escfs("mount", "--reload", "-o", "ttl=0", mount.path)
    assert "cannot set" in escfs.fails("mount", "--reload", "-o", "uid=1", mount.path, status=2)
    assert tool("cat", mount / ENV / "db/password", **user(ALICE)).stdout == "one"


@pytest.mark.parametrize(
    "options, status, cause",
    [
        ("root=myorg/app/none", 1, 'there is no "none"'),
        (f"root={ENV}@none", 1, 'there is no "@none"'),
        (f"root={ENV}/db/../..", 1, 'there is no ".."'),
        (f"root={ENV}/db/password", 1, "needs a regular file"),
        ("root=", 2, "root takes"),
        ("root=../etc", 2, "root takes"),
        ("uid=no-such-user", 2, "uid takes"),
        (f"uid={ALICE}", 2, "uid needs root="),
        (f"gid=1,uid={ALICE},ro", 2, "uid needs root="),
        ("gid=1", 2, "goes with uid"),
        ("ro=1", 2, "takes no value"),
    ],
)
def test_bad_options_mount_nothing(escfs, prod, options, status, cause):
    path = escfs.new_directory()
    assert cause in escfs.fails("mount", "-o", options, path, status=status)
    assert not os.path.ismount(path)
