"""Timing two things in turns, and running the programs that are timed."""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterable, Iterator

BUILD = Path(os.environ["ESCFS_BUILD"])
ESCFS = BUILD / "escfs"
TOOLS = BUILD / "tests" / "bench"

SAMPLE = "myorg/app/prod/db/password"

Measure = Callable[[], float]  # returns seconds


@dataclass
class Comparison:
    title: str
    subject: Measure
    yardstick: Measure
    target: float  # the most that the ratio may be
    turns: list[tuple[float, float]] = field(default_factory=list)

    def take_turn(self) -> None:
        """Who goes first alternates, so that neither always finds the caches warm."""
        if len(self.turns) % 2:
            yardstick = self.yardstick()
            self.turns.append((self.subject(), yardstick))
        else:
            self.turns.append((self.subject(), self.yardstick()))

    @staticmethod
    def in_turns(comparisons: Iterable["Comparison"], turns: int) -> list["Comparison"]:
        together = list(comparisons)
        for _ in range(turns):
            for comparison in together:
                comparison.take_turn()
        return together

    def report(self) -> bool:
        low, ratio, high = statistics.quantiles([a / b for a, b in self.turns])
        times = [show_time(statistics.median(side)) for side in zip(*self.turns)]
        met = ratio <= self.target
        print(
            f"{self.title:44}{times[0]:>10}{times[1]:>10}{ratio:8.3f}x"
            f"{f'{low:.2f}-{high:.2f}':>13}"
            f"{self.target:7.3g}x  {verdict(met)}",
            flush=True,
        )
        return met


@dataclass
class Figure:
    title: str
    value: str
    target: str = ""
    met: bool = True

    def report(self) -> bool:
        judged = f", target {self.target}: {verdict(self.met)}" if self.target else ""
        print(f"{self.title}: {self.value}{judged}", flush=True)
        return self.met


class Store:
    """With a configuration of its own. It is in the folder, unless it has an address."""

    def __init__(self, folder: Path, address: str = "", **variables: str) -> None:
        self.folder, self.config = folder, folder / "config"
        self.variables = {
            "ESCFS_STORE": address or str(folder / "store"),
            "ESCFS_CONFIG_DIR": str(self.config),
            **variables,
        }
        folder.mkdir(exist_ok=True)

    def run(self, *arguments: object, stdin: str = "") -> str:
        return run(ESCFS, *arguments, stdin=stdin, **self.variables)

    def with_sample(self) -> "Store":
        text = "values:\n  db:\n    password:\n      fn::secret: " + "0123456789abcdef" * 2
        self.run("env", "init", "myorg/app/prod", "-f", "-", stdin=text)
        return self

    @contextlib.contextmanager
    def mounted(self, top: Path | None = None) -> Iterator[Path]:
        top = top or self.folder / "esc"
        top.mkdir(exist_ok=True)
        self.run("mount", top)
        try:
            yield top
        finally:
            self.run("unmount", top)


def show_time(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1e6:.2f} us" if seconds < 1e-3 else f"{seconds * 1e3:.1f} ms"


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def run(*command: object, stdin: str = "", **variables: str) -> str:
    arguments = [str(word) for word in command]
    env = {**os.environ, **variables}
    done = subprocess.run(
        arguments, input=stdin, capture_output=True, text=True, timeout=300, env=env
    )
    if done.returncode:
        sys.exit(f"{' '.join(arguments)} failed:\n{done.stderr}")
    return done.stdout


def run_silently(*command: object) -> tuple[float, float]:
    """Returns the process's time in seconds, and its peak memory in MB."""
    arguments = [str(word) for word in command]
    silence = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)
    start = time.perf_counter()
    child = os.posix_spawnp(arguments[0], arguments, os.environ, file_actions=[silence])
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def process(*command: object, repeats: int = 1) -> Measure:
    return lambda: statistics.median(run_silently(*command)[0] for _ in range(repeats))


def file_loop(operation: str, path: Path, clients: int, total: int) -> Measure:
    command = (TOOLS / "file_loop", operation, path, clients, total // clients)
    return lambda: float(run(*command)) / 1e9
