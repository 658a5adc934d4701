"""escfs env schedule, and the mounts that run schedules."""

import datetime
import json
import random
import time
from pathlib import Path

import pytest
from rotation_support import (
    Counter,
    faked_clock,
    revision,
    rotator,
    runs,
    schedule,
    soon,
)

from escfs_harness import ALICE, BASE, ENV, TEAM, define, eventually, user

HOURLY = ("--cron", "0 * * * *")


def shown(escfs, identifier, **options):
    done = escfs("env", "schedule", "get", ENV, identifier, "--output", "json", **options)
    return json.loads(done.stdout)


def overdue(escfs, *timing, **options):
    """Hourly by default, with a year of runs missed."""
    return schedule(escfs, *(timing or HOURLY), **faked_clock("-365d"), **options)


def far_from_now():
    return "--cron", f"{(time.gmtime().tm_min + 30) % 60} * * * *"


def test_commands(escfs):
    escfs("env", "init", ENV)

    def run(verb, *arguments, **options):
        return escfs("env", "schedule", verb, ENV, *arguments, **options).stdout

    assert (run("list"), json.loads(run("ls", "--output", "json"))) == ("", {"schedules": []})
    created = run("new", "--cron", "0 3 * * 1")
    it = created.split()[2]
    assert created == f"Created schedule {it} for {ENV}\n"
    assert "already has" in escfs.fails("env", "schedule", "new", ENV, *HOURLY)
    once = "2099-01-02T03:04:05"
    assert run("modify", it, "--once", once + "+01:00") == f"Updated schedule {it} for {ENV}\n"
    paris = {"env": {"TZ": "CET-1"}}
    assert run("get", it, **paris).splitlines() == [
        f"ID: {it}",
        "Kind: environment_rotation",
        f"Schedule: {once}+01:00",
        f"Next execution: {once}+01:00",
        "Last executed: never",
    ]
    heading, row = run("list", "--utc", **paris).replace("│", "").splitlines()[1:4:2]
    assert heading.split() == ["ID", "KIND", "SCHEDULE", "NEXT", "LAST"]
    assert row.split()[3:] == ["2099-01-02T02:04:05Z", "never"]
    assert json.loads(run("list", "--output", "json")) == {"schedules": [shown(escfs, it)]}
    run("delete", it, stdin="yes\n", status=1)
    assert run("rm", it, stdin="remove\n").endswith(f"Removed schedule {it} from {ENV}\n")
    assert "no schedule" in escfs.fails("env", "schedule", "history", ENV, it)
    details = [event["detail"] for event in escfs.events(ENV, event="schedule")]
    assert details == [f"{verb} {it}" for verb in ("new", "edit", "remove")]


def test_bad_timing(escfs):
    escfs("env", "init", ENV)
    for flags, status, message in [
        ((), 2, "either"),
        ((*HOURLY, "--once", "2099-01-01T00:00:00Z"), 2, "either"),
        (("--once", "tomorrow"), 2, "RFC 3339"),
        (("--once", "2099-02-30T00:00:00Z"), 2, "RFC 3339"),
        (("--once", "9999-01-01T00:00:00Z"), 2, "RFC 3339"),
        (("--once", "2001-01-01T00:00:00Z"), 1, "future"),
        (("--cron", ""), 1, "five fields"),
        (("--cron", "* * * * * *"), 1, "five fields"),
        (("--cron", "60 * * * *"), 1, '"60" is not a valid minute'),
        (("--cron", "*/0 * * * *"), 1, "minute"),
        (("--cron", "1, * * * *"), 1, "minute"),
        (("--cron", "* 5-3 * * *"), 1, "hour"),
        (("--cron", "* * * * mo\n"), 1, "day of the week"),
        (("--cron", "0 0 30 feb *"), 1, "never comes"),
    ]:
        assert message in escfs.fails("env", "schedule", "new", ENV, *flags, status=status)


def random_field(rng, least, most, names=()):
    def spell(number):
        return rng.choice([str(number), *names[number - least : number - least + 1]])

    def item():
        low, high = sorted(rng.randint(least, most) for _ in range(2))
        step = rng.randint(1, 6)
        return rng.choice(
            [
                (spell(low), [low]),
                (f"{spell(low)}-{spell(high)}", range(low, high + 1)),
                (f"{low}-{high}/{step}", range(low, high + 1, step)),
                (f"*/{step}", range(least, most + 1, step)),
                ("*", range(least, most + 1)),
            ]
        )

    texts, numbers = zip(*(item() for _ in range(rng.choice([1, 1, 2, 3]))))
    return ",".join(texts), set().union(*numbers)


def expected_next(texts, sets, now):
    minutes, hours, days, months, weekdays = sets
    combine = all if texts[2][0] == "*" or texts[4][0] == "*" else any
    for ahead in range(41 * 366):
        day = now + datetime.timedelta(ahead)
        by_week = bool({day.isoweekday(), day.isoweekday() % 7} & weekdays)
        if day.month in months and combine([day.day in days, by_week]):
            times = (day.replace(hour=h, minute=m, second=0) for h in hours for m in minutes)
            if later := [each for each in times if each > now]:
                return min(later).isoformat() + "Z"


def test_next_time_agrees_with_a_model(escfs):
    escfs("env", "init", ENV)
    it = schedule(escfs, *HOURLY)
    rng = random.Random(4)
    months = "jan Feb mar apr may jun jul aug sep oct nov DEC".split()
    weekdays = "sun mon tue wed THU fri sat".split()
    for _ in range(25):
        bounds = [(0, 59), (0, 23), (1, 31), (1, 12, months), (0, 7, weekdays)]
        texts, sets = zip(*(random_field(rng, *each) for each in bounds))
        now = datetime.datetime(2027, 1, 1) + datetime.timedelta(minutes=rng.randrange(3000000))
        clock = faked_clock(f"@{now}")
        escfs("env", "schedule", "edit", ENV, it, "--cron", " ".join(texts), **clock)
        found = shown(escfs, it, **clock)["nextExecution"]
        assert found == expected_next(texts, sets, now), (texts, now)


def test_two_mounts_hear_of_a_schedule_and_run_it_once(escfs):
    counter = Counter(escfs, "a")
    escfs.init(ENV, define(a=counter()))
    mounts = [escfs.mount(), escfs.mount()]
    it = schedule(escfs, *soon())
    eventually(lambda: runs(escfs, it))
    assert [(mount / ENV / "a/current").read_text() for mount in mounts] == ["1", "1"]
    for mount in mounts:
        mount.close()
    assert [(run["version"], run["result"]) for run in runs(escfs, it)] == [(3, "succeeded")]
    assert counter.calls() == [0]
    after = shown(escfs, it)
    assert after["nextExecution"] == "never" != after["lastExecuted"]


def test_a_damaged_alarm_holds_up_no_other(escfs):
    escfs.init(BASE, define())
    schedule(escfs, *far_from_now(), name=BASE)
    (key,) = (key for key in escfs.contents() if b"alarm/" in key)
    escfs.sql("UPDATE item SET value = ? WHERE key = ?", bytes(64), key)
    escfs.init(ENV, define(a=Counter(escfs, "a")()))
    it = overdue(escfs)
    mount = escfs.mount()
    eventually(lambda: runs(escfs, it))
    assert "damaged" in mount.log()


def test_missed_times_make_one_run(escfs):
    counter = Counter(escfs, "a")
    escfs.init(ENV, define(a=counter()))
    it = overdue(escfs, *far_from_now())
    counter.hold()
    mounts = [escfs.mount(), escfs.mount()]
    counter.release()
    eventually(lambda: runs(escfs, it))
    for mount in mounts:
        mount.close()
    after = shown(escfs, it)
    assert (counter.calls(), len(runs(escfs, it))) == ([0], 1)
    assert after["nextExecution"] > after["lastExecuted"]


@pytest.mark.parametrize("ending", ["kill", "close"])
def test_a_run_that_is_cut_short_is_finished_by_another_mount(escfs, ending):
    first, second = Counter(escfs, "a"), Counter(escfs, "b")
    escfs.init(ENV, define(a=first(), b=second()))
    it = overdue(escfs, *far_from_now())
    second.hold()
    mount = escfs.mount()
    second.wait_for_call()
    escfs.mount()
    getattr(mount, ending)()
    second.release()
    assert [run["result"] for run in eventually(lambda: runs(escfs, it))] == ["succeeded"]
    assert (first.calls(), second.calls()) == ([0], [0, 0])
    assert escfs.values(ENV) == {"a": {"current": 1}, "b": {"current": 1}}


def test_a_mount_stops_while_a_login_hangs(escfs):
    provider = Counter(escfs, "login")
    provider.hold()
    login = {"fn::open::counter": provider()["fn::rotate::counter"]["inputs"]}
    escfs.init(ENV, define(a=Counter(escfs, "a")(login=login)))
    it = overdue(escfs)
    mount = escfs.mount()
    provider.wait_for_call()
    mount.close()
    assert runs(escfs, it) == []


@pytest.mark.parametrize("loss", ["write", "import", "group"])
def test_each_run_checks_its_author(escfs, loss):
    escfs.init(BASE, define(length=20))
    escfs.init(ENV, define("lib/base", db=rotator("password", length="${length}")))
    escfs.hand_to(ALICE)
    alice = user(ALICE, TEAM)  # a group that the user database does not give her
    escfs("env", "access", BASE, "-m", f"u:{ALICE}:{'r' if loss == 'import' else 'rx'}")
    escfs("env", "access", ENV, "-m", f"g:{TEAM}:rwx" if loss == "group" else f"u:{ALICE}:rwx")
    it = overdue(escfs, *far_from_now(), **alice)
    if loss == "write":
        escfs("env", "access", ENV, "-m", f"u:{ALICE}:r")
        escfs.fails("env", "schedule", "remove", ENV, it, "-y", **alice)
    mount = escfs.mount()
    (run,) = eventually(lambda: runs(escfs, it))
    assert (run["result"], run["version"], revision(escfs)) == ("failed", 0, 2)
    assert "denied" in run["error"]
    assert ("error" in runs(escfs, it, **alice)[0]) == (loss != "write")
    eventually(lambda: f"the scheduled rotation of {ENV} failed" in mount.log())

    escfs("env", "schedule", "edit", ENV, it, *far_from_now(), **faked_clock("-1d"))
    eventually(lambda: len(runs(escfs, it)) == 2)
    assert [run["result"] for run in runs(escfs, it)] == ["succeeded", "failed"]


def test_a_schedule_ends_with_its_environment(escfs):
    escfs.init(ENV, define(db=rotator("password")))
    overdue(escfs)
    escfs.remove(ENV)
    escfs.init(ENV, define(db=rotator("password")))
    assert escfs("env", "schedule", "list", ENV).stdout == ""

    def alarms():
        return [key for key in escfs.contents() if key.startswith(b"note/alarm/")]

    assert alarms()
    escfs.mount()
    eventually(lambda: not alarms())
    assert revision(escfs) == 2


def test_an_idle_scheduler_does_not_wake(escfs):
    escfs.init(ENV, define(db=rotator("password")))
    schedule(escfs, *far_from_now())
    mount = escfs.mount()

    def switches():
        statuses = Path(f"/proc/{mount.daemon.pid}/task").glob("*/status")
        return [line for each in statuses for line in each.open() if "ctxt_switches" in line]

    def is_still():
        before = switches()
        time.sleep(1.1)
        return switches() == before

    eventually(is_still)
