"""The standard routes of `escfs serve`, behind a proxy that hides what it is."""

import json

import pytest
from api_server import Server
from cloud_mock import CloudHandler
from escfs_harness import BASE, ENV, define, secret
from mock_server import Reply


@pytest.fixture
def remote(escfs, serve):
    """Runs a command through the proxy. `escfs` itself uses the server's store."""
    server = Server(escfs)

    def forward(request):
        assert request.path.startswith(("/api/esc/", "/api/user", "/api/orgs/"))
        headers = dict(request.headers)
        answer = server.request(
            request.method, request.target, request.body, token=None, headers=headers
        )
        hidden = ("escfs-protocol", "content-length")
        kept = {name: value for name, value in answer.headers.items() if name.lower() not in hidden}
        return Reply(answer.status, answer.body, kept)

    proxy = serve(forward)
    proxy.RequestHandlerClass = CloudHandler
    variables = {"ESCFS_STORE": proxy.url, "PULUMI_ACCESS_TOKEN": server.token}
    return lambda *arguments, **options: escfs(*arguments, env=variables, **options)


def assert_alike(escfs, remote, *commands):
    for command in commands:
        assert remote(*command.split()).stdout == escfs(*command.split()).stdout, command


def test_definitions_and_values(escfs, remote):
    remote("env", "init", BASE, "-f", "-", stdin=define(db={"host": "h", "pw": secret("old")}))
    remote("env", "init", ENV, "-f", "-", stdin="imports: [lib/base]\nvalues:\n  n: 1.5\n")
    remote("env", "set", ENV, "db.pw", "a$$b${c}", "--secret")
    remote("env", "set", ENV, "db.other", "pa$s$", "--secret")
    sealed = escfs("env", "encrypt", ENV, stdin="x$$").stdout
    remote("env", "set", ENV, "pasted", sealed)
    remote("env", "clone", ENV, "copy")
    remote("env", "rm", ENV, "n")
    db = {"host": "h", "pw": "a$$b${c}", "other": "pa$s$"}
    assert escfs.values(ENV) == {"db": db, "pasted": "x$$"}
    assert_alike(
        escfs,
        remote,
        "env ls",
        f"open {ENV}",
        f"open {ENV}@2 -f yaml",
        f"env get {ENV}",
        f"env get {ENV} --show-secrets",
        f"env diff {ENV} myorg/app/copy",
        f"env referrer list {BASE} --all-revisions",
    )
    failed = remote("env", "edit", ENV, "-f", "-", stdin="values:\n  a: ${b}\n", status=1)
    assert ':2:6: error: unknown property "b"' in failed.stderr


def test_versions_tags_and_settings(escfs, remote):
    remote("env", "init", ENV)
    for number in (2, 3, 4):
        remote("env", "set", ENV, "number", str(number))
    for command in (
        f"version tag {ENV}@stable @2",
        f"version tag {ENV}@stable @3",
        f"version tag {ENV}@gone",
        f"version tag rm {ENV}@gone",
        f"version retract {ENV}@stable --reason leaked --replace-with @2",
        f"version rollback {ENV}@stable",
        f"tag {ENV} team web",
        f"tag {ENV} team ops",
        f"tag mv {ENV} team a/b",
        f"settings set {ENV} deletion-protected true",
    ):
        remote("env", *command.split())
    assert escfs.values(ENV) == {"number": 2}
    assert_alike(
        escfs,
        remote,
        f"env version history {ENV} --output json",
        f"env version tag ls {ENV} --output json",
        f"env tag ls {ENV} --output json",
        f"env settings get {ENV}",
    )
    events = json.loads(remote("audit", ENV, "--output", "json").stdout)["events"]
    assert {"environment-created", "environment-updated"} <= {
        it["event"] for it in events if it["path"] == ENV
    }
    assert "protect" in remote("env", "rm", ENV, "--yes", status=1).stderr
    remote("env", "settings", "set", ENV, "deletion-protected", "false")
    remote("env", "rm", ENV, "--yes")
    assert escfs.names() == []


def test_rotation_and_schedules(escfs, remote):
    remote("env", "init", ENV, "-f", "-", stdin=define(pw={"fn::rotate::password": {"inputs": {}}}))
    assert "New revision '3'" in remote("env", "rotate", ENV).stdout
    name = remote("env", "schedule", "new", ENV, "--cron", "0 3 1 1 *").stdout.split()[2]
    assert_alike(escfs, remote, f"open {ENV}", f"env schedule list {ENV}")
    remote("env", "schedule", "edit", ENV, name, "--once", "2099-01-02T03:00:00Z")
    assert_alike(escfs, remote, f"env schedule get {ENV} {name}")
    remote("env", "schedule", "rm", ENV, name, "--yes")
    assert escfs("env", "schedule", "list", ENV).stdout == ""
