"""Readers beside writers, tag moves and chmods: every read is right, and nothing piles up."""

import collections
import concurrent.futures
import contextlib
import json
import mmap
import os
import re
import statistics
import threading
import time
from pathlib import Path

import escfs_harness
import pytest
import soak_reader
from escfs_harness import ALICE, BASE, ENV, define, secret, user
from fault_support import chance, opens, size
from soak_reader import CLOSED, OPEN, STATES_MAX, TRACKS, Track, content

pytestmark = pytest.mark.embedded

READERS = size("READERS", 4)
SECONDS = size("SECONDS", 2)
WARM_SECONDS = 300  # a shorter run ends while caches are still filling
CHANGES_MIN = 4
RECENT_CALLERS = 64
FIRST_REVISION = 2  # it holds version 0


def own(version):
    return define("lib/base", own=secret(content(version)), twin="${own}")


def imported(version):
    return define(imported=secret(content(version)))


def footprint(*pids):
    """Resident KiB, and descriptors but those of recent callers, which fill a fixed table."""
    texts = [Path(f"/proc/{pid}/status").read_text() for pid in pids]
    kib = sum(int(re.search(r"VmRSS:\s*(\d+)", text)[1]) for text in texts)
    targets = []
    for link in (link for pid in pids for link in Path(f"/proc/{pid}/fd").iterdir()):
        with contextlib.suppress(FileNotFoundError):
            targets.append(os.readlink(link))
    callers = sum(bool(re.match(r"/proc/.*/exe\b", target)) for target in targets)
    assert callers <= RECENT_CALLERS + 1  # one may be replaced while they are listed
    return kib, len(targets) - callers


def make_tracks(board):
    for name in TRACKS:
        with (board / name).open("wb") as file:
            file.truncate(8 * STATES_MAX)
        (board / name).chmod(0o644)
    return {name: Track(board / name, mmap.ACCESS_WRITE) for name in TRACKS}


def writers(escfs, env, tracks):
    """For each track, what chooses its next state and what brings that about."""
    tags = chance("tags")

    def move_tag(version):
        if tags.random() < 0.5:
            (env / ".esc/tags/stable").write_text(str(FIRST_REVISION + version))
        else:
            escfs.tag(f"{ENV}@stable", f"@{FIRST_REVISION + version}")

    return {
        "own": (lambda n: n + 1, lambda n: (env / ".esc/definition.yaml").write_text(own(n))),
        "imported": (lambda n: n + 1, lambda n: escfs.edit(BASE, imported(n))),
        "tag": (lambda _: tags.randint(0, tracks["own"].state), move_tag),
        "mode": (lambda mode: OPEN + CLOSED - mode, env.chmod),
    }


def keep_changing(name, track, choose, act, stop):
    pauses = chance(name)
    while track.finished <= CHANGES_MIN or not stop.is_set():
        track.change(choose(track.state), act)
        longest = {OPEN: 0.8, CLOSED: 0.05}[track.state] if name == "mode" else 0.2
        time.sleep(pauses.uniform(0, longest))


def test_readers_beside_writers(escfs, monkeypatch):
    monkeypatch.setattr(escfs_harness, "MOUNT_SECONDS", escfs_harness.MOUNT_SECONDS + 2 * SECONDS)
    escfs.init(BASE, imported(0))
    escfs.init(ENV, own(0))
    escfs.tag(f"{ENV}@stable")
    mount, board = escfs.mount(), escfs.new_directory()
    tracks = make_tracks(board)
    tracks["mode"].change(OPEN, (mount / ENV).chmod)
    script = escfs.write("reader.py", Path(soak_reader.__file__).read_bytes())
    script.chmod(0o644)
    command = "/usr/bin/python3", "-IS", script, mount / ENV, board
    seeds = chance("readers")
    readers = [escfs.spawn(*command, str(seeds.random()), **user(ALICE)) for _ in range(READERS)]
    assert {reader.stdout.readline() for reader in readers} == {"ready\n"}
    pids = mount.daemon.pid, mount.status()["worker_pid"]

    stop, samples = threading.Event(), []
    with concurrent.futures.ThreadPoolExecutor(len(TRACKS)) as pool:
        jobs = [
            pool.submit(keep_changing, name, tracks[name], *writer, stop)
            for name, writer in writers(escfs, mount / ENV, tracks).items()
        ]
        try:
            while len(samples) < 10 * SECONDS and not any(job.done() for job in jobs):
                assert all(reader.poll() is None for reader in readers)
                samples.append(footprint(*pids))
                time.sleep(0.1)
        finally:
            stop.set()
    for job in jobs:
        job.result()
    for reader in readers:
        reader.stdin.close()
    assert {reader.wait() for reader in readers} == {0}
    counts = collections.Counter()
    for reader in readers:
        counts.update(json.load(reader.stdout))

    counters = mount.status()["counters"]
    mount.unmount()
    tenths = [samples[i : i + SECONDS] for i in range(0, len(samples), SECONDS)]
    memory = [statistics.median_low(kib for kib, _ in tenth) for tenth in tenths]
    descriptors = [statistics.median_low(count for _, count in tenth) for tenth in tenths]
    print(f"{READERS} readers for {SECONDS} s: {dict(counts)}")
    print("changes:", {name: track.finished for name, track in tracks.items()})
    print(f"in each tenth of the time, resident KiB: {memory}, descriptors: {descriptors}")
    assert counts["read"] and (counters["restarts"], counters["opens_failed"]) == (0, 0)
    assert opens(escfs, uid=ALICE, outcome="ok") == counts["read"]
    escfs("audit", "verify")
    if SECONDS >= WARM_SECONDS:
        assert memory[-1] <= 1.1 * memory[4]
        assert descriptors[-1] <= descriptors[4] + 2
