"""A mount of `escfs serve`, which has a feed and knows which values are static."""

import base64
import errno
import os
import stat

import pytest
from escfs_harness import ALICE, BASE, ENV, define, errno_of, eventually, tool
from inotify import Watch
from plugins import Upstream


def fails(path):
    return errno_of(path.read_bytes) in (errno.EIO, errno.ENOENT)


def test_changes_arrive_without_waiting_for_a_lease(served):
    served.put(BASE, define(a="1", same="x"))
    served.put("myorg/lib/middle", define("lib/base"))
    served.put(ENV, define("lib/middle"))
    served.tag(ENV, "stable", 2)
    mount = served.host.mount("-o", "ttl=1h")
    stable = mount / ENV / "@stable"
    assert (stable / "a").read_text() == "1"
    watch = Watch(served.host, stable)
    served.put(BASE, define(a="2", same="x"))
    assert watch.names_until("a") == ["a"]
    assert (stable / "a").read_text() == "2"
    served.put(ENV, define(a="3", same="x"))
    served.tag(ENV, "stable", 3)
    assert watch.names_until("a") == ["a"]
    assert (stable / "a").read_text() == "3"


def test_binary_values_arrive_intact(served):
    data = bytes(range(256))
    served.put(ENV, define(key={"fn::fromBase64": base64.b64encode(data).decode()}))
    assert (served.host.mount() / ENV / "key").read_bytes() == data


def test_a_static_read_runs_no_provider_and_dynamic_ones_share_a_session(served):
    upstream = Upstream(served.escfs, "pair", {"key": "kCALL", "cert": "cCALL"}, ttl=3600)
    served.put(BASE, define(pair=upstream()))
    served.put(ENV, define("lib/base", static="s", pair={"own": "o"}, url="x:${pair.key}"))
    env = served.host.mount() / ENV
    assert [(env / name).read_text() for name in ("static", "pair/own")] == ["s", "o"]
    assert upstream.calls == 0
    names = "pair/key", "pair/cert", "url"
    assert [(env / name).read_text() for name in names] == ["k1", "c1", "x:k1"]
    served.host("env", "flush", BASE)
    eventually(lambda: (env / "url").read_text() == "x:k2")
    served.server.stop()
    sessions = [it for it in served.escfs.events(ENV, event="open") if not it.get("detail")]
    assert sum(it["count"] for it in sessions) == 2


def test_a_credential_is_not_served_past_its_expiry(served):
    upstream = Upstream(served.escfs, "login", "token", ttl=2)
    served.put(ENV, define(token=upstream(), static="s"))
    env = served.host.mount() / ENV
    assert (env / "token").read_text() == "token"
    served.server.kill()
    eventually(lambda: fails(env / "token"))
    assert (env / "static").read_text() == "s"


def test_an_outage_is_bridged_for_offline_and_no_longer(served):
    served.put(ENV, define(a="1"))
    patient, hasty = (served.host.mount("-o", f"offline={it}") for it in ("1h", "1s"))
    bound = served.host.bind(hasty / ENV)
    assert [(it / "a").read_text() for it in (patient / ENV, bound)] == ["1", "1"]
    served.server.kill()
    eventually(lambda: fails(bound / "a"))
    assert hasty.status(None)["health"] == "degraded"
    assert (patient / ENV / "a").read_text() == "1"
    served.put(ENV, define(a="2"))
    served.restart()
    eventually(lambda: not fails(bound / "a") and (bound / "a").read_text() == "2")
    eventually(lambda: (patient / ENV / "a").read_text() == "2")


def test_removing_the_token_ends_everything(served):
    served.put(ENV, define(a="1"))
    mount = served.host.mount("-o", "ttl=1h,offline=1h")
    assert (mount / ENV / "a").read_text() == "1"
    served.escfs("token", "rm", "host")
    eventually(lambda: fails(mount / ENV / "a"))
    eventually(lambda: "refuses the mount's token" in str(mount.status(None)["problems"]))


def test_the_service_decides_what_the_token_may_do(served):
    served.put(ENV, define(a="1"))
    served.escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")
    mount = served.host.mount(env={"PULUMI_ACCESS_TOKEN": served.server.new_token(ALICE)})
    assert (mount / ENV / "a").read_text() == "1"
    assert errno_of((mount / ENV / ".esc/definition.yaml").write_text, "{}") == errno.EACCES
    served.escfs("env", "access", ENV, "-x", f"u:{ALICE}")
    eventually(lambda: errno_of((mount / ENV / "a").read_bytes) == errno.EACCES)


@pytest.mark.parametrize(
    "loss", [f"env access revoke {BASE} {ENV}", f"env access {ENV} -x u:{ALICE}", "token rm host"]
)
def test_an_export_is_emptied_when_a_grant_a_right_or_the_token_is_revoked(served, loss):
    served.put(BASE, define(a="1"))
    served.put(ENV, define("lib/base"))
    if str(ALICE) in loss:
        served.escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")
        served.variables["PULUMI_ACCESS_TOKEN"] = served.server.new_token(ALICE)
    memory = served.host.new_directory()
    tool("mount", "-t", "tmpfs", "tmpfs", memory)
    process = served.host.start("export", ENV, memory / "out", "--watch")
    served.host.cleanup.callback(process.kill)
    eventually((memory / "out/a").exists)
    served.escfs(*loss.split())
    eventually(lambda: not (memory / "out/a").exists())
    process.terminate()
    served.host.finish(process, status=None)


def test_a_child_inherits_no_connection(served):
    served.put(ENV, define(a="1"))
    listed = served.host("run", ENV, "--", "ls", "/proc/self/fd").stdout
    assert listed.split() == ["0", "1", "2", "3"]  # the last is the listing


def test_an_environment_that_is_closed_to_the_token_is_seen_from_outside(served):
    served.put(ENV, define(a="1"))
    served.tag(ENV, "stable", 2)
    served.put(BASE, define())
    (served.escfs.mount() / BASE).parent.chmod(0o700)
    mount = served.host.mount(env={"PULUMI_ACCESS_TOKEN": served.server.new_token(ALICE)})
    env = mount / ENV

    def is_closed():
        inside = (env / name for name in ("a", "none", ".esc", "@stable", "../prod@stable"))
        outcomes = {errno_of(path.lstat) for path in inside} | {errno_of(os.listdir, env)}
        return outcomes == {errno.EACCES} and env.stat().st_mode == stat.S_IFDIR

    assert is_closed() and "prod" in tool("ls", "-l", env.parent).stdout
    assert errno_of((env.parent / "none").stat) == errno.ENOENT
    assert {errno_of((mount / it).stat) for it in (BASE, "myorg/lib/none")} == {errno.ENOENT}

    served.escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")
    eventually(lambda: not errno_of((env / "a").read_text))
    env.chmod(0o750)
    with (env / "a").open():
        served.escfs("env", "access", ENV, "-x", f"u:{ALICE}")
        eventually(is_closed)
    assert [errno_of(env.chmod, 0o777), errno_of(env.rmdir)] == [errno.EPERM] * 2

    served.escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")
    eventually(lambda: env.stat().st_mode == stat.S_IFDIR | 0o750)
    assert (env / "a").read_text() == "1"
    served.escfs("env", "access", ENV, "-x", f"u:{ALICE}")
    served.escfs.remove(ENV)
    eventually(lambda: errno_of(env.stat) == errno.ENOENT)
