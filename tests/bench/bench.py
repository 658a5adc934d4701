"""Measures escfs beside a yardstick, in turns, and prints each ratio with its target."""

import argparse
import contextlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Iterator

import dynamic
import workloads
from measuring import (
    ESCFS,
    TOOLS,
    Comparison,
    Measure,
    file_loop,
    process,
    run,
    run_silently,
    show_time,
    verdict,
)

VALUE_PATH = "myorg/app/prod/db/password"
VALUE = "0123456789abcdef" * 2
OPENS = 16000  # in one turn, by all the clients together
STATS = 100000
MEMORY_TARGET_MB = 100
NOTICE_TARGET = 0.25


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
        subject, yardstick = (
            file_loop(operation, top / VALUE_PATH, clients, total) for top in (mount, plain)
        )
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
    events = json.loads(run(ESCFS, "audit", "myorg/app/prod", "--output", "json"))["events"]
    return sum(event["count"] for event in events if event["event"] == "open")


def measure(scratch: Path, in_memory: Path, folder: Path, turns: int) -> bool:
    with mounted(scratch, in_memory / "escfs"):
        comparisons = [
            *file_comparisons(in_memory / "escfs", in_memory / "tmpfs"),
            *dynamic.comparisons(in_memory / "escfs", scratch / "config", OPENS),
            *eval_comparisons(folder),
        ]
        for _ in range(turns):
            for comparison in comparisons:
                comparison.take_turn()
        notice = dynamic.slowest_notice(in_memory / "escfs", turns)
        outage = dynamic.longest_outage(in_memory / "escfs", turns)

    print(f"{'':38}{'escfs':>10}{'beside':>10}{'ratio':>8}{'quartiles':>13}{'target':>7}")
    results = [comparison.report() for comparison in comparisons]
    peak = run_silently(ESCFS, "eval", folder / "wide10" / "env.yaml")[1]
    results.append(peak < MEMORY_TARGET_MB)
    print(
        f"Peak memory of wide10: {peak:.0f} MB, target {MEMORY_TARGET_MB}: {verdict(results[-1])}"
    )
    results.append(notice < NOTICE_TARGET)
    print(f"Slowest inotify event: {show_time(notice)}, target 250 ms: {verdict(results[-1])}")
    print(f"Slowest read after a kill of the worker: {show_time(outage)}")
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
