"""Past revisions, and pinned rotators, in a mount of a service."""

from follow_support import Staying
from escfs_harness import ALICE, ENV, can_read, define, errno_of, eventually, tool, user
from plugins import Upstream


def as_reader(served):
    """Gives the host a token that has only rx."""
    served.escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")
    served.variables["PULUMI_ACCESS_TOKEN"] = served.server.new_token(ALICE)


def test_a_local_reader_opens_only_the_latest_and_the_tagged(service):
    for number in 2, 3, 4:
        service.put(ENV, define(a=number))
    service.tag(ENV, "stable", 3)
    env = service.host.mount() / ENV
    tool("setfacl", "-m", f"u:{ALICE}:rx", env)
    assert (env / "@2/a").read_text() == "2"
    assert [can_read(env / f"@{each}/a", user(ALICE)) for each in (2, 3, 4)] == [False, True, True]


def test_the_setting_reaches_the_mount_and_its_token(served):
    served.put(ENV, define(a=2))
    served.put(ENV, define(a=3))
    as_reader(served)
    env = served.host.mount() / ENV
    tool("setfacl", "-m", f"u:{ALICE}:rx", env)
    assert errno_of((env / "@2/a").read_text)
    served.escfs("env", "settings", "set", ENV, "history-readable", "true")
    eventually(lambda: tool("cat", env / "@2/a", check=False, **user(ALICE)).stdout == "2")


def test_a_token_with_rx_reads_through_saves(served):
    dynamic = Upstream(served.escfs, "a", "x")()
    served.put(ENV, define(n=0, a=dynamic, environmentVariables={"N": "${n}"}))
    as_reader(served)
    env = served.host.mount() / ENV
    loop = 'until [ "$(cat "$0/n" || echo failed >&3)" = 8 ]; do cat "$0/a" >&- 2>&-; done 3>&1'
    reader = served.host.spawn("sh", "-c", loop, env)
    run = Staying(served.host, "run", ENV, "--watch", "--", "sh", "-c", "echo $N; exec sleep 99")
    run.prints("0")
    for number in range(1, 9):
        served.escfs("env", "set", ENV, "n", str(number))
    assert reader.stdout.read() == ""
    eventually(lambda: run.lines[-1] == "8")
    assert "no longer" not in run.errors and "being read" not in run.errors


def test_a_tag_follows_a_rotation_without_waiting_for_a_lease(served):
    served.put(ENV, define(db={"fn::rotate::password": {"inputs": {}}}))
    served.escfs("env", "rotate", ENV)
    served.escfs.tag(ENV + "@stable")
    pinned = served.host.mount("-o", "ttl=1h") / ENV / "@stable/db/current"
    dead = pinned.read_text()
    served.escfs("env", "rotate", ENV, "--revoke")
    eventually(lambda: pinned.read_text() == served.escfs.values(ENV)["db"]["current"] != dead)
