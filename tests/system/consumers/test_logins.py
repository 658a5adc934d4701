"""libpq and OpenSSH, which refuse a file that anyone but its owner can read."""

import os

import pytest
from escfs_harness import ALICE, BOB, ENV, TOOL_ENVIRONMENT, define, secret, tool, user
from service.rotation.test_postgres import ADMIN

SERVICE = 65534  # nobody: OpenSSH needs an account


class Owner:
    """Reads an environment that is shared with nobody else."""

    who = {}

    def __init__(self, escfs):
        self.mount = escfs.mount()
        self.file = self.mount / ENV / "file"
        escfs.init(ENV, define(file=""))

    def save(self, text, **who):
        path = self.mount / ENV / ".esc/definition.yaml"
        tool("tee", path, input=define(file=secret(text)), **who)


class Service(Owner):
    """Has a mount of its own of an environment that Alice owns and Bob edits."""

    def __init__(self, escfs):
        super().__init__(escfs)
        os.chown(self.mount / ENV, ALICE, ALICE)
        tool("setfacl", "-m", f"u:{BOB}:rwx", self.mount / ENV, **user(ALICE))
        self.file = escfs.mount("-o", f"root={ENV},uid={SERVICE}") / "file"
        self.who = user(SERVICE)

    def save(self, text):
        super().save(text, **user(BOB))


@pytest.fixture(params=[Owner, Service])
def reader(escfs, request):
    return request.param(escfs)


def test_ssh_keygen_reads_a_key(escfs, reader):
    for kind in "ed25519", "ecdsa", "ed25519":
        key = escfs.new_directory() / "key"
        tool("ssh-keygen", "-t", kind, "-N", "", "-C", "test", "-f", key)
        reader.save(key.read_text())
        done = tool("ssh-keygen", "-y", "-f", reader.file, **reader.who)
        assert done.stdout == key.with_suffix(".pub").read_text()


@pytest.mark.servers
def test_psql_logs_in_with_a_pgpass(reader, postgres):
    name = postgres.users()["username1"]

    def log_in():
        server = ["-h", "127.0.0.1", "-p", str(postgres.port), "-d", "postgres", "-U", name]
        variables = {**TOOL_ENVIRONMENT, "PGPASSFILE": reader.file}
        command = [postgres.programs / "psql", *server, "-XAtwc", "SELECT current_user"]
        done = tool(*command, env=variables, check=False, **reader.who)
        return done.stdout + done.stderr

    reader.save(f"*:*:*:{name}:wrong")
    for password, spelling in ("first", "first"), ("a:b\\ $c", "a\\:b\\\\ $c"):
        changed = postgres.psql(f"ALTER USER \"{name}\" PASSWORD '{password}'", **ADMIN)
        assert changed.returncode == 0, changed.stderr
        assert "password authentication failed" in log_in()
        reader.save(f"*:*:*:{name}:{spelling}")
        assert log_in() == name + "\n"
