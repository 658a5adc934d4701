"""The requests that `esc`, `pulumi` and the External Secrets Operator make, in their order."""

import time

import pytest
from rest_support import ALL, LIB, ORG, PASSWORD, PROD, YEARLY, plain, values

from escfs_harness import ENV, define, eventually, secret


@pytest.fixture
def esc(rest):
    labels = {"Accept": "application/vnd.pulumi+8", "Content-Type": "application/json"}
    client = rest.as_agent("esc-cli/1 (0.25.0; linux)", **labels)
    client.create(PROD, define(db={"user": "app", "password": secret("hunter2")}))
    return client


def revision(answer):
    return int(answer.headers["Pulumi-ESC-Revision"])


def test_esc_logs_in_and_works_out_a_reference(esc):
    user = esc.get("/api/user")
    assert user["githubLogin"] and all(it["githubLogin"] for it in user["organizations"])
    esc("GET", "/api/user/organizations/default", status=...)
    for probe in ("app/default/prod", "a/default/prod", "myorg/a%20b/c"):
        esc("GET", f"{ALL}/{probe}", status=404)
    assert revision(esc("GET", PROD)) == 2


def test_esc_init_ls_and_rm(esc):
    assert [it["name"] for it in esc.get(ALL)["environments"]] == ["prod"]
    esc("POST", ORG, {"project": "app", "name": "prod"}, 409)
    esc("POST", ORG, {"project": "lib", "name": "base"})
    assert revision(esc("PATCH", LIB, define(a=1))) == 2
    assert [it["name"] for it in esc.get(ORG)["environments"]] == ["prod", "base"]
    esc("DELETE", LIB)
    esc("DELETE", LIB, status=404)


def test_esc_open_and_run(esc):
    esc("PATCH", PROD, define(lasts="${context.pulumi.openDuration}"))
    assert esc.values(PROD, "?duration=2h0m0s") == {"lasts": "2h0m0s"}
    assert esc.values(PROD + "/versions/2", "?duration=2h0m0s")["db"]["password"] == "hunter2"


def test_esc_get_and_diff(esc):
    stored = esc("GET", PROD + "/versions/latest").text
    assert "ciphertext" in stored and "hunter2" not in stored
    checked = esc.check(stored, "?showSecrets=false")
    password = checked["properties"]["db"]["value"]["password"]
    assert (password["value"], password["secret"], password["unknown"]) == (None, True, True)
    call = checked["exprs"]["db"]["object"]["password"]["builtin"]
    assert (call["name"], list(call["arg"]["object"])) == ("fn::secret", ["ciphertext"])

    decrypted = esc("GET", PROD + "/versions/2/decrypt").text
    assert values(esc.check(decrypted, "?showSecrets=true"))["db"]["password"] == "hunter2"
    assert esc.check(esc("GET", PROD + "/versions/1").text) == {}


def test_esc_set_and_edit(esc):
    read = esc("GET", PROD)
    condition = {"ETag": read.headers["ETag"]}
    esc.check(read.text.replace('"app"', '"web"'))
    saved = esc("PATCH", PROD, read.text.replace('"app"', '"web"'), headers=condition)
    assert (revision(saved), saved.headers["ETag"]) == (3, esc("HEAD", PROD).headers["ETag"])
    assert esc.values(PROD) == {"db": {"user": "web", "password": "hunter2"}}
    assert "changed" in esc.refusal("PATCH", PROD, define(), 409, headers=condition)
    assert esc.diagnostics("PATCH", PROD, define(a="${b}"))
    assert revision(esc("HEAD", PROD)) == 3


def test_esc_rollback_history_and_retract(esc):
    esc("PATCH", PROD, define(a=1))
    assert revision(esc("PATCH", PROD, esc("GET", PROD + "/versions/2").text)) == 4
    assert esc.values(PROD)["db"]["password"] == "hunter2"
    esc("POST", PROD + "/versions/tags", {"name": "stable", "revision": 3})
    esc("POST", PROD + "/versions/3/retract", {"replacement": 4, "reason": "wrong"})
    newest, retracted, *_ = esc.get(PROD + "/versions?before=0&count=500")
    assert (newest["tags"], retracted["retracted"]["replacement"]) == (["latest", "stable"], 4)
    esc("GET", PROD + "/versions/3", status=404)
    esc("POST", PROD + "/versions/3/open", status=404)


def test_esc_tag_and_tag_mv(esc):
    def change(tag, current, status=None, **new):
        body = {"currentTag": {"value": current}, "newTag": {"name": "", "value": "", **new}}
        return esc("PATCH", f"{PROD}/tags/{tag}", body, status).json()

    esc("GET", PROD + "/tags/team", status=404)
    assert esc("POST", PROD + "/tags", {"name": "team", "value": "a"}).json()["value"] == "a"
    esc("POST", PROD + "/tags", {"name": "team", "value": "b"}, 409)
    assert change("team", esc.get(PROD + "/tags/team")["value"], value="b")["value"] == "b"
    change("team", "a", 409, value="c")
    assert {"name": "crew", "value": "b"}.items() < change("team", "b", name="crew").items()
    change("team", "b", 404, value="c")


def test_esc_version_tag(esc):
    tag = PROD + "/versions/tags/stable"
    latest = esc.get(PROD + "/versions/tags/latest")["revision"]
    esc("PATCH", tag, {"revision": latest}, 404)
    esc("POST", PROD + "/versions/tags", {"name": "stable", "revision": latest})
    for taken in ("stable", "latest"):
        esc("POST", PROD + "/versions/tags", {"name": taken, "revision": 1}, 409)
    esc("PATCH", tag, {"revision": 1})
    assert esc.get(tag)["revision"] == 1
    esc("DELETE", tag)
    esc("GET", tag, status=404)


def test_esc_settings(esc):
    esc("PATCH", PROD + "/settings", {"deletionProtected": True})
    esc("PATCH", PROD + "/settings", {})
    assert esc.get(PROD + "/settings") == {"deletionProtected": True}
    assert "protect" in esc.refusal("DELETE", PROD, status=409)
    esc("PATCH", PROD + "/settings", {"deletionProtected": False})
    esc("DELETE", PROD)


def test_esc_rotate(esc, plugin):
    plugin("echo told to fail >&2; exit 1")
    esc("PATCH", PROD, define(a=PASSWORD, b=PASSWORD, c={"fn::rotate::plug": {"inputs": {}}}))
    first = esc("POST", PROD + "/rotate", {"Paths": ["a"]}).json()["secretRotationEvent"]
    assert (first["preRotationRevision"], first["postRotationRevision"]) == (3, 4)
    assert (first["status"], len(first["rotations"])) == ("succeeded", 1)

    second = esc("POST", PROD + "/rotate", {"Paths": None}).json()["secretRotationEvent"]
    outcomes = {it["environmentPath"]: it["status"] for it in second["rotations"]}
    assert outcomes == {"a": "succeeded", "b": "succeeded", "c": "failed"}
    assert "told to fail" in second["errorMessage"]
    assert esc.get(PROD + "/rotate/history") == {"events": [second, first]}
    esc("POST", PROD + "/rotate", {"paths": ["nothing"]}, 400)


def test_esc_schedule(esc):
    esc("PATCH", PROD, define(a=PASSWORD))
    assert esc.get(PROD + "/schedules") == {"schedules": []}
    made = esc("POST", PROD + "/schedules", YEARLY).json()
    assert made["nextExecution"].endswith("-01-01 00:00:00.000")
    assert esc.get(PROD + "/schedules") == {"schedules": [made]}
    esc("POST", PROD + "/schedules", YEARLY, 409)

    path = f"{PROD}/schedules/{made['id']}"
    esc("POST", path + "/pause")
    once = int(time.time()) + 3
    soon = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(once))
    edited = esc("PATCH", path, {"scheduleOnce": soon}).json()
    assert (edited["paused"], edited["nextExecution"]) == (True, "")
    eventually(lambda: time.time() > once + 0.2)
    assert esc.get(path + "/history") == {"scheduleHistoryEvents": []}

    esc("POST", path + "/resume")
    (run,) = eventually(lambda: esc.get(path + "/history")["scheduleHistoryEvents"])
    assert (run["version"], run["result"]) == (4, "succeeded")
    assert (esc.get(path)["paused"], esc.get(path)["lastExecuted"]) == (False, run["executed"])
    esc("DELETE", path)
    esc("GET", path, status=404)


def test_esc_is_told_what_escfs_lacks(esc):
    for method, path, lack in (
        ("GET", PROD + "/hooks", "webhooks"),
        ("POST", PROD + "/hooks/a/ping", "webhooks"),
        ("POST", PROD + "/drafts", "drafts"),
        ("POST", "/api/change-requests/myorg/1/submit", "change requests"),
        ("POST", PROD + "/open/request", "approvals"),
        ("POST", "/api/oauth/token", "token exchange"),
    ):
        assert f"escfs has no {lack}" in esc.refusal(method, path)
    assert "no such route" in esc.refusal("PUT", PROD, status=404)


def test_pulumi_opens_a_stacks_list(esc):
    esc.create(LIB, define(pulumiConfig={"aws:region": "eu-west-1"}))
    stack = '{"imports":["app/prod","lib/base@2"]}'
    assert esc.values(ORG + "/yaml", "?duration=2h0m0s", stack) == {
        "db": {"user": "app", "password": "hunter2"},
        "pulumiConfig": {"aws:region": "eu-west-1"},
    }
    assert values(esc.check(stack))["db"] == {"user": "app", "password": None}


def test_the_external_secrets_operator(esc, escfs):
    eso = esc.as_agent("esc-sdk/go/0.12.4 external-secrets-operator")

    def read(key, status=None):
        session = eso.open(PROD).replace("/open/", "/open//")
        return eso("GET", f"{session}?property={key}", status=status).json()

    assert read("db.password")["value"] == "hunter2"
    assert plain(read("db")) == {"user": "app", "password": "hunter2"}
    read("db.nothing", 404)
    eso("PATCH", PROD, define(**eso.values(PROD), pushed="new"))
    assert read("pushed")["value"] == escfs.values(ENV)["pushed"] == "new"
