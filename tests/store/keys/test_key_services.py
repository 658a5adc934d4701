"""Master keys in a real Vault, and in moto, which checks signatures."""

import contextlib
import errno
import itertools
import json
import lzma
import socket
import sqlite3
import uuid
from pathlib import Path

import pytest
from escfs_harness import BASE, ENV, define, errno_of, eventually, secret
from key_tools import assert_settled, busy, configure, current, populate, write_key


from real_servers import Moto, Vault

pytestmark = [pytest.mark.servers, pytest.mark.embedded]
KINDS = ["file", "credential", "vault", "aws_kms"]


def with_transit(server):
    server("sys/mounts/transit", type="transit")
    return server


@pytest.fixture(scope="module")
def vault():
    with Vault() as server:
        yield with_transit(server)


@pytest.fixture(scope="module")
def moto():
    with Moto() as server:
        yield server


@pytest.fixture
def nobody():
    """The address of a port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def new_token(vault, name):
    """It has only the rights that the manual lists."""
    rules = (f'path "transit/{op}crypt/{name}" {{capabilities=["update"]}}' for op in ("en", "de"))
    vault(f"sys/policies/acl/{name}", policy="\n".join(rules))
    return vault("auth/token/create", policies=[name])["auth"]["client_token"]


def transit_key(escfs, vault, **settings):
    name = uuid.uuid4().hex
    vault(f"transit/keys/{name}", type="aes256-gcm96")
    escfs.write(f"config/{name}", new_token(vault, name) + "\n")
    return {"vault": f"transit/{name}", "address": vault.url, "token_file": name, **settings}


def kms_key(escfs, moto):
    arn = moto.call("kms", "TrentService.CreateKey")["KeyMetadata"]["Arn"]
    lines = ["[default]", "aws_access_key_id = other", "", "[escfs]", "; a comment"]
    lines += [f"aws_access_key_id = {moto.login['accessKeyId']}"]
    lines += [f"aws_secret_access_key={moto.login['secretAccessKey']}"]
    escfs.write("config/aws", "\r\n".join(lines))
    return {"aws_kms": arn, "address": moto.url, "credentials_file": "aws", "profile": "escfs"}


def read(path):
    return errno_of(path.read_bytes)


@pytest.mark.parametrize("source, target", itertools.product(KINDS, KINDS))
def test_every_move(escfs, vault, moto, source, target):
    def make(kind, name):
        write_key(escfs, f"unit/{name}")
        return {
            "file": lambda: {"file": f"{name}.key"},
            "credential": lambda: {"credential": name},
            "vault": lambda: transit_key(escfs, vault),
            "aws_kms": lambda: kms_key(escfs, moto),
        }[kind]()

    unit = {"env": {"CREDENTIALS_DIRECTORY": escfs.directory / "unit"}}
    old, new = make(source, "old"), make(target, "new")
    configure(escfs, old)
    values = populate(escfs, 2, **unit)
    before = current(escfs, **unit)
    mount = escfs.mount(**unit)
    with busy(mount, values) as made:
        configure(escfs, new, old)
        escfs("key", "rotate", "--to", target, **unit)
    configure(escfs, new)

    after = current(escfs, **unit)
    assert (before["kind"], after["kind"]) == (source, target) and before["id"] != after["id"]
    assert_settled(escfs, 3 + len(made), **unit)
    assert escfs.values("myorg/many/all", **unit) == values
    assert escfs.values(made[0], **unit) == {"v": "made 0"}
    escfs("audit", "verify", **unit)
    assert not escfs.key.exists()


def test_an_existing_store_moves_only_when_told(escfs, vault):
    escfs.init(ENV, define(a=secret("hunter2")))
    configure(escfs, transit_key(escfs, vault))
    assert "still under a key file" in escfs("open", ENV).stderr
    assert str(escfs.key) in escfs("key", "rotate", "--to", "vault").stdout
    escfs.key.unlink()
    assert escfs("open", ENV).stderr == ""


def test_a_plain_rotation_takes_the_newest_version(escfs, vault):
    key = transit_key(escfs, vault)
    configure(escfs, key)
    escfs.init(ENV, define(a=secret("hunter2")))
    path = key["vault"].replace("/", "/keys/")
    vault(f"{path}/rotate", "POST")
    vault(f"{path}/config", min_decryption_version=2)
    message = escfs.fails("open", ENV)
    assert "too old" in message and "damaged" not in message
    vault(f"{path}/config", min_decryption_version=1)
    escfs("key", "rotate")
    vault(f"{path}/config", min_decryption_version=2)
    assert escfs.values(ENV) == {"a": "hunter2"}


def test_a_misspelt_transit_key_is_not_created(escfs, vault):
    escfs.init(ENV, define(a=1))
    before = escfs.contents()
    configure(escfs, {"vault": "transit/misspelt"})
    env = {"VAULT_ADDR": vault.url, "VAULT_TOKEN": vault.token}
    assert "not found" in escfs.fails("key", "rotate", "--to", "vault", env=env)
    assert "not found" in escfs.fails("env", "init", ENV, "--store", "second", env=env)
    with pytest.raises(AssertionError, match="404"):
        vault("transit/keys/misspelt")
    assert escfs.contents() == before


def test_a_key_that_only_encrypts_is_not_moved_to(escfs, vault):
    escfs.init(ENV, define(a=1))
    key, before = transit_key(escfs, vault), escfs.contents()
    rule = 'path "transit/encrypt/*" {capabilities=["update"]}'
    vault(f"sys/policies/acl/{key['token_file']}", policy=rule)
    configure(escfs, key)
    assert "permission denied" in escfs.fails("key", "rotate", "--to", "vault")
    assert escfs.contents() == before


def test_another_key_of_the_same_name(escfs, vault):
    key = transit_key(escfs, vault)
    configure(escfs, key)
    escfs.init(ENV, define(a=1))
    path = key["vault"].replace("/", "/keys/")
    vault(f"{path}/config", deletion_allowed=True)
    vault(path, "DELETE")
    assert "not found" in escfs.fails("env", "init", BASE)
    vault(path, type="aes256-gcm96")
    assert "is not the one" in escfs.fails("open", ENV)
    configure(escfs)
    assert f'"vault:{key["vault"]}", which this host lacks' in escfs.fails("open", ENV)
    assert not escfs.key.exists()


@pytest.mark.parametrize("kind", ["vault", "aws_kms"])
def test_a_wrapped_key_opens_only_in_its_own_place(escfs, request, kind):
    """In format 1, where no signature refuses the record first. Holding the store keeps it so."""
    make, server = {"vault": (transit_key, "vault"), "aws_kms": (kms_key, "moto")}[kind]
    kept = Path(__file__).parents[1] / "compatibility/stores/4-a2425eb"
    escfs.write("config/master.key", (kept / "test-only.key").read_bytes()).chmod(0o600)
    path = escfs.write("store/store.db", lzma.decompress((kept / "store.db.xz").read_bytes()))
    configure(escfs, make(escfs, request.getfixturevalue(server)))
    with contextlib.closing(sqlite3.connect(path)) as holder:
        holder.execute("SELECT count(*) FROM item").fetchall()
        escfs("key", "rotate", "--to", kind)
        keys = [b"record/3/" + name.encode() for name in (ENV, BASE)]
        one, other = (json.loads(escfs.contents()[key]) for key in keys)
        moved = json.dumps({**one, "key": other["key"]}).encode()
        escfs.sql("UPDATE item SET value = ? WHERE key = ?", moved, keys[0])
        assert f'damaged at "{ENV}"' in escfs.fails("open", ENV)
    assert "now has format 2" in escfs("upgrade").stdout
    assert escfs.values(BASE)["shared"] == "of the import"
    assert f"{ENV}: the record is damaged" in escfs("check", status=1).stdout


def test_aws_credentials_from_variables(escfs, moto):
    configure(escfs, {"aws_kms": kms_key(escfs, moto)["aws_kms"].split("/")[1]})
    env = {"AWS_ENDPOINT_URL_KMS": moto.url, "AWS_REGION": "us-east-1"}
    assert "there are no credentials" in escfs.fails("env", "init", ENV, env=env)
    env["AWS_ACCESS_KEY_ID"] = moto.login["accessKeyId"]
    env["AWS_SECRET_ACCESS_KEY"] = moto.login["secretAccessKey"]
    escfs.init(ENV, define(a=secret("hunter2")), env=env)
    escfs("key", "rotate", env=env)
    assert escfs.values(ENV, env=env) == {"a": "hunter2"}
    message = escfs.fails("open", ENV, env={**env, "AWS_SECRET_ACCESS_KEY": "not-the-secret"})
    assert "SignatureDoesNotMatch" in message and "not-the-secret" not in message


def test_warm_reads_and_evaluations_make_no_call(escfs, vault):
    key, log = transit_key(escfs, vault, cache="1h"), escfs.directory / "vault.log"
    configure(escfs, key)
    escfs.init(ENV, define(a=secret("hunter2")))
    mount = escfs.mount()
    vault("sys/audit/calls", type="file", options={"file_path": str(log)})
    escfs.cleanup.callback(vault, "sys/audit/calls", "DELETE")

    def calls():
        return log.read_text().count(f"crypt/{key['token_file']}")

    assert (mount / ENV / "a").read_text() == "hunter2"
    cold = calls()
    for text in ("one", "two"):
        (mount / ENV / ".esc/definition.yaml").write_text(define(a=secret(text)))
        assert [(mount / ENV / "a").read_text() for _ in range(3)] == [text] * 3
    assert calls() == cold > 0


def test_a_mount_stops_with_its_token_and_resumes_with_the_next(escfs, vault):
    key = transit_key(escfs, vault, cache="1s")
    configure(escfs, key)
    escfs.init(ENV, define(a=secret("hunter2")))
    mount, token = escfs.mount(), escfs.config / key["token_file"]
    assert read(mount / ENV / "a") == 0
    vault("auth/token/revoke", token=token.read_text().strip())
    assert eventually(lambda: read(mount / ENV / "a")) == errno.EIO
    eventually(lambda: "permission denied" in mount.log())
    assert token.read_text().strip() not in mount.log()
    token.write_text(new_token(vault, key["token_file"]))
    eventually(lambda: read(mount / ENV / "a") == 0)
    assert (mount / ENV / "a").read_text() == "hunter2"


@pytest.mark.parametrize("kind", ["vault", "aws_kms"])
def test_an_outage(escfs, request, nobody, kind):
    make, server = {"vault": (transit_key, "vault"), "aws_kms": (kms_key, "moto")}[kind]
    key = {**make(escfs, request.getfixturevalue(server)), "cache": "1s"}
    configure(escfs, key)
    escfs.init(ENV, define(a=secret("hunter2")))
    mount, before = escfs.mount(), escfs.contents()
    assert read(mount / ENV / "a") == 0
    configure(escfs, {**key, "address": nobody})
    for command in (["open", ENV], ["key", "rotate"]):
        message = escfs.fails(*command)
        assert "is unavailable" in message and "damaged" not in message
    assert eventually(lambda: read(mount / ENV / "a")) == errno.EIO
    configure(escfs, key)
    eventually(lambda: read(mount / ENV / "a") == 0)
    assert escfs.contents() == before


def test_a_sealed_vault(escfs):
    with Vault() as server:
        configure(escfs, transit_key(escfs, with_transit(server), cache="1s"))
        escfs.init(ENV, define(a=secret("hunter2")))
        mount = escfs.mount()
        assert read(mount / ENV / "a") == 0
        server("sys/seal", "PUT")
        message = escfs.fails("open", ENV)
        assert "is unavailable" in message and "Vault is sealed" in message
        assert eventually(lambda: read(mount / ENV / "a")) == errno.EIO
        mount.unmount()
