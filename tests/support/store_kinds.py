"""Runs a file's tests on each kind of store: a directory, etcd and a service.

A file takes the fixtures with `escfs, kind = store_kinds.escfs, store_kinds.kind`, and is marked
`embedded`, since --engine has nothing to add.
"""

import contextlib
import itertools

import pytest
from api_server import Server
from escfs_harness import Sandbox, eventually

KINDS = ("directory", "etcd", "service")
MARKER = "marker/marker/marker"


def on(*kinds):
    """Marks a test that makes sense on these kinds only."""
    return pytest.mark.parametrize("kind", kinds)


class ServedSandbox(Sandbox):
    """Its commands and mounts go through `escfs serve`, which starts with the first of them."""

    def __init__(self, binary):
        super().__init__(binary)
        self.server, self.marks = None, itertools.count(1)

    def start(self, *arguments, env=None, **options):
        if arguments[0] != "serve":
            self.server = self.server or Server(self)
            config = self.directory / "their-config" if "user" in options else self.config
            env = {"ESCFS_STORE": self.server.socket_url, "ESCFS_CONFIG_DIR": config, **(env or {})}
        return super().start(*arguments, env=env, **options)

    def restart_server(self):
        self.server = Server(self, socket_path=self.server.socket_path)
        for mount in self.mounts:
            eventually(lambda: mount.status(None)["health"] == "ok")

    def __call__(self, *arguments, **options):
        done = super().__call__(*arguments, **options)
        if arguments[0] in ("env", "apply"):
            self.await_mounts()
        return done

    def await_mounts(self):
        """The feed keeps its order, so a mount that shows one more change has all before it."""
        mounts = [it for it in self.mounts if it.daemon.poll() is None and it.is_mounted()]
        if not mounts:
            return
        number = next(self.marks)
        command = ("set", MARKER, "n", str(number)) if number > 1 else ("init", MARKER)
        self.finish(self.start("env", *command))
        for mount in mounts:
            eventually((mount / MARKER / f"@{number}").exists)

    def heard_by_mounts(self, may_change=True):
        return contextlib.nullcontext()


def unheard(sandbox, *arguments):
    """Runs a command, and does not wait for the mounts to hear of it."""
    return sandbox.finish(sandbox.start(*arguments))


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def escfs(binary, kind, request):
    sandbox = (ServedSandbox if kind == "service" else Sandbox)(binary)
    with sandbox.cleanup:
        if kind == "etcd":
            sandbox.store = request.getfixturevalue("etcd").new_store()
        yield sandbox
