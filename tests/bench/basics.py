"""Reading from a mount, and evaluating."""

import json
import os
import tempfile
from pathlib import Path
from typing import Iterator

import dynamic
import workloads
from measuring import (
    ESCFS,
    SAMPLE,
    TOOLS,
    Comparison,
    Figure,
    Measure,
    Store,
    file_loop,
    process,
    run,
    run_silently,
    show_time,
)

OPENS = 16000  # in one turn, by all the clients together
STATS = 100000
MEMORY_TARGET_MB = 100
NOTICE_TARGET = 0.25


def file_comparisons(mount: Path, plain: Path) -> Iterator[Comparison]:
    (plain / SAMPLE).parent.mkdir(parents=True)
    (plain / SAMPLE).write_bytes((mount / SAMPLE).read_bytes())
    for title, operation, clients, total, target in [
        ("open+read+close, 1 client", "read", 1, OPENS, 7),
        ("open+read+close, 8 clients", "read", 8, OPENS, 7),
        ("stat", "stat", 1, STATS, 1.5),
    ]:
        subject, yardstick = (
            file_loop(operation, top / SAMPLE, clients, total) for top in (mount, plain)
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


def measure(scratch: Path, turns: int, folder: Path | None) -> Iterator[Comparison | Figure]:
    if not folder:
        folder = scratch / "workloads"
        workloads.write_all(folder)
    store = Store(scratch).with_sample()
    os.environ.update(store.variables)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as in_memory:
        with store.mounted(Path(in_memory, "escfs")) as top:
            comparisons = [
                *file_comparisons(top, Path(in_memory, "tmpfs")),
                *dynamic.comparisons(top, store.config, OPENS),
                *eval_comparisons(folder),
            ]
            yield from Comparison.in_turns(comparisons, turns)
            notice = dynamic.slowest_notice(top, turns)
            outage = dynamic.longest_outage(top, turns)
    peak = run_silently(ESCFS, "eval", folder / "wide10" / "env.yaml")[1]
    yield Figure("Peak memory of wide10", f"{peak:.0f} MB", "100 MB", peak < MEMORY_TARGET_MB)
    yield Figure("Slowest inotify event", show_time(notice), "250 ms", notice < NOTICE_TARGET)
    yield Figure("Slowest read after a kill of the worker", show_time(outage))
    made, audited = 1 + 2 * OPENS * turns, audited_opens()
    yield Figure("Opens in the audit log", str(audited), str(made), audited == made)
