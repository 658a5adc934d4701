"""A store in etcd, a mount of a server, and the server beside Vault. All are on loopback."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, Iterator

from measuring import ESCFS, SAMPLE, TOOLS, Comparison, Figure, Measure, Store
from measuring import file_loop, process, run, show_time

ENV = "myorg/app/prod"
OPENS, REQUESTS = 8000, 500  # in one turn
TAG_TARGET = 0.25


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}")
        time.sleep(0.001)


@contextlib.contextmanager
def running(health: str, *command: object, **variables: str) -> Iterator[None]:
    arguments, quiet = [str(word) for word in command], subprocess.DEVNULL
    probe = ["curl", "--fail", "--silent", "--noproxy", "*", health]
    with subprocess.Popen(
        arguments, stdout=quiet, stderr=quiet, env={**os.environ, **variables}
    ) as server:
        try:
            wait_for(lambda: subprocess.run(probe, stdout=quiet).returncode == 0, arguments[0])
            yield
        finally:
            server.terminate()


def start_etcd(servers: contextlib.ExitStack, folder: Path) -> Store:
    client, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    flags = {
        "data-dir": folder / "data",
        "listen-client-urls": client,
        "advertise-client-urls": client,
        "listen-peer-urls": peer,
        "initial-advertise-peer-urls": peer,
        "initial-cluster": f"default={peer}",
    }
    store = Store(folder, f"etcd+{client}/escfs")
    servers.enter_context(
        running(f"{client}/health", "etcd", *(f"--{k}={v}" for k, v in flags.items()))
    )
    return store.with_sample()


def start_server(servers: contextlib.ExitStack, store: Store, folder: Path) -> Store:
    """Returns it as a client has it."""
    address, token = f"127.0.0.1:{free_port()}", store.run("token", "new", "bench").strip()
    command = ESCFS, "serve", "--listen", address
    servers.enter_context(running(f"http://{address}/healthz", *command, **store.variables))
    return Store(folder, f"http://{address}", PULUMI_ACCESS_TOKEN=token)


def start_vault(servers: contextlib.ExitStack, password: str) -> str:
    address = f"127.0.0.1:{free_port()}"
    os.environ.update(VAULT_ADDR=f"http://{address}", VAULT_TOKEN="bench")
    flags = "-dev", f"-dev-listen-address={address}", "-dev-no-store-token"
    health = f"http://{address}/v1/sys/health"
    servers.enter_context(
        running(health, "vault", "server", *flags, VAULT_DEV_ROOT_TOKEN_ID="bench")
    )
    put = ["vault", "kv", "put", "secret/app", "password=-"]
    wait_for(
        lambda: subprocess.run(put, input=password, text=True, capture_output=True).returncode == 0,
        "KV",
    )
    return f"http://{address}"


def http_loop(operation: str, url: str, header: str) -> Measure:
    return lambda: float(run(TOOLS / "http_loop", operation, url, REQUESTS, HEADER=header)) / 1e9


def slowest_tag_move(mover: Store, top: Path, turns: int, title: str) -> Figure:
    """From the start of the command that moves the tag, so it includes that command's own time."""
    path = top / "myorg/app/tagged/@stable/turn"
    mover.run("env", "init", "myorg/app/tagged")
    times = []
    for turn in range(turns):
        mover.run("env", "set", "myorg/app/tagged", "turn", turn)
        start = time.perf_counter()
        mover.run("env", "version", "tag", "myorg/app/tagged@stable")
        wait_for(lambda: path.exists() and path.read_text() == str(turn), "the tag")
        times.append(time.perf_counter() - start)
    return Figure(title, show_time(max(times)), "250 ms", max(times) < TAG_TARGET)


def measure(scratch: Path, turns: int) -> Iterator[Comparison | Figure]:
    with contextlib.ExitStack() as servers:
        embedded = Store(scratch / "embedded").with_sample()
        etcd = start_etcd(servers, scratch / "etcd")
        remote = start_server(servers, embedded, scratch / "remote")
        near, shared, far = (servers.enter_context(it.mounted()) for it in (embedded, etcd, remote))
        vault = start_vault(servers, (near / SAMPLE).read_text())

        warm, on_etcd, of_server = (
            file_loop("read", it / SAMPLE, 1, OPENS) for it in (near, shared, far)
        )
        address, token = (remote.variables[it] for it in ("ESCFS_STORE", "PULUMI_ACCESS_TOKEN"))
        served = http_loop(
            "open", f"{address}/api/esc/environments/{ENV}/open", f"Authorization: token {token}"
        )
        kv = http_loop("get", f"{vault}/v1/secret/data/app", "X-Vault-Token: bench")
        cat = process("cat", near / SAMPLE, repeats=9)
        kv_get = process("vault", "kv", "get", "-field=password", "secret/app")
        comparisons = [
            Comparison("warm read, etcd / embedded", on_etcd, warm, 1.2),
            Comparison("warm read, a server's / embedded", of_server, warm, 1.2),
            Comparison("open and read by the API / Vault's KV read", served, kv, 1 / 3),
            Comparison("cat / vault kv get", cat, kv_get, 1 / 50),
        ]
        yield from Comparison.in_turns(comparisons, turns)
        yield slowest_tag_move(etcd, shared, turns, "Slowest tag move, through etcd")
        yield slowest_tag_move(remote, far, turns, "Slowest tag move, through a server")
