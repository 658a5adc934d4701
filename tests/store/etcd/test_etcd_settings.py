"""The address, TLS, and logging in."""

import json
import socket
import ssl

import pytest
from escfs_harness import ENV, define, eventually, secret, tool
from etcd_server import Etcd, encode, span
from mock_server import Reply

PASSWORD = 'canary "p\\ss" \u00e9'


def configure(escfs, **settings):
    # Loading the system's certificates counts as connecting, and a busy machine takes its time.
    sections = {"etcd": settings, "network": {"connect_timeout": "1m"}}
    escfs.write("config/config.yaml", json.dumps(sections, default=str))


@pytest.mark.parametrize(
    "rest, cause",
    [
        ("127.0.0.1:{}", "needs a prefix"),
        ("127.0.0.1:{}/", "needs a prefix"),
        ("127.0.0.1:{}/a/:item", "needs a prefix"),
        ("127.0.0.1/a", "is not HOST:PORT"),
        ("127.0.0.1:{},/a", "is not HOST:PORT"),
        ("127.0.0.1:99999/a", "cannot use the etcd member"),
        ("me:canary@127.0.0.1:{}/a", "takes no user"),
    ],
)
def test_a_bad_address(escfs, etcd, rest, cause):
    message = escfs.fails(
        "env", "ls", "--store", "etcd+http://" + rest.format(etcd.members[0].port)
    )
    assert cause in message and "canary" not in message


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"password": "canary"}, "unknown setting"),
        ({"user": "me"}, "user and password_file go together"),
        ({"cert_file": "a"}, "cert_file and key_file go together"),
        ({"timeout": 5}, "timeout must be a duration"),
        ({"user": "me", "password_file": "nowhere"}, "config/nowhere"),
    ],
)
def test_a_bad_setting(escfs, settings, cause):
    configure(escfs, **settings)
    message = escfs.fails("env", "ls")
    assert cause in message and "canary" not in message
    assert not escfs.store.exists() and not escfs.key.exists()


@pytest.mark.parametrize(
    "reply, cause",
    [
        (Reply(200, {}), "does not answer as etcd does"),
        (Reply(404, "no such page"), "answered 404"),
        (Reply(200, '{"header":', {"Content-Length": 99}), "no whole reply"),
    ],
)
def test_a_server_that_is_not_etcd_is_no_empty_store(escfs, serve, reply, cause):
    configure(escfs, timeout="2s")
    server = serve(reply)
    assert cause in escfs.fails("env", "ls", "--store", f"etcd+{server.url}/a")
    assert not escfs.key.exists()
    assert server.requests[0].headers["Grpc-Metadata-hasleader"] == "true"


def test_a_retry_that_runs_out_of_time_does_not_hide_the_cause(escfs, serve):
    configure(escfs, timeout="2s")
    server = serve(Reply(503, "no leader"), lambda _: server.closing.wait())
    assert "no leader" in escfs.fails("env", "ls", "--store", f"etcd+{server.url}/a")


def test_members_that_are_down_are_passed_over(escfs, etcd):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        escfs("env", "init", ENV, "--store", escfs.store.through(port, etcd.members[0].port))
        assert escfs.names() == [ENV]
        message = escfs.fails("env", "ls", "--store", escfs.store.through(port))
    assert f"etcd is unavailable: cannot reach http://127.0.0.1:{port}" in message


def test_a_learner_is_passed_over(escfs, etcd, serve):
    """It answers as from version 3.6."""
    learner = serve(Reply(400, {"code": 9, "message": "etcdserver: rpc not supported for learner"}))
    store = escfs.store.through(learner.server_port, etcd.members[0].port)
    escfs("env", "init", ENV, "--store", store)
    assert learner.requests and escfs.names() == [ENV]


def test_an_etcd_without_its_gateway(escfs):
    with Etcd("--enable-grpc-gateway=false") as bare:
        message = escfs.fails("env", "init", ENV, "--store", bare.new_store())
    assert "needs etcd's JSON gateway" in message


def test_a_port_that_speaks_only_grpc(escfs):
    """Such a server begins with HTTP/2's settings, whatever it is sent."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        store = escfs.store.through(listener.getsockname()[1])
        command = escfs.start("env", "init", ENV, "--store", store)
        with listener.accept()[0] as client:
            client.recv(65536)
            client.sendall(bytes.fromhex("000006040000000000000500004000"))
            message = escfs.finish(command, status=1).stderr
    assert "--listen-client-http-urls" in message


def test_a_command_keeps_to_one_connection(escfs, proxy):
    escfs("env", "init", ENV, *proxy.flags)
    assert len(proxy.links) == 1


def test_a_store_within_the_prefix_of_another_is_apart(escfs):
    escfs("env", "init", ENV)
    assert escfs.names("--store", f"{escfs.store}/record") == []
    assert escfs.names() == [ENV]


def test_a_host_without_the_key_makes_none(escfs):
    escfs("env", "init", ENV)
    other = escfs.new_directory()
    assert "master.key" in escfs.fails("env", "ls", env={"ESCFS_CONFIG_DIR": other})
    assert list(other.iterdir()) == []


def test_tls_with_a_client_certificate(escfs, authority):
    certificate, key = authority.certificate, authority.key
    context = ssl.create_default_context(cafile=authority.file)
    context.load_cert_chain(certificate, key)
    flags = "--cert-file", certificate, "--key-file", key, "--trusted-ca-file", authority.file
    etcd = escfs.cleanup.enter_context(Etcd(*flags, "--client-cert-auth", tls=context))
    escfs.store = etcd.new_store()

    configure(escfs, cert_file=certificate, key_file=key, timeout="1m")
    assert "certificate" in escfs.fails("env", "ls")
    configure(escfs, ca_file=authority.file, timeout="1s")
    assert "etcd is unavailable" in escfs.fails("env", "ls")
    configure(escfs, ca_file=authority.file, cert_file="nowhere", key_file=key)
    assert "certificate" in escfs.fails("env", "ls")
    assert not escfs.store.exists()

    configure(escfs, ca_file=authority.file, cert_file=certificate, key_file=key)
    escfs.init(ENV, define(a=secret("1")))
    mount = escfs.mount()
    assert (mount / ENV / "a").read_text() == "1"
    escfs.edit(ENV, define(a=secret("2")))
    assert (mount / ENV / "a").read_text() == "2"


@pytest.fixture
def guarded(escfs):
    """An etcd whose tokens last two seconds, with a user that may use just this store."""
    private, public = escfs.directory / "jwt.key", escfs.directory / "jwt.pub"
    tool("openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", private)
    tool("openssl", "ec", "-in", private, "-pubout", "-out", public)
    tokens = f"jwt,pub-key={public},priv-key={private},sign-method=ES256,ttl=2s"
    etcd = escfs.cleanup.enter_context(Etcd("--auth-token", tokens, "--bcrypt-cost", "4"))
    escfs.store = etcd.new_store()
    for name in "root", "escfs":
        etcd("auth/user/add", name=name, password=PASSWORD)
        etcd("auth/role/add", name=name)
        etcd("auth/user/grant", user=name, role=name)
    rights = {"permType": "READWRITE", **span(escfs.store.prefix)}
    etcd("auth/role/grant", name="escfs", perm=rights)
    etcd("auth/enable")
    escfs.write("config/password", PASSWORD + "\n")
    configure(escfs, user="escfs", password_file="password")
    return etcd


def log_in(etcd):
    member = etcd.members[0]
    member.headers = {}
    token = member("auth/authenticate", name="root", password=PASSWORD)["token"]
    member.headers = {"Authorization": token}


def succeeds(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except (AssertionError, OSError):
        return False
    return True


def as_root(etcd, path, **body):
    eventually(lambda: log_in(etcd) or succeeds(etcd, path, **body))


def test_logging_in(escfs, guarded):
    escfs.init(ENV, define(a=1))
    assert escfs.values(ENV) == {"a": 1}
    assert "permission denied" in escfs.fails("env", "ls", "--store", guarded.new_store())
    escfs.write("config/password", "wrong canary")
    message = escfs.fails("env", "ls")
    assert "authentication failed" in message and "canary" not in message
    configure(escfs)
    assert "set user and password_file" in escfs.fails("env", "ls")


def test_a_user_is_no_hindrance_before_auth_is_enabled(escfs):
    configure(escfs, user="escfs", password_file=escfs.write("password", PASSWORD))
    escfs("env", "init", ENV)
    assert escfs.store.exists()


def test_a_mount_outlasts_its_token_but_not_its_rights(escfs, guarded):
    escfs.init(ENV, define(a=1))
    mount = escfs.mount("--store", escfs.store)
    assert (mount / ENV / "a").read_text() == "1"
    log_in(guarded)
    eventually(lambda: not succeeds(guarded, "kv/range", key=encode("a")))
    (mount / ENV / ".esc/definition.yaml").write_text(define(a=2))
    escfs.edit(ENV, define(a=3))
    eventually(lambda: (mount / ENV / "a").read_text() == "3")

    as_root(guarded, "auth/user/revoke", name="escfs", role="escfs")
    eventually(lambda: not succeeds((mount / ENV / "a").read_text))
    as_root(guarded, "auth/user/grant", user="escfs", role="escfs")
    eventually(lambda: succeeds((mount / ENV / "a").read_text))
    assert "canary" not in mount.log()
