"""Providers, watchers and a killed worker."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Iterator

from measuring import ESCFS, Comparison, Measure, file_loop, run

PROJECT = "myorg/dynamic"
# "The same", give or take the noise between two runs of one thing.
SAME = 1.1
PLUG_INS = {
    "leased": """echo '{"value": {"password": "0123456789abcdef"}, "ttl": 86400}'""",
    "slow": """sleep 0.1; echo '{"value": "x", "ttl": 0}'""",
    "hung": "exec sleep 29",
}


def create(name: str, **values: object) -> None:
    run(ESCFS, "env", "init", f"{PROJECT}/{name}", "-f", "-", stdin=json.dumps({"values": values}))


def one_read(path: Path) -> Measure:
    def measure() -> float:
        start = time.perf_counter()
        path.read_bytes()
        return time.perf_counter() - start

    return measure


def beside_a_hang(path: Path, measure: Measure) -> Measure:
    def with_reader() -> float:
        with subprocess.Popen(["cat", path], stderr=subprocess.DEVNULL) as reader:
            try:
                return measure()
            finally:
                reader.kill()

    return with_reader


def comparisons(mount: Path, config: Path, opens: int) -> Iterator[Comparison]:
    (config / "providers").mkdir()
    for name, line in PLUG_INS.items():
        (config / "providers" / name).write_text(f"#!/bin/sh\n{line}\n")
        (config / "providers" / name).chmod(0o755)
    create(
        "read",
        static={"password": "0123456789abcdef"},
        leased={"fn::open::leased": {}},
        hung={"fn::open::hung": {}},
    )
    for count in 1, 10:
        create(f"slow{count}", **{f"k{n}": {"fn::open::slow": {"n": n}} for n in range(count)})

    top = mount / PROJECT
    (top / "read/leased/password").read_bytes()
    static, leased = (
        file_loop("read", top / "read" / name / "password", 1, opens // 2)
        for name in ("static", "leased")
    )
    yield Comparison("leased read / static", leased, static, SAME)
    hanging = beside_a_hang(top / "read/hung", static)
    yield Comparison("read while a provider hangs / static", hanging, static, SAME)
    ten, one = (one_read(top / f"slow{count}/.esc/values.json") for count in (10, 1))
    yield Comparison("ten providers of 100 ms / one", ten, one, 1.5)


def slowest_notice(mount: Path, turns: int) -> float:
    """From the start of the command that saves, so it includes that command's own time."""
    create("watched", turn=-1)
    command = ["inotifywait", "--monitor", str(mount / PROJECT / "watched")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as watcher:
        assert watcher.stdout
        while watcher.stdout.readline() not in (b"Watches established.\n", b""):
            continue
        times = []
        for turn in range(turns):
            start = time.perf_counter()
            run(ESCFS, "env", "set", f"{PROJECT}/watched", "turn", turn)
            assert watcher.stdout.readline().endswith(b" MODIFY turn\n")
            times.append(time.perf_counter() - start)
        watcher.kill()
    return max(times)


def longest_outage(mount: Path, turns: int) -> float:
    read = one_read(mount / PROJECT / "read/static/password")
    times = []
    for _ in range(turns):
        time.sleep(0.1)  # or the supervisor would take it for a worker that cannot start
        status = json.loads(run(ESCFS, "status", mount, "--output", "json"))
        os.kill(status["worker_pid"], signal.SIGKILL)
        times.append(read())
    return max(times)
