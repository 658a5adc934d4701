"""Runs `escfs serve` on a sandbox's store, and asks it over HTTP.

A conftest.py takes the fixtures with `from api_server import api, start_server  # noqa: F401`.
"""

import contextlib
import http.client
import json
import re
import signal
import socket
import ssl
import subprocess
import urllib.parse
from typing import NamedTuple

import pytest

from escfs_harness import COMMAND_SECONDS, check_sanitizers, eventually, watchdog


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        return json.loads(self.body)


class SocketConnection(http.client.HTTPConnection):
    def __init__(self, path):
        super().__init__("localhost", timeout=COMMAND_SECONDS)
        self.path = path

    def connect(self):
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        self.sock.connect(str(self.path))


class Server:
    """It listens on a free port of the loopback, `url`, and on a socket, `socket_url`.

    With an `authority` the port has TLS. Other options are those of Sandbox.start().
    """

    def __init__(self, escfs, *flags, port=0, socket_path=None, authority=None, **options):
        self.escfs = escfs
        self.authority = authority
        directory = escfs.new_directory()
        if "user" in options:
            directory.chmod(0o777)
        self.socket_path = socket_path or directory / "sock"
        self.socket_url = f"unix:{self.socket_path}"
        self.log_path = directory / "log"
        self.expected_status = 0
        self.own_token = None
        self.options = options
        flags = ("--listen", f"127.0.0.1:{port}", *flags, "--listen", self.socket_url)
        if authority:
            flags += ("--tls-cert", authority.certificate, "--tls-key", authority.key)
        with self.log_path.open("wb") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = escfs.start("serve", *flags, **streams, **options)
        escfs.cleanup.enter_context(watchdog(self.process.pid))
        escfs.cleanup.callback(self.stop)
        ready = f"listening on {self.socket_url}\n"
        eventually(lambda: ready in self.log() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()
        self.url = re.search(r"listening on (http\S+)", self.log())[1]
        self.port = urllib.parse.urlsplit(self.url).port

    def log(self):
        return self.log_path.read_text(errors="replace")

    def new_token(self, uid=None, *groups, name=None, flags=()):
        """For the user who runs the server, or for that one. Groups replace the user's own."""
        flags += () if uid is None else ("--user", str(uid))
        flags += tuple(each for group in groups for each in ("--group", str(group)))
        name = name or f"test{next(self.escfs.numbers)}"
        return self.escfs("token", "new", name, *flags, **self.options).stdout.strip()

    @property
    def token(self):
        """One of the user who runs the server."""
        self.own_token = self.own_token or self.new_token()
        return self.own_token

    def connect(self, over_socket=False):
        if over_socket:
            return SocketConnection(self.socket_path)
        if not self.authority:
            return http.client.HTTPConnection("127.0.0.1", self.port, timeout=COMMAND_SECONDS)
        context = ssl.create_default_context(cafile=self.authority.file)
        return http.client.HTTPSConnection(
            "127.0.0.1", self.port, timeout=COMMAND_SECONDS, context=context
        )

    def request(self, method, path, body=None, *, token=..., headers=None, connection=None):
        """A dictionary or a list goes as JSON. With `token=None` no token is sent."""
        token = self.token if token is ... else token
        headers = {**({"Authorization": f"token {token}"} if token else {}), **(headers or {})}
        body = json.dumps(body) if isinstance(body, (dict, list)) else body
        used = connection or self.connect()
        try:
            used.request(method, path, body.encode() if isinstance(body, str) else body, headers)
            reply = used.getresponse()
            return Answer(reply.status, reply.headers, reply.read())
        finally:
            if not connection:
                used.close()

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def kill(self):
        self.expected_status = -signal.SIGKILL
        self.process.kill()
        self.process.wait()

    def stop(self):
        """The audit log is complete afterwards."""
        try:
            self.process.terminate()
            self.process.wait(COMMAND_SECONDS)
        finally:
            self.process.kill()
            self.process.wait()
            print(self.log(), end="")
        check_sanitizers(self.log())
        assert self.process.returncode == self.expected_status, self.log()


def in_time(attempt):
    """Tries again if the machine is so busy that a short --timeout cuts the attempt off."""

    def once():
        with contextlib.suppress(ConnectionError, http.client.IncompleteRead):
            return [attempt()]

    return eventually(once)[0]


@pytest.fixture
def start_server(escfs):
    """start_server(FLAG..., OPTION=...) gives a Server, which ends with the test."""
    return lambda *flags, **options: Server(escfs, *flags, **options)


@pytest.fixture
def api(escfs):
    return Server(escfs)
