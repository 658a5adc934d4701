"""Measures escfs beside a yardstick, in turns, and prints each ratio with its target."""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterator

import workloads

BUILD = Path(os.environ["ESCFS_BUILD"])
ESCFS = BUILD / "escfs"
TOOLS = BUILD / "tests" / "bench"
VALUE_PATH = "myorg/app/prod/db/password"
VALUE = "0123456789abcdef" * 2
OPENS = 16000  # in one turn, by all the clients together
STATS = 100000
MEMORY_TARGET_MB = 100

Measure = Callable[[], float]  # returns seconds


@dataclass
class Comparison:
    title: str
    subject: Measure
    yardstick: Measure
    target: float
    turns: list[tuple[float, float]] = field(default_factory=list)

    def take_turn(self) -> None:
        """Who goes first alternates, so that neither always finds the caches warm."""
        if len(self.turns) % 2:
            yardstick = self.yardstick()
            self.turns.append((self.subject(), yardstick))
        else:
            self.turns.append((self.subject(), self.yardstick()))

    def report(self) -> bool:
        low, ratio, high = statistics.quantiles([a / b for a, b in self.turns])
        times = [show_time(statistics.median(side)) for side in zip(*self.turns)]
        print(
            f"{self.title:38}{times[0]:>10}{times[1]:>10}{ratio:7.2f}x"
            f"{f'{low:.2f}-{high:.2f}':>13}{self.target:6g}x  {verdict(ratio <= self.target)}"
        )
        return ratio <= self.target


def show_time(seconds: float) -> str:
    return f"{seconds * 1e6:.2f} us" if seconds < 1e-3 else f"{seconds * 1e3:.1f} ms"


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def run(*command: object, stdin: str = "") -> str:
    arguments = [str(word) for word in command]
    done = subprocess.run(arguments, input=stdin, capture_output=True, text=True, timeout=300)
    if done.returncode:
        sys.exit(f"{' '.join(arguments)} failed:\n{done.stderr}")
    return done.stdout


def run_silently(*command: object) -> tuple[float, float]:
    """Returns the process's time in seconds, and its peak memory in MB."""
    arguments = [str(word) for word in command]
    silence = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)
    start = time.perf_counter()
    child = os.posix_spawn(arguments[0], arguments, os.environ, file_actions=[silence])
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def process(*command: object, repeats: int = 1) -> Measure:
    return lambda: statistics.median(run_silently(*command)[0] for _ in range(repeats))


def file_loop(operation: str, top: Path, clients: int, total: int) -> Measure:
    command = (TOOLS / "file_loop", operation, top / VALUE_PATH, clients, total // clients)
    return lambda: float(run(*command)) / 1e9


@contextlib.contextmanager
def mounted(scratch: Path, top: Path) -> Iterator[None]:
    os.environ.update(ESCFS_STORE=str(scratch / "store"), ESCFS_CONFIG_DIR=str(scratch / "config"))
    text = f"values:\n  db:\n    password:\n      fn::secret: {VALUE}\n"
    run(ESCFS, "env", "init", "myorg/app/prod", "-f", "-", stdin=text)
    top.mkdir()
    run(ESCFS, "mount", top)
    try:
        yield
    finally:
        run(ESCFS, "unmount", top)


def file_comparisons(mount: Path, plain: Path) -> Iterator[Comparison]:
    (plain / VALUE_PATH).parent.mkdir(parents=True)
    (plain / VALUE_PATH).write_bytes((mount / VALUE_PATH).read_bytes())
    for title, operation, clients, total, target in [
        ("open+read+close, 1 client", "read", 1, OPENS, 7),
        ("open+read+close, 8 clients", "read", 8, OPENS, 7),
        ("stat", "stat", 1, STATS, 1.5),
    ]:
        subject, yardstick = (file_loop(operation, top, clients, total) for top in (mount, plain))
        yield Comparison(f"{title} / tmpfs", subject, yardstick, target)


def eval_comparisons(folder: Path) -> Iterator[Comparison]:
    def evaluate(name: str, repeats: int = 1) -> Measure:
        return process(ESCFS, "eval", folder / name / "env.yaml", repeats=repeats)

    parse = process(TOOLS / "parse_yaml", folder / "wide10" / "env.yaml")
    yield Comparison("eval wide10 / libyaml parsing it", evaluate("wide10"), parse, 3)
    yield Comparison("eval wide10 / wide", evaluate("wide10"), evaluate("wide", 5), 12)
    for name in ("diamond", "chain"):
        yield Comparison(f"eval {name} / typical", evaluate(name, 9), evaluate("typical", 9), 3)


def audited_opens() -> int:
    events = json.loads(run(ESCFS, "audit", "--output", "json"))["events"]
    return sum(event["count"] for event in events if event["event"] == "open")


def measure(scratch: Path, in_memory: Path, folder: Path, turns: int) -> bool:
    with mounted(scratch, in_memory / "escfs"):
        comparisons = [
            *file_comparisons(in_memory / "escfs", in_memory / "tmpfs"),
            *eval_comparisons(folder),
        ]
        for _ in range(turns):
            for comparison in comparisons:
                comparison.take_turn()

    print(f"{'':38}{'escfs':>10}{'beside':>10}{'ratio':>8}{'quartiles':>13}{'target':>7}")
    results = [comparison.report() for comparison in comparisons]
    peak = run_silently(ESCFS, "eval", folder / "wide10" / "env.yaml")[1]
    results.append(peak < MEMORY_TARGET_MB)
    print(
        f"Peak memory of wide10: {peak:.0f} MB, target {MEMORY_TARGET_MB}: {verdict(results[-1])}"
    )
    made, audited = 1 + 2 * OPENS * turns, audited_opens()
    print(f"Opens in the audit log: {audited} of {made}")
    return all(results) and audited == made


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--turns", type=int, default=15, help="of each comparison (default 15)")
    parser.add_argument("--workloads", type=Path, help="read NAME/env.yaml from this folder")
    options = parser.parse_args()
    if options.turns < 2:
        parser.error("it takes two turns at least")
    with tempfile.TemporaryDirectory() as scratch:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as in_memory:
            folder = options.workloads or Path(scratch, "workloads")
            if not options.workloads:
                workloads.write_all(folder)
            met = measure(Path(scratch), Path(in_memory), folder, options.turns)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
