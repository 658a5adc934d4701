"""No user can make the audit log grow at will by being refused."""

import os

from escfs_harness import ALICE, BASE, BOB, ENV, define
from serve_support import DEFINITION

ASKED = 1500


def ask_for_new_tags(api, token, between=None):
    connection = api.connect()
    for number in range(ASKED):
        path = f"{DEFINITION}/versions/tag{number}/open"
        assert api.request("POST", path, token=token, connection=connection).status in (403, 404)
        if between and number % 5 == 0:
            assert api.get(between, token=token, connection=connection).status == 200
    connection.close()


def test_refusals_are_counted_but_not_all_listed(escfs, api):
    escfs.init(ENV, define(a=1))
    escfs.init(BASE, define(a=1))
    alice, bob = api.new_token(ALICE), api.new_token(BOB)
    # Reading the log has it written, which must not be a way past the bound.
    ask_for_new_tags(api, alice, between="/api/orgs/myorg/auditlogs/v2?eventFilter=none")
    ask_for_new_tags(api, api.token)
    assert api.request("POST", f"/api/esc/environments/{BASE}/open", token=alice).status == 403
    assert api.request("POST", f"{DEFINITION}/versions/one/open", token=bob).status == 403
    api.stop()
    for uid, outcome in (ALICE, "denied"), (os.geteuid(), "error"):
        events = escfs.events(ENV, uid=uid, outcome=outcome)
        assert sum(event["count"] for event in events) == ASKED and len(events) < 150
        assert (events[-1]["path"], events[-1]["detail"]) == (ENV, "too many to list")
    assert len(escfs.events(BASE, uid=ALICE)) == 1
    assert [event["path"] for event in escfs.events(uid=BOB)] == [f"{ENV}/@one"]


def test_reads_of_ones_own_unsaved_definition_are_bounded_too(escfs, api):
    escfs.init(ENV, define(a=1))
    unsaved = "/api/esc/environments/myorg/yaml/open"
    options = {"token": api.new_token(ALICE), "connection": api.connect()}
    session = api.request("POST", unsaved, define(a=[0] * 500), **options).json()["id"]
    for index in range(500):
        assert api.get(f"{unsaved}/{session}?property=a[{index}]", **options).status == 200
    options["connection"].close()
    api.stop()
    events = escfs.events(uid=ALICE, event="read")
    assert sum(event["count"] for event in events) == 500 and len(events) < 150
