"""Who learns from .esc/errors why an import's provider failed."""

import errno

from escfs_harness import BASE, ENV, define, errno_of, eventually
from plugins import Upstream


def test_the_reason_is_withheld_while_the_imports_project_is_closed(escfs, mount):
    upstream = Upstream(escfs, "up", "x")
    upstream.fail()
    escfs.init(BASE, define(k=upstream()))
    escfs.init(ENV, define("lib/base"))
    for name in BASE, ENV:
        escfs("env", "access", name, "--mode", "755")

    def errors():
        assert errno_of((mount / ENV / "k").read_bytes) == errno.EIO
        return (mount / ENV / ".esc/errors").read_text()

    eventually(lambda: "exited with status 1" in errors())
    escfs("env", "access", "myorg/lib/", "--mode", "700")
    eventually(lambda: "log has the reason" in errors())
    assert "exited" not in errors()
