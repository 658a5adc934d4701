"""Each command against the mock of Pulumi Cloud."""

import json

import pytest
import yaml
from escfs_harness import BASE, ENV, define, secret

ROTATED = """\
values:
  db:
    fn::rotate::echo:
      inputs: {user: app}
      state: {current: %s}
  api:
    fn::rotate::echo:
      inputs: {user: api}
"""


def printed(esc, *arguments):
    return json.loads(esc("env", *arguments, "--output", "json").stdout)


def test_open_takes_one_session(esc, cloud):
    cloud.put(BASE, define(db={"host": "h", "password": secret("overridden")}))
    cloud.put(ENV, define("lib/base", db={"password": secret("pw")}, none=None, list=[1, True]))
    assert esc.values(ENV) == {
        "db": {"host": "h", "password": "pw"},
        "none": None,
        "list": [1, True],
    }
    assert [it.query for it in cloud.matching("POST")] == [{"duration": "2h0m0s"}]
    assert cloud.count("/open/") == 1
    detailed = esc("open", ENV, "db.password", "-f", "detailed", "-l", "90s").stdout
    assert cloud.matching("POST")[-1].query == {"duration": "0h1m30s"}
    assert "overridden" not in detailed
    assert json.loads(detailed)["secret"] is True
    assert json.loads(detailed)["trace"]["def"]["environment"] == "app/prod"
    assert not esc.store.exists() and not esc.key.exists()


def test_open_keeps_numbers_and_reads_versions(esc, cloud):
    cloud.put(ENV, "values: {big: 123456789012345678901234567890, fine: 1.10}")
    cloud.put(ENV, define(big=1))
    cloud.tag(ENV, "stable", 2)
    assert esc("open", f"{ENV}@stable", "big").stdout == "123456789012345678901234567890\n"
    assert esc("open", f"{ENV}@2", "fine").stdout == "1.10\n"
    assert esc.values(f"{ENV}@1") == {}
    assert f"{ENV}@beta does not exist" in esc.fails("open", f"{ENV}@beta")


def test_run_hides_secrets(esc, cloud):
    cloud.put(ENV, define(environmentVariables={"USER": "app", "PASSWORD": secret("hunter2")}))
    assert esc("run", ENV, "--", "sh", "-c", "echo $USER $PASSWORD").stdout == "app [secret]\n"


def test_get_and_diff(esc, cloud):
    cloud.put(ENV, "values:\n  a: 1\n")
    cloud.put(ENV, "values:\n  a: 2\n  pw: {fn::secret: hunter2}\n  live: {fn::open::echo: x}\n")
    shown = esc("env", "get", ENV, "--value", "json").stdout
    assert json.loads(shown) == {"a": 2, "pw": "[secret]", "live": "[unknown]"}
    assert "hunter2" not in esc("env", "get", ENV).stdout
    assert esc("env", "get", ENV, "--show-secrets").stdout.count("hunter2") == 2
    assert "# Defined at\n- app/prod:2:6\n" in esc("env", "get", ENV, "a").stdout
    assert "-  a: 1\n+  a: 2\n" in esc("env", "diff", f"{ENV}@2", "@3").stdout
    assert cloud.count("/open") == 0


def test_a_reader_is_pointed_to_the_definition(esc, cloud):
    cloud.put(ENV, define(a=1)).level = "read"
    assert "--definition shows the text alone" in esc.fails("env", "get", ENV)
    assert esc("env", "get", ENV, "--definition").stdout == define(a=1)


def test_set_and_rm_keep_other_lines_and_carry_the_precondition(esc, cloud):
    env = cloud.put(ENV, "# mine\nvalues:\n\n  a:   1 # one\n  b: 2\n")
    etag = env.headers["ETag"]
    esc("env", "set", ENV, "c.d", "[1, 2]")
    esc("env", "rm", ENV, "b")
    assert env.text() == "# mine\nvalues:\n\n  a:   1 # one\n  c:\n    d: [1, 2]\n"
    assert cloud.matching("PATCH")[0].headers["If-Match"] == etag


@pytest.mark.parametrize("text", ["hunter2", "pa$s$", "a$$b", "${a}", "42", "two\nlines\n"])
def test_secrets_are_exact(esc, cloud, text):
    env = cloud.put(ENV, "values:\n  other: {fn::secret: kept}\n")
    esc("env", "set", ENV, "pw", "--secret", "--", text)
    assert esc.values(ENV) == {"other": "kept", "pw": text}
    assert env.text().count("ciphertext") == 2
    clear = esc("env", "get", ENV, "--definition", "--show-secrets").stdout
    assert "ciphertext" not in clear
    esc.init("myorg/app/copy", clear)
    assert esc.values("myorg/app/copy")["pw"] == text
    here = {"ESCFS_STORE": esc.store}
    esc.init(ENV, clear, env=here)
    assert esc.values(ENV, env=here)["pw"] == text


def test_a_secret_stays_one_and_must_be_text(esc, cloud):
    cloud.put(BASE, define(inherited=secret("old")))
    env = cloud.put(ENV, "imports: [lib/base]\nvalues:\n  own: {fn::secret: old}\n")
    esc("env", "set", ENV, "own", "first")
    esc("env", "set", ENV, "inherited", "second")
    assert esc.values(ENV) == {"own": "first", "inherited": "second"}
    assert "first" not in env.text() and "second" not in env.text()
    assert "UTF-8" in esc.fails("env", "set", ENV, "k", "--secret", "-f", "-", stdin=b"\xff")
    assert "UTF-8" in esc.fails("env", "encrypt", ENV, "-f", "-", stdin=b"\xff")


def test_encrypt(esc, cloud):
    cloud.put(ENV)
    snippet = esc("env", "encrypt", ENV, stdin="hunter2\n").stdout
    esc.edit(ENV, f"values:\n  pw: {snippet}")
    assert esc.values(ENV) == {"pw": "hunter2"}


def test_init(esc, cloud):
    assert esc.init(ENV, define(a=1)).stdout == f"Environment created: {ENV}\n"
    assert cloud.environments[ENV].texts == ["", define(a=1)]
    assert "already exists" in esc.fails("env", "init", ENV)
    assert "has no org other" in esc.fails("env", "init", "other/app/prod")
    bad = esc.write("bad.yaml", "values:\n  a: ${nothing}\n")
    assert 'bad.yaml:2:6: error: unknown property "nothing"' in esc.fails(
        "env", "init", BASE, "-f", bad
    )
    assert BASE not in cloud.environments


def test_edit(esc, cloud):
    env = cloud.put(ENV, "values:\n  a: old\n  pw: {fn::secret: old}\n")
    esc("env", "edit", ENV, "--editor", "sed -i s/old/new/", "--show-secrets")
    assert esc.values(ENV) == {"a": "new", "pw": "new"}
    assert "unknown function" in esc.edit(ENV, "values: {a: {fn::odd: 1}}", status=1).stderr
    assert "is empty" in esc.edit(ENV, "", status=1).stderr
    assert len(env.texts) == 3


def test_import_and_provider(esc, cloud):
    esc("env", "import", ENV, esc.write("app.env", "PASSWORD='pa$s'\n"))
    esc("env", "import", ENV, esc.write("more.env", "TOKEN='t$$'\n"))
    assert esc.values(ENV) == {"environmentVariables": {"PASSWORD": "pa$s", "TOKEN": "t$$"}}
    esc("env", "provider", "aws-login", "static", ENV, "AKIA", "hunter2")
    login = yaml.safe_load(cloud.environments[ENV].text())["values"]["aws"]["login"]
    assert "ciphertext" in login["fn::open::aws-login"]["static"]["secretAccessKey"]["fn::secret"]
    assert "could not log in" in esc.fails("open", ENV)


def test_ls_reads_every_page(esc, cloud):
    names = ["myorg/app-2/a", "myorg/app/z", "alice/home/x", "myorg/app/a", "acme/b/c"]
    for name in names:
        cloud.put(name)
    assert esc.names() == ["home/x", "acme/b/c", "myorg/app/a", "myorg/app/z", "myorg/app-2/a"]
    assert cloud.count("GET /api/esc/environments") == 3
    assert esc.names("-o", "myorg", "-p", "app") == ["myorg/app/a", "myorg/app/z"]


def test_short_references(esc, cloud):
    cloud.put("alice/app/prod", define(org="alice"))
    cloud.put(ENV, define(org="myorg"))
    cloud.put("myorg/default/old", define(org="legacy"))
    assert esc.values("app/prod") == {"org": "alice"}
    assert esc.values("myorg/old") == {"org": "legacy"}
    assert "created: myorg/default/new" in esc("env", "init", "myorg/new").stdout
    assert "created: alice/web/new" in esc("env", "init", "web/new").stdout
    cloud.default_org = "myorg"
    assert esc.values("app/prod") == {"org": "myorg"}
    before = cloud.count()
    assert "invalid project name" in esc.fails("open", "a b/c")
    assert cloud.count() == before


def test_clone_settings_and_rm(esc, cloud):
    cloud.put(ENV, define(a=1))
    cloud.put(ENV, define(a=secret("pw")))
    cloud.tag(ENV, "stable", 2)
    esc("env", "clone", ENV, "web/copy", "--preserve-history", "--preserve-rev-tags")
    assert esc.values("myorg/web/copy") == {"a": "pw"}
    assert esc.values("myorg/web/copy@stable") == {"a": 1}
    assert "already exists" in esc.fails("env", "clone", ENV, "web/copy")
    assert "one org" in esc.fails("env", "clone", ENV, "alice/web/copy")
    esc("env", "settings", "set", ENV, "deletion-protected", "true")
    assert esc("env", "settings", "get", ENV).stdout == "deletion-protected true\n"
    assert "protected" in esc.fails("env", "rm", ENV, "--yes")
    esc("env", "settings", "set", ENV, "deletion-protected", "false")
    esc("env", "rm", ENV, stdin=f"{ENV}\n")
    assert list(cloud.environments) == ["myorg/web/copy"]


def test_environment_tags(esc, cloud):
    cloud.put(ENV)
    for name in ("team", "a/b c?", "..", "zone", "team"):
        shown = esc("env", "tag", ENV, name, f"of {name} {cloud.count('PATCH')}", "--utc").stdout
    assert shown.endswith(".25 +0000 UTC by Alice Liddell <alice>\n")
    assert cloud.count("PATCH") == 1
    esc("env", "tag", "mv", ENV, "zone", "area")
    esc("env", "tag", "rm", ENV, "a/b c?")
    listed = {it["name"]: it["value"] for it in printed(esc, "tag", "ls", ENV)["tags"]}
    assert listed == {"..": "of .. 0", "area": "of zone 0", "team": "of team 0"}
    assert "no environment tag" in esc.fails("env", "tag", "rm", ENV, "zone")
    assert "needs a name and a value" in esc.fails("env", "tag", ENV, "team", "")


def test_versions(esc, cloud):
    cloud.login, cloud.full_name = "root", "Someone Else"
    for number in range(2, 7):
        cloud.put(ENV, define(number=number))
    for tag, *target in (["a", "@2"], ["b"], ["c", "@a"], ["b", "@4"], ["z", "3"]):
        esc.tag(f"{ENV}@{tag}", *target)
    esc.tag("rm", f"{ENV}@z")
    assert "@b (revision 4)" in esc.fails("env", "version", "retract", f"{ENV}@b")
    esc("env", "version", "retract", f"{ENV}@b", "--reason", "leaked", "--replace-with", "@3")
    tags = printed(esc, "version", "tag", "ls", ENV)["tags"]
    assert {it["name"]: it["revision"] for it in tags} == {"a": 2, "b": 3, "c": 2, "latest": 6}
    history = printed(esc, "version", "history", ENV)["revisions"]
    assert [it["number"] for it in history] == [6, 5, 4, 3, 2, 1]
    assert (history[0]["creatorLogin"], history[0]["creatorName"]) == ("root", "Someone Else")
    assert history[2]["retracted"]["reason"] == "leaked"
    assert "retracted" in esc.fails("open", f"{ENV}@4")
    assert "has no tag" in esc.fails("env", "version", "tag", "rm", f"{ENV}@z")
    assert "@9 does not exist" in esc.fails("env", "version", "tag", f"{ENV}@a", "@9")
    assert "latest" in esc.fails("env", "version", "tag", f"{ENV}@latest", "@2")

    esc("env", "version", "rollback", f"{ENV}@a")
    assert esc.values(f"{ENV}@7") == {"number": 2}
    esc("env", "version", "retract", ENV, "--before", "@6", "--replace-with", "@6")
    env = cloud.environments[ENV]
    assert ["retracted" in it for it in env.revisions] == [True] * 5 + [False] * 2
    assert env.number("a") == 6


def test_referrers(esc, cloud):
    cloud.put(BASE)
    cloud.put("myorg/app/z", define("lib/base@1"))
    cloud.put(ENV, define("lib/base"))
    cloud.put(ENV, define("lib/base"))

    def referrers(*flags):
        listed = printed(esc, "referrer", "list", BASE, *flags)["referrers"].items()
        return [(pin, *it["environment"].values()) for pin, items in listed for it in items]

    assert referrers() == [("latest", "app", "prod", 3), ("1", "app", "z", 2)]
    assert referrers("--all-revisions")[0] == ("latest", "app", "prod", 2)


def test_rotate(esc, cloud):
    cloud.put(ENV, ROTATED % "one")
    assert esc("env", "rotate", ENV, "db").stdout.endswith("New revision '3' was created.\n")
    cloud.failing_rotators["api"] = "no\n\x1b[2Jroute"
    assert "Path: api, error: no ?[2Jroute\n" in esc("env", "rotate", ENV, status=1).stdout
    assert "no rotator at x" in esc.fails("env", "rotate", ENV, "x")
    assert "has no --revoke" in esc.fails("env", "rotate", ENV, "--revoke")


def test_a_rotator_keeps_its_state(esc, cloud):
    cloud.put(ENV, ROTATED % "old")
    env = cloud.put(ENV, ROTATED % "new")
    assert "keeps its stored state" in esc("env", "version", "rollback", f"{ENV}@2").stderr
    esc.edit(ENV, ROTATED % "other")
    assert env.texts[-2:] == [ROTATED % "new"] * 2
    assert all(it.headers["If-Match"] for it in cloud.matching("PATCH"))
    esc("env", "version", "rollback", f"{ENV}@2", "--replace-state")
    assert env.text() == ROTATED % "old"


def test_schedules(esc, cloud):
    env = cloud.put(ENV, ROTATED % "one")
    assert printed(esc, "schedule", "list", ENV) == {"schedules": []}
    name = esc("env", "schedule", "new", ENV, "--cron", "0 3 * * *").stdout.split()[2]
    assert printed(esc, "schedule", "list", ENV)["schedules"][0]["schedule"] == "0 3 * * *"
    esc("env", "schedule", "edit", ENV, name, "--once", "2033-01-02T04:00:00+01:00")
    env.runs = [
        {"id": "b", "executed": "2025-01-02 03:00:00.000", "version": 3, "result": "failed"},
        {"id": "a", "executed": "2025-01-01 03:00:00.000", "version": 2, "result": "succeeded"},
    ]
    shown = printed(esc, "schedule", "get", ENV, name, "--utc")
    assert shown["schedule"] == shown["nextExecution"] == "2033-01-02T03:00:00Z"
    assert shown["lastExecuted"] == "2025-01-02T03:00:00Z"
    runs = printed(esc, "schedule", "history", ENV, name)["events"]
    assert [(it["id"], it["result"]) for it in runs] == [("b", "failed"), ("a", "succeeded")]
    esc("env", "schedule", "rm", ENV, name, "--yes")
    assert "has no schedule" in esc.fails("env", "schedule", "get", ENV, name)


def test_audit(esc, cloud):
    esc.init(ENV, define(a=1))
    esc("env", "init", BASE)
    cloud.record("member-added", "Added a member")
    cloud.record("environment-unauthorized-open", "Refused an open")
    esc.values(ENV)
    assert [(it["event"], it["outcome"], it["path"]) for it in esc.events(ENV)] == [
        ("environment-created", "ok", ENV),
        ("environment-updated", "ok", ENV),
        ("environment-unauthorized-open", "denied", "myorg"),
        ("environment-open", "ok", ENV),
    ]
    assert esc.events("myorg/", path=BASE)[0]["detail"] == f"alice: Created environment {BASE}."
    assert esc("audit", "myorg/", "--since", "1h").stdout == ""
    assert esc.events(ENV, "--user", "alice") == esc.events(ENV)
    assert esc.events(ENV, "--user", "root") == []
    assert [it["event"] for it in esc.events(ENV, "--event", "save")] == ["environment-updated"]


@pytest.mark.parametrize(
    "command", [("env", "access", ENV), ("env", "flush", ENV), ("audit", "verify")]
)
def test_what_the_api_lacks_is_refused(esc, cloud, command):
    cloud.put(ENV)
    assert "needs a store of escfs" in esc.fails(*command)
