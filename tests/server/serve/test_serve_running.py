"""Starting and stopping a server: its addresses, TLS and systemd."""

import re
import shlex
import signal
import socket
import ssl
import subprocess

import pytest
from api_server import SocketConnection
from escfs_harness import BUILD, ENV, define, eventually, tool
from mock_server import Authority
from plugins import Upstream
from serve_support import (
    DEFINITION,
    UNKNOWN_TOKEN,
    dial,
    drain,
    head,
    metric,
    park,
    reply_on,
    status_with,
)
from system_support import Inbox


def test_bad_flags_are_refused(escfs):
    assert "give --listen" in escfs.fails("serve", status=2)
    for flag, value in [
        ("--tls-cert", "x"),
        ("--ttl", "soon"),
        ("--stale", "1m,ro"),
        ("--offline", ""),
        ("--timeout", "0s"),
        ("--max-connections", "0"),
    ]:
        assert flag in escfs.fails("serve", "--listen", "unix:sock", flag, value, status=2)
    for address in "8080", "127.0.0.1:", "127.0.0.1:65536", "::1:80":
        assert "is not HOST:PORT" in escfs.fails("serve", "--listen", address)
    assert "1 to 107" in escfs.fails("serve", "--listen", "unix:" + "x" * 108)
    assert "no socket" in escfs.fails("serve", "--listen", "systemd")


@pytest.mark.parametrize("address", ["0.0.0.0:0", ":0", "[::]:0"])
def test_other_hosts_are_served_only_with_tls(escfs, address):
    assert "needs TLS" in escfs.fails("serve", "--listen", "unix:sock", "--listen", address)
    assert not (escfs.directory / "sock").exists()


def test_only_a_dead_socket_is_replaced(escfs, start_server):
    first = start_server()
    assert "another server" in escfs.fails("serve", "--listen", first.socket_url)
    assert "in use" in escfs.fails("serve", "--listen", f"127.0.0.1:{first.port}")
    first.kill()
    second = start_server(socket_path=first.socket_path)
    assert second.get("/api/user", connection=second.connect(over_socket=True)).status == 200
    second.stop()
    assert not first.socket_path.exists()
    file = escfs.write("file", "kept")
    assert "not a socket" in escfs.fails("serve", "--listen", f"unix:{file}")
    assert file.read_text() == "kept"


def test_a_port_with_tls_takes_nothing_less(start_server, authority):
    api = start_server(authority=authority)
    assert api.url.startswith("https:")
    assert api.request("GET", "/api/user", b"x" * 1000000).status == 200
    assert api.request("GET", "/api/user", b"x" * 1000000, token=UNKNOWN_TOKEN).status == 401
    assert api.get("/api/user", connection=api.connect(over_socket=True)).status == 200
    plain = dial(api)
    plain.sendall(head("GET", "/healthz"))
    assert b"HTTP/1.1 200" not in drain(plain)

    def shakes_hands(version):
        client = "openssl", "s_client", "-connect", f"127.0.0.1:{api.port}", version
        done = tool(*client, "-cipher", "ALL:@SECLEVEL=0", input="", check=False)
        return done.returncode == 0

    assert [shakes_hands(f"-tls1_{minor}") for minor in (1, 2, 3)] == [False, True, True]


def test_a_hang_up_reloads_a_good_certificate(escfs, start_server):
    folder = escfs.new_directory()
    first = Authority(folder)
    api = start_server(authority=first)
    kept = api.connect()
    assert api.get("/api/user", connection=kept).status == 200
    first.key.write_text("broken")
    api.process.send_signal(signal.SIGHUP)
    eventually(lambda: "keeping the old certificate" in api.log())
    assert status_with(api, api.token) == 200

    Authority(folder)
    with pytest.raises(ssl.SSLCertVerificationError):
        api.get("/healthz")
    api.process.send_signal(signal.SIGHUP)
    eventually(lambda: "read again" in api.log())
    assert status_with(api, api.token) == 200
    assert api.get("/api/user", connection=kept).status == 200


def test_a_bad_certificate_or_key_is_named(escfs, authority):
    def failure(certificate, key):
        flags = "--listen", "127.0.0.1:0", "--tls-cert", certificate, "--tls-key", key
        return escfs.fails("serve", *flags)

    assert re.search("missing.*No such file", failure("missing", authority.key))
    assert "certificate's key" in failure(authority.file, authority.key)


def test_a_stop_answers_what_has_been_asked(escfs, start_server):
    upstream = Upstream(escfs, "slow", "x")
    upstream.hold()
    escfs.init(ENV, define(a=upstream()))
    api = start_server("--timeout", "1h")
    token = api.token
    idle, waiting, opening = dial(api), park(api, token), dial(api)
    opening.sendall(head("POST", f"{DEFINITION}/open", token))
    eventually(lambda: upstream.calls and metric(api, "parked_requests"))
    api.process.terminate()
    assert reply_on(waiting)[0] == 200 and drain(idle) == b""
    upstream.release()
    assert reply_on(opening)[0] == 200
    api.process.wait()
    assert escfs.events(event="provider", outcome="ok")


def test_a_second_signal_gives_up_on_providers(escfs, api):
    upstream = Upstream(escfs, "slow", "x")
    upstream.hold()
    escfs.init(ENV, define(a=upstream()))
    opening = dial(api)
    opening.sendall(head("POST", f"{DEFINITION}/open", api.token))
    eventually(lambda: upstream.calls)
    api.process.terminate()
    api.process.send_signal(signal.SIGINT)
    assert reply_on(opening)[0] >= 400


def test_ttl_is_how_long_a_providers_result_is_reused(escfs, start_server):
    upstream = Upstream(escfs, "counted", "CALL")
    escfs.init(ENV, define(a=upstream()))
    for flags, calls in ((), 1), (("--ttl", "0"), 3):
        api = start_server(*flags)
        for _ in range(2):
            assert api.request("POST", f"{DEFINITION}/open").status == 200
        assert upstream.calls == calls


@pytest.mark.embedded
def test_no_other_command_loads_the_servers_libraries(escfs):
    log = escfs("token", "ls", env={"LD_DEBUG": "files"}).stderr
    assert "libsqlite3" in log and "libevent" not in log and "libssl" not in log


def test_the_units_command_serves_the_socket_that_it_is_passed(escfs):
    """As systemd does, the test keeps the socket from one server to the next."""
    unit = (BUILD / "fs/units/escfs-serve.service").read_text()
    command = shlex.split(
        re.search(r"^ExecStart=(.*)", unit, re.M)[1].replace("$SERVE_OPTIONS", "")
    )
    folder = escfs.new_directory()
    listener = escfs.cleanup.enter_context(socket.socket(socket.AF_UNIX))
    listener.bind(str(folder / "sock"))
    listener.listen()
    manager = Inbox(escfs, folder / "notify")
    script = 'exec 3<&0 </dev/null; LISTEN_PID=$$ LISTEN_FDS=1 exec "$@"'
    for starts in 1, 2:
        client = SocketConnection(folder / "sock")
        client.request("GET", "/api/user")
        server = escfs.start(
            *command[1:],
            prefix=("sh", "-c", script, "-"),
            env={"NOTIFY_SOCKET": folder / "notify"},
            stdin=listener,
            stdout=subprocess.DEVNULL,
        )
        escfs.cleanup.callback(server.kill)
        assert client.getresponse().status == 200
        client.close()
        assert manager.messages() == ["READY=1"] * starts
        server.terminate()
        escfs.finish(server, stdin=None)
