"""What happens while a provider hangs."""

import os
import signal
import sys
import threading
from pathlib import Path

import pytest
from escfs_harness import ALICE, BASE, ENV, define, eventually, tool, user
from plugins import Upstream

# Opens a file from many threads, and prints the error of each that fails.
CROWD = """
import errno, sys, threading
threading.stack_size(256 * 1024)
def read():
    try:
        open(sys.argv[1]).close()
    except OSError as error:
        print(errno.errorcode[error.errno], flush=True)
for _ in range(int(sys.argv[2])):
    threading.Thread(target=read).start()
"""


@pytest.fixture
def hung(escfs):
    upstream = Upstream(escfs, "hung", "late")
    escfs.init(ENV, define(plain="1", other="2", typed="is ${untyped}", untyped=upstream()))
    upstream.hold()
    return upstream


@pytest.mark.parametrize("name", ["typed", "untyped"])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_frees_the_waiting_reader(escfs, hung, mount, name, ending):
    reader = escfs.spawn("cat", mount / ENV / name)
    eventually(lambda: hung.calls)
    reader.send_signal(ending)
    assert reader.wait(10) == -ending
    hung.release()
    assert (mount / ENV / name).read_text().endswith("late")
    assert hung.calls == 1


def test_a_harmless_signal_does_not_and_a_later_one_does(escfs, hung, mount):
    script = (
        "import ctypes, signal, sys; signal.signal(signal.SIGUSR1, print);"
        "print(ctypes.CDLL(None).open(sys.argv[1].encode(), 0) > 0)"
    )
    readers = [escfs.spawn(sys.executable, "-c", script, mount / ENV / "typed") for _ in range(2)]
    for reader in readers:
        eventually(lambda: "request_wait" in Path(f"/proc/{reader.pid}/wchan").read_text())
        eventually(lambda: hung.calls)
        reader.send_signal(signal.SIGUSR1)
    with pytest.raises(Exception, match="timed out"):
        readers[0].wait(0.2)
    readers[0].terminate()
    assert readers[0].wait(10) == -signal.SIGTERM
    hung.release()
    assert readers[1].communicate()[0].endswith("True\n")


def test_everything_else_goes_on(escfs, hung, mount):
    quick = Upstream(escfs, "quick", "soon")
    escfs.init(BASE, define(k=quick()))
    assert (mount / ENV / "plain").read_text() == "1"
    paths = [mount / ENV / "typed"] * 100 + [mount / ENV / "untyped"]
    readers = [threading.Thread(target=path.read_text) for path in paths]
    for reader in readers:
        reader.start()
    eventually(lambda: hung.calls)
    escfs("env", "set", ENV, "plain", "changed")
    assert (mount / ENV / "plain").read_text() == "changed"
    assert (mount / ENV / "other").read_text() == "2"
    assert "typed" in os.listdir(mount / ENV)
    assert (mount / BASE / "k").read_text() == "soon"
    escfs("env", "set", BASE, "k", "fixed")
    eventually(lambda: (mount / BASE / "k").stat().st_size == len("fixed"))
    assert all(reader.is_alive() for reader in readers)
    hung.release()
    for reader in readers:
        reader.join()


def test_a_lookup_that_races_with_a_push_holds_up_nothing(escfs, mount):
    upstream = Upstream(escfs, "hung", "late")
    upstream.hold()
    names = [f"k{n}" for n in range(200)]
    escfs.init(ENV, define(**dict.fromkeys(names, "old"), untyped=upstream()))
    for name in names:
        (mount / ENV / name).stat()
    escfs.edit(ENV, define(**dict.fromkeys(names, "newer"), untyped=upstream(), added="1"))
    results = []
    reader = threading.Thread(target=lambda: results.append((mount / ENV / "untyped").read_text()))
    reader.start()
    eventually(lambda: upstream.calls)
    assert tool("timeout", "10", "cat", mount / ENV / "added").stdout == "1"
    upstream.release()
    reader.join()
    assert results == ["late"]


def test_one_user_can_park_only_so_many(escfs, hung, mount):
    tool("setfacl", "-m", f"u:{ALICE}:rx", mount / ENV)
    path = mount / ENV / "typed"
    crowd = escfs.spawn(sys.executable, "-c", CROWD, path, "1025", cwd="/", **user(ALICE))
    assert crowd.stdout.readline() == "EAGAIN\n"
    reader = escfs.spawn("cat", path)
    assert (mount / ENV / "plain").read_text() == "1"
    hung.release()
    assert (reader.communicate()[0], crowd.communicate()[0], hung.calls) == ("is late", "", 1)


def test_the_mount_stops_without_waiting_for_it(escfs, hung, mount):
    reader = escfs.spawn("cat", mount / ENV / "typed")
    eventually(lambda: hung.calls)
    mount.daemon.terminate()
    assert (mount.daemon.wait(10), reader.wait(10)) == (0, 1)
