"""A large store beside one that holds a single environment."""

import json
import os
import re
import time
from pathlib import Path
from typing import Iterator

from measuring import ESCFS, SAMPLE, Comparison, Figure, Measure, Store, run, show_time

ENVIRONMENTS, VALUES, REVISIONS, RECORDS = 10_000, 100_000, 10_000, 1_000_000
IMPORTERS = 3
IDLE_SECONDS = 5
IDLE_TARGET_MB = 20
FLOOD_VALUES = 4_000_000  # several times what the caches hold
CACHES_MB = (256 + 96) * 2**20 / 1e6  # as in MEMORY of escfs-mount(1)


def add_environments(store: Store, count: int) -> None:
    """A few of them import fleet/lib/base."""
    folder = store.folder / "definitions"
    definitions: dict[str, object] = {"lib/base": {"values": {"shared": 0}}}
    for n in range(count):
        imports = ["lib/base"] if n < IMPORTERS else []
        definitions[f"p{n // 100}/e{n}"] = {"imports": imports, "values": {"own": n}}
    for name, definition in definitions.items():
        path = folder / f"{name}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(definition))
    store.run("apply", folder, "fleet")


def fill(store: Store, divisor: int) -> None:
    add_environments(store, ENVIRONMENTS // divisor)
    keys = [f"k{n}" for n in range(VALUES // divisor)]
    text = "values:\n" + "".join(f"  {key}: value of {key}\n" for key in keys)
    store.run("env", "init", "big/app/values", "-f", "-", stdin=text)
    store.run("env", "init", "big/app/revisions")
    with store.mounted() as top:
        for n in range(REVISIONS // divisor - 1):
            (top / "big/app/revisions/.esc/definition.yaml").write_text(f"values: {{k0: {n}}}\n")
        directory = os.open(top / "big/app/values", os.O_PATH)
        for _ in range(RECORDS // VALUES):
            for key in keys:
                os.close(os.open(key, os.O_RDONLY, dir_fd=directory))
            # Repeats within one write of the log would be folded into one record.
            time.sleep(1.1)
        os.close(directory)
    records = json.loads(store.run("audit", "verify", "--output", "json"))["records"]
    assert records >= RECORDS // divisor, records


def mount_and_read(store: Store, path: str) -> Measure:
    def measure() -> float:
        start = time.perf_counter()
        with store.mounted() as top:
            (top / path).read_bytes()
            return time.perf_counter() - start

    return measure


def comparisons(store: Store, empty: Store, size: str) -> Iterator[Comparison]:
    for what, path in [
        ("mount and read", SAMPLE),
        ("  of many revisions", "big/app/revisions/k0"),
        ("  of many values", "big/app/values/k0"),
    ]:
        subject, yardstick = mount_and_read(store, path), mount_and_read(empty, SAMPLE)
        yield Comparison(f"{what}, {size} / empty", subject, yardstick, 2)


def status(top: Path) -> dict[str, int]:
    reply: dict[str, int] = json.loads(run(ESCFS, "status", top, "--output", "json"))
    return reply


def time_on_processors(pids: list[int]) -> float:
    tasks = (task for pid in pids for task in Path(f"/proc/{pid}/task").iterdir())
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def resident_mb(pids: list[int]) -> float:
    texts = (Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return sum(int(re.findall(r"VmRSS:\s+(\d+)", text)[0]) for text in texts) * 1024 / 1e6


def processes(top: Path) -> list[int]:
    return [status(top)[name] for name in ("supervisor_pid", "worker_pid")]


def idle_figures(store: Store, size: str) -> Iterator[Figure]:
    with store.mounted() as top:
        (top / SAMPLE).read_bytes()
        pids = processes(top)
        time.sleep(2)  # for that open to reach the log
        before = time_on_processors(pids)
        time.sleep(IDLE_SECONDS)
        busy, memory = time_on_processors(pids) - before, resident_mb(pids)
    yield Figure(f"Idle memory, {size}", f"{memory:.1f} MB", "20 MB", memory < IDLE_TARGET_MB)
    yield Figure(f"CPU in {IDLE_SECONDS} idle seconds, {size}", show_time(busy), "none", busy == 0)


def evaluations_after_a_save(store: Store, count: int, size: str) -> Figure:
    with store.mounted() as top:

        def read_all() -> int:
            for n in range(count):
                (top / f"fleet/p{n // 100}/e{n}/own").read_bytes()
            return status(top)["evaluations"]

        before = read_all()
        store.run("env", "set", "fleet/lib/base", "shared", 1)
        made = read_all() - before
    title = f"Evaluations after a save with {IMPORTERS} importers, {size}"
    return Figure(title, str(made), str(IMPORTERS), made == IMPORTERS)


def memory_after_a_flood(store: Store, values: int, size: str) -> Figure:
    names = [f"big/flood/e{n}" for n in range(FLOOD_VALUES // values)]
    for name in names:
        store.run("env", "init", name, "-f", "-", stdin="imports: [app/values]")
    with store.mounted() as top:
        for name in names:
            (top / name / "k0").read_bytes()
        memory, target = resident_mb(processes(top)), IDLE_TARGET_MB + CACHES_MB
    title = f"Memory after {len(names)} importers of many values, {size}"
    return Figure(title, f"{memory:.0f} MB", f"{target:.0f} MB", memory < target)


def measure(scratch: Path, turns: int) -> Iterator[Comparison | Figure]:
    empty = Store(scratch / "empty").with_sample()
    for size, divisor in ("a tenth", 10), ("full size", 1):
        store = Store(scratch / f"by{divisor}").with_sample()
        start = time.perf_counter()
        fill(store, divisor)
        yield Figure(f"Filling the store, {size}", show_time(time.perf_counter() - start))
        yield from Comparison.in_turns(comparisons(store, empty, size), turns)
        yield from idle_figures(store, size)
        yield evaluations_after_a_save(store, ENVIRONMENTS // divisor, size)
        yield memory_after_a_flood(store, VALUES // divisor, size)
