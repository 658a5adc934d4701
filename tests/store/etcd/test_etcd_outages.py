"""Replies that are lost, watches that end, and an etcd that is away."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from escfs_harness import BASE, ENV, define, errno_of, eventually
from etcd_server import Etcd, encode
from tcp_proxy import proxy_to

COMMIT = b'{"compare":[{'


def on_next_commit(proxy, fault):
    """Returns a list that is empty once the fault has struck."""
    faults = [fault]
    proxy.on_request = lambda link, data: (
        faults.pop()(link, data) if faults and COMMIT in data else data
    )
    return faults


def lose_reply(link, data):
    link.hangs_up = True
    return data


def lose_request(link, data):
    link.close()
    return b""


def revisions(escfs):
    return [event["revision"] for event in escfs.events(ENV, event="save")]


def opens(escfs):
    return sum(event["count"] for event in escfs.events(ENV, event="open", pid=os.getpid()))


def read(path):
    """None if that fails."""
    return None if errno_of(path.read_text) else path.read_text()


@pytest.mark.parametrize("fault", [lose_reply, lose_request])
def test_a_save_happens_once_whatever_is_lost(escfs, proxy, fault):
    escfs("env", "init", ENV)
    faults = on_next_commit(proxy, fault)
    escfs("env", "set", ENV, "a", "1", *proxy.flags)
    assert not faults and revisions(escfs) == [2]


def test_a_lost_reply_is_settled_after_others_have_used_every_receipt(escfs, etcd, proxy):
    escfs("env", "init", ENV)

    def crowd(link, data):
        proxy.on_request = lambda link, data: data
        for at in range(0, 1024, 128):
            keys = [encode(f"{escfs.store.prefix}:receipt/{n}") for n in range(at, at + 128)]
            etcd("kv/txn", success=[{"request_put": {"key": key}} for key in keys])
        return data

    def lose_reply_and_crowd(link, data):
        proxy.on_request = crowd
        return lose_reply(link, data)

    on_next_commit(proxy, lose_reply_and_crowd)
    escfs("env", "set", ENV, "a", "1", *proxy.flags)
    assert revisions(escfs) == [2]


def test_a_save_that_is_lost_every_time_says_that_it_was_not_made(escfs, proxy):
    escfs("env", "init", ENV)
    before = escfs.contents()
    # The transaction that settles a lost one has something to do on failure.
    proxy.on_request = lambda link, data: (
        lose_request(link, data) if COMMIT in data and b'"failure":[{' not in data else data
    )
    error = escfs.fails("env", "set", ENV, "a", "1", *proxy.flags)
    assert "has not been made" in error and "longer timeout" in error
    assert escfs.contents() == before


def test_a_save_that_cannot_be_settled_says_so(escfs, proxy):
    escfs("env", "init", ENV)
    escfs.write("config/config.yaml", "etcd: {timeout: 2s}")

    def vanish(link, data):
        proxy.is_cut = lambda other: other is not link
        return lose_reply(link, data)

    on_next_commit(proxy, vanish)
    assert "may or may not" in escfs.fails("env", "set", ENV, "a", "1", *proxy.flags)
    assert revisions(escfs) == [2]


def test_known_values_and_their_audit_records_outlast_an_outage(escfs, proxy):
    escfs.init(ENV, define(a=1))
    escfs.init(BASE, define(b=1))
    escfs.write("config/config.yaml", "etcd: {timeout: 2s}")
    mount = escfs.mount(*proxy.flags)

    def vanish(link, data):
        proxy.cut(lambda other: other is not link)
        return lose_reply(link, data)

    on_next_commit(proxy, vanish)  # of the first open's record, which etcd does take
    assert (mount / ENV / "a").read_text() == "1"
    eventually(lambda: mount.status(None)["health"] == "degraded")
    escfs.edit(ENV, define(a=2))
    assert [(mount / ENV / "a").read_text() for _ in range(9)] == ["1"] * 9
    assert errno_of((mount / BASE / "b").read_text) == errno.EIO
    assert errno_of((mount / ENV / ".esc/tags/stable").write_text, "2")

    proxy.mend()
    eventually(lambda: mount.has_heard(escfs.store.position()))
    assert (mount / ENV / "a").read_text() == "2"
    eventually(lambda: mount.status(None)["health"] == "ok")
    mount.unmount()
    assert opens(escfs) == 11
    assert "intact" in escfs("audit", "verify").stdout


@pytest.mark.parametrize("failure", ["cut", "swallow"])
def test_reads_fail_after_offline_until_etcd_is_back(escfs, proxy, failure):
    escfs.init(ENV, define(a=1))
    escfs.write("config/config.yaml", "etcd: {timeout: 2s}")
    mount = escfs.mount(*proxy.flags, "-o", "offline=1s")
    assert (mount / ENV / "a").read_text() == "1"
    getattr(proxy, failure)()
    with ThreadPoolExecutor(8) as pool:
        unknown = [mount / f"other{n}" for n in range(8)]
        assert set(pool.map(lambda path: errno_of(path.stat), unknown)) == {errno.EIO}
    eventually(lambda: errno_of((mount / ENV / "a").read_text) == errno.EIO)
    assert "the store cannot be read" in mount.status(1)["problems"]
    eventually(lambda: "etcd is unavailable" in mount.log())
    escfs.edit(ENV, define(a=2))
    proxy.mend()
    assert eventually(lambda: read(mount / ENV / "a")) == "2"


def test_a_watch_that_goes_silent_is_replaced(escfs, proxy):
    escfs.init(ENV, define(a=1))
    watches = []

    def note_watch(link, data):
        if b"/v3/watch" in data:
            watches.append(link)
        return data

    proxy.on_request = note_watch
    mount = escfs.mount(*proxy.flags)
    assert (mount / ENV / "a").read_text() == "1"
    eventually(lambda: watches)[-1].is_mute = True
    escfs.edit(ENV, define(a=2))
    eventually(lambda: (mount / ENV / "a").read_text() == "2")
    eventually(lambda: not watches[-1].is_mute)


def test_a_mount_sees_its_own_save_without_its_watch_and_forgets_no_more(escfs, proxy):
    escfs.init(BASE, define(b=1))
    escfs.init(ENV, define(a=1))
    proxy.on_request = lambda link, data: b"" if b"create_request" in data else data
    mount = escfs.mount(*proxy.flags)
    assert (mount / ENV / "a").read_text() == "1"
    assert (mount / BASE / "b").read_text() == "1"
    (mount / ENV / ".esc/definition.yaml").write_text(define(a=2))
    assert (mount / ENV / "a").read_text() == "2"
    proxy.cut()
    assert (mount / BASE / "b").read_text() == "1"
    proxy.mend()
    eventually(lambda: mount.status(None)["health"] == "ok")


def test_changes_that_were_compacted_away_are_caught_up_with(escfs):
    etcd = escfs.cleanup.enter_context(Etcd())
    escfs.store = etcd.new_store()
    escfs.init(ENV, define(a=1))
    escfs.init(BASE, define(a=1))
    proxy = proxy_to(escfs)
    mount = escfs.mount(*proxy.flags)
    assert [read(mount / name / "a") for name in (ENV, BASE)] == ["1", "1"]
    proxy.cut()
    escfs.edit(ENV, define(a=2))
    escfs.edit(BASE, define(a=2))
    etcd.compact()
    proxy.mend()
    eventually(lambda: [read(mount / name / "a") for name in (ENV, BASE)] == ["2", "2"])


def test_a_mount_follows_an_etcd_that_goes_back_to_a_snapshot(escfs):
    etcd = escfs.cleanup.enter_context(Etcd())
    escfs.store, (member,) = etcd.new_store(), etcd.members
    escfs.init(ENV, define(a=1))
    copy = shutil.copytree(member.directory, member.directory.with_name("copy"))
    mount = escfs.mount()
    escfs.edit(ENV, define(a=2))
    assert (mount / ENV / "a").read_text() == "2"
    member.kill()
    member.directory = copy
    member.start()
    eventually(lambda: read(mount / ENV / "a") == "1")


def test_opens_stay_out_of_the_feed(escfs, mount):
    escfs.init(ENV, define(a=1))
    position = escfs.store.position()
    assert escfs.values(ENV, "a") == 1 and (mount / ENV / "a").read_text() == "1"
    eventually(lambda: opens(escfs) == 1)
    assert escfs.store.position() == mount.status()["store_position"] == position
