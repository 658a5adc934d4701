"""What a server refuses to read, and what it keeps to itself."""

import pytest
from escfs_harness import ALICE, BASE, BOB, ENV, define, secret
from rpc_support import PREFIX, ask, encode, post


def acl(*entries):
    permissions = {"mode": 0o750, "acl": {"entries": list(entries)}}
    return {"name": ENV, "permissions": permissions}


def applying(*names):
    return {"items": [{"name": name, "text": define(a=2)} for name in names]}


NOT_JSON = [b"", b"de", b"{", b"{}}", b"{} x", b'{"name"}', b"{1:1}", b'{"name":"a}', b'{"a":01}']
NOT_JSON += [b'{"name":"a",}', b'{"name":"\\x"}', b'{"name":"\0"}', b"[" * 1_000_000]
MALFORMED = [
    *(("exists", body, "is not JSON") for body in NOT_JSON),
    ("exists", b"[]", "wrong type"),
    ("exists", b'{"name":"\xff"}', "not UTF-8"),
    ("exists", b'{"name":"","name":""}', "twice"),
    ("exists", b'{"name":"","n\\u0061me":""}', "twice"),
    ("exists", b'{"name":{"base64":"","base64":""}}', "twice"),
    ("exists", {"name": {"base64": "", "other": 1}}, "does not know"),
    ("exists", {"name": {"base64": "?"}}, "not base64"),
    ("exists", {"name": None}, '"name" has the wrong type'),
    ("exists", b'{"a":' + b"[" * 200 + b"]" * 200 + b"}", "does not know"),
    ("exists", b'{"a":' + b"[" * 100_000 + b"]" * 100_000 + b"}", "nested too deeply"),
    ("exists", b'{"a":[' + b"0," * 1_000_000 + b"0]}", "too many values"),
    ("definition", {"name": ENV, "decrypt": 1}, '"decrypt" has the wrong type'),
    *(("read-audit", {"since": odd}, "wrong type") for odd in (1.5, 1e30, "", "-", "1 ", True)),
    *(("read-audit", {"since": big}, "out of range") for big in (2**64 + 1, str(2**64 + 1))),
    ("exists", {"name": 1}, '"name" has the wrong type'),
    ("exists", {"name": "myorg/../x"}, "not a valid name"),
    ("exists", {"name": ENV + "\0"}, "not a valid name"),
    ("remove", {"name": ENV, "dry_run": True}, "does not know"),
    ("open", {"name": ENV, "uid": 0}, "does not know"),
    ("open", {"name": ENV, "version": "0"}, "not a valid version"),
    ("open", {"name": ENV, "lifetime": -1}, "out of range"),
    ("describe", {"name": ENV, "rights": 8}, "out of range"),
    ("save", {"name": ENV}, '"definition" is missing'),
    ("save", {"name": ENV, "definition": {"base": {"id": "short"}}}, "not an id"),
    ("label", {"name": ENV, "to": "a\0b", "value": "c"}, "holds a NUL"),
    ("change-access", {"name": ENV, "mode": 0o4755}, "out of range"),
    ("change-access", {"name": ENV, "user": "4294967295"}, "not name an account"),
    ("change-access", acl({"user": "a\nb"}), "not name an account"),
    ("change-access", acl({"rights": 7}), "not name an account"),
    ("change-access", acl({"user": "1", "rights": 8}), "out of range"),
    ("change-access", acl({"user": "root"}, {"user": "0"}), "an account twice"),
    ("change-access", acl(*({"user": str(uid)} for uid in range(129))), "too many"),
    ("change-access", {"name": ENV, "steps": [{"rights": 8}]}, "out of range"),
    ("edit", {"name": ENV, "steps": [{"kind": "import", "rules": [{}]}]}, '"glob" is missing'),
    ("save", {"name": ENV, "definition": {"authorship": 1}}, "does not know"),
    ("rotate-oidc", {"how": "gently"}, "none of its choices"),
    ("new-token", {"name": "a", "groups": []}, "too few"),
    ("new-token", {"name": "a", "groups": ["0"] * 100_000}, "one account too many"),
]
# These are well formed, and the operation itself refuses them.
INVALID = [
    ("remove", {"name": "myorg/app"}, "does not name an environment"),
    ("clone", {"from": ENV, "to": "myorg/new"}, "does not name an environment"),
    ("create", {"name": "other", "definition": {"text": define(a=1)}}, "only an environment"),
    ("apply", applying(ENV, ENV), "a name twice"),
    ("apply", applying(ENV, "other/app/prod"), "not in one org"),
    ("apply", applying("myorg/new"), "does not name an environment"),
    ("edit", {"name": ENV, "steps": [{"text": "1"}]}, "the path is empty"),
    ("edit", {"name": ENV, "steps": [{"kind": "remove"}]}, "the path is empty"),
    ("edit", {"name": ENV, "steps": [{"kind": "block", "text": "{a: 1}"}]}, "the path is empty"),
    ("label", {"name": ENV, "to": "a"}, "does not set, rename or remove"),
    ("label", {"name": ENV}, "does not set, rename or remove"),
    ("change-schedule", {"name": ENV}, "neither an id nor a timing"),
    ("pause-schedule", {"name": ENV}, "id is missing"),
    ("read-audit", {"cursor": "meta"}, "not one of the audit log"),
    ("new-token", {}, "name is missing"),
    ("remove-token", {}, "name is missing"),
]


def test_a_malformed_request_is_refused_and_changes_nothing(escfs, api):
    escfs.init(ENV, define(a=1))
    assert ask(api, "exists", name=ENV) == {"outcome": "ok", "exists": True}
    before = escfs.contents()
    for operation, body, cause in MALFORMED:
        answer = post(api, operation, body)
        assert answer.status == 400 and cause in answer.json()["message"], (operation, cause)
    for operation, members, cause in INVALID:
        reply = ask(api, operation, **members)
        assert reply["outcome"] == "EINVAL" and cause in reply["message"], (operation, cause)
    assert ask(api, "edit", name=ENV, steps=[{"path": "a"}] * 10_001)["outcome"] == "E2BIG"
    assert ask(api, "remove-empty", name="")["outcome"] == "EPERM"
    assert escfs.contents() == before


def test_only_a_post_by_one_who_has_logged_in_finds_an_operation(api):
    assert post(api, "list", {}, token=None).status == 401
    assert api.request("GET", PREFIX + "list", encode({})).status == 404
    assert {post(api, name, {}).status for name in ("", "nope", "list/list")} == {404}


@pytest.fixture
def shared(escfs):
    """Alice may open ENV, and not what it imports."""
    escfs.init(BASE, "# private remark\n" + define(shown=secret("lent"), hidden="buried"))
    escfs.init(ENV, define("lib/base", hidden="cover"))
    escfs.tag(f"{BASE}@stable")
    escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")


def test_a_consumer_is_sent_the_result_and_nothing_behind_it(api, shared):
    for operation in ("open", "check"):
        sent = post(api, operation, {"name": ENV}, api.new_token(ALICE)).body
        assert b"lent" in sent and b"buried" not in sent and b"remark" not in sent


def test_a_record_shows_no_more_than_its_policy_allows(api, shared):
    alice = api.new_token(ALICE)
    for name in (BASE, "myorg/lib/none"):
        assert ask(api, "outline", alice, name=name) == {"outcome": "ok"}
    outside = ask(api, "describe", alice, name=BASE)["outline"]
    assert (outside["latest"], outside["tags"], outside["id"]) == (0, [], "\0" * 16)
    outline = ask(api, "outline", name=BASE)["outline"]
    assert set(outline) == {"id", "created", "modified", "flushed", "latest", "tags", "retractions"}
    assert (outline["latest"], outline["tags"][0]["name"]) == (2, "stable")


def test_a_change_of_access_is_for_the_admin(api, shared):
    change = {"name": BASE, "mode": 0o755, "steps": [{"tag": "other", "rights": 5}]}
    assert ask(api, "change-access", api.new_token(BOB), **change)["outcome"] == "EPERM"
    assert ask(api, "change-access", **change)["outcome"] == "ok"


def test_an_edit_tells_nothing_to_one_who_may_not_save(api, shared):
    alice = api.new_token(ALICE)
    for step in {"kind": "remove", "path": "none"}, {"path": "hidden.below", "text": "1"}:
        reply = ask(api, "edit", alice, name=ENV, steps=[step])
        assert (reply["outcome"], set(reply)) == ("EACCES", {"outcome", "message"})


def test_arguments_in_a_query_are_refused(api):
    answer = post(api, "exists?name=myorg/app/missing", {})
    assert answer.status == 400 and "in the body" in answer.text


def test_the_manuals_step_of_an_edit(escfs, api):
    escfs.init(ENV, define(a=1))
    step = {"kind": "set", "path": "db.port", "text": "5432"}
    step |= {"secrecy": "as-before", "form": "typed"}
    assert ask(api, "edit", name=ENV, steps=[step])["outcome"] == "ok"
    assert escfs.values(ENV) == {"a": 1, "db": {"port": 5432}}
