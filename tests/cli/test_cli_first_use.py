"""Only a command that creates something makes a store and a key."""

import tempfile
from pathlib import Path

import pytest
from escfs_harness import BASE, ENV, define, need_fuse

LISTS = [("env", "ls"), ("audit",), ("token", "ls"), ("oidc", "ls")]
FAILS = [
    ("open", ENV),
    ("env", "get", ENV),
    ("run", ENV, "--", "true"),
    ("env", "version", "history", ENV),
    ("env", "access", "myorg/", "--mode", "700"),
    ("env", "set", ENV, "a", "1"),
    ("env", "rm", ENV, "--yes"),
    ("token", "rm", "ci"),
    ("audit", "verify"),
    ("backup", "backup"),
    ("oidc", "pem"),
    ("oidc", "publish", "site"),
    ("oidc", "rotate", "--revoke"),
]


def assert_nothing_is_made(escfs):
    assert not escfs.store.exists()
    assert not escfs.config.exists()


def test_a_wrong_path_is_pointed_out_and_stays_empty(escfs):
    for command in LISTS + FAILS:
        done = escfs(*command, status=int(command in FAILS))
        assert f' store in "{escfs.store}"' in done.stderr, command
        assert_nothing_is_made(escfs)
    assert escfs.names() == []


def test_a_read_only_mount_makes_no_store(escfs):
    need_fuse()
    assert "cannot find a store" in escfs.fails("mount", "-o", "ro", escfs.new_directory())
    assert_nothing_is_made(escfs)


@pytest.fixture
def memory(escfs):
    """Where a command keeps what must not reach a disk."""
    path = escfs.cleanup.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm"))
    return Path(path)


def test_a_dry_run_plans_against_an_empty_store(escfs, memory):
    escfs.write("envs/lib/base.yaml", define(a=1))
    escfs.write("envs/app/prod.yaml", define("lib/base", b="${a}"))
    dotenv = escfs.write("app.env", "NAME=shop\n")
    options = {"env": {"XDG_RUNTIME_DIR": memory}}

    done = escfs("apply", "envs", "myorg", "--dry-run", **options)
    assert f"would create {BASE}@" in done.stdout and f"would create {ENV}@" in done.stdout
    assert f'no store in "{escfs.store}"' in done.stderr and "Created" not in done.stderr
    assert "NAME" in escfs("env", "import", ENV, dotenv, "--dry-run", **options).stdout
    assert_nothing_is_made(escfs)
    assert not list(memory.iterdir())

    assert "Created a store" in escfs("apply", "envs", "myorg", "--dry-run=false").stderr
    assert escfs.values(ENV) == {"a": 1, "b": 1}
