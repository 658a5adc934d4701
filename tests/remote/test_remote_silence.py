"""A mount of an `escfs serve` that does not answer. Its clock jumps over each wait."""

import errno

import pytest
from api_server import Server
from escfs_harness import ENV, define, errno_of, eventually
from tcp_proxy import Proxy
from rotation_support import faked_clock

# That keeps them from a sanitizer, whose allocator reads the clock that libfaketime takes over.
pytestmark = pytest.mark.slow


class Line:
    """The way from a mount to the server."""

    def __init__(self, served):
        self.host, self.requests, self.offset = served.host, [], 0
        self.ignored = {}  # for an operation, the seconds that pass while it is not answered
        proxy = Proxy(served.server.port)
        self.host.cleanup.callback(proxy.close)
        proxy.on_request = self.hear
        self.jump(0)
        variables = {
            **faked_clock("")["env"],
            "FAKETIME": None,
            "FAKETIME_TIMESTAMP_FILE": self.clock,
            "FAKETIME_NO_CACHE": 1,
            "NO_FAKE_STAT": 1,
            "ESCFS_STORE": f"http://127.0.0.1:{proxy.port}",
        }
        self.mount = self.host.mount(env=variables)

    def jump(self, seconds):
        self.offset += seconds
        written = self.host.write("next", f"{self.offset:+}\n")
        self.clock = written.replace(self.host.directory / "clock")

    def hear(self, link, data):
        if data.startswith(b"POST "):
            operation = data.split()[1].decode().rpartition("/")[2]
            self.requests.append(operation)
            if operation in self.ignored:
                link.is_mute = True
                self.jump(self.ignored[operation])
        return data

    def count(self, operation):
        return self.requests.count(operation)


@pytest.fixture
def line(served):
    served.put(ENV, define(a="1"))
    return Line(served)


def test_an_evaluation_is_waited_for_no_longer_than_a_session(line):
    line.ignored["check"] = 31
    assert errno_of((line.mount / ENV / "a").read_text) == errno.EIO
    assert "did not answer in time" in line.mount.log()


def test_readers_of_an_unknown_org_do_not_each_wait_out_a_silence(line):
    def fails_without_asking():
        before = line.count("exists")
        assert errno_of((line.mount / "myorg").stat) == errno.EIO
        return line.count("exists") == before

    line.ignored["exists"] = 11
    eventually(fails_without_asking)


def test_a_server_that_waits_long_for_news_is_not_taken_for_silent(served):
    served.put(ENV, define(a="1"))
    served.server = Server(served.escfs, "--timeout", "1h")
    line = Line(served)
    value = line.mount / ENV / "a"
    assert value.read_text() == "1"
    eventually(lambda: line.count("wait-changes") >= 2)
    questions, checks = line.count("wait-changes"), line.count("check")
    line.jump(36)
    eventually(lambda: line.count("wait-changes") >= questions + 2)
    assert value.read_text() == "1" and line.count("check") == checks
    served.put(ENV, define(a="2"))
    eventually(lambda: value.read_text() == "2")
