"""Preconditions, clones, the audit log, and bad requests."""

import collections
import concurrent.futures
import time

from rest_support import AUDIT, LIB, ORG, PASSWORD, PROD, YEARLY

from escfs_harness import ALICE, ENV, define, eventually, secret


def test_either_precondition_is_honoured(rest):
    rest.create(PROD)
    for header in ("ETag", "If-Match"):
        tag = rest("HEAD", PROD).headers["ETag"]
        newer = rest("PATCH", PROD, define(a=1), headers={header: tag}).headers["ETag"]
        for stale in ({header: tag}, {header: "junk"}, {"ETag": newer, "If-Match": tag}):
            rest("PATCH", PROD, define(a=2), 409, stale)
    rest("PATCH", PROD, define(a=3), headers={"If-Match": "*"})
    assert len(rest.get(PROD + "/versions")) == 4


def test_a_precondition_fits_no_later_environment_of_that_name(rest):
    rest.create(PROD)
    condition = {"If-Match": rest("GET", PROD).headers["ETag"]}
    rest("DELETE", PROD)
    rest("PATCH", PROD, define(), 404, condition)
    rest.create(PROD)
    rest("PATCH", PROD, define(), 409, condition)


def test_one_of_many_at_once_wins(rest):
    rest.create(PROD)
    condition = {"ETag": rest("GET", PROD).headers["ETag"]}
    for request in (
        ("PATCH", PROD, define(a=1), ..., condition),
        ("POST", PROD + "/versions/tags", {"name": "new"}, ...),
        ("POST", PROD + "/tags", {"name": "new", "value": "x"}, ...),
    ):
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            answers = [pool.submit(rest, *request) for _ in range(4)]
        assert [it.result().status for it in answers].count(409) == 3


def test_a_clone_takes_what_it_is_told_to(rest):
    rest.create(PROD, define(a=secret("old")), define(a="new"))
    rest("POST", PROD + "/versions/tags", {"name": "stable", "revision": 2})
    rest("POST", PROD + "/tags", {"name": "team", "value": "a"})

    rest("POST", PROD + "/clone", {"name": "old", "version": 2})
    assert rest.values(ORG + "/app/old") == {"a": "old"}
    assert rest.get(ORG + "/app/old/tags")["tags"] == {}
    rest("POST", PROD + "/clone", {"name": "old"}, 409)

    parts = ("History", "RevisionTags", "EnvironmentTags", "Access")
    whole = {"project": "lib", "name": "base", **{"preserve" + it: True for it in parts}}
    assert "latest" in rest.refusal("POST", PROD + "/clone", {**whole, "version": 2})
    rest("POST", PROD + "/clone", whole)
    assert rest.values(LIB + "/versions/stable") == {"a": "old"}
    assert list(rest.get(LIB + "/tags")["tags"]) == ["team"]


def test_a_paused_cron_resumes_at_its_next_time(rest):
    rest.create(PROD, define(a=PASSWORD))
    made = rest("POST", PROD + "/schedules", YEARLY).json()
    path = f"{PROD}/schedules/{made['id']}"
    for verb, paused in (("pause", True), ("pause", True), ("resume", False), ("resume", False)):
        rest("POST", f"{path}/{verb}")
        assert rest.get(path)["paused"] == paused
    assert rest("PATCH", path, {}).json()["nextExecution"] == made["nextExecution"]
    edited = rest("PATCH", path, {"scheduleOnce": "2200-01-02T03:04:05.678+01:00"}).json()
    assert edited["scheduleOnce"] == "2200-01-02 02:04:05.000"


def test_the_last_hundred_rotations_are_kept(rest):
    rest.create(PROD, define(a=PASSWORD))
    for _ in range(101):
        rest("POST", PROD + "/rotate")
    made = [it["postRotationRevision"] for it in rest.get(PROD + "/rotate/history")["events"]]
    assert made == list(range(103, 3, -1))


def test_the_audit_log_is_named_and_filtered(rest):
    rest.create(PROD, define(a=secret("hunter2")))
    rest("GET", PROD + "/decrypt")
    rest.get(rest.open(PROD) + "?property=a")
    rest.as_user(ALICE)("POST", PROD + "/open", status=403)

    def events(query=""):
        return rest.get(AUDIT + query)["auditLogEvents"]

    (denied,) = eventually(lambda: events(f"?userFilter={ALICE}"))
    assert (denied["event"], denied["authFailure"]) == ("environment-unauthorized-open", True)
    assert (denied["sourceIP"], denied["tokenName"][:4]) == ("127.0.0.1", "test")
    names = ("created", "updated", "decrypted", "open", "read", "unauthorized-open")
    assert sorted(it["event"] for it in events()) == sorted("environment-" + it for it in names)
    (read,) = events("?eventFilter=environment-read")
    assert read["description"] == f'{ENV}, revision 2, "a": ok'
    assert events(f"?startTime={int(time.time()) + 60}") == events("?endTime=1") == []
    assert denied in events("?startTime={timestamp}&endTime={timestamp}".format(**denied))


def test_each_open_and_read_counts_once_whatever_the_caches_hold(rest, escfs):
    rest.create(PROD, define(light="x", heavy="x" * 100_000))
    escfs("env", "access", ENV, "--modify", f"u:{ALICE}:rx")
    alice = rest.as_user(ALICE)
    for _ in range(3):
        session = alice.open(PROD)
        for key, status in ("light", 200), ("heavy", 200), ("absent", 404):
            alice("GET", f"{session}?property={key}", status=status)
    escfs("env", "access", ENV, "--remove", f"u:{ALICE}")
    for _ in range(2):
        alice("POST", PROD + "/open", status=403)
        alice("GET", session, status=403)
    rest.get(AUDIT)  # which writes what is buffered

    counts = collections.Counter()
    for event in escfs.events(ENV, uid=ALICE):
        counts[event["event"], event["outcome"]] += event["count"]
    assert counts == {
        ("open", "ok"): 3,
        ("open", "denied"): 2,
        ("read", "ok"): 6,
        ("read", "error"): 3,
        ("read", "denied"): 2,
    }


def test_the_audit_log_is_paged(rest):
    keys = [f"k{number}" for number in range(510)]
    rest.create(PROD, define(**dict.fromkeys(keys, 1)))
    session = rest.open(PROD)
    for key in keys:
        rest.get(f"{session}?property={key}")

    def read_keys():
        first = rest.get(AUDIT + "?eventFilter=environment-read")
        token = first.get("continuationToken", "0")
        last = rest.get(f"{AUDIT}?eventFilter=environment-read&continuationToken={token}")
        events = first["auditLogEvents"] + last["auditLogEvents"]
        return "continuationToken" not in last and [
            it["description"].split('"')[1] for it in events
        ]

    eventually(lambda: sorted(read_keys() or ()) == sorted(keys))


def test_a_bad_request_is_told_its_flaw_and_changes_nothing(rest, escfs):
    rest.create(PROD, define(a=PASSWORD), define(a=PASSWORD, b=1))
    session = rest.open(PROD)
    before = escfs.contents()
    tags, schedules = PROD + "/versions/tags", PROD + "/schedules"
    for method, path, body, cause in (
        ("POST", ORG, "{", "cannot read the request's body"),
        ("POST", ORG, "[]", "a JSON object"),
        ("POST", ORG, None, "needs a name"),
        ("POST", ORG, {"name": 1}, "name must be a string"),
        ("POST", ORG, {"name": "a/b"}, '"a/b"'),
        ("POST", ORG, {"name": "a\0b"}, "NUL"),
        ("PATCH", PROD, "", "empty"),
        ("POST", PROD + "/clone", {"name": "x", "preserveAccess": "no"}, "must be a boolean"),
        ("POST", PROD + "/open?duration=soon", None, "duration"),
        ("POST", PROD + "/open?duration=-1h", None, "duration"),
        ("GET", session + "?property=a%5B", None, "a["),
        ("POST", PROD + "/check?showSecrets=maybe", None, "true or false"),
        ("GET", PROD + "/versions?count=-1", None, "count must be a whole number"),
        ("POST", PROD + "/versions/2/retract", {"replacement": 1.5}, "whole number"),
        ("POST", PROD + "/versions/3/retract", {}, "latest"),
        ("POST", tags, {"name": "12"}, "name"),
        ("POST", tags, {"name": "a b"}, '"a b"'),
        ("POST", tags, {"name": "a", "revision": 2**32}, "whole number"),
        ("POST", PROD + "/tags", {"name": "a"}, "needs a value"),
        ("POST", PROD + "/tags", {"name": "a\n", "value": "b"}, "printable"),
        ("PATCH", PROD + "/tags/a", {"newTag": "b"}, "must be an object"),
        ("PATCH", PROD + "/settings", {"deletionProtected": 1}, "must be a boolean"),
        ("POST", PROD + "/rotate", {"paths": "a"}, "must be an array"),
        ("POST", PROD + "/rotate", {"paths": [1]}, "only strings"),
        ("POST", schedules, {}, "either"),
        ("POST", schedules, {**YEARLY, "scheduleOnce": "2200-01-01T00:00:00Z"}, "either"),
        ("POST", schedules, {"scheduleOnce": "2200-02-30T00:00:00Z"}, "must be a time"),
        ("POST", schedules, {"scheduleOnce": "9999-01-01T00:00:00Z"}, "must be a time"),
        ("POST", schedules, {"scheduleOnce": "2001-01-01T00:00:00Z"}, "future"),
        ("POST", schedules, {**YEARLY, "secretRotationRequest": {"environmentPath": "a"}}, "whole"),
        ("GET", AUDIT + "?startTime=today", None, "startTime"),
    ):
        assert cause in rest.refusal(method, path, body), (path, body)
    assert escfs.contents() == before
