"""Pulumi's own TypeScript SDK, from npm, against the server."""

import json
import os
import shutil
from pathlib import Path

import pytest

from escfs_harness import TOOL_ENVIRONMENT, tool

SCRIPT = Path(__file__).with_name("sdk.js")


@pytest.mark.servers
def test_the_sdk_runs_each_of_its_methods(rest, escfs):
    home = escfs.new_directory()
    variables = {**TOOL_ENVIRONMENT, "HOME": home, "NODE_PATH": os.environ.get("NODE_PATH", "")}
    probe = ("node", "-e", "require.resolve('@pulumi/esc-sdk')")
    if not shutil.which("node") or tool(*probe, env=variables, check=False).returncode:
        pytest.skip("needs @pulumi/esc-sdk in NODE_PATH")
    account = json.dumps({"url": rest.server.url, "token": rest.token})
    assert int(tool("node", SCRIPT, input=account, env=variables, cwd=home).stdout) >= 28
