"""What these tests share. The variables ESCFS_STRESS_* set their sizes and their seed."""

import os
import random
import re


def size(name, default):
    return int(os.environ.get(f"ESCFS_STRESS_{name}", default))


def chance(purpose):
    return random.Random(f"{size('SEED', 1)} {purpose}")


def refusal(done):
    """The message of a command that failed as it should: with a reason, and no result."""
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    assert re.search(r"^Error: \S", done.stderr, re.MULTILINE), done.stderr
    return done.stderr


def opens(escfs, **fields):
    """How many the audit log holds."""
    return sum(event.get("count", 1) for event in escfs.events(event="open", **fields))
