"""Backups and migrations while the master key is rotated, or is in Vault."""

import json

import pytest
from cloud_mock import start_cloud
from escfs_harness import BASE, ENV, MIB, define, eventually, secret
from key_tools import assert_settled, remove_old_keys
from transfer_world import new_store


from real_servers import Vault


def test_a_backup_needs_the_key_of_its_time(escfs, request):
    escfs.init(ENV, define(a=secret("hunter2")))
    escfs("backup", "before")
    escfs("key", "rotate")
    escfs("backup", "after")
    for name in "before", "after":
        other = new_store(escfs, "embedded", request)
        other("restore", name)
        assert other.values(ENV) == {"a": "hunter2"}
    remove_old_keys(escfs)
    assert "master key" in new_store(escfs, "embedded", request).fails("restore", "before")


def test_a_rotation_during_a_restore_leaves_the_copy_under_the_old_key(escfs, request):
    escfs.init(ENV, define(a=secret("hunter2"), padding="x" * MIB))
    escfs("backup", "backup")
    data = (escfs.directory / "backup").read_bytes()
    other = new_store(escfs, "embedded", request)
    process = other.start("restore", "-")
    escfs.cleanup.callback(process.kill)
    process.stdin.write(data[:-1])
    process.stdin.flush()
    eventually(lambda: f"record/3/{ENV}".encode() in other.contents())
    key = escfs.key.read_bytes()
    assert "has not finished" in other.fails("key", "rotate")
    assert escfs.key.read_bytes() == key
    escfs("key", "rotate")
    other.finish(process, data[-1:])
    assert other.values(ENV, "a") == "hunter2"
    other("audit", "verify")


def test_a_migration_goes_on_under_the_new_key(escfs):
    cloud = start_cloud(escfs)
    cloud.page = 100
    for number in range(2, 31):
        cloud.put(ENV, define("lib/base", a=secret(f"secret {number}")))
    cloud.put(BASE, define(b=secret("hunter2")))

    def rotate(reply):
        escfs("key", "rotate")
        remove_old_keys(escfs)
        return reply

    # By then the first is copied in part, and the second is not made yet.
    cloud.inject(rotate, "versions/28/decrypt", times=1)
    escfs("migrate", cloud.url, "myorg", env={"PULUMI_ACCESS_TOKEN": cloud.token})
    assert len(escfs.events(event="key")) == 2
    assert_settled(escfs, 2)
    for number in 2, 30:
        assert escfs.values(f"{ENV}@{number}") == {"a": f"secret {number}", "b": "hunter2"}
    escfs("audit", "verify")


@pytest.mark.servers
def test_a_key_in_vault_restores(escfs, request):
    with Vault() as vault:
        vault("sys/mounts/transit", type="transit")
        vault("transit/keys/escfs", type="aes256-gcm96")
        escfs.write("config/token", vault("auth/token/create", ttl="1h")["auth"]["client_token"])
        key = {"vault": "transit/escfs", "address": vault.url, "token_file": "token"}
        escfs.write("config/config.yaml", json.dumps({"master_key": [key]}))
        escfs.init(ENV, define(a=secret("hunter2")))
        escfs("backup", "backup")
        other = new_store(escfs, "etcd", request)
        other("restore", "backup")
        assert other.values(ENV) == {"a": "hunter2"}
        assert not escfs.key.exists()
