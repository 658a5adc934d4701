"""Which of its maker's groups a grant turns on."""

from escfs_harness import ALICE, BASE, ENV, TEAM, define, eventually
from test_serve_tokens import accounts, as_peer

CREW = TEAM + 1


def publish_base(escfs):
    """Anyone may open BASE, and make ENV."""
    escfs.init(BASE, define(a=1))
    escfs.init("myorg/app/other", define(a=1))
    escfs("env", "access", "myorg/app/", "--mode", "777")
    escfs("env", "access", BASE, "--modify", "o::rx")


def test_a_maker_who_keeps_only_a_group_that_is_shut_out_loses_the_grant(escfs, start_server):
    publish_base(escfs)
    folder, prefix = accounts(escfs, ALICE, "ana")
    groups = folder / "group"
    groups.write_text(groups.read_text() + f"crew:x:{CREW}:ana\n")
    escfs("env", "access", BASE, "--modify", "g:team:rx,g:crew:-", prefix=prefix)
    alice = as_peer(start_server(prefix=prefix), ALICE, TEAM, CREW)
    alice("env", "init", ENV, "-f", "-", stdin=define("lib/base"))
    alice("open", ENV)
    groups.write_text(groups.read_text().replace(f"{TEAM}:ana", f"{TEAM}:"))
    eventually(lambda: "can no longer open" in alice("open", ENV, status=None).stderr)
