"""No route answers a question other than the one that it was asked."""

import pytest
from escfs_harness import define
from rest_support import ALL, AUDIT, ORG, PROD, YEARLY

ROUTES = [
    ("POST", f"{ORG}/yaml/open", "values: {}"),
    ("POST", f"{ORG}/yaml/check", "values: {}"),
    ("POST", ORG, {"project": "app", "name": "new"}),
    ("PATCH", PROD, define(a=2)),
    ("DELETE", PROD, None),
    ("POST", f"{PROD}/clone", {"name": "copy"}),
    ("POST", f"{PROD}/open", None),
    ("POST", f"{PROD}/versions/2/open", None),
    ("POST", f"{PROD}/check", None),
    ("POST", f"{PROD}/rotate", {}),
    ("POST", f"{PROD}/schedules", YEARLY),
    ("POST", f"{PROD}/tags", {"name": "a", "value": "b"}),
    ("POST", f"{PROD}/versions/tags", {"name": "stable"}),
    ("POST", f"{PROD}/versions/1/retract", {}),
    ("PATCH", f"{PROD}/settings", {"deletionProtected": True}),
    *(("GET", path, None) for path in (ALL, ORG, PROD, AUDIT)),
    *(("GET", f"{PROD}/{path}", None) for path in ("decrypt", "versions", "tags", "referrers")),
]


@pytest.fixture
def prod(rest):
    rest.create(PROD, define(a=1))
    return rest


def test_an_unknown_parameter_or_member_is_refused_by_name(escfs, prod):
    before = escfs.contents()
    for method, path, body in [*ROUTES, ("GET", prod.open(PROD), None)]:
        for name in "environmentOverrides", "revision":
            assert name in prod.refusal(method, f"{path}?{name}=1", body), path
        if isinstance(body, dict):
            assert "dryRun" in prod.refusal(method, path, {**body, "dryRun": True}), path
    assert escfs.contents() == before


def test_what_is_known_elsewhere_or_given_twice_is_refused(escfs, prod):
    prod("POST", f"{PROD}/tags", {"name": "a", "value": "b"})
    before = escfs.contents()
    for method, target, body in [
        ("POST", f"{PROD}/open?property=a", None),
        ("POST", f"{PROD}/open?duration=1h&duration=1s", None),
        ("POST", f"{PROD}/check", define(a=2)),
        ("GET", f"{PROD}?showSecrets=true", None),
        ("GET", f"{ORG}?organization=other", None),
        ("POST", f"{PROD}/clone", {"name": "one", "Name": "two"}),
        ("PATCH", f"{PROD}/tags/a", {"newTag": {"valeu": "c"}}),
    ]:
        prod.refusal(method, target, body)
    assert "if-match" in prod.refusal("DELETE", PROD, headers={"If-Match": '"stale"'})
    prod.refusal("PATCH", PROD, define(a=2), headers={"If-None-Match": "*"})
    assert escfs.contents() == before


def test_what_asks_for_nothing_is_let_through(prod):
    assert prod.values(PROD, "?environmentOverrides=&duration=1h&duration=1h&_=17", "{}") == {
        "a": 1
    }
    prod.get(f"{PROD}/referrers?latestStackVersionOnly=true")
    assert prod.get(f"{ORG}?organization=myorg")["environments"]
    prod("POST", f"{PROD}/clone", {"name": "copy", "later": False, "other": None, "list": []})


def test_an_empty_session_ends_with_a_newline(rest):
    rest.create(PROD)
    assert rest("GET", rest.open(PROD)).text == "{}\n"


def test_bytes_that_json_cannot_carry_are_refused(rest):
    definition = define(text="a", db={"key": {"fn::fromBase64": "/wA="}})
    rest.create(PROD, definition)
    session = rest.open(PROD)
    for method, target, body in [
        ("GET", session, None),
        ("GET", f"{session}?property=db", None),
        ("GET", rest.open(f"{ORG}/yaml", body=definition), None),
        ("POST", f"{PROD}/check", None),
        ("POST", f"{ORG}/yaml/check", definition),
    ]:
        message = rest.refusal(method, target, body)
        assert "db.key" in message and "fn::toBase64" in message
    assert rest.get(f"{session}?property=text")["value"] == "a"
