"""Which providers a mount calls, and how long it keeps what they give."""

import errno
import json
import os
import threading
import time

import pytest
from escfs_harness import ALICE, BASE, ENV, can_read, define, errno_of, eventually, tool, user
from plugins import Upstream


@pytest.fixture
def pair(escfs):
    upstream = Upstream(escfs, "pair", {"key": "key-CALL", "cert": "cert-CALL"})
    escfs.init(ENV, define(plain={"a": "1"}, tls=upstream(), line="is ${tls.key}"))
    return upstream


def fails(path):
    return errno_of(path.read_bytes) == errno.EIO


def test_static_keys_call_nothing(escfs, pair, mount):
    assert (mount / ENV / "plain/a").read_text() == "1"
    assert sorted(os.listdir(mount / ENV)) == ["@latest", "line", "plain", "tls"]
    tool("ls", "-lR", mount / ENV / "plain", mount / ENV / ".esc")
    assert not (mount / ENV / "absent").exists()
    assert escfs.values(ENV, "plain") == {"a": "1"}
    assert pair.calls == 0


def test_a_dynamic_file_has_size_4096_until_it_is_opened(pair, mount):
    path = mount / ENV / "line"
    before = path.stat()
    assert (before.st_size, pair.calls) == (4096, 0)
    with path.open("rb") as file:
        assert os.fstat(file.fileno()).st_size == len(file.read()) == len("is key-1")
    assert (path.stat().st_size, path.stat().st_ino) == (len("is key-1"), before.st_ino)


@pytest.mark.parametrize("name", ["line", "tls/key"])
def test_64_simultaneous_first_opens_make_one_call(pair, mount, name):
    pair.hold()
    results = []
    path = mount / ENV / name
    readers = [threading.Thread(target=lambda: results.append(path.read_text())) for _ in range(64)]
    for reader in readers:
        reader.start()
    eventually(lambda: pair.calls)
    assert (mount / ENV / "plain/a").read_text() == "1"
    pair.release()
    for reader in readers:
        reader.join()
    assert [result[-5:] for result in results] == ["key-1"] * 64
    assert pair.calls == 1


def test_a_key_and_its_certificate_come_from_one_call(escfs, pair, mount):
    assert (mount / ENV / "tls/key").read_text() == "key-1"
    assert (mount / ENV / "@latest/tls/cert").read_text() == "cert-1"
    assert json.loads((mount / ENV / ".esc/values.json").read_text())["line"] == "is key-1"
    before = (mount / ENV / "tls/key").stat()
    escfs("env", "set", ENV, "plain.a", "22")
    eventually(lambda: (mount / ENV / "plain/a").stat().st_size == 2)
    mount.status()  # the thread that answers it has pushed the save by then
    assert (mount / ENV / "tls/key").read_text() == "key-1"
    after = (mount / ENV / "tls/key").stat()
    assert (after.st_mtime_ns, after.st_ino) == (before.st_mtime_ns, before.st_ino)
    assert pair.calls == 1


def test_a_value_calls_only_what_it_depends_on(escfs, mount):
    login, read, other = (Upstream(escfs, name, name + "-CALL") for name in ("lo", "re", "ot"))
    escfs.init(ENV, define(token=login(), secret=read(token="${token}"), other=other()))
    assert (mount / ENV / "secret").read_text() == "re-1"
    assert (login.calls, read.calls, other.calls) == (1, 1, 0)
    assert read.last_inputs == {"token": "lo-1"}


@pytest.mark.parametrize("through", ["mount", "command"])
def test_independent_providers_run_together(escfs, mount, through):
    upstream = Upstream(escfs, "slow", "x")
    escfs.init(ENV, define(**{f"k{n}": upstream(n=n) for n in range(10)}))
    upstream.hold()
    if through == "mount":
        reader = escfs.spawn("cat", mount / ENV / ".esc/values.json")
    else:
        reader = escfs.start("open", ENV)
    eventually(lambda: upstream.calls == 10)
    upstream.release()
    assert len(json.loads(reader.communicate()[0])) == 10


def test_a_changed_secret_arrives_within_the_ttl_while_ls_loops(escfs, pair):
    mount = escfs.mount("-o", "ttl=300ms")
    assert (mount / ENV / "tls/key").read_text() == "key-1"
    pair.reply({"key": "new", "extra": "too"})
    end = time.monotonic() + 0.35
    while time.monotonic() < end:
        tool("ls", "-l", mount / ENV / "tls", check=False)
    assert (mount / ENV / "tls/key").read_text() == "new"
    assert sorted(os.listdir(mount / ENV / "tls")) == ["extra", "key"]


def test_ttl_0_calls_once_for_each_open(escfs, pair):
    mount = escfs.mount("-o", "ttl=0")
    assert [(mount / ENV / "line").read_text() for _ in range(12)] == [
        f"is key-{n}" for n in range(1, 13)
    ]
    (mount / ENV / "tls/cert").stat()
    assert (mount / ENV / "tls/cert").read_text() == "cert-13"


def test_a_renewal_shows_in_the_mtime_of_a_file_that_was_not_opened_again(escfs, pair):
    mount = escfs.mount("-o", "ttl=0")
    (mount / ENV / "tls/cert").read_text()
    mtime = (mount / ENV / "tls/cert").stat().st_mtime
    (mount / ENV / "tls/key").read_text()
    eventually(lambda: (mount / ENV / "tls/cert").stat().st_mtime >= mtime + 1)


def test_a_credential_is_renewed_at_half_its_life_whatever_the_ttl(escfs):
    short, long = Upstream(escfs, "short", "s-CALL", ttl=1), Upstream(escfs, "long", "l", ttl=999)
    escfs.init(ENV, define(short=short(), long=long()))
    hoarding, eager = escfs.mount("-o", "ttl=1h"), escfs.mount("-o", "ttl=0")
    first = (hoarding / ENV / "short").read_text()
    time.sleep(0.55)
    assert (hoarding / ENV / "short").read_text() != first
    assert [(eager / ENV / "long").read_text() for _ in range(3)] == ["l"] * 3
    assert long.calls == 1


def test_stale_serves_through_an_outage_but_not_past_an_expiry(escfs):
    upstream = Upstream(escfs, "login", "token", ttl=3)
    escfs.init(ENV, define(token=upstream()))
    mount = escfs.mount("-o", "stale=1h")
    assert (mount / ENV / "token").read_text() == "token"
    expired = time.monotonic() + 3
    upstream.fail()
    while upstream.calls < 2:
        assert (mount / ENV / "token").read_text() == "token"
        time.sleep(0.05)
    time.sleep(max(0, expired - time.monotonic()))
    assert fails(mount / ENV / "token")


@pytest.mark.parametrize("options, status", [("ttl=0", 1), ("ttl=0,stale=1h", 77)])
def test_nothing_stale_is_served_by_default_or_after_a_refusal(escfs, pair, options, status):
    mount = escfs.mount("-o", options)
    (mount / ENV / "line").read_text()
    pair.fail(status)
    assert fails(mount / ENV / "line")


def test_stale_has_an_end(escfs, pair):
    mount = escfs.mount("-o", "ttl=0,stale=300ms")
    (mount / ENV / "line").read_text()
    pair.fail()
    time.sleep(0.35)
    assert fails(mount / ENV / "line")


def test_a_known_outage_keeps_no_reader_waiting(escfs, pair):
    mount = escfs.mount("-o", "ttl=0,stale=1h")
    path = mount / ENV / "line"
    path.read_text()
    pair.fail()
    assert path.read_text() == "is key-1"
    pair.hold()
    eventually(lambda: path.read_text() == "is key-1" and pair.calls == 3)
    pair.reply({"key": "back"})
    pair.release()
    eventually(lambda: path.read_text() == "is back")


def test_a_failure_fails_only_its_dependants_and_backs_off(escfs, mount):
    good, bad = Upstream(escfs, "good", "fine"), Upstream(escfs, "bad", "mended")
    escfs.init(ENV, define(plain="1", good=good(), db={"login": bad()}, url="x${db.login}"))
    bad.fail()
    started = time.monotonic()
    for _ in range(30):
        assert all(fails(mount / ENV / name) for name in ("url", "db/login", ".esc/values.json"))
    assert bad.calls <= 1 + time.monotonic() - started
    assert [(mount / ENV / name).read_text() for name in ("plain", "good")] == ["1", "fine"]
    assert sorted(os.listdir(mount / ENV / "db")) == ["login"]
    errors = (mount / ENV / ".esc/errors").read_text()
    assert errors.count("exited with status 1") == 1
    assert '"bad" at "values.db.login"' in errors and "exited with status 1" in mount.log()

    bad.reply("mended")
    eventually(lambda: not fails(mount / ENV / "url"))
    assert (mount / ENV / ".esc/errors").read_text() == ""


def test_a_result_that_the_definition_cannot_use_is_explained(escfs, pair, mount):
    escfs("env", "set", ENV, "line", "${tls.nope}")
    assert fails(mount / ENV / "line")
    assert "nope" in (mount / ENV / ".esc/errors").read_text()
    assert (mount / ENV / "plain/a").read_text() == "1"


def test_a_consumer_is_told_an_imports_reason_only_if_it_could_open_the_import(escfs, mount):
    upstream = Upstream(escfs, "up", "x")
    upstream.fail()
    escfs.init(BASE, define(k=upstream()))
    escfs.init(ENV, define("lib/base"))
    assert fails(mount / ENV / "k")
    assert "exited with status 1" in (mount / ENV / ".esc/errors").read_text()
    assert "upstream says no" in escfs.fails("open", ENV)
    tool("setfacl", "-m", f"u:{ALICE}:rx", mount / ENV)
    assert fails(mount / ENV / "k")
    errors = tool("cat", mount / ENV / ".esc/errors", **user(ALICE)).stdout
    assert f'{BASE}: error: the provider failed: "up"' in errors and "exited" not in errors


@pytest.mark.parametrize("flushed", [ENV, BASE])
def test_flush_ends_leases_in_every_mount(escfs, flushed):
    upstream = Upstream(escfs, "up", "v-CALL")
    escfs.init(BASE, define(k=upstream()))
    escfs.init(ENV, define("lib/base"))
    mounts = [escfs.mount("-o", "stale=1h"), escfs.mount()]
    assert [(each / ENV / "k").read_text() for each in mounts * 2] == ["v-1", "v-2"] * 2
    escfs("env", "flush", flushed)
    assert [(each / ENV / "k").read_text() for each in mounts * 2] == ["v-3", "v-4"] * 2
    assert (mounts[0] / flushed / ".esc/revision").read_text() == "2\n"
    upstream.fail()
    escfs("env", "flush", flushed)
    assert fails(mounts[0] / ENV / "k")
    upstream.reply("at once")
    escfs("env", "flush", flushed)
    assert (mounts[0] / ENV / "k").read_text() == "at once"
    assert len(escfs.events(flushed, event="flush")) == 3


def test_results_merge_with_imports_and_a_null_has_no_file(escfs, mount):
    upstream = Upstream(escfs, "up", {"a": "dynamic", "port": 1, "none": None})
    escfs.init(BASE, define(db=upstream()))
    escfs.init(ENV, define("lib/base", db={"port": 2}, gone="${db.none}"))
    assert (mount / ENV / "db/port").read_text() == "2" and upstream.calls == 0
    assert sorted(os.listdir(mount / ENV / "db")) == ["a", "port"]
    assert not (mount / ENV / "gone").exists()
    assert sorted(os.listdir(mount / ENV)) == ["@latest", "db"]


def test_a_result_may_change_its_type_or_gain_a_name(escfs):
    upstream = Upstream(escfs, "up", {"k": "file"})
    escfs.init(ENV, define(v=upstream()))
    mount = escfs.mount("-o", "ttl=0")
    assert (mount / ENV / "v/k").read_text() == "file"
    upstream.reply({"k": {"in": "folder"}, "new": "name"})
    assert (mount / ENV / "v/new").read_text() == "name"
    eventually(lambda: (mount / ENV / "v/k").is_dir())
    assert (mount / ENV / "v/k/in").read_text() == "folder"


def test_calls_are_audited_and_results_are_stored_nowhere(escfs, mount):
    upstream = Upstream(escfs, "up", "canary-CALL")
    escfs.init(BASE, define(k=upstream()))
    escfs.init(ENV, define("lib/base"))
    assert not can_read(mount / ENV / "k", user(ALICE)) and upstream.calls == 0
    tool("setfacl", "-m", f"u:{ALICE}:rx", mount / ENV)
    assert can_read(mount / ENV / "k", user(ALICE))
    mount.unmount()
    for name in ENV, BASE:
        [event] = escfs.events(name, event="provider")
        assert (event["uid"], event["path"], event["detail"]) == (ALICE, BASE, "up")
    assert b"canary" not in escfs.stored_bytes()
    assert "canary" not in mount.log()


def test_a_plug_in_that_comes_back_is_found_again(escfs, pair):
    script = escfs.config / "providers/pair"
    script.rename(escfs.directory / "away")
    mount = escfs.mount()
    assert fails(mount / ENV / "line")
    (escfs.directory / "away").rename(script)
    eventually(lambda: not fails(mount / ENV / "line"))


@pytest.mark.parametrize("option", ["ttl", "ttl=", "ttl=soon", "ttl=-1s", "stale=1x"])
def test_a_bad_duration_is_refused(escfs, option):
    assert "takes a duration" in escfs.fails("mount", "-o", option, escfs.new_directory(), status=2)


def slow(escfs, seconds, **inputs):
    script = f'#!/bin/sh\ncat >/dev/null; sleep {seconds}; echo \'{{"value":"slow"}}\'\n'
    escfs.write("config/providers/slow", script).chmod(0o755)
    return {"fn::open::slow": inputs}


def test_stale_outlasts_the_renewal_of_a_login(escfs):
    login, read = Upstream(escfs, "lo", "t-CALL", ttl=2), Upstream(escfs, "re", "secret")
    escfs.init(ENV, define(t=login(), s=read(t="${t}")))
    path = escfs.mount("-o", "ttl=100ms,stale=1h") / ENV / "s"
    path.read_text()
    read.fail()
    time.sleep(1.2)
    assert errno_of(path.read_text) == 0


def test_open_prints_nothing_that_has_expired(escfs):
    login = Upstream(escfs, "lo", "t-CALL", ttl=1)
    escfs.init(ENV, define(t=login(), s=slow(escfs, 2)))
    assert "t-1" not in escfs("open", ENV, status=None).stdout


def test_a_read_that_outlasts_its_login_does_not_loop(escfs, mount):
    login = Upstream(escfs, "lo", "t-CALL", ttl=2)
    escfs.init(ENV, define(t=login(), s=slow(escfs, 2.5, t="${t}")))
    assert tool("timeout", "10", "cat", mount / ENV / "s", check=False).returncode != 124


def test_flush_of_an_importer_in_the_middle_reaches_its_consumers(escfs, mount):
    escfs.init(BASE, define(k=Upstream(escfs, "up", "v-CALL")()))
    escfs.init("myorg/lib/mid", define("lib/base"))
    escfs.init(ENV, define("lib/mid"))
    (mount / ENV / "k").read_text()
    escfs("env", "flush", "myorg/lib/mid")
    assert (mount / ENV / "k").read_text() == "v-2"


def test_an_object_over_a_dynamic_string_over_a_final_is_a_directory(escfs, mount):
    escfs.init(BASE, define(a={"b": {"fn::final": "x"}}))
    text = {"fn::toJSON": Upstream(escfs, "up", "v")()}
    escfs.init("myorg/lib/mid", define("lib/base", a=text))
    escfs.init(ENV, define("lib/mid", a={"c": "mine"}))
    assert escfs.values(ENV)["a"]["c"] == "mine"
    assert (mount / ENV / "a/c").read_text() == "mine"


def test_a_null_that_was_looked_up_leaves_a_merged_listing(escfs, mount):
    escfs.init(BASE, define(b=Upstream(escfs, "base", {"c": "1"})()))
    escfs.init(ENV, define("lib/base", b={"a": Upstream(escfs, "up", None)(), "k": "1"}))
    assert not (mount / ENV / "b/a").exists()
    assert sorted(os.listdir(mount / ENV / "b")) == ["c", "k"]
