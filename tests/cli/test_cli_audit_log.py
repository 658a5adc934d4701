"""Filtering, verifying and expiring the audit log."""

import json
import os
from datetime import datetime, timedelta, timezone

import pytest
from escfs_harness import ALICE, BASE, ENV, define, user

ENTRIES = "CAST(key AS TEXT) LIKE 'audit/%'"


def log(escfs, *arguments, **options):
    printed = escfs("audit", *arguments, "--output", "json", **options).stdout
    return [(e["event"], e["outcome"], e["path"]) for e in json.loads(printed)["events"]]


@pytest.fixture
def busy(escfs):
    escfs.init(BASE, define(a=1))
    escfs.init(ENV, define("lib/base"))
    escfs.values(ENV)
    escfs.fails("open", f"{BASE}@nope")
    escfs.edit(BASE, define(a=2))
    return escfs


def test_who_read_this_last_week_includes_importers(busy):
    read, failed = ("open", "ok", ENV), ("open", "error", f"{BASE}/@nope")
    assert log(busy, BASE, "--event", "open", "--since", "7d") == [read, failed]
    assert log(busy, "myorg/lib/", "--event", "open", "--outcome", "ok") == [read]
    assert log(busy, "--outcome", "denied,error") == [failed]
    assert [e[0] for e in log(busy, BASE, "--event", "save", "--event=create")] == [
        "create",
        "save",
    ]
    assert log(busy, "--until", "1h30m") == []
    assert len(busy("audit", "--event", "open").stdout.splitlines()) == 2


def test_by_user(escfs):
    alice = user(ALICE)
    os.chown(escfs.directory, ALICE, ALICE)
    escfs("env", "init", ENV, **alice)
    escfs("env", "init", BASE)
    escfs.fails("open", BASE, **alice)
    assert log(escfs, BASE, "--user", str(ALICE)) == [("open", "denied", BASE)]
    assert log(escfs, "--user", "root") == [("create", "ok", BASE)]
    assert log(escfs, "--user", f"root,{ALICE}") == log(escfs)


def test_every_kind_of_event_can_be_asked_for(busy):
    for line in ("clone {} copy", "tag {} a b", "access {} --mode 750", "version retract {}@1"):
        busy("env", *line.format(BASE).split())
    everything = log(busy)
    for kind in {event[0] for event in everything}:
        assert log(busy, "--event", kind) == [event for event in everything if event[0] == kind]


def test_since_and_until_divide_the_log(busy):
    everything, stamp = log(busy), busy.events()[2]["time"]
    time = datetime.strptime(stamp, "%Y-%m-%dT%H:%M:%S.%f%z")
    east, west = (time.astimezone(timezone(timedelta(minutes=m))) for m in (345, -210))
    forms = [[stamp], [east.isoformat()], [west.isoformat()], [stamp[:-1], "--utc"]]
    forms.append([str(east.replace(tzinfo=None))])
    for form in forms:
        assert log(busy, "--since", *form, env={"TZ": "NPT-5:45"}) == everything[2:], form
        assert log(busy, "--until", *form, env={"TZ": "NPT-5:45"}) == everything[:2], form
    for since in ("0001-01-01", "2024-02-29", "1.5w", "100000d"):
        assert log(busy, "--since", since, "--until", "9999-12-31 23:59") == everything


def test_a_filter_that_makes_no_sense_is_refused(escfs):
    times = ["", "7", "d", "-1d", "1.2.3s", "1y", "999999d", "2025-02-29", "2025-00-10", "2025-1-1"]
    times += ["2025-01-00", "2025-01-01T", "2025-01-01T24:00", "2025-01-01T10:00+1", "2025-01-01Z"]
    cases = [["--since", time] for time in times] + [["--since", "1d", "--until", "2d"]]
    cases += [["--event", "peek"], ["--event", ""], ["--outcome", "ok,"], ["--user", "nobody-here"]]
    for flags in cases:
        escfs.fails("audit", *flags, status=2)
    assert not escfs.store.exists()


def alter(escfs, rows):
    key, value = next(row for row in rows if b'"open"' in row[1])
    escfs.sql("UPDATE item SET value = ? WHERE key = ?", value.replace(b'"open"', b'"save"'), key)


def reorder(escfs, rows):
    for (key, _), (_, value) in ((rows[1], rows[2]), (rows[2], rows[1])):
        escfs.sql("UPDATE item SET value = ? WHERE key = ?", value, key)


def remove(index):
    return lambda escfs, rows: escfs.sql("DELETE FROM item WHERE key = ?", rows[index][0])


def wipe(*prefixes):
    statement = "DELETE FROM item WHERE CAST(key AS TEXT) LIKE ? || '/%'"
    return lambda escfs, rows: [escfs.sql(statement, prefix) for prefix in prefixes]


def wipe_and_spoil_head(escfs, rows):
    wipe("audit")(escfs, rows)
    escfs.sql("UPDATE item SET value = ? WHERE CAST(key AS TEXT) LIKE 'chain/%'", b"{}")


TAMPERING = {
    "altered": alter,
    "reordered": reorder,
    "first removed": remove(0),
    "one removed": remove(2),
    "tail cut": remove(-1),
    "entries wiped": wipe("audit"),
    "head wiped": wipe("chain"),
    "head spoilt": wipe_and_spoil_head,
    "everything wiped": wipe("audit", "chain", "anchor"),
}


def tamper(escfs, how):
    TAMPERING[how](escfs, escfs.sql(f"SELECT key, value FROM item WHERE {ENTRIES} ORDER BY key"))


@pytest.mark.parametrize("how", TAMPERING)
def test_verify_finds_tampering_even_after_more_is_logged(busy, how):
    assert busy("audit", "verify").stdout == f"The audit log is intact: {len(log(busy))} records.\n"
    tamper(busy, how)
    assert "tampered" in busy.fails("audit", "verify")
    busy.values(ENV)
    assert "tampered" in busy.fails("audit", "verify")


def test_verify_does_not_vouch_for_a_store_that_is_not_there(escfs):
    assert "cannot find a store" in escfs.fails("audit", "verify")
    assert not escfs.store.exists() and not escfs.key.exists()


@pytest.mark.parametrize("setting", ["audit_retention", "audit-retention"])
def test_expiry_leaves_a_log_that_verifies(busy, setting):
    everything = log(busy)
    busy.write("config/config.yaml", f"{setting}: 90d\n")
    assert log(busy) == everything
    busy.write("config/config.yaml", f"{setting}: 1ns\n")
    assert busy("audit").stdout == ""
    assert busy.sql(f"SELECT count(*) FROM item WHERE {ENTRIES}") == [(0,)]
    assert json.loads(busy("audit", "verify", "--output", "json").stdout) == {"records": 0}
    busy.values(ENV)
    assert busy("audit", "verify").stdout == "The audit log is intact: 1 record.\n"


def test_expiry_keeps_the_evidence_of_tampering_and_only_warns(busy):
    tamper(busy, "altered")
    busy.write("config/config.yaml", "audit_retention: 1ns\n")
    done = busy("open", ENV, "a")
    assert done.stdout == "2\n"
    assert done.stderr.startswith("warning: old audit records are being kept")
    assert "tampered" in busy.fails("audit", "verify")


@pytest.mark.parametrize("value", ["90", "0d", "soon", "[1d]", "", "1d\naudit-retention: 2d"])
def test_a_bad_retention(escfs, value):
    escfs.write("config/config.yaml", f"audit_retention: {value}\n")
    assert "audit_retention" in escfs.fails("env", "ls")
