"""A client and a server of different versions, one of them the last release."""

import json
import os
import shutil
import stat
import time

import pytest
from api_server import Server
from escfs_harness import ALICE, BASE, BOB, ENV, Sandbox
from escfs_harness import can_read, define, errno_of, eventually, secret, tool, user
from rpc_support import PREFIX

pytestmark = pytest.mark.embedded


class Site:
    """A store that the release made, one server at a time on one address, and a client's host."""

    def __init__(self, escfs, released, over_socket):
        self.escfs, self.over_socket = escfs, over_socket
        self.builds = {"old": released, "new": escfs.binary}
        self.server, self.address = None, {}
        with escfs.using(released):
            escfs.init(BASE, define(key=secret("hunter2")))
            escfs.init(ENV, define("lib/base", a="1", environmentVariables={"KEY": "${key}"}))
            self.token = escfs("token", "new", "host").stdout.strip()
        self.backup = shutil.copytree(escfs.store, escfs.directory / "backup")
        self.host = Sandbox(escfs.binary)

    def serve(self, version):
        """Replaces the server. The release cannot open a store that this version has upgraded, so
        going back takes the backup."""
        escfs, is_first = self.escfs, not self.server
        self.stop()
        if version == "old":
            escfs.store = shutil.copytree(self.backup, escfs.new_directory() / "store")
        escfs.binary = self.builds[version]
        self.server = Server(escfs, **self.address)
        self.server.own_token = self.token
        self.address = {"port": self.server.port, "socket_path": self.server.socket_path}
        if is_first:
            escfs.cleanup.enter_context(self.host.cleanup)

    def stop(self):
        if self.server:
            self.server.stop()

    @property
    def options(self):
        if self.over_socket:
            return {"env": {"ESCFS_STORE": self.server.socket_url}}
        return {"env": {"ESCFS_STORE": self.server.url, "PULUMI_ACCESS_TOKEN": self.token}}

    def run(self, *arguments, **options):
        return self.host(*arguments, **self.options, **options).stdout

    def mount(self, flags):
        return self.host.mount("-o", flags, **self.options)

    def set(self, name, key, value):
        """On the store itself."""
        self.escfs("env", "set", name, key, value, "--plaintext")

    def has_listener(self):
        """Whether a client waits for the change feed, which only the RPC has."""
        return "\nescfs_parked_requests 0\n" not in self.server.get("/metrics").text


@pytest.fixture(params=["port", "socket"])
def site(escfs, released, request):
    return Site(escfs, released, request.param == "socket")


@pytest.fixture(params=[("new", "old"), ("old", "new")], ids=["new-client", "new-server"])
def mixed(site, request):
    client, server = request.param
    site.serve(server)
    site.host.binary = site.builds[client]
    return site


def test_only_the_routes_of_this_version_are_served(api):
    assert api.request("POST", PREFIX + "list", "{}").status == 200
    assert api.request("POST", "/api/escfs/v1/list", "de").status == 404


def test_commands_read_and_change(mixed):
    assert json.loads(mixed.run("open", ENV))["key"] == "hunter2"
    assert mixed.run("env", "get", ENV, "a", "--value", "json").strip() == '"1"'
    assert mixed.run("env", "ls").split() == [ENV, BASE]
    assert mixed.run("run", ENV, "--", "sh", "-c", 'test "$KEY" = hunter2 && echo yes') == "yes\n"
    mixed.run("env", "set", ENV, "b", "s3cret", "--secret")
    assert mixed.escfs.values(ENV)["b"] == "s3cret"
    assert mixed.host.fails("token", "ls", **mixed.options)


def test_bytes_that_are_not_utf_8_are_refused_and_not_replaced(mixed):
    alike = "\ufffd \\ufffd"
    mixed.escfs.edit(ENV, define(a=alike))
    assert json.loads(mixed.run("open", ENV)) == {"a": alike}
    mixed.escfs.edit(ENV, define(a={"fn::fromBase64": "/w=="}))
    assert "UTF-8" in mixed.host.fails("open", ENV, "a", "-f", "string", **mixed.options)


def test_a_mount_reads_saves_and_polls(mixed):
    env = mixed.mount("ttl=1s") / ENV
    assert [(env / name).read_text() for name in ("a", "key")] == ["1", "hunter2"]
    mixed.set(BASE, "key", "changed")
    eventually(lambda: (env / "key").read_text() == "changed")
    (env / ".esc/definition.yaml").write_text(define(a="saved"))
    assert mixed.escfs.values(ENV) == {"a": "saved"}
    assert not mixed.has_listener()


def test_a_mount_starts_to_follow_the_feed_of_a_new_server(site):
    site.serve("old")
    env = site.mount("ttl=1h,offline=1h") / ENV
    bound = site.host.bind(env)
    assert (bound / "a").read_text() == "1"
    site.stop()
    site.set(ENV, "a", "meanwhile")
    site.serve("new")
    eventually(lambda: (bound / "a").read_text() == "meanwhile")
    eventually(site.has_listener)
    site.set(BASE, "key", "changed")
    eventually(lambda: (bound / "key").read_text() == "changed")


def test_a_mount_falls_back_to_polling_an_old_server(site):
    site.serve("new")
    site.set(ENV, "a", "lost with the upgrade")
    mount = site.mount("ttl=1s,offline=1h")
    bound = site.host.bind(mount / ENV)
    assert (bound / "a").read_text() == "lost with the upgrade"
    site.serve("old")
    assert (bound / "key").read_text() == "hunter2"
    eventually(lambda: (bound / "a").read_text() == "1")
    site.set(BASE, "key", "changed")
    eventually(lambda: (bound / "key").read_text() == "changed")
    assert mount.status()["health"] == "ok"


@pytest.mark.parametrize("first, second", [("old", "new"), ("new", "old")])
def test_no_read_fails_once_the_other_server_listens(site, first, second):
    site.serve(first)
    mount = site.mount("ttl=1s,offline=1h")
    assert (mount / ENV / "a").read_text() == "1"
    site.serve(second)
    end = time.monotonic() + 3

    def has_switched():
        assert [(mount / name / "key").read_text() for name in (BASE, ENV)] == ["hunter2"] * 2
        return time.monotonic() > end and site.has_listener() == (second == "new")

    eventually(has_switched)


@pytest.mark.parametrize("first, second", [("old", "new"), ("new", "old")])
def test_a_save_right_after_the_change_is_made_once(site, first, second):
    site.serve(first)
    definition = site.mount("ttl=1h,offline=1h") / ENV / ".esc/definition.yaml"
    with definition.open("r+") as file:
        file.read()
        site.serve(second)
        file.seek(0)
        file.truncate()
        file.write(define(a="saved"))
    assert site.escfs.values(f"{ENV}@3") == {"a": "saved"}
    site.escfs.fails("open", f"{ENV}@4")


@pytest.mark.parametrize("first, second", [("old", "new"), ("new", "old")])
def test_a_watch_goes_on(site, first, second):
    site.serve(first)
    memory = site.host.new_directory()
    tool("mount", "-t", "tmpfs", "tmpfs", memory)
    script = f'echo "$KEY" > {memory}/seen; exec sleep 600'
    watches = [
        site.host.start(*command, **site.options)
        for command in (
            ("export", ENV, memory / "out", "--watch", "--ttl", "1s"),
            ("run", ENV, "--watch", "--ttl", "1s", "--", "sh", "-c", script),
        )
    ]
    for watch in watches:
        site.host.cleanup.callback(watch.wait)
        site.host.cleanup.callback(watch.terminate)
    files = memory / "out/key", memory / "seen"
    eventually(lambda: all(file.exists() for file in files))
    site.serve(second)
    site.set(BASE, "key", "changed")
    eventually(lambda: [file.read_text().strip() for file in files] == ["changed"] * 2)
    assert [watch.poll() for watch in watches] == [None, None]
    eventually(lambda: site.has_listener() == (second == "new"))


def share(mount):
    """Bob owns ENV, may open BASE, and has made the one import the other."""
    os.chown(mount / ENV, BOB, -1)
    tool("setfacl", "-m", f"u:{ALICE}:rx", mount / ENV)
    tool("setfacl", "-m", f"u:{BOB}:rx", mount / BASE)
    assert saves(mount, define(a="1")) and saves(mount, define("lib/base", a="1"))


def saves(mount, text):
    script = 'printf %s "$1" | tee "$0"'
    definition = mount / ENV / ".esc/definition.yaml"
    return tool("sh", "-c", script, definition, text, check=False, **user(BOB)).returncode == 0


@pytest.mark.parametrize("first, second", [("old", "new"), ("new", "old")])
def test_local_permissions_and_grants_outlast_the_change(site, first, second):
    site.serve(first)
    mount = site.mount("ttl=1s,offline=1h,allow_other")
    share(mount)
    site.serve(second)
    site.set(ENV, "a", "second")
    # Going back to the backup takes away Bob's revisions, so a read may fail meanwhile.
    eventually(lambda: tool("cat", mount / ENV / "a", check=False).stdout == "second")
    eventually(lambda: site.has_listener() == (second == "new"))
    assert can_read(mount / ENV / "key", user(ALICE))
    assert not can_read(mount / BASE / "key", user(ALICE))

    # Bob's import ends with his right to it.
    tool("setfacl", "-x", f"u:{BOB}", mount / BASE)
    eventually(lambda: tool("cat", mount / ENV / "key", check=False, **user(ALICE)).returncode)

    # A namesake inherits nothing.
    site.escfs.remove(ENV)
    site.escfs.init(ENV, define(a="namesake"))
    eventually(lambda: tool("cat", mount / ENV / "a", check=False).stdout == "namesake")
    assert not can_read(mount / ENV / "a", user(ALICE))


def test_upgrading_the_client_first_keeps_its_local_permissions(site):
    site.serve("old")
    with site.host.using(site.builds["old"]):
        mount = site.mount("allow_other")
        (mount / ENV).chmod(0o755)
        mount.unmount()
    assert stat.S_IMODE(os.stat(site.mount("allow_other") / ENV).st_mode) == 0o755


def test_a_mount_of_the_release_needs_a_restart_if_its_server_is_upgraded_first(site):
    site.serve("old")
    site.host.binary = site.builds["old"]
    mount = site.mount("offline=1h")
    (mount / ENV).chmod(0o755)
    site.serve("new")
    eventually(lambda: errno_of((mount / ENV / "a").read_text))
    mount.unmount()
    env = site.mount("offline=1h") / ENV
    assert (stat.S_IMODE(env.stat().st_mode), (env / "a").read_text()) == (0o700, "1")


def test_other_users_may_not_add_a_local_call_through_an_old_server(site):
    site.serve("old")
    mount = site.mount("allow_other")
    os.chown(mount / ENV, BOB, -1)
    login = {"address": site.server.url, "token": {"token": "any"}}
    assert saves(mount, define(a="2"))
    assert not saves(mount, define(a={"fn::open::vault-login": login}))
    assert site.escfs.values(ENV) == {"a": "2"}
