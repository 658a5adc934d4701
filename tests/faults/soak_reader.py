"""Reads an environment while it changes, checks every read, and prints how many there were.

Usage: soak_reader.py ENV BOARD SEED. It stops when its standard input ends.
"""

import collections
import errno
import json
import mmap
import random
import select
import sys
import time
from pathlib import Path

TRACKS = "own", "imported", "tag", "mode"
STATES_MAX = 1 << 20
OPEN, CLOSED = 0o755, 0o700
WIDENING_SECONDS = 0.25  # that wider access may take; narrower access takes none


def content(version):
    """Neighbouring versions differ in every record, and in length by pages either way."""
    return f"{version:07};" * (1 + version * 7919 % 1200)


class Track:
    """The states that one writer has put something in, in a file that all readers map."""

    FINISHED, BEGUN, FINISHED_AT, STATES = range(4)

    def __init__(self, path, access=mmap.ACCESS_READ):
        with open(path, "rb" if access == mmap.ACCESS_READ else "r+b") as file:
            self.cells = memoryview(mmap.mmap(file.fileno(), 0, access=access)).cast("Q")

    @property
    def finished(self):
        return self.cells[self.FINISHED]

    @property
    def state(self):
        return self.cells[self.STATES + self.finished]

    @property
    def age(self):
        return (time.monotonic_ns() - self.cells[self.FINISHED_AT]) / 1e9

    def change(self, state, act):
        step = self.finished + 1
        self.cells[self.STATES + step] = state
        self.cells[self.BEGUN] = step
        act(state)
        self.cells[self.FINISHED_AT] = time.monotonic_ns()
        self.cells[self.FINISHED] = step

    def since(self, step):
        """Those that a read may have met, if it began once that step had finished."""
        return self.cells[self.STATES + step : self.STATES + self.cells[self.BEGUN] + 1].tolist()


def check_read(env, tracks, name, counts):
    steps = {key: track.finished for key, track in tracks.items()}
    is_widening = tracks["mode"].age < WIDENING_SECONDS
    try:
        text = (env / name).read_text()
    except PermissionError:
        text = None
    except OSError as error:
        assert error.errno == errno.ESTALE and len(tracks["mode"].since(steps["mode"])) > 1, error
        counts["overtaken by a chmod and two changes"] += 1
        return
    possible = {key: track.since(steps[key]) for key, track in tracks.items()}
    if text is None:
        assert CLOSED in possible["mode"] or is_widening, (name, possible)
        counts["refused" if CLOSED in possible["mode"] else "refused just after a chmod"] += 1
        return
    assert OPEN in possible["mode"], (name, possible)
    counts["read"] += 1
    if name == ".esc/values.json":
        found = json.loads(text)
        assert found.pop("twin") == found["own"]
    else:
        found = {"tag" if name.startswith("@") else name: text}
    for key, value in found.items():
        version = int(value[:7])
        assert value == content(version), (name, version, len(value), value[-16:], possible)
        assert version in possible[key], (name, version, possible)


def main(env, board, seed):
    tracks = {name: Track(Path(board, name)) for name in TRACKS}
    chance, counts = random.Random(seed), collections.Counter()
    names = "own", "imported", "@stable/own", ".esc/values.json"
    print("ready", flush=True)
    while not select.select([sys.stdin], [], [], chance.uniform(0, 0.2))[0]:
        for name in chance.choices(names, k=16):
            check_read(Path(env), tracks, name, counts)
    print(json.dumps(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
