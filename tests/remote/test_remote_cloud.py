"""A mount of a service that has no feed: sessions, their leases, and every way of failing."""

import errno
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from cloud_mock import STALL, cut_short, error
from escfs_harness import ALICE, BASE, ENV, define, eventually, read_tree, tool, user
from mock_server import HANG_UP

OPENS = "POST .*/open"


def read(path):
    try:
        return path.read_text()
    except OSError as failure:
        return failure.errno


def test_one_session_serves_a_lease(cloud):
    cloud.put(ENV, define(**{f"k{n}": {"v": str(n)} for n in range(32)}))
    cloud.tag(ENV, "stable", 2)
    cloud.put(ENV, define(other="revision"))
    mount = cloud.host.mount()
    for name in os.listdir(mount / "myorg/app"):
        os.stat(mount / "myorg/app" / name)
    (mount / ENV / ".esc/definition.yaml").read_text()
    assert cloud.count(OPENS) == 0
    with ThreadPoolExecutor(32) as pool:
        values = pool.map(read, (mount / ENV / f"@stable/k{n}/v" for n in range(32)))
    assert list(values) == [str(n) for n in range(32)]
    assert len(read_tree(mount / ENV / "@2")) == 32
    assert (cloud.count(OPENS), cloud.count("GET .*/open/")) == (1, 1)


def test_a_change_in_an_import_arrives_with_the_next_lease(cloud):
    cloud.put(BASE, define(a="old", same="x"))
    cloud.put(ENV, define("lib/base"))
    mount = cloud.host.mount("-o", "ttl=1s")
    changing, same = mount / ENV / "a", mount / ENV / "same"
    assert (read(changing), read(same)) == ("old", "x")
    before = same.stat()
    cloud.put(BASE, define(a="longer", same="x"))
    eventually(lambda: changing.stat().st_size == 6)
    assert (read(changing), read(same)) == ("longer", "x")
    after = same.stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_with_no_ttl_each_open_is_fresh(cloud):
    cloud.put(ENV, define(a="0"))
    cloud.tag(ENV, "stable", 2)
    mount = cloud.host.mount("-o", "ttl=0")
    for number in range(1, 4):
        cloud.put(ENV, define(a=str(number), **{f"new{number}": "x"}))
        cloud.tag(ENV, "stable", number + 1)
        assert read(mount / ENV / f"new{number}") == "x"
        assert read(mount / ENV / "a") == str(number)
        assert read(mount / ENV / "@stable/a") == str(number - 1)


OUTAGES = {
    "429": error(429, "Too Many Requests"),
    "503": error(503, "Unavailable"),
    "hang-up": HANG_UP,
    "truncated": cut_short,
}


@pytest.mark.parametrize("fault", OUTAGES.values(), ids=OUTAGES)
def test_known_values_are_served_through_an_outage(cloud, fault):
    cloud.put(ENV, define(db={"a": "1"}))
    cloud.put(BASE, define(a="2"))
    mount = cloud.host.mount("-o", "ttl=0")
    bound = cloud.host.bind(mount / ENV / "db")
    assert read(bound / "a") == "1"
    cloud.inject(fault)
    assert (read(bound / "a"), read(mount / ENV / "db/a")) == ("1", "1")
    assert read(mount / BASE / "a") == errno.EIO
    cloud.put(ENV, define(db={"a": "3"}))
    cloud.heal()
    eventually(lambda: read(bound / "a") == "3")


def test_past_offline_nothing_is_served_and_nothing_is_detached(cloud):
    cloud.put(ENV, define(db={"a": "1"}))
    mount = cloud.host.mount("-o", "ttl=0,offline=1s")
    bound = cloud.host.bind(mount / ENV / "db")
    assert read(bound / "a") == "1"
    cloud.inject(error(503, "Unavailable"))
    eventually(lambda: read(bound / "a") == errno.EIO)
    assert "503" in mount.log()
    assert mount.status(None)["health"] == "degraded"
    assert (mount / ENV / "db").is_dir()
    cloud.heal()
    eventually(lambda: read(bound / "a") == "1")
    eventually(lambda: mount.status(None)["health"] == "ok")


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refusal_ends_what_is_known(cloud, status):
    cloud.put(ENV, define(a="1"))
    mount = cloud.host.mount("-o", "ttl=0")
    assert read(mount / ENV / "a") == "1"
    cloud.inject(error(status, "no"))
    assert read(mount / ENV / "a") in (errno.EIO, errno.ENOENT)
    cloud.heal()
    cloud.inject(error(503, "Unavailable"))
    assert read(mount / ENV / "a") in (errno.EIO, errno.ENOENT)
    assert ("escfs login" in mount.log()) == (status == 401)


def test_a_refusal_of_the_token_ends_every_environment(cloud):
    for name in ENV, BASE:
        cloud.put(name, define(a="1"))
    mount = cloud.host.mount("-o", "ttl=0")
    assert (read(mount / ENV / "a"), read(mount / BASE / "a")) == ("1", "1")
    cloud.inject(error(401, "no"), ENV)
    cloud.inject(error(503, "Unavailable"))
    assert (read(mount / ENV / "a"), read(mount / BASE / "a")) == (errno.EIO, errno.EIO)


@pytest.mark.parametrize(
    "script", ["cat a", "cat .esc/definition.yaml", "echo 2 | dd of=.esc/tags/stable"]
)
def test_a_policy_does_not_pass_to_a_namesake_within_ttl(cloud, script):
    cloud.put(ENV, define(a="old"))
    mount = cloud.host.mount("-o", "ttl=1h")
    (mount / ENV).chmod(0o777)
    assert read(mount / ENV / ".esc/revision") == "2\n"
    del cloud.environments[ENV]
    namesake = cloud.put(ENV, define(a="new"))
    done = tool("sh", "-c", f"cd {mount / ENV} && {script}", check=False, **user(ALICE))
    assert done.returncode != 0 and done.stdout == ""
    assert list(namesake.tags) == ["latest"]
    eventually(lambda: read(mount / ENV / "a") == "new")


def test_stat_comes_to_miss_a_deleted_environment(cloud):
    cloud.put(ENV, define(a="1"))
    cloud.put("myorg/app/other")
    mount = cloud.host.mount("-o", "ttl=1s")
    assert "a" in os.listdir(mount / ENV)
    eventually(lambda: (mount / ENV).is_dir())
    del cloud.environments[ENV]
    eventually(lambda: not (mount / ENV).exists())


def test_an_outage_does_not_flood_the_log(cloud):
    cloud.put(ENV, define(a="1"))
    mount = cloud.host.mount("-o", "ttl=0")
    assert read(mount / ENV / "a") == "1"
    cloud.inject(error(401, "no"))
    assert {read(mount / ENV / "a") for _ in range(50)} == {errno.EIO}
    assert 0 < mount.log().count("escfs login") < 25


def test_a_stalled_session_holds_up_no_other_file_and_a_signal_ends_the_wait(cloud):
    cloud.put(ENV, define(a="1"))
    cloud.put(BASE, define(a="2"))
    mount = cloud.host.mount()
    cloud.inject(STALL, f"POST .*{ENV}/.*open")
    reader = cloud.host.spawn("cat", mount / ENV / "a")
    eventually(lambda: cloud.count(OPENS))
    assert read(mount / BASE / "a") == "2"
    reader.send_signal(signal.SIGINT)
    assert reader.wait(10) == -signal.SIGINT


def test_a_stalled_service_times_out_once_for_all_who_wait(cloud):
    cloud.put(ENV, define(**{f"k{n}": "1" for n in range(8)}))
    mount = cloud.host.mount("-o", "ttl=0,offline=off")
    paths = [mount / ENV / f"k{n}" for n in range(8)]
    assert {read(path) for path in paths} == {"1"}
    cloud.inject(STALL)
    before = cloud.count()
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(read, paths)) == {errno.EIO}
    assert cloud.count() - before < 4
    assert "in time" in mount.log() or "timed out" in mount.log()


def test_mounting_needs_a_token_that_is_good(cloud):
    point = cloud.host.new_directory()
    assert "escfs login" in cloud.host.fails("mount", point, env={"PULUMI_ACCESS_TOKEN": "wrong"})
    assert os.listdir(point) == []


def test_an_unmount_amid_notices_logs_nothing(cloud):
    cloud.put(ENV, define(**{f"k{n}": "1" for n in range(2000)}))
    mount, other = cloud.host.mount(), cloud.host.mount()
    for n in range(2000):
        os.stat(mount / ENV / f"k{n}")
    (other / ENV).chmod(0o750)
    tool("umount", "--lazy", mount.path)
    mount.daemon.wait(60)
    assert mount.log() == ""
