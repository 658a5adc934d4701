"""The level that each route takes, and what a consumer is shown."""

import pytest
import shapes
from rest_support import ALL, AUDIT, LIB, ORG, PASSWORD, PROD, YEARLY, values

from escfs_harness import ALICE, BOB, ENV, TEAM, define, secret

# A server on etcd hears of the command's changes a moment after they are made.
pytestmark = pytest.mark.embedded

LEVELS = ("-", "r", "rx", "rwx", "admin")


def requests(schedule):
    """By the level that they take. In this order, each succeeds."""
    schedule = f"/schedules/{schedule}"
    readable = ["", "/versions/2", "/versions", "/versions/tags", "/versions/2/tags", "/tags"]
    readable += ["/versions/tags/latest", "/tags/team", "/settings", "/rotate/history"]
    readable += ["/referrers", "/versions/2/referrers", "/schedules"]
    readable += [schedule, schedule + "/history"]
    return {
        "r": [("HEAD", ""), *(("GET", path) for path in readable)],
        "rx": [("POST", at + verb) for at in ("", "/versions/2") for verb in ("/open", "/check")],
        "rwx": [
            ("GET", "/decrypt"),
            ("GET", "/versions/2/decrypt"),
            ("PATCH", "", define(a=PASSWORD)),
            ("POST", "/clone", {"name": "copy"}),
            ("POST", "/versions/1/retract", {}),
            ("POST", "/versions/tags", {"name": "new"}),
            ("PATCH", "/versions/tags/new", {"revision": 2}),
            ("DELETE", "/versions/tags/new"),
            ("POST", "/tags", {"name": "new", "value": "a"}),
            ("PATCH", "/tags/new", {"newTag": {"value": "b"}}),
            ("DELETE", "/tags/new"),
            ("POST", "/rotate", {}),
            ("PATCH", schedule, YEARLY),
            ("POST", schedule + "/pause"),
            ("POST", schedule + "/resume"),
            ("DELETE", schedule),
            ("POST", "/schedules", YEARLY),
        ],
        "admin": [("PATCH", "/settings", {"deletionProtected": False}), ("DELETE", "")],
    }


def test_each_route_is_refused_below_its_level_and_served_at_it(rest):
    rest.create(PROD, define(a=PASSWORD))
    rest("POST", PROD + "/tags", {"name": "team", "value": "a"})
    rest.share(ORG + "/app", f"u:{ALICE}:rwx")
    table = requests(rest("POST", PROD + "/schedules", YEARLY).json()["id"])
    alice = rest.as_user(ALICE)
    for held, level in enumerate(LEVELS):
        if level != "admin":
            rest.share(PROD, f"u:{ALICE}:{level}")
        for needed in LEVELS[held + 1 :]:
            for method, path, *body in table[needed]:
                alice(method, PROD + path, *body, status=403)
        for method, path, *body in table.get(level, ()):
            (rest if level == "admin" else alice)(method, PROD + path, *body)

    tried = [shapes.route_of(it[0], PROD + it[1]) for each in table.values() for it in each]
    elsewhere = [("GET", "/api/user"), ("GET", ALL), ("POST", ORG), ("GET", AUDIT)]
    elsewhere += [("GET", PROD + "/open/id"), ("GET", PROD + "/open/id?property=")]
    tried += [shapes.route_of(*it) for it in elsewhere]
    assert [route[:2] for route in shapes.ROUTES if route not in tried] == []


def test_the_routes_of_an_org(rest):
    rest.create(PROD)
    alice = rest.as_user(ALICE)
    alice("POST", ORG, {"project": "app", "name": "own"}, 403)
    rest.share(ORG + "/app", f"u:{ALICE}:rwx")
    alice.create(ORG + "/app/own")
    described = [it["description"] for it in alice.get(AUDIT)["auditLogEvents"]]
    assert described == ["myorg/app/own, revision 1: ok"]

    rest.share(ORG, "o::-")
    assert alice.get(ALL) == alice.get(ORG) == {"environments": []}
    alice("GET", ORG + "/app/own", status=403)
    for verb in ("open", "check"):
        alice("POST", f"{ORG}/yaml/{verb}", define(), 403)


def test_a_group_in_the_token_counts(rest):
    rest.create(PROD, define(a=1))
    rest.share(PROD, f"g:{TEAM}:rx")
    assert rest.as_user(ALICE, TEAM).values(PROD) == {"a": 1}
    rest.as_user(BOB)("POST", PROD + "/open", status=403)


def test_a_consumer_is_shown_nothing_that_the_result_hides(rest):
    rest.create(LIB, define(a=secret("hidden-1"), b={"c": "hidden-2"}, d="shown"))
    rest.create(PROD, define("lib/base", a="own", b=None))
    rest.share(PROD, f"u:{ALICE}:rx")
    alice = rest.as_user(ALICE)
    for answer in (alice("GET", alice.open(PROD)), alice("POST", PROD + "/check?showSecrets=true")):
        assert values(answer.json()) == {"a": "own", "b": None, "d": "shown"}
        assert "hidden" not in answer.text
        assert answer.json().get("exprs", {}).keys() <= {"a", "b"}

    rest.create(ORG + "/lib/deep", define(hidden=1))
    rest("PATCH", LIB, define("lib/deep", d="${hidden}"))
    rest("PATCH", ORG + "/lib/deep", define())
    (diagnostic,) = alice.diagnostics("POST", PROD + "/open")
    assert diagnostic["summary"] == "unknown key"
    assert "hidden" not in str(diagnostic)


def test_an_unsaved_definition_takes_open_on_each_import(rest):
    rest.create(LIB, define(a=secret("hunter2")))
    rest.create(PROD, define("lib/base"))
    rest.share(PROD, f"u:{ALICE}:rx")
    rest.share(LIB, f"u:{ALICE}:r")
    alice = rest.as_user(ALICE)
    assert alice.values(ORG + "/yaml", body=define("app/prod")) == {"a": "hunter2"}
    for definition in (define("app/prod", "lib/base"), define(a="${environments.lib.base.a}")):
        for verb in ("open", "check", "check?showSecrets=true"):
            (found,) = alice.diagnostics("POST", f"{ORG}/yaml/{verb}", definition)
            assert "without access" in found["summary"]


def test_a_check_hides_secrets_unless_it_is_asked_for_them(rest):
    rest.create(LIB, define(a=secret("hunter2")))
    rest.create(PROD, define("lib/base", b="is ${a}"))
    for path, body in ((PROD + "/check", None), (ORG + "/yaml/check", define("app/prod"))):
        assert values(rest("POST", path, body).json()) == {"a": None, "b": None}
        shown = rest("POST", path + "?showSecrets=true", body).json()
        assert values(shown) == {"a": "hunter2", "b": "is hunter2"}


def test_pasted_ciphertext_is_never_decrypted(rest):
    rest.create(PROD, define(a=secret("hunter2")))
    stored = rest("GET", PROD).text
    found = rest.check(stored, "?showSecrets=true")["properties"]["a"]
    assert (found["value"], found["secret"], found["unknown"]) == (None, True, True)
    assert "decrypt" in rest.diagnostics("POST", ORG + "/yaml/open", stored)[0]["summary"]


def test_an_unsaved_definition_gets_no_token_and_no_limited_plugin(escfs, plugin, request):
    plugin("""echo '{"value": {}}'""")
    limit = "plugins: {plug: {environments: ['*/*/*']}}"
    escfs.write("config/config.yaml", f"issuer: https://id.example.com\n{limit}\n")
    rest = request.getfixturevalue("rest")
    token = {"fn::open::oidc": {"audience": "service", "identityToken": {"version": "v2"}}}
    rest.create(PROD, define(a=token))
    rest.create(LIB, define(a={"fn::open::plug": {}}))
    assert rest.values(PROD)["a"] and rest.values(LIB) == {"a": {}}
    for definition, cause in (
        (define(a=token), "only a saved environment"),
        (define("app/prod"), "only a saved environment"),
        (define(a={"fn::open::plug": {}}), "an unsaved definition"),
    ):
        assert cause in str(rest.diagnostics("POST", ORG + "/yaml/open", definition))


def test_an_unsaved_definition_calls_providers_for_those_who_could_save_it(rest):
    login = {"fn::open::aws-login": {"static": {"accessKeyId": "a", "secretAccessKey": "b"}}}
    calling, result = define(a=[{"fn::toJSON": login}]), '{"accessKeyId":"a","secretAccessKey":"b"}'
    rest.create(PROD, calling)
    rest.share(PROD, f"u:{ALICE}:rx")
    alice = rest.as_user(ALICE)
    assert "wx on myorg" in alice.refusal("POST", ORG + "/yaml/open", calling, 403)
    assert values(alice.check(calling)) == {"a": [None]}
    assert alice.values(ORG + "/yaml", body=define("app/prod")) == {"a": [result]}
    rest.share(ORG, f"u:{ALICE}:rwx")
    assert alice.values(ORG + "/yaml", body=calling) == {"a": [result]}


def test_an_unsaved_definition_is_in_its_imports_logs(rest, escfs):
    rest.create(PROD, define(a=1))
    rest.values(ORG + "/yaml", body=define("app/prod"))
    rest.check(define("app/prod"))
    rest.server.stop()
    found = [(it["event"], it.get("detail", "")) for it in escfs.events(ENV, path="myorg")]
    assert sorted(found) == [("open", "unsaved"), ("open", "unsaved, static"), ("read", "")]


def test_why_a_rotation_failed_is_for_those_who_may_rotate(rest, plugin):
    plugin("echo the admin login is wrong >&2; exit 1")
    rest.create(PROD, define(a={"fn::rotate::plug": {"inputs": {}}}))
    rest.share(PROD, f"u:{ALICE}:rx")
    assert "admin login" in rest("POST", PROD + "/rotate").text
    (event,) = rest.as_user(ALICE).get(PROD + "/rotate/history")["events"]
    assert event["status"] == "failed" and "admin login" not in str(event)
