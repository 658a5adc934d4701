"""Starts etcd on loopback, alone or as a cluster, and talks to it."""

import base64
import contextlib
import itertools
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

from escfs_harness import COMMAND_SECONDS, TOOL_ENVIRONMENT

STARTS_MAX = 5


def encode(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def span(prefix):
    """The members of a request that name the keys with this prefix."""
    return {"key": encode(prefix), "range_end": encode(prefix[:-1] + chr(ord(prefix[-1]) + 1))}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class PortTaken(Exception):
    pass


class Member:
    """Calling it makes a request of the gateway. It keeps its data and its ports when killed."""

    def __init__(self, directory, name, tls):
        self.name, self.directory = name, directory / name
        self.port, self.peer_port = free_port(), free_port()
        self.peer_url = f"http://127.0.0.1:{self.peer_port}"
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
        self.opener = urllib.request.build_opener(*handlers)
        self.headers, self.flags, self.process = {}, [], None

    def launch(self):
        program = shutil.which("etcd")
        assert program, "etcd is not on the PATH; it is in Debian's etcd-server"
        self.directory.mkdir(exist_ok=True)
        command = [
            *(program, "--name", self.name, "--data-dir", "data"),
            *("--listen-client-urls", self.url, "--advertise-client-urls", self.url),
            *("--listen-peer-urls", f"http://127.0.0.1:{self.peer_port}"),
            *("--initial-advertise-peer-urls", self.peer_url, *self.flags),
        ]
        with (self.directory / "log").open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(
                command, env=TOOL_ENVIRONMENT, cwd=self.directory, **streams
            )

    def is_ready(self):
        log = (self.directory / "log").read_text(errors="replace")
        if "address already in use" in log:
            raise PortTaken(log)
        assert self.process.poll() is None, log
        return "ready to serve client requests" in log

    def start(self):
        """Again, after it was killed."""
        self.launch()
        wait_for([self])

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __call__(self, path, **body):
        request = urllib.request.Request(
            f"{self.url}/v3/{path}", json.dumps(body).encode(), self.headers
        )
        try:
            with self.opener.open(request, timeout=COMMAND_SECONDS) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{path}: {error.code} {error.read()}") from None

    def is_leader(self):
        status = self("maintenance/status")
        return status.get("leader") == status["header"]["member_id"]


def wait_for(members):
    deadline = time.monotonic() + COMMAND_SECONDS
    while not all([member.is_ready() for member in members]):
        assert time.monotonic() < deadline, "etcd did not start"
        time.sleep(0.01)


class Etcd:
    """A context manager. Calling it makes a request of its first member.

    `tls` is an SSL context for that, if the flags make etcd speak https. `prepare` is given each
    member before it starts, and may change its `peer_url`.
    """

    def __init__(self, *flags, size=1, tls=None, prepare=lambda member: None):
        # Alone, it has no election to lose on a busy machine, and short timers start it sooner.
        heartbeat = 10 if size == 1 else 50
        timers = "--heartbeat-interval", str(heartbeat), "--election-timeout", str(10 * heartbeat)
        self.flags, self.size, self.tls, self.prepare = (*timers, *flags), size, tls, prepare
        self.numbers = itertools.count()

    def launch(self, cleanup):
        memory = "/dev/shm" if shutil.disk_usage("/dev/shm").free > 2**31 else None
        home = tempfile.TemporaryDirectory(prefix="escfs-etcd-", dir=memory)
        directory = Path(cleanup.enter_context(home))
        self.members = [Member(directory, f"m{n}", self.tls) for n in range(self.size)]
        for member in self.members:
            self.prepare(member)
        cluster = ",".join(f"{member.name}={member.peer_url}" for member in self.members)
        for member in self.members:
            member.flags = ["--initial-cluster", cluster, *map(os.fspath, self.flags)]
            cleanup.callback(member.kill)
            member.launch()
        wait_for(self.members)

    def __enter__(self):
        for _ in range(STARTS_MAX):
            with contextlib.suppress(PortTaken), contextlib.ExitStack() as cleanup:
                self.launch(cleanup)
                self.cleanup = cleanup.pop_all()
                return self
        raise AssertionError("etcd found no free port")

    def __exit__(self, *failure):
        self.cleanup.close()

    def __call__(self, path, **body):
        return self.members[0](path, **body)

    def new_store(self):
        """The address of a store that nothing has used."""
        return EtcdStore(self, f"test/{next(self.numbers)}", [each.port for each in self.members])

    def compact(self):
        revision = self("kv/put", key=encode("compaction"))["header"]["revision"]
        self("kv/compaction", revision=revision, physical=True)


class EtcdStore(str):
    """The address of a store, and a look behind it."""

    def __new__(cls, etcd, name, ports):
        hosts = ",".join(f"127.0.0.1:{port}" for port in ports)
        self = super().__new__(cls, f"etcd+{'https' if etcd.tls else 'http'}://{hosts}/{name}")
        self.etcd, self.name, self.prefix = etcd, name, f"/{name}/"
        return self

    def through(self, *ports):
        """The same store, reached at other ports."""
        return EtcdStore(self.etcd, self.name, ports)

    def exists(self):
        return "count" in self.etcd("kv/range", **span(self.prefix), count_only=True)

    def position(self):
        """Of the change feed."""
        pairs = self.etcd("kv/range", key=encode(f"{self.prefix}:feed")).get("kvs")
        return int(pairs[0]["mod_revision"]) if pairs else 1

    def rows(self):
        """The key, the version and the value of each item."""
        prefix = f"{self.prefix}:item/"
        return [
            (
                base64.b64decode(pair["key"])[len(prefix) :],
                int(pair["mod_revision"]),
                base64.b64decode(pair.get("value", "")),
            )
            for pair in self.etcd("kv/range", **span(prefix)).get("kvs", [])
        ]

    def write(self, key, value):
        """Behind the back of escfs. None removes the item."""
        key = encode(f"{self.prefix}:item/".encode() + key)
        if value is None:
            self.etcd("kv/deleterange", key=key)
        else:
            self.etcd("kv/put", key=key, value=encode(value))
