"""Programs that go by `stat`, and a dynamic value whose lease has ended."""

import os

import pytest
from escfs_harness import ENV, define, eventually, read_tree, tool
from plugins import Upstream


@pytest.mark.parametrize("name", ["token", "composed"])
@pytest.mark.parametrize("how", ["flush", "expiry"])
def test_the_inode_number_shows_the_end_of_a_lease(escfs, how, name):
    """It is all that nginx 1.27.4 and later go by on a reload, if the mtime is the same."""
    mount = escfs.mount("-o", "ttl=200ms" if how == "expiry" else "ttl=1h")
    upstream = Upstream(escfs, "upstream", "same")
    escfs.init(ENV, define(token=upstream(), composed="x${token}"))
    path = mount / ENV / name
    for _ in range(3):
        with path.open() as file:
            before, calls = os.fstat(file.fileno()), upstream.calls
        if how == "flush":
            escfs("env", "flush", ENV)
        eventually(lambda: path.stat().st_ino != before.st_ino)
        assert (path.stat().st_mtime_ns, upstream.calls) == (before.st_mtime_ns, calls)


def test_cp_and_rsync_copy_the_present_value_each_time(escfs):
    mount = escfs.mount("-o", "ttl=0")
    upstream = Upstream(escfs, "upstream", "")
    escfs.init(ENV, define(token=upstream(), composed="x${token}"))
    for command in [["cp", "-r"], ["rsync", "-ac"]]:
        copy = escfs.new_directory()
        for text in "one", "one", "two":
            upstream.reply(text)
            tool(*command, f"{mount / ENV}/@latest/.", copy)
            assert read_tree(copy) == {"token": text.encode(), "composed": f"x{text}".encode()}
