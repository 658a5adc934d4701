"""A mount or a server of the last release goes on running while this version uses its store."""

import json

import pytest
from api_server import Server
from escfs_harness import ENV, define, errno_of, eventually

pytestmark = pytest.mark.embedded


class OldMount:
    def __init__(self, escfs):
        self.mount = escfs.mount()
        # Commands are not to wait for it to hear of changes, since it may no longer do so.
        escfs.mounts.remove(self.mount)
        self.stop = self.mount.unmount

    def saves(self, text):
        return errno_of((self.mount / ENV / ".esc/definition.yaml").write_text, text) == 0


class OldServer:
    def __init__(self, escfs):
        self.server = Server(escfs)
        self.token, self.stop = self.server.token, self.server.stop

    def saves(self, text):
        path = f"/api/esc/environments/{ENV}"
        return self.server.request("PATCH", path, text, token=self.token).status == 200


@pytest.fixture(params=[OldMount, OldServer])
def start_old(escfs, released, request):
    def start():
        with escfs.using(released):
            escfs.init(ENV, define(n=1))
            return request.param(escfs)

    return start


def store_format(escfs):
    return json.loads(escfs.contents()[b"meta"])["format"]


def test_a_directory_is_not_upgraded_until_it_stops(escfs, start_old):
    old = start_old()
    assert escfs.values(ENV) == {"n": 1}
    assert "older escfs" in escfs.fails("upgrade")
    assert old.saves(define(n=2))
    assert escfs.values(ENV) == {"n": 2}
    assert store_format(escfs) == 1

    old.stop()
    eventually(lambda: escfs.values(ENV) == {"n": 2} and store_format(escfs) == 2)
    assert escfs("check").stdout == "The store is sound.\n"


def test_it_commits_nothing_to_etcd_after_the_upgrade(escfs, etcd, start_old):
    escfs.store = etcd.new_store()
    old = start_old()
    assert old.saves(define(n=2))
    escfs("upgrade")
    assert store_format(escfs) == 2

    before = escfs.contents()
    assert not old.saves(define(n=3))
    assert escfs.contents() == before
    assert escfs.values(ENV) == {"n": 2}
    assert escfs("check").stdout == "The store is sound.\n"
