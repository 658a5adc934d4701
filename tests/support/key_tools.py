"""What the tests of master keys share."""

import base64
import concurrent.futures
import contextlib
import itertools
import json
import os
import threading

from escfs_harness import define, eventually, secret


def configure(escfs, *keys):
    """Replaces config.yaml at one stroke, since running processes may read it."""
    escfs.write("config/next", json.dumps({"master_key": keys})).replace(
        escfs.config / "config.yaml"
    )


def write_key(escfs, name):
    path = escfs.write(name, base64.b64encode(os.urandom(32)) + b"\n")
    path.chmod(0o600)
    return path


def show(escfs, **options):
    return json.loads(escfs("key", "show", "--output", "json", **options).stdout)


def current(escfs, **options):
    return show(escfs, **options)["keys"][0]


def assert_settled(escfs, count, **options):
    state = show(escfs, **options)
    first, *others = state["keys"]
    assert not state["unfinished"]
    assert (first["state"], first["environments"]) == ("current", count)
    assert {key["state"] for key in others} <= {"unused"}


def populate(escfs, count, **options):
    """Makes myorg/many/eN, and myorg/many/all to import them. Returns what that one holds."""
    for i in range(count):
        escfs.write(f"many/many/e{i}.yaml", define(**{f"v{i}": secret(f"secret {i}")}))
    escfs.write("many/many/all.yaml", define(*(f"many/e{i}" for i in range(count))))
    escfs("apply", "many", "myorg", "--allow-plaintext", **options)
    return {f"v{i}": f"secret {i}" for i in range(count)}


def remove_old_keys(escfs):
    for path in escfs.config.glob("master.key.old-*"):
        path.unlink()


@contextlib.contextmanager
def busy(mount, values):
    """Reads and creates through the mount meanwhile. Yields the names of what has been made."""
    stop, made = threading.Event(), []

    def read():
        for name, value in itertools.cycle(values.items()):
            assert (mount / f"myorg/many/e{name[1:]}/{name}").read_text() == value
            if stop.wait(0.002):
                return

    def create():
        for i in itertools.count():
            path = mount / f"myorg/many/made{i}"
            path.mkdir()
            (path / ".esc/definition.yaml").write_text(define(v=secret(f"made {i}")))
            assert (path / "v").read_text() == f"made {i}"
            made.append(f"myorg/many/made{i}")
            if stop.wait(0.01):
                return

    with concurrent.futures.ThreadPoolExecutor() as pool:
        jobs = [pool.submit(read), pool.submit(create)]
        try:
            eventually(lambda: made or jobs[1].done())
            yield made
            count = len(made)
            eventually(lambda: len(made) > count + 1 or jobs[1].done())
        finally:
            stop.set()
        for job in jobs:
            job.result()
