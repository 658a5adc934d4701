"""What a mount of either kind of service shows, changes and keeps to itself."""

import errno
import json
import os

from escfs_harness import ALICE, BASE, BOB, ENV, can_read, define, errno_of, eventually
from escfs_harness import read_tree, secret, tool, user

PASSWORD = "correct horse"


def test_the_tree_is_the_services(service):
    service.put(BASE, define(shared={"host": "db"}))
    service.put(ENV, define("lib/base", password=secret(PASSWORD), ports=[1, 2], none=None))
    service.tag(ENV, "stable", 2)
    service.put(ENV, define(only="this"))
    for number in range(5):
        service.put(f"other/app/e{number}", define(n=number))
    mount = service.host.mount()
    assert sorted(os.listdir(mount.path)) == ["myorg", "other"]
    assert sorted(os.listdir(mount / "other/app")) == [f"e{n}" for n in range(5)]
    assert sorted(os.listdir(mount / ENV)) == ["@latest", "@stable", "only"]
    assert (mount / ENV / "@stable/password").stat().st_size == len(PASSWORD)
    assert read_tree(mount / f"{ENV}@stable") == {
        "password": PASSWORD.encode(),
        "ports": {"0": b"1", "1": b"2"},
        "shared": {"host": b"db"},
    }
    meta = mount / ENV / ".esc"
    assert json.loads((meta / "values.json").read_text()) == {"only": "this"}
    assert [(meta / it).read_text() for it in ("revision", "tags/stable", "errors")] == [
        "3\n",
        "2\n",
        "",
    ]
    assert [line[0] for line in (meta / "history").read_text().splitlines()] == ["3", "2", "1"]
    assert "ciphertext" in (mount / ENV / "@2/.esc/definition.yaml").read_text()
    assert (mount / BASE / ".esc/referrers").read_text() == ""
    for missing in "nobody", "myorg/none", "myorg/app/none", f"{ENV}/@9", f"{ENV}/none":
        assert errno_of(os.stat, mount / missing) == errno.ENOENT


def test_the_host_keeps_no_secret_and_no_master_key(service):
    service.put(ENV, define(password=secret(PASSWORD)))
    host = service.host
    mount = host.mount()
    assert (mount / ENV / "password").read_text() == PASSWORD
    worker = mount.status()["worker_pid"]
    assert service.token not in open(f"/proc/{worker}/cmdline").read()
    mount.unmount()
    kept = {path: path.read_bytes() for path in host.directory.rglob("*") if path.is_file()}
    assert [path.name for path in kept if path.suffix == ".key"] == ["audit.key"]
    assert not any(
        it.encode() in data for data in kept.values() for it in (PASSWORD, service.token)
    )


def test_access_is_this_hosts_and_is_remembered(service):
    service.put(ENV, define(a="1"))
    service.put(BASE, define(a="2"))
    mount = service.host.mount()
    assert (mount / ENV).stat().st_mode & 0o777 == 0o700
    assert not can_read(mount / ENV / "a", user(ALICE))
    tool("setfacl", "-m", f"u:{ALICE}:rx", mount / ENV)
    mount.unmount()

    mount, second = service.host.mount(), service.host.mount()
    assert can_read(second / ENV / "a", user(ALICE))
    assert not can_read(second / ENV / "a", user(BOB))
    assert not can_read(second / BASE / "a", user(ALICE))
    tool("setfacl", "-b", mount / ENV)
    assert not can_read(second / ENV / "a", user(ALICE))


def test_a_name_that_is_made_again_inherits_no_access(service):
    service.put(ENV, define(a="1"))
    mount = service.host.mount("-o", "ttl=0")
    (mount / ENV).chmod(0o755)
    assert can_read(mount / ENV / "a", user(ALICE))
    service.host.remove(ENV)
    service.put(ENV, define(a="2"))
    eventually(lambda: tool("cat", mount / ENV / "a", check=False).stdout == "2")
    assert not can_read(mount / ENV / "a", user(ALICE))


def test_opens_are_audited_here(service):
    service.put(ENV, define(a="1"))
    service.put(BASE, define(a="2"))
    host = service.host
    mount = host.mount()
    (mount / ENV).chmod(0o755)
    assert can_read(mount / ENV / "a", user(ALICE))
    (mount / BASE / "a").read_text()
    mount.unmount()
    [event] = host.events(ENV, path=f"{ENV}/a")
    assert (event["uid"], event["revision"], event["outcome"]) == (ALICE, 2, "ok")
    assert event["exe"].endswith("/cat")

    host.variables = {**host.variables, "PULUMI_ACCESS_TOKEN": None}
    opens = host.events("myorg/app/", "--local", event="open")
    assert [it["path"] for it in opens] == [f"{ENV}/a"]
    assert "intact" in host("audit", "verify", "--local").stdout


def test_changes_go_to_the_service(service):
    service.put(ENV, define(a="1"))
    host = service.host
    mount = host.mount()
    assert (mount / ENV / "a").read_text() == "1"
    (mount / ENV / ".esc/definition.yaml").write_text(define(a=secret("2")))
    assert (mount / ENV / "a").read_text() == "2"
    (mount / ENV / ".esc/tags/stable").write_text("2\n")
    assert (mount / ENV / "@stable/a").read_text() == "1"
    assert (host.values(ENV), host.values(f"{ENV}@stable")) == ({"a": "2"}, {"a": "1"})
    (mount / ENV / ".esc/tags/stable").unlink()
    host.fails("open", f"{ENV}@stable")

    os.makedirs(mount / "myorg/new/dev")
    assert "myorg/new/dev" in host.names()
    assert errno_of(os.rmdir, mount / ENV) == errno.ENOTEMPTY
    os.rmdir(mount / "myorg/new/dev")
    assert host.names() == [ENV]
    mount.unmount()
    changes = [it["event"] for it in host.events("--local") if it["event"] not in "open provider"]
    assert changes == ["save", "tag", "untag", "create", "create", "delete"]


def test_a_save_on_an_old_revision_or_with_errors_is_refused(service):
    service.put(ENV, define(a="1"))
    mount = service.host.mount()
    definition = mount / ENV / ".esc/definition.yaml"
    assert errno_of(definition.write_text, define(a="${nothing}")) == errno.EBADMSG
    assert "refused" in (mount / ENV / ".esc/errors").read_text()
    file = definition.open("w")
    file.write(define(a="mine"))
    service.put(ENV, define(a="theirs"))
    assert errno_of(file.close) == errno.ESTALE
    assert (mount / ENV / "a").read_text() == "theirs"


def test_an_editor_cannot_borrow_the_mounts_token(service):
    service.put(BASE, define(password=secret(PASSWORD)))
    service.put(ENV, define(a="1"))
    mount = service.host.mount()
    tool("setfacl", "-m", f"u:{ALICE}:rwx", mount / ENV)

    def saves(text):
        target = f"of={mount / ENV}/.esc/definition.yaml"
        return tool("dd", target, input=text, check=False, **user(ALICE)).returncode == 0

    assert not saves(define("lib/base"))
    assert not saves(define(stolen="${environments.lib.base.password}"))
    assert service.host.values(ENV) == {"a": "1"}
    tool("setfacl", "-m", f"u:{ALICE}:rx", mount / BASE)
    assert saves(define("lib/base"))


def test_an_evaluation_that_fails_says_why(service):
    service.put(BASE, define(a="1"))
    service.put(ENV, define("lib/base"))
    service.host.remove(BASE)
    mount = service.host.mount()
    assert "lib/base" in (mount / ENV / ".esc/errors").read_text()
    assert errno_of((mount / ENV / "a").read_text) == errno.EIO


def test_a_subtree_and_a_crash(service):
    service.put(ENV, define(db={"password": secret(PASSWORD)}))
    mount = service.host.mount("-o", f"root={ENV}/db,uid={ALICE}")
    mount.kill_worker()
    assert tool("cat", mount / "password", **user(ALICE)).stdout == PASSWORD


def test_a_child_follows_the_service(service):
    service.put(ENV, define(environmentVariables={"A": "1"}))
    script = "echo $A; exec sleep 100"
    process = service.host.start("run", "--watch", "--ttl=1s", ENV, "--", "sh", "-c", script)
    service.host.cleanup.callback(process.kill)
    assert process.stdout.readline() == b"1\n"
    service.put(ENV, define(environmentVariables={"A": "2"}))
    assert process.stdout.readline() == b"2\n"
    process.terminate()
    service.host.finish(process, status=None)
