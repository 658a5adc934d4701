"""A host that mounts a service keeps the keys of a secret object out of its own audit log."""

import json

import pytest
import store_kinds
from escfs_harness import BASE, ENV, define, secret
from store_kinds import on

pytestmark = pytest.mark.embedded
escfs, kind = store_kinds.escfs, store_kinds.kind


@on("service")
def test_when_an_importer_adds_a_key(escfs):
    hidden = json.dumps({"sk_canary": {"a": "1"}})
    escfs.init(BASE, define(keys={"fn::fromJSON": secret(hidden)}))
    escfs.init(ENV, define("lib/base", keys={"extra": "2"}))
    mount = escfs.mount()
    assert (mount / ENV / "keys/sk_canary/a").read_text() == "1"
    mount.unmount()
    log = escfs("audit", "--local").stdout
    assert f"{ENV}/keys" in log and "canary" not in log


@on("service")
def test_get_and_a_suggestion(escfs):
    escfs.init(BASE, define(keys={"fn::fromJSON": secret('{"sk_canary": 1}')}))
    escfs.init(ENV, define("lib/base", keys={"extra": "2"}))
    assert "canary" not in escfs("env", "get", ENV).stdout
    assert "canary" not in escfs.fails("env", "get", ENV, "keys.sk_canar")
