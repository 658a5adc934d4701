"""Plug-ins and loopback are for environments that root or the store's owner owns."""

import json

import pytest
from api_server import Server
from escfs_harness import ALICE, BASE, BOB, ENV, define, errno_of, need_root
from opening import call, configure

PLUGIN = '#!/bin/sh\necho >> "{calls}"\necho \'{{"value": {{"k": "v"}}}}\'\n'
KEY = {"accessKeyId": "AKIA1", "secretAccessKey": "the-secret-access-key"}


class Plugin:
    def __init__(self, escfs, serve):
        self.escfs, self.file = escfs, escfs.write("calls", "")
        escfs.write("config/providers/host", PLUGIN.format(calls=self.file)).chmod(0o755)
        self.argument = "role"

    def __call__(self, argument=None):
        return call("host", argument=argument or self.argument)

    def allow(self, *patterns):
        configure(self.escfs, plugins={"host": {"environments": patterns}})

    def calls(self):
        return len(self.file.read_text())


class Loopback:
    def __init__(self, escfs, serve):
        self.escfs, self.server = escfs, serve({"data": {"k": "v"}})
        self.argument = self.server.url

    def __call__(self, argument=None):
        login = {"address": argument or self.argument, "token": "the-token"}
        return call("vault-secrets", login=login, read={"k": {"path": "kv/a", "field": "k"}})

    def allow(self, *patterns):
        configure(self.escfs, network={"loopback": patterns})

    def calls(self):
        return len(self.server.requests)


@pytest.fixture(params=[Plugin, Loopback])
def host(request, escfs, serve):
    """Something of the host's. Calling it gives a definition's call of it."""
    need_root()
    return request.param(escfs, serve)


def give(escfs, name, uid=ALICE):
    escfs("env", "access", name, "--owner", str(uid))


def test_a_foreign_environment_needs_to_be_listed(escfs, host):
    escfs.init(ENV, define(it=host()))
    give(escfs, ENV)
    assert f"owns {ENV}, and" in escfs.fails("open", ENV)
    assert host.calls() == 0
    host.allow("myorg/app/*")
    assert escfs.values(ENV) == {"it": {"k": "v"}}


def test_a_mount_and_a_server_refuse_it_once_it_is_given_away(escfs, host):
    escfs.init(ENV, define(it=host()))
    path, server = escfs.mount() / ENV / "it/k", Server(escfs)
    remote = {"ESCFS_STORE": server.url, "PULUMI_ACCESS_TOKEN": server.token}
    assert path.read_text() == "v" == escfs.values(ENV, env=remote)["it"]["k"]
    give(escfs, ENV)
    assert errno_of(path.read_text) != 0
    assert "does not list it" in escfs.fails("open", ENV, env=remote)
    assert "does not list it" in server.request("POST", f"/api/esc/environments/{ENV}/open").text
    assert host.calls() == 2


def test_it_is_the_declaring_environment_that_counts(escfs, host):
    escfs.init(BASE, define(it=host()))
    escfs.init(ENV, define("lib/base"))
    give(escfs, BASE)
    assert "does not list it" in escfs.fails("open", ENV)
    assert host.calls() == 0
    escfs("env", "access", BASE, "-m", "o::rx")
    give(escfs, BASE, 0)
    give(escfs, ENV)
    assert escfs.values(ENV) == {"it": {"k": "v"}}


@pytest.mark.parametrize(
    "argument",
    [
        "${theirs.argument}",
        "${indirect}",
        '${imports["lib/base"].theirs.argument}',
        "${environments.lib.base.theirs.argument}",
        {"fn::join": ["", ["${theirs.argument}"]]},
    ],
)
def test_a_foreign_import_may_not_supply_an_input(escfs, host, argument):
    escfs.init(BASE, define(theirs={"argument": host.argument}))
    give(escfs, BASE)
    escfs.init(ENV, define("lib/base", indirect="${theirs.argument}", it=host(argument)))
    assert f"owns {BASE}, which supplies an input" in escfs.fails("open", ENV)
    assert host.calls() == 0
    host.allow(ENV, BASE)
    assert escfs.values(ENV)["it"] == {"k": "v"}


def test_a_foreign_import_may_not_pass_an_input_on(escfs, host):
    escfs.init("myorg/lib/roots", define(argument=host.argument))
    escfs("env", "access", "myorg/lib/roots", "-m", "o::rx")
    escfs.init(BASE, define("lib/roots"))
    give(escfs, BASE)
    escfs.init(ENV, define("lib/base", it=host("${argument}")))
    assert f"owns {BASE}, which supplies an input" in escfs.fails("open", ENV)


def test_a_foreign_import_that_supplies_no_input_changes_nothing(escfs, host):
    escfs.init(BASE, define(shared={"theirs": 1}))
    give(escfs, BASE)
    mine = {"mine": host.argument}
    escfs.init(ENV, define("lib/base", shared=mine, it=host("${shared.mine}")))
    assert escfs.values(ENV)["it"] == {"k": "v"}


def test_an_unsaved_definition_is_its_authors(escfs, host):
    escfs.init(ENV, define(a=1))
    escfs("env", "access", "myorg/", "-m", f"u:{BOB}:rwx")
    server = Server(escfs)

    def open_as(token):
        url = "/api/esc/environments/myorg/yaml/open"
        return server.request("POST", url, define(it=host()), token=token).text

    assert "only from root or the store's owner" in open_as(server.new_token(BOB))
    assert host.calls() == 0
    assert "id" in json.loads(open_as(server.token)) and host.calls() == 1


def test_a_foreign_rotator_runs_no_plugin(escfs, serve):
    need_root()
    plugin = Plugin(escfs, serve)
    escfs.init(ENV, define(it={"fn::rotate::host": {"inputs": {}}}))
    give(escfs, ENV)
    assert "does not list it" in escfs("env", "rotate", ENV, status=1).stdout
    assert plugin.calls() == 0


@pytest.mark.parametrize("name", ["localhost", "127.1", "[::ffff:127.0.0.1]", "0.0.0.0"])
@pytest.mark.parametrize("proxied", [False, True])
def test_loopback_is_known_by_the_address_that_a_name_gives(escfs, serve, name, proxied):
    need_root()
    vault = Loopback(escfs, serve)
    escfs.init(ENV, define(it=vault(vault.argument.replace("127.0.0.1", name))))
    give(escfs, ENV)
    env = {"http_proxy": vault.server.url} if proxied else {}
    assert "its address is loopback" in escfs.fails("open", ENV, env=env)
    assert vault.calls() == 0


def test_an_endpoint_that_the_administrator_chose_may_be_loopback(escfs, serve):
    need_root()
    configure(escfs, endpoints={"aws": serve({"SecretString": "pw"}).url})
    secrets = call("aws-secrets", region="us-east-1", login=KEY, get={"a": {"secretId": "s"}})
    escfs.init(ENV, define(it=secrets))
    give(escfs, ENV)
    assert escfs.values(ENV) == {"it": {"a": "pw"}}
