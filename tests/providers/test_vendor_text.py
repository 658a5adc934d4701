"""A vendor's own text may echo a secret in any encoding: it takes rwx, and is never logged."""

import base64
import errno
import time

import pytest
from api_server import Server
from escfs_harness import ALICE, BASE, BOB, ENV, Sandbox, define, errno_of, eventually, secret
from mock_server import Reply
from opening import call

PASSWORD = "correct-horse-battery"
ECHO = PASSWORD.encode().hex()
PLUGIN = f"#!/bin/sh\necho 'no such {ECHO}' >&2\nexit 1\n"


@pytest.fixture(params=["plug-in", "vault", "redirect"])
def failing(request, escfs, serve):
    """A call whose vendor answers with ECHO."""
    if request.param == "plug-in":
        escfs.write("config/providers/echo", PLUGIN).chmod(0o755)
        return call("echo", password=secret(PASSWORD))
    elsewhere = Reply(302, headers={"Location": f"http://{ECHO}.invalid/"})
    server = serve(Reply(400, {"errors": [ECHO]}) if request.param == "vault" else elsewhere)
    login = {"address": server.url, "token": secret(PASSWORD)}
    return call("vault-secrets", login=login, read={"k": {"path": "kv/a"}})


def let_in(escfs, name):
    escfs("env", "access", name, "-m", f"u:{ALICE}:rx,u:{BOB}:rwx")


def as_client(server, uid=None):
    return {"ESCFS_STORE": server.url, "PULUMI_ACCESS_TOKEN": server.new_token(uid)}


def assert_withheld_by(mount):
    assert errno_of((mount / ENV / "it/k").read_bytes) == errno.EIO
    errors = (mount / ENV / ".esc/errors").read_text()
    assert "the provider failed" in errors and "to a user with rwx" in errors
    assert ECHO not in errors + mount.log()


def test_a_mount_shows_and_logs_none_of_it(escfs, failing):
    escfs.init(ENV, define(it=failing))
    let_in(escfs, ENV)
    assert_withheld_by(escfs.mount())
    assert ECHO in escfs.fails("open", ENV)


@pytest.mark.parametrize("declarer", [ENV, BASE])
def test_a_server_shows_it_only_with_rwx_on_the_declarer(escfs, failing, declarer):
    escfs.init(declarer, define(it=failing))
    let_in(escfs, declarer)
    if declarer == BASE:
        escfs.init(ENV, define("lib/base"))
        escfs("env", "access", ENV, "-m", f"u:{ALICE}:rwx,u:{BOB}:rx")
    server = Server(escfs)
    for uid in BOB, ALICE:
        client = as_client(server, uid)
        token = client["PULUMI_ACCESS_TOKEN"]
        for text in (
            escfs.fails("open", ENV, env=client),
            server.request("POST", f"/api/esc/environments/{ENV}/open", token=token).text,
            escfs("run", "--watch", ENV, "--", "true", env=client, status=None).stderr,
        ):
            assert "the provider failed" in text and (ECHO in text) == (uid == BOB)
    server.stop()
    assert ECHO not in server.log() + escfs("audit", "--output", "json").stdout


def test_a_mount_of_a_service_withholds_what_its_token_is_told(escfs, failing):
    escfs.init(ENV, define(it=failing))
    client = as_client(Server(escfs))
    host = Sandbox(escfs.binary)
    with host.cleanup:
        assert ECHO in host.fails("open", ENV, env=client)
        assert_withheld_by(host.mount(env=client))


def test_a_scheduled_rotation_does_not_log_it(escfs):
    escfs.write("config/providers/echo", PLUGIN).chmod(0o755)
    escfs.init(ENV, define(it={"fn::rotate::echo": {"inputs": {}}}))
    assert ECHO in escfs("env", "rotate", ENV, status=1).stdout
    soon = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 2.5))
    escfs("env", "schedule", "new", ENV, "--once", soon)
    mount = escfs.mount()
    eventually(lambda: "the scheduled rotation" in mount.log())
    assert ECHO not in mount.log() and ECHO.encode() not in escfs.stored_bytes()


def test_a_secret_in_base64_is_masked_even_with_rwx(escfs, serve):
    echo = base64.b64encode(f"user:{PASSWORD}".encode()).decode()
    login = {"address": serve(Reply(400, {"errors": [echo]})).url, "token": secret(PASSWORD)}
    escfs.init(ENV, define(it=call("vault-secrets", login=login, read={"k": {"path": "kv/a"}})))
    message = escfs.fails("open", ENV)
    assert "[secret]" in message and echo[8:24] not in message
