"""Timing two things in turns, and running the programs that are timed."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

BUILD = Path(os.environ["ESCFS_BUILD"])
ESCFS = BUILD / "escfs"
TOOLS = BUILD / "tests" / "bench"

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


def file_loop(operation: str, path: Path, clients: int, total: int) -> Measure:
    command = (TOOLS / "file_loop", operation, path, clients, total // clients)
    return lambda: float(run(*command)) / 1e9
