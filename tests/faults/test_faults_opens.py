"""What the soak meets by chance, brought about by holding the worker still."""

import os
import signal
from pathlib import Path

import pytest
from escfs_harness import ALICE, ENV, can_read, define, eventually, user

pytestmark = pytest.mark.embedded

# One thread, which reads the file once for each line that it is sent.
READER = """import sys
for _ in sys.stdin:
    print("opening", flush=True)
    try:
        print(open(sys.argv[1]).read(), flush=True)
    except OSError as error:
        print(error.strerror, flush=True)
"""


def thread_states(pid):
    paths = Path(f"/proc/{pid}/task").glob("*/stat")
    return {path.read_text().rsplit(")", 1)[1].split()[0] for path in paths}


def test_an_open_that_was_denied_halfway_does_not_mark_the_next(escfs):
    escfs.init(ENV, define(a="first"))
    escfs("env", "access", ENV, "--mode", "755")
    mount = escfs.mount()
    path, worker = mount / ENV / "a", mount.status()["worker_pid"]
    reader = escfs.spawn("/usr/bin/python3", "-IS", "-c", READER, path, **user(ALICE))

    def read_across(*commands):
        """The open reaches the worker after the changes, by the name that it had before them."""
        assert all(can_read(path, user(ALICE)) for _ in range(2))  # the kernel then has the path
        os.kill(worker, signal.SIGSTOP)
        try:
            eventually(lambda: thread_states(worker) == {"T"})
            print(file=reader.stdin, flush=True)
            assert reader.stdout.readline() == "opening\n"
            eventually(lambda: thread_states(reader.pid) != {"R"})
            for command in commands:
                escfs(*command)
        finally:
            os.kill(worker, signal.SIGCONT)
        return reader.stdout.readline().strip()

    def deny_halfway():
        """It misses if the reader is held up by an earlier request than the open."""
        escfs("env", "set", ENV, "a", "first")
        close = "env", "access", "myorg/app/", "--mode", "700"
        result = read_across(("env", "set", ENV, "a", "second"), close)
        (mount / "myorg/app").chmod(0o755)
        assert result in ("second", "Permission denied")
        return result != "second"

    eventually(deny_halfway)
    with path.open() as held:
        assert read_across(("env", "set", ENV, "a", "the third")) == "the third"
        assert held.read() == "second"
