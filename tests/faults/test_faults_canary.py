"""A planted secret turns up only where it is asked for, whatever is run and whatever fails.

escfs has no levels of logging: all that it can say, it says here.
"""

import json
import os
import re
import signal
from pathlib import Path

import pytest
from canary import Canary
from escfs_harness import BASE, ENV, define, errno_of, eventually, need_fuse, secret, tool
from mock_server import Reply
from served import Served

pytestmark = pytest.mark.embedded

LOGINS = "myorg/lib/logins"  # never opened
# Whatever escfs starts notes how it was started, and how escfs was, in a file that is searched.
WITNESS = '#!/bin/sh\ncat /proc/$$/cmdline /proc/$PPID/cmdline >>"{directory}/started"\n'
PLUGIN = """env >>"{directory}/started"
request=$(cat)
[ -e "{directory}/failing" ] && echo "$request" >&2 && exit 1
echo '{{"value": {{"current": "{text}"}}}}'
"""


class Tour:
    """Runs commands, and looks for the canary after each."""

    def __init__(self, escfs, upstream):
        need_fuse()
        self.escfs, self.canary, self.driven = escfs, Canary(), set()
        self.is_failing = False
        self.memory = escfs.new_directory()
        tool("mount", "-t", "tmpfs", "-o", "mode=0700", "none", self.memory)
        self.variables = {"XDG_RUNTIME_DIR": self.memory, "TMPDIR": escfs.directory}
        text = self.canary.text
        # The plug-in's own file must not hold it.
        self.script("config/providers/plug", PLUGIN, text=f"{text[:9]}''{text[9:]}")
        self.witness = self.script("witness", 'cat "$1" >/dev/null\n')
        self.vault = upstream(self.answer)

    def script(self, name, body, **fields):
        text = (WITNESS + body).format(directory=self.escfs.directory, **fields)
        path = self.escfs.write(name, text)
        path.chmod(0o755)
        return path

    def answer(self, request):
        if self.is_failing:
            return Reply(400, {"errors": [f"{request.headers['X-Vault-Token']} is no token"]})
        return {"data": {"password": self.canary.text}}

    def fail_providers(self):
        """They repeat their inputs as they do."""
        self.is_failing = True
        self.escfs.write("failing", "")

    def definition(self, **more):
        login = {"address": self.vault.url, "token": "${password}"}
        return define(
            "lib/base",
            url="x:${password}",
            encoded={"fn::toBase64": "${password}"},
            parsed={"fn::fromJSON": secret(json.dumps({"inner": self.canary.text}))},
            plugged={"fn::open::plug": {"token": "${password}", "encoded": "${encoded}"}},
            read={"fn::open::vault-secrets": {"login": login, "read": {"a": {"path": "kv/a"}}}},
            rotated={"fn::rotate::plug": {"inputs": {"token": "${password}"}}},
            environmentVariables={"PASSWORD": "${password}"},
            files={"KEY": "${password}"},
            **more,
        )

    def plant(self):
        self(["env", "init", BASE, "-f", "-"], define(password=secret(self.canary.text)))
        self(["env", "init", ENV, "-f", "-"], self.definition())

    def look(self, *texts):
        assert not [text for text in texts if self.canary.is_in(text)]
        assert self.canary.files_in(self.escfs.directory) == []
        assert self.canary.files_in(self.memory) == []

    def note(self, words):
        self.driven.add(" ".join(map(str, words)))

    def __call__(self, words, stdin="", shows=False, leaves_files=False, status=0, env=None):
        """With providers that fail, any command may."""
        words = words.split() if isinstance(words, str) else words
        self.note(words)
        variables = {**self.variables, **(env or {})}
        done = self.escfs(*words, stdin=stdin, status=None, env=variables)
        assert done.returncode == status or self.is_failing and done.returncode == 1, done.stderr
        assert not shows or done.returncode or self.canary.is_in(done.stdout), words
        for folder in self.memory.iterdir() if leaves_files else ():
            tool("rm", "-r", folder)
        self.look(done.stderr, "" if shows else done.stdout)
        return done.stdout

    def look_at_processes(self, *pids):
        names = "cmdline", "environ"
        self.look(*(Path(f"/proc/{pid}/{name}").read_bytes() for pid in pids for name in names))


@pytest.fixture
def tour(escfs, serve):
    return Tour(escfs, serve)


def read(tour):
    text = tour.canary.text
    for form in "json", "yaml", "detailed", "dotenv", "shell":
        tour(f"open {ENV} --format {form}", shows=True, leaves_files=form in ("dotenv", "shell"))
        tour(f"env get {ENV} --value {form}")
    tour(f"env get {ENV}")
    tour(f"env get {BASE} --definition")
    tour(f"env get {BASE} --show-secrets", shows=True)
    tour(f"env diff {ENV}@1 {ENV}")
    tour(f"env diff {BASE}@1 {BASE} --definition")
    tour(f"env diff {BASE}@1 {BASE} --show-secrets", shows=True)
    tour(["run", ENV, "--", "sh", "-c", f'{tour.witness} "$KEY"; echo "$PASSWORD"; cat "$KEY" >&2'])
    tour(f"run {ENV} -- /nonexistent", status=1)
    tour(f"open {ENV} password.member", status=1)
    tour("eval -", define(a=secret(text)), shows=True)
    tour("eval - --check", define(a=secret(text)))
    tour(["export", ENV, tour.memory / "export"], leaves_files=True)


def write(tour):
    text = tour.canary.text
    tour(f"env set {ENV} more --secret -f -", text)
    tour(f"env set {ENV} password.a[9 --secret -f -", text, status=1)
    tour(f"env import {ENV} - --format dotenv", f"TOKEN={text}\n")
    tour(f"env import {ENV} - --format dotenv --dry-run", f"OTHER={text}\n")
    for form, broken in (
        ("dotenv", f'A="{text}\n'),
        ("json", f'{{"a": {text}}}'),
        ("yaml", f"a: {text}: b"),
    ):
        tour(f"env import {ENV} - --format {form}", broken, status=1)
    tour(f"env encrypt {ENV}", text)
    tour(f"env edit {ENV} --show-secrets --editor {tour.witness}")
    schema = {"type": "string", "pattern": "^x", "enum": ["y"], "maxLength": 1}
    for wrong in (
        {"fn::fromJSON": "${password}"},
        {"fn::fromBase64": "!${password}"},
        {"fn::validate": {"schema": schema, "value": "${password}"}},
        {"fn::join": [",", "${password}"]},
        {"fn::open::vault-secrets": {"login": "${password}", "read": "${password}"}},
    ):
        tour(f"env edit {ENV} -f -", tour.definition(wrong=wrong), status=1)
    tour(f"env rm {ENV} more")
    sealed = tour(f"env get {BASE} --definition")
    tour.escfs.write("folder/lib/base.yaml", sealed + "# changed\n")
    tour("apply folder myorg --dry-run")
    tour("apply folder myorg")
    tour(f"env rotate {ENV}")
    for login in "aws-login static @ key", "azure-login static @ a b c", "gcp-login static @ 1":
        tour(f"env provider {login.replace('@', LOGINS)} - --create", text)
    pool = "--workload-pool-id a --provider-id b --service-account c@example.com"
    for login in (
        "aws-login oidc @ arn:aws:iam::123456789012:role/app name",
        "azure-login oidc @ a b c",
        f"gcp-login oidc @ 1 {pool}",
    ):
        tour(f"env provider {login.replace('@', LOGINS, 1)}")


def manage(tour):
    for words in (
        "env ls",
        "env clone $ copy --preserve-history",
        "env rm myorg/app/copy --yes",
        "env flush $",
        "env version tag $@stable",
        "env version $@stable",
        "env version history $",
        "env version tag ls $",
        "env version tag rm $@stable",
        "env version rollback $@3",
        "env version retract $@2",
        "env tag $ team red",
        "env tag get $ team",
        "env tag ls $",
        "env tag mv $ team side",
        "env tag rm $ side",
        "env settings set $ deletion-protected true",
        "env settings get $",
        f"env referrer list {BASE}",
        "env access $ --mode 750",
        f"env access grants {BASE}",
        f"env access regrant {BASE} app/prod",
        "oidc ls",
        "oidc pem",
        "token new other",
        "token ls",
        "token rm other",
        "completion bash",
        "version",
    ):
        tour(words.replace("$", ENV))
    for change, end in ("edit", "remove"), ("modify", "delete"):
        it = tour(f"env schedule new {ENV} --once 2099-01-01T00:00:00Z").split()[2]
        tour(f"env schedule {change} {ENV} {it} --once 2098-01-01T00:00:00Z")
        for words in f"list {ENV}", f"get {ENV} {it}", f"history {ENV} {it}":
            tour(f"env schedule {words}")
        tour(f"env schedule {end} {ENV} {it} --yes")


def use_a_mount(tour, **options):
    mount = tour.escfs.mount(**options)
    tour.note(["mount"])
    env, text = mount / ENV, tour.canary.text
    assert (env / "url").read_text() == f"x:{text}"
    for name in "plugged/current", "read/a/password", ".esc/values.json":
        if tour.is_failing:
            assert errno_of((env / name).read_text)
        else:
            assert text in (env / name).read_text()
    definition = env / ".esc/definition.yaml"
    for wrong in f"values:\n  a:\n    fn::secret: {text}: b\n", define(a=secret(text), b="${c}"):
        assert errno_of(definition.write_text, wrong)
        tour.look((env / ".esc/errors").read_text())
    assert errno_of((env / ".esc/tags/stable").write_text, text)

    watcher = tour.escfs.start("watch", mount / BASE)
    tour.note(["watch"])
    os.set_blocking(watcher.stdout.fileno(), False)

    def is_heard():
        changed = define(password=secret(text), other=secret(text + os.urandom(4).hex()))
        (mount / BASE / ".esc/definition.yaml").write_text(changed)
        return watcher.stdout.read()

    heard = eventually(is_heard)
    watcher.send_signal(signal.SIGTERM)
    done = tour.escfs.finish(watcher, status=None)
    names = "definition.yaml", "history", "errors", "referrers"
    tour.look(heard, done.stdout, done.stderr, *((env / ".esc" / it).read_text() for it in names))
    tour.look_at_processes(mount.daemon.pid, mount.status()["worker_pid"])
    for form in "text", "json", "prometheus":
        tour(["status", mount.path, "--output", form])
    tour(["unmount", mount.path])
    mount.close()


def use_a_server(tour, api):
    tour.note(["serve"])
    path, text = f"/api/esc/environments/{ENV}", tour.canary.text
    broken = f"values:\n  a:\n    fn::secret: {text}: b\n"
    answers = [api.get(each) for each in (path, f"{path}/versions", "/metrics", "/healthz")]
    answers += [api.request("POST", f"{path}/check"), api.request("PATCH", path, broken)]
    answers += [api.request("POST", f"{path}/open"), api.get(path, token=text)]
    answers += [api.request("POST", "/api/escfs/v2/save", text)]
    tour.look(*(answer.body for answer in answers))
    tour.look_at_processes(api.process.pid)

    own = {"ESCFS_STORE": None, "ESCFS_CONFIG_DIR": tour.escfs.directory / "own"}
    tour(["login", api.url], text, status=1, env=own)
    tour(["login", api.url], api.token, env=own)
    tour(["logout", api.url], env=own)
    moved = {"ESCFS_STORE": tour.escfs.directory / "moved", "PULUMI_ACCESS_TOKEN": api.token}
    tour(["migrate", api.url, "myorg"], env=moved)
    tour(f"open {BASE}", shows=True, env=moved)


def look_after_the_store(tour):
    direct = {"ESCFS_STORE": tour.escfs.store}
    restored = {"ESCFS_STORE": tour.escfs.directory / "restored"}
    tour("upgrade", env=direct)
    tour("check", env=direct)
    tour("backup backup", env=direct)
    tour("restore backup", env=restored)
    tour("restore -", tour.canary.text, status=1, env={"ESCFS_STORE": "nowhere"})
    tour(f"open {BASE}", shows=True, env=restored)
    for words in "key show", "key new", "key rotate", "oidc publish site", "oidc rotate --force":
        tour(words, env=direct)
    tour(f"env access revoke {BASE} app/prod")
    tour(f"open {ENV}", status=1)
    for words in "audit", "audit --output json", "audit verify":
        tour(words)


def commands_in_help(escfs):
    listing = escfs("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return set(re.findall(r"^  ((?:[a-z][a-z-]* )*[a-z][a-z-]*)(?= |$)", listing, re.MULTILINE))


@pytest.mark.parametrize(
    "way, providers",
    [
        ("directory", "working"),
        ("served", "failing"),
        pytest.param("directory", "failing", marks=pytest.mark.slow),
        pytest.param("served", "working", marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_every_command(escfs, tour, start_server, way, providers):
    escfs.write("config/config.yaml", "issuer: https://id.example.com/oidc\n")
    api = Served(escfs, "socket").server if way == "served" else start_server()
    tour.plant()
    if providers == "failing":
        tour.fail_providers()
    read(tour)
    write(tour)
    manage(tour)
    use_a_mount(tour, **({"env": {"ESCFS_STORE": api.socket_url}} if way == "served" else {}))
    use_a_server(tour, api)
    look_after_the_store(tour)
    api.stop()
    tour.look()
    assert b"witness" in (escfs.directory / "started").read_bytes() and tour.vault.requests

    known = commands_in_help(escfs)
    driven = {
        max((name for name in known if f"{line} ".startswith(f"{name} ")), key=len)
        for line in tour.driven
    }
    assert known - driven == set()


def test_the_search_finds_each_form(escfs):
    canary = Canary()
    for command in "cat", "xargs printf 'a %s' | base64 -w0", "od -An -v -tx1 | tr -d ' \\n'":
        path = escfs.write("deep/file", tool("sh", "-c", command, input=canary.text).stdout)
        assert canary.files_in(escfs.directory) == [path]
