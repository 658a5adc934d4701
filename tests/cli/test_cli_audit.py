"""`escfs audit`, on what the command itself does."""

import os
import re
import socket
from datetime import datetime, timezone

from escfs_harness import BASE, ENV, define


def test_changes_and_opens_are_recorded_in_order(escfs):
    escfs.init(ENV, define(a=1))
    escfs.edit(ENV, define(a=2))
    escfs.tag(f"{ENV}@stable", "@2")
    escfs.values(ENV)
    escfs.fails("open", f"{ENV}@nope")
    assert [(e["event"], e["outcome"], e["path"], e["revision"]) for e in escfs.events(ENV)] == [
        ("create", "ok", ENV, 2),
        ("save", "ok", ENV, 3),
        ("tag", "ok", f"{ENV}/@stable", 2),
        ("open", "ok", ENV, 3),
        ("open", "error", f"{ENV}/@nope", 0),
    ]


def test_a_record_says_who_and_when_in_both_forms(escfs):
    before = datetime.now(timezone.utc)
    process = escfs.start("env", "init", ENV)
    escfs.finish(process)
    (event,) = escfs.events(ENV)
    time = datetime.strptime(event["time"], "%Y-%m-%dT%H:%M:%S.%f%z")
    assert before <= time <= datetime.now(timezone.utc)
    who = {"uid": os.geteuid(), "gid": os.getegid(), "pid": process.pid}
    who.update(host=socket.gethostname(), exe=str(escfs.binary))
    assert {name: event[name] for name in who} == who
    (line,) = escfs("audit", ENV).stdout.splitlines()
    assert line.startswith(f"{event['time']} create ok {ENV} ")
    assert {(name, str(who[name])) for name in who} <= set(re.findall(r"(\w+)=(\S+)", line))


def test_a_reference_selects_one_environment(escfs):
    names = [ENV, ENV + "2", BASE]
    for name in names:
        escfs("env", "init", name)
    assert [event["path"] for event in escfs.events(ENV)] == [ENV]
    assert [event["path"] for event in escfs.events()] == names
    assert "does not exist" in escfs.fails("audit", "myorg/app/other")


def test_the_log_outlives_its_environment(escfs):
    escfs.init(ENV, define(a=1))
    (created,) = escfs.events(ENV)
    escfs.remove(ENV)
    first, removal = escfs.events(ENV)
    assert first == created
    assert (removal["path"], removal["outcome"]) == (ENV, "ok")
