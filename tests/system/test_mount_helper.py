"""mount(8), umount(8) and fstab lines, with the installed helper."""

import errno
import os
import signal

import pytest
from escfs_harness import ALICE, ENV, define, errno_of, eventually, tool
from plugins import Upstream
from system_support import PASSWORD, has_ended, recipe, release

SUBTREE = f"root={ENV}@stable,uid={ALICE}"


def mount(machine, options="", *flags, source="none", kind="escfs", status=0):
    options = f"config={machine.escfs.config},{options}"
    return machine.mount("-t", kind, *flags, "-o", options, source, machine.point, status=status)


def write_fstab(machine, options, source="none", kind="escfs"):
    point = str(machine.point).replace(" ", "\\040")
    machine.fstab.write_text(f"{source} {point} {kind} config={machine.escfs.config},{options}\n")


@pytest.mark.parametrize("kind", ["escfs", "fuse.escfs"])
@pytest.mark.parametrize("source", ["none", "escfs", "a path"])
def test_mount_and_umount(escfs, machine, kind, source):
    if source == "a path":
        source = escfs.store
        escfs.write("config/config.yaml", "store: elsewhere")
    done = mount(machine, source=source, kind=kind)
    assert done.stdout + done.stderr == ""
    supervisor = machine.status()["supervisor_pid"]
    assert machine.password() == PASSWORD
    machine("umount", machine.point)
    assert machine.mounts() == []
    eventually(lambda: has_ended(supervisor))
    assert len(escfs.events(ENV, event="open")) == 1


@pytest.mark.parametrize("source", ["none", "escfs", "a path"])
def test_mount_all_twice(escfs, machine, source):
    machine.point = escfs.directory / "a space"
    machine.point.mkdir()
    generic = "defaults,nosuid,nodev,noexec,noatime,_netdev,nofail,comment=a,x-systemd.before=b"
    source = escfs.store if source == "a path" else source
    write_fstab(machine, f'{generic},x-note="a,b",{SUBTREE}', source)
    machine.mount("-a")
    before = machine.status()
    assert machine.mount("-a").stderr == ""
    assert machine.mounts() == [machine.point]
    assert machine.status()["worker_pid"] == before["worker_pid"]
    assert machine.password("") == PASSWORD
    assert machine.inside(machine.point / "db").stat().st_uid == ALICE


def test_the_lines_of_the_manual(escfs, machine):
    pod = machine.escfs.new_directory()
    lines = recipe("none /esc", machine.point) + recipe("none /srv").replace("/srv/app", str(pod))
    (pod / "values").mkdir()
    machine.fstab.write_text(lines.replace(" 0 0", f",config={escfs.config} 0 0"))
    machine.mount("-a")
    assert machine.password() == machine.password(pod / "values") == PASSWORD


def test_noauto_and_ro(machine):
    write_fstab(machine, "noauto,ro")
    machine.mount("-a")
    assert machine.mounts() == []
    machine.mount(machine.point)
    machine.mount("-o", "remount,rw", machine.point)
    assert errno_of(os.mkdir, machine.inside(machine.point / "other")) == errno.EROFS


def test_a_different_mount_is_not_taken_for_the_same(escfs, machine):
    other = escfs.new_directory()
    escfs("--store", other, "env", "init", ENV)
    mount(machine, SUBTREE)
    for options in "", f"root={ENV},uid={ALICE}", f"{SUBTREE},uid=0", f"{SUBTREE},gid=7":
        assert "already mounted" in mount(machine, options, status=32).stderr
    assert "already mounted" in mount(machine, SUBTREE, source=other, status=32).stderr
    elsewhere = f"{SUBTREE},config={other}"
    assert "already mounted" in mount(machine, elsewhere, source=escfs.store, status=32).stderr
    assert machine.mounts() == [machine.point]


def test_a_dead_mount_is_replaced(machine):
    write_fstab(machine, "defaults")
    machine.mount("-a")
    os.kill(machine.status()["supervisor_pid"], signal.SIGKILL)
    eventually(lambda: errno_of(os.statvfs, machine.inside(machine.point)) == errno.ENOTCONN)
    machine.mount("-a")
    assert machine.password() == PASSWORD


@pytest.mark.parametrize("has_line", [False, True])
def test_remount_reloads(escfs, machine, has_line):
    upstream = Upstream(escfs, "counter", "CALL")
    release(escfs, db={"password": upstream()})
    mount(machine, f"{SUBTREE},ttl=1h")
    if has_line:
        write_fstab(machine, f"nofail,{SUBTREE},ttl=1h")
    assert machine.password("") == machine.password("")
    before = machine.status()

    machine.mount("-f", "-o", "remount,ttl=0", machine.point)
    for change in "root=myorg", "uid=0", f"config={escfs.directory}":
        done = machine.mount("-o", f"remount,{change}", machine.point, status=32)
        assert "can change only" in done.stderr
    machine.mount("-o", "remount,ttl=soon", machine.point, status=1)
    assert machine.status()["worker_pid"] == before["worker_pid"]

    machine.mount("-o", "remount,ttl=0", machine.point)
    assert machine.password("") != machine.password("")
    after = machine.status()
    assert (after["supervisor_pid"], after["counters"]["reloads"]) == (before["supervisor_pid"], 1)


def test_uid_needs_root(machine):
    assert "uid needs root=" in mount(machine, f"uid={ALICE}", status=1).stderr
    write_fstab(machine, f"defaults,uid={ALICE}")
    assert "uid needs root=" in machine.mount(machine.point, status=1).stderr
    assert machine.mounts() == []
    write_fstab(machine, f"defaults,uid={ALICE},root=/")
    machine.mount(machine.point)
    assert machine.password() == PASSWORD


def test_remount_needs_a_mount(machine):
    assert "not mounted" in mount(machine, "remount", status=32).stderr


def test_refused_options(machine):
    for option, message in {
        "sync": 'cannot honour the mount option "sync"',
        "nosymfollow": "cannot honour",
        "user,exec": "always noexec",
        "rot=myorg": 'unknown mount option "rot=myorg"',
        "ttl=soon": "ttl takes a duration",
        "config=relative": "absolute path",
        "config": "absolute path",
    }.items():
        for flags in [], ["-s"], ["-f"]:
            assert message in mount(machine, option, *flags, status=1).stderr
    assert machine.mounts() == []


def test_failures_to_mount(escfs, machine):
    missing = escfs.directory / "missing"
    assert "cannot find a store" in mount(machine, source=missing, status=32).stderr
    assert not missing.exists()
    assert "myorg/none" in mount(machine, "root=myorg/none", status=32).stderr
    escfs.key.unlink()
    assert "master.key" in mount(machine, status=32).stderr
    (machine.point / "file").touch()
    assert "not empty" in mount(machine, status=32).stderr
    assert machine.mounts() == []


def test_fake_verbose_and_no_mtab(machine):
    assert "would be mounted" in mount(machine, "", "-fv").stdout
    assert machine.mounts() == []
    assert f'is mounted on "{machine.point}"' in mount(machine, "", "-snv").stdout
    assert machine.password() == PASSWORD


def test_another_namespace(escfs, machine):
    target = escfs.spawn(
        *("nsenter", f"--mount={machine.namespace}", "unshare", "--mount"),
        *("sh", "-c", "echo; read -r _"),
    )
    target.stdout.readline()
    inside = "nsenter", "--mount", "--target", str(target.pid)
    mount(machine, "", "-N", str(target.pid))
    try:
        assert machine.mounts() == []
        assert tool(*inside, "cat", machine.point / ENV / "db/password").stdout == PASSWORD
    finally:
        escfs("unmount", machine.point, prefix=inside)


def test_command_lines_that_mount_does_not_write(escfs, machine):
    def helper(*arguments, status):
        done = machine("mount.escfs", "-o", f"config={escfs.config}", *arguments, status=status)
        return done.stdout + done.stderr

    point = machine.point
    assert helper("-h", status=0).startswith("Usage: mount.escfs")
    for arguments in [], [point], ["", point], ["none", point, "more"], ["-x"], ["-N"]:
        assert "Usage: mount.escfs" in helper(*arguments, status=1)
    assert "not closed" in helper("none", point, "-o", 'x-a="b,root=myorg', status=1)
    for option in "exec", "suid", "dev", 'context="a:b:c:s0:c1,c2"':
        assert "cannot honour" in helper("none", point, "-o", option, status=1)
    assert "mount namespace" in helper("none", point, "-N", "/dev/null", status=2)
    assert machine.mounts() == []
    helper("-snf", "-t", "fuse.escfs", "--", "none", point, status=0)


def test_the_background_logs_to_syslog(escfs, machine):
    upstream = Upstream(escfs, "flaky", "unused")
    upstream.fail()
    escfs.edit(ENV, define(db={"password": upstream(token={"fn::secret": PASSWORD})}))
    mount(machine)
    supervisor = machine.status()["supervisor_pid"]
    assert machine.syslog.messages() == []

    killed = machine.kill_worker()
    assert errno_of(machine.password, ENV) == errno.EIO
    worker = machine.status()["worker_pid"]
    machine.close()
    restart, failure = machine.syslog.messages()
    assert restart.endswith(f"escfs[{supervisor}]: the worker {killed} ended: Killed")
    assert f"escfs[{worker}]: " in failure and "flaky" in failure and ENV in failure
    for line in restart, failure:
        assert line.startswith("<27>")  # daemon.err
        assert "\n" not in line and PASSWORD not in line


def test_debug_in_fstab_logs_to_syslog(machine):
    def has_logged(text):
        return [line for line in machine.syslog.messages() if text in line]

    write_fstab(machine, "debug")
    with machine.syslog.draining():
        machine.mount(machine.point)
        machine.kill_worker()
        assert machine.password() == PASSWORD
        (line,) = eventually(lambda: has_logged(f"OPEN /{ENV}/@stable/db/password by uid 0"))
        assert line.startswith("<30>")  # daemon.info
        machine.mount("-o", "remount,nodebug", machine.point)
        worker = machine.status()["worker_pid"]
        assert machine.password() == PASSWORD
        machine.close()
    assert not has_logged(f"escfs[{worker}]") and not has_logged(PASSWORD)


@pytest.mark.parametrize("source", ["none", "escfs"])
def test_no_store_is_made_in_a_namesake_of_the_source(escfs, machine, source):
    """mount(8) turns a source into a path if the working directory has one by that name."""
    (escfs.directory / source).mkdir()
    command = "mount", "-t", "escfs", "-o", f"config={escfs.config}", source, machine.point
    done = machine("env", "-C", escfs.directory, *command, status=32)
    assert "cannot find a store" in done.stderr
    assert list((escfs.directory / source).iterdir()) == []
