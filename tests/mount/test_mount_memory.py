"""The daemon's memory reaches neither a core file nor swap."""

import json
import os
import re
from pathlib import Path

from escfs_harness import ALICE, ENV, MIB, define, secret, user


def test_the_core_limit_is_zero(mount):
    pid = int(os.getxattr(mount.path, "user.escfs.pid"))
    assert pid == mount.daemon.pid
    for each in pid, mount.status()["worker_pid"]:
        assert re.search(r"Max core file size +0 +0 ", Path(f"/proc/{each}/limits").read_text())


def test_the_command_cannot_be_dumped(escfs):
    """The kernel gives root the /proc files of a process that cannot be."""
    process = escfs.start("eval", "-", **user(ALICE))
    # More than a pipe holds, so the command is reading its input when this returns.
    process.stdin.write(b"\n" * MIB)
    owner = os.stat(f"/proc/{process.pid}/environ").st_uid
    escfs.finish(process, define(a=1))
    assert owner == 0


def mappings(pid):
    """The resident bytes and the flags of each writable mapping that no file is behind."""
    smaps = Path(f"/proc/{pid}/smaps").read_text()
    pattern = r"^\w+-\w+ (\S+) \S+ \S+ (\d+) .*?^Rss: +(\d+) kB.*?^VmFlags: ([^\n]*)"
    for rights, inode, resident, flags in re.findall(pattern, smaps, re.MULTILINE | re.DOTALL):
        if "w" in rights and inode == "0":
            yield int(resident) * 1024, flags.split()


def test_memory_is_locked_in_the_background_too(escfs):
    """Locks are not inherited across a fork."""
    escfs.init(ENV, define(a=secret("x" * 4 * MIB)))
    path = escfs.new_directory()
    escfs.mount_in_background(path)
    pid = json.loads(escfs("status", path, "--output", "json").stdout)["worker_pid"]
    with open(path / ENV / "a") as file:
        assert len(file.read()) == 4 * MIB
        status = Path(f"/proc/{pid}/status").read_text()
        regions = list(mappings(pid))
    escfs("unmount", path)
    assert int(re.search(r"VmLck:\s+(\d+)", status)[1]) > 0
    # A sanitizer makes mlockall do nothing, which leaves only what is locked piece by piece.
    may_lock_all = int(re.search(r"CapEff:\s+(\w+)", status)[1], 16) & 1 << 14  # CAP_IPC_LOCK
    if may_lock_all and not re.search(rb"__[at]san_init", escfs.binary.read_bytes()):
        assert sum(size for size, flags in regions if "lo" in flags) >= 4 * MIB
        assert [size for size, flags in regions if size and "lo" not in flags] == []
