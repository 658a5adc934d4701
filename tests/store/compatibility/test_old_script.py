"""A script that was written against an earlier version still passes."""

from pathlib import Path

import pytest
from escfs_harness import TOOL_ENVIRONMENT, need_fuse, tool

SCRIPT = Path(__file__).with_name("script.sh")


@pytest.mark.embedded
def test_the_script_passes(escfs):
    need_fuse()
    work = escfs.new_directory()
    tool("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", work)
    path = {"PATH": f"{escfs.binary.parent}:{TOOL_ENVIRONMENT['PATH']}"}
    script = escfs.start(prefix=("timeout", "100", "dash", SCRIPT), env=path, cwd=work)
    assert escfs.finish(script).stdout.endswith("All passed.\n")
