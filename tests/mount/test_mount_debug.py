"""`-o debug` and `escfs -v mount`: what the log tells, and what it never holds."""

import errno
import os
import re

import pytest
from escfs_harness import ALICE, ENV, can_read, define, errno_of, eventually, secret, tool, user
from plugins import Upstream

# Every value, and every key inside a secret, holds this word.
HIDDEN = "hush"
TIME = r" \(\d+\.\d ms\)"


@pytest.fixture
def upstream(escfs):
    upstream = Upstream(escfs, "vault", {"hush-dynamic": {"hush-deep": "hush-1"}})
    values = {"db": {"host": "hush-2", "password": secret("hush-3")}, "dynamic": upstream()}
    keys = {"fn::fromJSON": secret('{"hush-key": {"hush-inner": "hush-4"}}')}
    escfs.init(ENV, define(**values, keys=keys))
    return upstream


@pytest.fixture
def mount(escfs, upstream):
    mount = escfs.mount("-o", "debug")
    yield mount
    mount.unmount()
    mount.daemon.wait()
    assert HIDDEN not in mount.log()


def tells(mount, line, since=0):
    """A request's line is written after its reply, so this waits for it."""
    return eventually(lambda: re.search(f"^escfs: {line}$", mount.log()[since:], re.MULTILINE))


def request(name, path, outcome="ok", uid=r"\d+", pid=r"\d+"):
    return f"{name} /{re.escape(path)} by uid {uid}, pid {pid}: {outcome}{TIME}"


def test_a_request_has_its_path_user_outcome_and_time(mount):
    assert (mount / ENV / "db/password").read_text() == "hush-3"
    tells(mount, request("LOOKUP", "myorg"))
    tells(mount, request("OPEN", f"{ENV}/db/password", uid=os.getuid(), pid=os.getpid()))
    tells(mount, request("RELEASE", f"{ENV}/db/password"))
    for missing in "myorg/absent", f"{ENV}/db/absent":
        assert not (mount / missing).exists()
        tells(mount, request("LOOKUP", missing, "ENOENT"))
    assert errno_of(os.mkfifo, mount / ENV / "fifo") == errno.EROFS
    tells(mount, request("MKNOD", ENV, "EROFS"))
    assert not (mount / "a\nescfs: forged").exists()
    tells(mount, request("LOOKUP", r"a\x0aescfs: forged", "ENOENT"))


def test_another_user_is_named(mount):
    for path in "myorg", "myorg/app", ENV:
        (mount / path).chmod(0o755)
    assert can_read(mount / ENV / "db/host", user(ALICE))
    tells(mount, request("OPEN", f"{ENV}/db/host", uid=ALICE))


def test_a_path_is_cut_at_a_secret(escfs, mount):
    escfs.tag(f"{ENV}@stable")
    for top in ENV, f"{ENV}/@stable":
        assert (mount / top / "keys/hush-key/hush-inner").read_text() == "hush-4"
        assert (mount / top / "dynamic/hush-dynamic/hush-deep").read_text() == "hush-1"
        assert not (mount / top / "keys/hush-absent").exists()
        assert errno_of(os.mkdir, mount / top / "keys/hush-new")
        tells(mount, request("OPEN", f"{top}/keys/..."))
        tells(mount, request("OPEN", f"{top}/dynamic/..."))
        tells(mount, request("LOOKUP", f"{top}/keys/...", "ENOENT"))
    tool("find", "-L", mount.path, "-type", "f", "-exec", "cat", "{}", "+")


@pytest.mark.parametrize("change", ["public", "gone", "untagged", "deleted"])
def test_a_key_stays_hidden_once_its_secret_is_gone(escfs, mount, change):
    escfs.tag(f"{ENV}@stable")
    tops = mount / ENV, mount / ENV / "@stable"
    directories = [os.open(top / "keys", os.O_PATH) for top in tops]
    files = [os.open(top / "keys/hush-key/hush-inner", os.O_RDONLY) for top in tops]
    if change == "untagged":
        escfs("env", "version", "tag", "rm", f"{ENV}@stable")
    elif change == "deleted":
        escfs("env", "rm", "--yes", ENV)
    else:
        escfs.edit(ENV, define(**({"keys": {"a": "1"}} if change == "public" else {})))
    tells(mount, r"invalidate name /\S+/\.\.\.")
    for directory, file in zip(directories, files):
        errno_of(lambda: os.stat("hush-key/hush-inner", dir_fd=directory))
        if change != "public":
            assert errno_of(lambda: os.stat("hush-absent", dir_fd=directory))
        os.close(directory)
        os.close(file)


def test_changes_and_invalidations(escfs, mount):
    (mount / ENV / "db/host").read_text()
    since = len(mount.log())
    escfs("env", "set", ENV, "db.host", "hush-5")
    tells(mount, f"change in /{ENV}", since)
    tells(mount, f"invalidate name /{ENV}/db/host", since)
    (mount / ENV).chmod(0o750)
    tells(mount, f"invalidate attributes /{ENV}/db", since)


def test_a_save(mount):
    definition = f"{ENV}/.esc/definition.yaml"
    tool("sed", "-i", "s/hush-2/hush-6/", mount / definition)
    assert (mount / ENV / "db/host").read_text() == "hush-6"
    for name in "CREATE", "WRITE", "RENAME":
        tells(mount, rf"{name} /{ENV}/\.esc/sed\w+ by .*: ok{TIME}")
    assert errno_of((mount / definition).write_text, "values: {a: [hush-7") == errno.EBADMSG
    tells(mount, request("FLUSH", definition, "EBADMSG"))


def test_a_request_that_waits_for_a_provider(escfs, upstream, mount):
    upstream.hold()
    reader = escfs.spawn("cat", mount / ENV / "dynamic/hush-dynamic/hush-deep")
    tells(mount, request("LOOKUP", f"{ENV}/dynamic", "waits for a provider", pid=reader.pid))
    reader.kill()
    tells(mount, request("LOOKUP", f"{ENV}/...", "EINTR", pid=reader.pid))
    upstream.release()
    tells(mount, "provider .*vault.*")


def test_it_outlives_a_worker_and_a_reload_can_switch_it(escfs, mount):
    def logs_an_open():
        since = len(mount.log())
        (mount / ENV / "db/host").read_text()
        (mount / ENV / "keys/hush-key/hush-inner").read_text()
        worker = mount.status()["worker_pid"]
        escfs("mount", "--reload", mount.path)  # the old worker writes its lines before it ends
        lines = mount.log()[since:]
        return f"OPEN /{ENV}/db/host " in lines and f"worker {worker} ends: ok" in lines

    first = mount.status()["worker_pid"]
    tells(mount, f"worker {first} takes over")
    mount.kill_worker()
    tells(mount, f"the worker {first} ended: Killed")
    tells(mount, f"worker {mount.status()['worker_pid']} takes over")
    assert logs_an_open() and logs_an_open()
    escfs("mount", "--reload", "-o", "nodebug", mount.path)
    before = mount.log()
    assert not logs_an_open() and mount.log() == before
    escfs("mount", "--reload", "-o", "debug", mount.path)
    assert logs_an_open()


def test_it_is_off_by_default(escfs, upstream):
    mount = escfs.mount()
    (mount / ENV / "db/host").read_text()
    escfs("-v", "mount", "--reload", mount.path)
    (mount / ENV / "db/host").read_text()
    mount.unmount()
    assert mount.log() == ""


def test_verbose_is_debug(escfs, upstream):
    mount = escfs.mount("-v", "-o", f"root={ENV}@latest/db")
    mount.kill_worker()
    (mount / "password").read_text()
    tells(mount, request("OPEN", f"{ENV}/@latest/db/password"))
    assert HIDDEN not in mount.log()
