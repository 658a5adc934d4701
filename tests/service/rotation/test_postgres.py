"""The postgres rotator, against PostgreSQL."""

import contextlib
import glob
import os
import select
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
import urllib.parse
import uuid
from pathlib import Path

import pytest
from rotation_support import kill, rotate, rotator

from escfs_harness import (
    ALICE,
    BASE,
    ENV,
    TOOL_ENVIRONMENT,
    define,
    eventually,
    need_namespaces,
    secret,
    tool,
)

pytestmark = pytest.mark.servers

ADMIN = {"username": "admin", "password": "the admin's password"}
# The server asks this one for its password in clear.
CLEARTEXT = {"username": "cleartext", "password": secret("of the manager")}
SSL_REQUEST = bytes.fromhex("0000000804d2162f")


class Postgres:
    def __init__(self, home, programs):
        self.home, self.programs = home, programs
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]

    def psql(self, statement, username, password):
        login = f"{urllib.parse.quote(username, '')}@127.0.0.1:{self.port}"
        return tool(
            *(self.programs / "psql", f"postgresql://{login}/postgres", "-XAtwc", statement),
            env={**TOOL_ENVIRONMENT, "PGPASSWORD": password, "PGCLIENTENCODING": "UTF8"},
            check=False,
        )

    def accepts(self, credential):
        return self.psql("SELECT current_user", **credential).stdout[:-1] == credential["username"]

    def users(self, suffix=""):
        names = {f"username{n}": f"U{uuid.uuid4().hex[:8]}{suffix}" for n in (1, 2)}
        for name in names.values():
            quoted = name.replace('"', '""')
            assert self.psql(f'CREATE USER "{quoted}"', **ADMIN).returncode == 0
        return names

    def rotator(self, users=None, **database):
        manager = {**ADMIN, "password": secret(ADMIN["password"])}
        usual = dict(host="127.0.0.1", port=self.port, database="postgres", managingUser=manager)
        return rotator("postgres", database=usual | database, rotateUsers=users or self.users())


@pytest.fixture(scope="module")
def postgres(authority):
    found = sorted(glob.glob("/usr/lib/postgresql/*/bin"))
    assert found, "PostgreSQL is not installed"
    with contextlib.ExitStack() as cleanup:
        home = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="escfs-postgres-")))
        server = Postgres(home, Path(found[-1]))
        (home / "password").write_text(ADMIN["password"])
        shutil.copy(authority.certificate, home / "server.pem")
        shutil.copy(authority.key, home / "server.key")
        owner = {}
        if os.geteuid() == 0:  # whom it refuses to run as
            owner = {"user": "nobody", "group": ALICE, "extra_groups": []}
            tool("chown", "-R", "nobody", home)
        options = f"-U admin -A scram-sha-256 -E UTF8 --no-sync --pwfile {home}/password".split()
        tool(server.programs / "initdb", *options, home / "data", **owner)
        rules = home / "data/pg_hba.conf"
        rules.write_text("host all cleartext 127.0.0.1/32 password\n" + rules.read_text())
        settings = (
            f"port={server.port} listen_addresses=127.0.0.1 unix_socket_directories= fsync=off "
            f"log_statement=all log_connections=on ssl=on ssl_cert_file={home}/server.pem "
            f"ssl_key_file={home}/server.key"
        )
        process = subprocess.Popen(
            [server.programs / "postgres", "-D", "data", *("--" + s for s in settings.split())],
            **{"cwd": home, "stderr": cleanup.enter_context(open(home / "log", "w")), **owner},
        )
        cleanup.callback(process.wait)
        cleanup.callback(process.terminate)
        eventually(lambda: server.accepts(ADMIN))
        server.psql("CREATE USER cleartext SUPERUSER PASSWORD 'of the manager'", **ADMIN)
        yield server


def test_log_in_with_the_password_from_the_mount(escfs, mount, postgres):
    users = postgres.users("\" é'; --")
    escfs.init(BASE, define(admin=ADMIN))
    escfs.init(
        ENV, define(db=postgres.rotator(users, managingUser="${environments.lib.base.admin}"))
    )
    seen = []
    for turn in (1, 2, 1):
        rotate(escfs)
        current = mount / ENV / "db/current"
        seen.append({key: (current / key).read_text() for key in ("username", "password")})
        assert seen[-1]["username"] == users[f"username{turn}"]
        assert seen[-1]["password"].isalnum() and len(seen[-1]["password"]) == 32
    assert [postgres.accepts(each) for each in seen] == [False, True, True]
    log = (postgres.home / "log").read_text()
    assert "ALTER USER" in log and not any(each["password"] in log for each in seen)

    rotate(escfs, "--revoke")
    escfs.remove(BASE)
    assert not any(postgres.accepts(each) for each in seen)
    assert [postgres.accepts(each) for each in escfs.values(ENV)["db"].values()] == [True, True]


class Relay:
    """Passes bytes to the server and back, and stops for good at the first that hold `trigger`."""

    def __init__(self, port):
        self.target, self.trigger, self.withheld = port, None, None
        self.passed, self.rewrite = b"", lambda data: data
        self.hides_tls, self.tls = False, None
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with contextlib.suppress(OSError):
            while True:
                with contextlib.suppress(ConnectionResetError):
                    self.pass_on(self.listener.accept()[0])

    def pass_on(self, client):
        server = socket.create_connection(("127.0.0.1", self.target))
        if (self.hides_tls or self.tls) and client.recv(8, socket.MSG_PEEK) == SSL_REQUEST:
            client.recv(8)
            client.sendall(b"S" if self.tls else b"N")
            client = self.tls.wrap_socket(client, server_side=True) if self.tls else client
        while True:
            source = select.select([client, server], [], [])[0][0]
            sink, data = server if source is client else client, source.recv(65536)
            if not data:
                client.close()
                return server.close()
            if self.trigger and self.trigger in data:
                self.trigger, self.withheld = None, (source, sink, data)
                return
            data = self.rewrite(data)
            self.passed += data
            sink.sendall(data)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        for each in (self.listener, *(self.withheld or ())[:2]):
            each.close()


@pytest.mark.parametrize("trigger", [b"SCRAM-SHA-256\0", b"ALTER USER", b"ALTER ROLE\0"])
def test_a_kill_at_any_step_is_repaired(escfs, postgres, trigger):
    relay = escfs.cleanup.enter_context(contextlib.closing(Relay(postgres.port)))
    escfs.init(ENV, define(db=postgres.rotator(port=relay.port, sslMode="disable")))
    rotate(escfs, "--revoke")
    before = escfs.values(ENV)["db"]
    relay.trigger = trigger
    process = escfs.start("env", "rotate", ENV)
    eventually(lambda: relay.withheld)
    kill(escfs, process)
    assert escfs.values(ENV)["db"] == before and postgres.accepts(before["current"])

    rotate(escfs)
    if trigger == b"ALTER USER":  # it arrives after all
        _, server, statement = relay.withheld
        server.sendall(statement)
        assert b"ALTER ROLE" in server.recv(65536)
    after = escfs.values(ENV)["db"]
    assert after["previous"] == before["current"]
    assert postgres.accepts(after["current"]) and postgres.accepts(after["previous"])


def test_takes_nothing_from_the_process(escfs, postgres):
    escfs.write(".pgpass", f"*:*:*:admin:{ADMIN['password']}\n").chmod(0o600)
    escfs.write(".postgresql/postgresql.crt", "not a certificate")
    escfs.write(".postgresql/root.crt", "not a certificate")
    variables = {"PGPASSWORD": ADMIN["password"], "PGSERVICE": "absent", "PGTZ": "No/Where"}
    without = postgres.rotator(managingUser={"username": "admin", "password": ""})
    escfs.init(ENV, define(good=postgres.rotator(sslMode="require"), without=without))
    rotate(escfs, "good", env=variables)
    assert "no password supplied" in rotate(escfs, "without", env=variables, status=1)


def test_verify_full(escfs, postgres, authority):
    by_name = postgres.rotator(sslMode="verify-full", host="localhost")
    escfs.init(ENV, define(db=postgres.rotator(sslMode="verify-full"), by_name=by_name))
    assert "certificate" in rotate(escfs, "db", status=1)
    escfs.write("config/config.yaml", f"network: {{ca_file: {authority.file}}}")
    rotate(escfs, "db")
    assert "does not match" in rotate(escfs, "by_name", status=1)


def test_an_authority_in_the_definition(escfs, postgres, authority):
    trusting = {"caCertificate": authority.file.read_text()}
    rotators = {
        "full": postgres.rotator(**trusting),
        "by_name": postgres.rotator(host="localhost", **trusting),
        "only_ca": postgres.rotator(host="localhost", sslMode="verify-ca", **trusting),
        "any_ca": postgres.rotator(sslMode="verify-ca"),
    }
    escfs.init(ENV, define(**rotators))
    rotate(escfs, "full", "only_ca")
    message = rotate(escfs, "by_name", status=1)
    assert "does not match" in message and "default sslMode, verify-full" in message
    assert "verify-ca needs caCertificate" in rotate(escfs, "any_ca", status=1)
    unchecked = define(db=postgres.rotator(sslMode="require", **trusting))
    assert "check no certificate" in escfs.fails("env", "init", BASE, "-f", "-", stdin=unchecked)


def test_the_managing_password_never_goes_in_clear(escfs, postgres):
    relay = escfs.cleanup.enter_context(contextlib.closing(Relay(postgres.port)))
    relay.hides_tls = True
    rotators = {
        "unasked": postgres.rotator(managingUser=CLEARTEXT, port=relay.port),
        "disabled": postgres.rotator(managingUser=CLEARTEXT, port=relay.port, sslMode="disable"),
        "encrypted": postgres.rotator(managingUser=CLEARTEXT),
    }
    escfs.init(ENV, define(**rotators))
    for path in "unasked", "disabled":
        assert "asks for the password in clear" in rotate(escfs, path, status=1)
    assert b"cleartext" in relay.passed and b"of the manager" not in relay.passed
    rotate(escfs, "encrypted")


@pytest.fixture
def neon(escfs, postgres, authority):
    """A relay that ends TLS itself, and has the server refuse a verifier as Neon does."""
    refusal = (
        b"DO $$ BEGIN RAISE USING ERRCODE = 'XX000', MESSAGE = 'Received HTTP code 400 from control"
        b' plane: {"error":"Neon only supports being given plaintext passwords"}\'; END $$\0'
    )
    query = b"Q" + (len(refusal) + 4).to_bytes(4, "big") + refusal
    relay = escfs.cleanup.enter_context(contextlib.closing(Relay(postgres.port)))
    relay.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    relay.tls.load_cert_chain(authority.certificate, authority.key)
    relay.rewrite = lambda data: query if b"SCRAM-SHA-256$" in data else data
    return relay


def test_a_server_that_takes_no_verifier(escfs, postgres, neon):
    plain = postgres.rotator(port=neon.port, sslMode="disable")
    escfs.init(
        ENV, define(db=postgres.rotator(port=neon.port, managingUser=CLEARTEXT), plain=plain)
    )
    rotate(escfs, "db")
    assert postgres.accepts(escfs.values(ENV, "db.current"))
    neon.passed = b""
    assert "not sent without TLS" in rotate(escfs, "plain", status=1)
    assert b"ALTER USER" not in neon.passed


def test_a_silent_address_leaves_time_for_the_next(escfs, postgres):
    """Sixteen addresses, so that the first is given a sixteenth of the time."""
    need_namespaces()
    silent = socket.create_server(("::1", postgres.port), family=socket.AF_INET6)
    escfs.cleanup.enter_context(silent)
    addresses = ["::1", *(f"127.0.0.{n}" for n in range(1, 16))]
    hosts = escfs.write("hosts", "".join(f"{address} db.test\n" for address in addresses))
    script = 'mount --bind "$0" /etc/hosts && exec "$@"'
    escfs.init(ENV, define(db=postgres.rotator(host="db.test")))
    rotate(escfs, prefix=("unshare", "--mount", "sh", "-c", script, hosts))
    silent.setblocking(False)
    silent.accept()[0].close()
    assert postgres.accepts(escfs.values(ENV, "db.current"))


def test_failures_give_the_reason(escfs, postgres):
    wrong = postgres.rotator(managingUser={"username": "admin", "password": "not-the-password"})
    absent = postgres.rotator({"username1": "no_such", "username2": "other"})
    escfs.init(ENV, define(wrong=wrong, absent=absent))
    output = rotate(escfs, status=1)
    assert "password authentication failed" in output and 'role "no_such" does not' in output
    assert "not-the-password" not in output and "New revision" not in output


def test_a_denied_address_is_judged_after_resolution(escfs, postgres):
    escfs.init(ENV, define(db=postgres.rotator(host="localhost")))
    escfs.write("config/config.yaml", 'network: {deny: [127.0.0.0/8, "::1"]}')
    assert "denied by config.yaml" in rotate(escfs, status=1)
