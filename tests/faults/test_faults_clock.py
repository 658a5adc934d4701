"""The time of day jumps both ways, while the clock that measures intervals goes on."""

import datetime
import errno
import json
import time

import pytest
from escfs_harness import BASE, ENV, define, errno_of, eventually
from plugins import Upstream
from rotation_support import Counter, faked_clock, runs, schedule

pytestmark = pytest.mark.embedded

HOUR, DAY, YEAR = 3600, 86400, 365 * 86400


class Clock:
    """Processes that are started with `options` follow its jumps."""

    def __init__(self, escfs):
        self.escfs = escfs
        self.set(0)
        variables = {
            "FAKETIME": None,
            "FAKETIME_TIMESTAMP_FILE": self.path,
            "FAKETIME_NO_CACHE": 1,
            "FAKETIME_DONT_FAKE_MONOTONIC": 1,
            "NO_FAKE_STAT": 1,
        }
        self.options = {"env": {**faked_clock("")["env"], **variables}}

    def set(self, offset):
        self.offset = offset
        self.path = self.escfs.write("next", f"{offset:+}\n").replace(
            self.escfs.directory / "clock"
        )

    def now(self):
        return time.time() + self.offset


@pytest.fixture
def clock(escfs):
    return Clock(escfs)


def test_a_credential_ends_by_whichever_clock_is_first(escfs, clock):
    login = Upstream(escfs, "login", "token CALL", ttl=HOUR)
    escfs.init(ENV, define(token=login()))
    token = escfs.mount("-o", "stale=1000h", **clock.options) / ENV / "token"
    assert token.read_text() == "token 1"
    clock.set(2 * HOUR)
    assert token.read_text() == "token 2"
    login.fail(75)
    clock.set(4 * HOUR)
    assert errno_of(token.read_text) == errno.EIO

    login.reply("brief CALL", ttl=1)
    eventually(lambda: not errno_of(token.read_text))
    brief = token.read_text()
    clock.set(-YEAR)
    eventually(lambda: token.read_text() != brief)


def test_a_secrets_lease_is_not_moved_by_a_jump(escfs, clock):
    upstream = Upstream(escfs, "vault", "secret CALL")
    escfs.init(ENV, define(a=upstream()))
    long = escfs.mount("-o", "ttl=1h", **clock.options) / ENV / "a"
    brief = escfs.mount("-o", "ttl=1s", **clock.options) / ENV / "a"
    kept = long.read_text()
    for offset in YEAR, -YEAR:
        before = brief.read_text()
        clock.set(offset)
        eventually(lambda: brief.read_text() != before)
        assert long.read_text() == kept


def test_mtimes_only_advance_and_the_uptime_is_true(escfs, clock):
    escfs.init(ENV, define(a=0, same="x"))
    started = time.monotonic()
    mount = escfs.mount(**clock.options)

    def mtime(name):
        (mount / ENV / name).read_text()
        return (mount / ENV / name).stat().st_mtime

    last, same = mtime("a"), mtime("same")
    for offset in -YEAR, YEAR, 0, -DAY:
        clock.set(offset)
        escfs.edit(ENV, define(a=offset, same="x"), **clock.options)
        assert (mount / ENV / "a").read_text() == str(offset)
        assert mtime("a") >= last + 1 and mtime("same") == same
        last = mtime("a")
        assert 0 <= mount.status()["uptime_seconds"] <= time.monotonic() - started


def test_the_log_keeps_every_record_and_its_chain(escfs, clock):
    escfs.init(ENV, define(a=1))
    mount = escfs.mount(**clock.options)
    offsets = YEAR, -YEAR, 0, -DAY, DAY
    for offset in offsets:
        clock.set(offset)
        escfs.edit(ENV, define(**{f"at{offset}": 1}), **clock.options)
        (mount / ENV / f"at{offset}").read_text()
        escfs("audit", "verify", **clock.options)
    mount.unmount()
    escfs("audit", "verify")
    for offset in offsets:
        (event,) = escfs.events(event="open", path=f"{ENV}/at{offset}")
        recorded = datetime.datetime.fromisoformat(event["time"]).timestamp()
        assert abs(recorded - time.time() - offset) < HOUR
    recent = json.loads(escfs("audit", "--since", "1h", "--output", "json").stdout)["events"]
    paths = {event["path"] for event in recent if event["event"] == "open"}
    assert paths == {f"{ENV}/at{offset}" for offset in offsets if offset >= 0}


def test_no_jump_expires_records_and_the_chain_holds(escfs, clock):
    escfs.write("config/config.yaml", "audit_retention: 30d\n")
    escfs.init(ENV, define(a=1))
    for offset, kept in (-YEAR, 1), (0, 2), (YEAR, 3), (0, 4):
        clock.set(offset)
        escfs.values(ENV, **clock.options)
        assert len(escfs.events(event="open")) == kept
        escfs("audit", "verify")


def test_a_token_ends_with_the_servers_clock(escfs, clock, start_server):
    api = start_server(**clock.options)
    token = api.new_token(flags=("--expires", "1h"))
    for offset, status in (-YEAR, 200), (0, 200), (2 * HOUR, 401):
        clock.set(offset)
        assert api.get("/api/user", token=token).status == status


def test_a_session_outlasts_neither_its_time_nor_its_credential(escfs, clock, start_server):
    escfs.init(BASE, define(a=1))
    for name, ttl in ("brief", 3), ("long", HOUR):
        escfs.init(f"myorg/app/{name}", define(a=Upstream(escfs, name, "token", ttl=ttl)()))
    api = start_server(**clock.options)

    def session(name, duration):
        path = f"/api/esc/environments/{name}/open"
        return f"{path}/{api.request('POST', f'{path}?duration={duration}').json()['id']}"

    brief = session(BASE, "1s"), session("myorg/app/brief", "2h")
    long = session("myorg/app/long", "2h")
    clock.set(-DAY)
    eventually(lambda: {api.get(path).status for path in brief} == {404})
    assert api.get(long).status == 200
    clock.set(DAY)
    assert api.get(long).status == 404


def test_a_schedule_runs_once_for_a_jump_and_recovers_from_it(escfs, clock):
    """The kernel's timers know nothing of a faked jump, so each time has a mount of its own."""
    counter = Counter(escfs, "a")
    escfs.init(ENV, define(a=counter()))
    later = time.gmtime(time.time() + 12 * HOUR)
    identifier = schedule(escfs, "--cron", f"0 {later.tm_hour} * * *")
    for count, offset in enumerate([YEAR, 2 * YEAR], 1):
        clock.set(offset)
        mount = escfs.mount(**clock.options)
        eventually(lambda: len(runs(escfs, identifier)) == count)
        mount.unmount()
    assert counter.calls() == [0, 1]
    shown = escfs("env", "schedule", "get", ENV, identifier, "--output", "json").stdout
    due = datetime.datetime.fromisoformat(json.loads(shown)["nextExecution"]).timestamp()
    assert time.time() < due < time.time() + DAY
