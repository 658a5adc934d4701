"""The installed unit. No systemd runs: the tests run its commands and send its signals."""

import contextlib
import os
import re
import shlex
import signal
from pathlib import Path

import pytest
from escfs_harness import ENV, eventually, watchdog
from plugins import Upstream
from system_support import PAGE, PASSWORD, Inbox, has_ended, recipe, release


class Service:
    def __init__(self, escfs, machine, installation):
        self.escfs, self.machine = escfs, machine
        self.settings = dict(re.findall(r"^(\w+)=(.*)", installation.unit.read_text(), re.M))
        machine.point = escfs.directory / "not made yet"
        self.variables = dict(each.split("=") for each in self.settings["Environment"].split())
        self.variables["MOUNT_POINT"] = str(machine.point)

    def command(self, name):
        words = shlex.split(self.settings[name].removeprefix("-"))
        return [re.sub(r"\${(\w+)}", lambda m: self.variables[m[1]], word) for word in words]

    def start(self, kind="path"):
        address = str(self.escfs.new_directory() / "notify")
        self.manager = Inbox(self.escfs, address if kind == "path" else "\0" + address)
        variables = {
            "NOTIFY_SOCKET": address if kind == "path" else "@" + address,
            "ESCFS_CONFIG_DIR": self.escfs.config,
        }
        may_fail = self.settings["ExecStartPre"].startswith("-")
        self.machine(*self.command("ExecStartPre"), status=None if may_fail else 0)
        command = "setpriv", "--no-new-privs", *self.command("ExecStart")
        self.main = self.machine.start(*command, env=variables)
        self.escfs.cleanup.enter_context(watchdog(self.main.pid))
        self.escfs.cleanup.enter_context(self.main)
        self.escfs.cleanup.callback(self.main.terminate)

    def start_and_wait(self, kind="path"):
        self.start(kind)
        assert eventually(self.manager.messages) == ["READY=1"]


@pytest.fixture
def service(escfs, machine, installation):
    return Service(escfs, machine, installation)


def test_systemd_finds_no_fault(escfs, machine, installation):
    def verify(*units, status=0):
        done = machine("systemd-analyze", "verify", *units, status=status)
        return done.stdout + done.stderr

    assert verify("escfs.service") == ""  # which also looks for the binary and the manual
    text = installation.unit.read_text()
    broken = escfs.write("broken.service", text.replace("bin/escfs", "bin/missing"))
    assert "bin/missing" in verify(broken, status=1)
    changed = escfs.write("changed.service", text + recipe("MOUNT_OPTIONS"))
    consumer = recipe("LoadCredential").replace("/usr/bin/app", "/bin/true")
    assert verify(changed, escfs.write("app.service", consumer)) == ""


def test_every_page_is_installed(installation):
    pages = {path.name for path in installation.files.glob("share/man/man?/*")}
    assert pages == {path.stem for path in PAGE.parent.glob("*.scd")}


@pytest.mark.parametrize("kind", ["path", "abstract"])
def test_ready_is_said_once_and_by_the_supervisor_alone(escfs, machine, service, kind):
    service.start_and_wait(kind)
    assert machine.password() == PASSWORD
    assert machine.status()["supervisor_pid"] == service.main.pid
    machine.kill_worker()
    machine(*service.command("ExecReload"))
    status = machine.status()
    assert status["counters"]["reloads"] == 1
    variables = Path(f"/proc/{status['worker_pid']}/environ").read_text()
    assert "ESCFS_CONFIG_DIR" in variables and "NOTIFY_SOCKET" not in variables

    upstream = Upstream(escfs, "spy", "x")
    script = escfs.config / "providers/spy"
    script.write_text(script.read_text() + "env > variables\n")
    release(escfs, db={"password": upstream()})
    assert machine.password() == "x"
    variables = (upstream.directory / "variables").read_text()
    assert "PATH=" in variables and "NOTIFY_SOCKET" not in variables
    assert service.manager.messages() == ["READY=1"]


def writer_of(fifo):
    """None until it has a reader."""
    with contextlib.suppress(OSError):
        return open(os.open(fifo, os.O_WRONLY | os.O_NONBLOCK), "w")


def test_ready_waits_for_the_mount(escfs, machine, service):
    """The worker is held up as it reads the settings, after the supervisor has read them."""
    settings = escfs.config / "config.yaml"
    text = settings.read_text()
    settings.unlink()
    os.mkfifo(settings)
    service.start()
    with eventually(lambda: writer_of(settings)) as pipe:
        pipe.write(text)
    children = Path(f"/proc/{service.main.pid}/task/{service.main.pid}/children")
    eventually(children.read_text)
    with eventually(lambda: writer_of(settings)) as pipe:
        assert service.manager.messages() == []
        settings.unlink()
        settings.write_text(text)
        pipe.write(text)
    eventually(service.manager.messages)
    assert machine.password() == PASSWORD


def test_a_failed_start_is_never_ready(escfs, machine, service):
    service.variables["MOUNT_OPTIONS"] = "root=myorg/none"
    service.start()
    assert "myorg/none" in escfs.finish(service.main, status=1).stderr
    assert service.manager.messages() == machine.mounts() == []


def test_a_stop_unmounts_a_busy_mount_and_writes_the_log(escfs, machine, service):
    service.start_and_wait()
    worker = machine.status()["worker_pid"]
    with machine.inside(machine.point / ENV / "db/password").open():
        assert service.settings["KillMode"] == "control-group"
        for pid in service.main.pid, worker:
            os.kill(pid, signal.SIGTERM)
        assert escfs.finish(service.main).stderr == ""
        assert machine.mounts() == []
    assert len(escfs.events(ENV, event="open")) == 1


def test_a_start_after_the_supervisor_was_killed(escfs, machine, service):
    service.start_and_wait()
    worker = os.pidfd_open(pid := machine.status()["worker_pid"])
    escfs.cleanup.callback(os.close, worker)
    assert machine.password() == PASSWORD
    service.main.kill()
    with contextlib.suppress(ProcessLookupError):
        signal.pidfd_send_signal(worker, signal.SIGTERM)
    eventually(lambda: has_ended(pid))
    assert len(escfs.events(ENV, event="open")) == 1
    service.start_and_wait()
    assert machine.mounts() == [machine.point]
    assert machine.password() == PASSWORD


@pytest.mark.parametrize("name", ["escfs.service", "escfs-serve.service"])
def test_systemd_never_gives_up_on_a_store_that_is_out_of_reach(installation, name):
    """Such a start fails at once, and by default systemd stops at five in ten seconds."""
    unit, _, service = installation.unit.with_name(name).read_text().partition("[Service]")
    assert "StartLimitIntervalSec=0" in unit.splitlines()
    assert "Restart=on-failure" in service.splitlines()
