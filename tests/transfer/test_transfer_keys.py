"""Backups of stores whose master key has been rotated, or is in Vault."""

import json
import sys
from pathlib import Path

import pytest
from escfs_harness import ENV, define, secret
from transfer_world import new_store

sys.path.append(str(Path(__file__).parents[1] / "providers"))

from real_servers import Vault  # noqa: E402


def test_a_backup_needs_the_key_of_its_time(escfs, request):
    escfs.init(ENV, define(a=secret("hunter2")))
    escfs("backup", "before")
    escfs("key", "rotate")
    escfs("backup", "after")
    for name in "before", "after":
        other = new_store(escfs, "embedded", request)
        other("restore", name)
        assert other.values(ENV) == {"a": "hunter2"}
    for path in escfs.config.glob("master.key.old-*"):
        path.unlink()
    assert "master key" in new_store(escfs, "embedded", request).fails("restore", "before")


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
