"""kill -9 at random points of saves and rotations. tests/store/keys does it to the master key."""

import collections
import signal
import subprocess
import time

import escfs_harness
import pytest
import store_kinds
from escfs_harness import ENV, MIB, define, secret
from fault_support import chance, size
from rotation_support import Counter, rotate

pytestmark = pytest.mark.embedded
escfs, kind = store_kinds.escfs, store_kinds.kind

KILLS = size("KILLS", 6)


def duration_of(function, *arguments):
    start = time.monotonic()
    function(*arguments)
    return time.monotonic() - start


def kill_within(escfs, seconds, *arguments):
    """Kills the command, or the server that works for it. Returns whether it was still running."""
    process = escfs.start(*arguments, stdout=subprocess.DEVNULL)
    time.sleep(seconds)
    is_served = isinstance(escfs, store_kinds.ServedSandbox)
    (escfs.server if is_served else process).kill()
    done = escfs.finish(process, status=None)
    assert done.returncode in (0, 1 if is_served else -signal.SIGKILL), done.stderr
    if is_served:
        escfs.restart_server()
    # A commit may still be on its way to etcd. This change either follows it or makes it fail.
    escfs("env", "flush", ENV)
    return done.returncode != 0


class Aim:
    """Draws moments from a span that follows the length of the operation, however busy the host."""

    def __init__(self, purpose, span):
        self.random, self.span = chance(purpose), span

    def kill(self, escfs, *arguments):
        was_running = kill_within(escfs, self.random.uniform(0, self.span), *arguments)
        self.span *= 1.03 if was_running else 0.8
        return was_running


def chunks(escfs):
    return escfs.sql("SELECT count(*) FROM item WHERE CAST(key AS TEXT) LIKE '%/chunk/%'")


def large(n):
    """It takes several commits to save."""
    return {"n": f"{n}", "bulk": f"{n:08}" * (MIB // 6)}


def assert_sound(escfs):
    escfs("audit", "verify")
    assert escfs.is_in_etcd or escfs.sql("PRAGMA integrity_check") == [("ok",)]


def test_saves_beside_a_mount(escfs, monkeypatch):
    monkeypatch.setattr(escfs_harness, "MOUNT_SECONDS", escfs_harness.MOUNT_SECONDS + 5 * KILLS)
    escfs.init(ENV, define(**large(0)))
    mount, outcomes, saved = escfs.mount(), collections.Counter(), [0]
    path = escfs.write("next.yaml", define(**large(1)))
    aim = Aim("saves", duration_of(escfs, "env", "edit", ENV, "-f", path))
    saved.append(1)
    while sum(outcomes.values()) - outcomes["too late"] < KILLS:
        n, before = 2 + sum(outcomes.values()), chunks(escfs)
        path.write_text(define(**{**large(n), "n": secret(f"{n}")}))
        was_running = aim.kill(escfs, "env", "edit", ENV, "-f", path)
        has_written = chunks(escfs) > before
        values = escfs.values(ENV)
        assert values in ([large(saved[-1]), large(n)] if was_running else [large(n)])
        if values == large(n):
            saved.append(n)
            outcomes["after the commit" if was_running else "too late"] += 1
        else:
            outcomes["between commits" if has_written else "before any commit"] += 1
        assert (mount / ENV / "n").read_text() == values["n"]
    print(f"{KILLS} kills of a save: {dict(outcomes)}")
    assert_sound(escfs)
    logged = [event["revision"] for event in escfs.events(ENV, event="save")]
    assert logged[1 - len(saved) :] == list(range(3, len(saved) + 2))
    for revision, n in enumerate(saved, 2):
        assert escfs.values(f"{ENV}@{revision}") == large(n)


def test_rotations(escfs):
    """The rotators move on together, by one state at a time, in one revision for each."""
    counters = {name: Counter(escfs, name) for name in "abc"}
    escfs.init(ENV, define(**{name: counter() for name, counter in counters.items()}))
    aim, outcomes, state = Aim("rotations", duration_of(rotate, escfs)), collections.Counter(), 1

    def calls():
        return sum(len(counter.calls()) for counter in counters.values())

    def stored_state():
        (current,) = {value["current"] for value in escfs.values(ENV).values()}
        return current

    while sum(outcomes.values()) - outcomes["too late"] < KILLS:
        before = calls()
        was_running = aim.kill(escfs, "env", "rotate", ENV)
        has_called, found = calls() > before, stored_state()
        assert found in ((state, state + 1) if was_running else (state + 1,))
        if found > state:
            outcomes["after the commit" if was_running else "too late"] += 1
        else:
            outcomes["after a rotator was called" if has_called else "before any call"] += 1
        state = found
    rotate(escfs)
    print(f"{KILLS} kills of a rotation: {dict(outcomes)}")
    assert stored_state() == state + 1
    for counter in counters.values():
        assert set(counter.calls()) == set(range(state + 1))
    assert escfs.values(f"{ENV}@{state + 3}") == escfs.values(ENV)
    assert_sound(escfs)
