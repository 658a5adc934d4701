"""The tutorial, followed from its first line to its last on a fresh host."""

import pytest
from manual_pages import blocks, example, steps

pytestmark = pytest.mark.embedded


def test_the_tutorial(host):
    files = {
        example("escfs-tutorial", "level: info"): "base.yaml",
        example("escfs-tutorial", "environments.db.staging"): "staging.yaml",
        example("escfs-tutorial", "environments.db.prod"): "prod.yaml",
    }
    sessions = [
        example("escfs-tutorial", "-f base.yaml"),
        example("escfs-tutorial", "env init myorg/db/prod"),
        example("escfs-tutorial", "env init myorg/db/staging"),
        example("escfs-tutorial", "-f staging.yaml"),
        example("escfs-tutorial", "printenv"),
        example("escfs-tutorial", "escfs mount"),
        example("escfs-tutorial", "useradd"),
        example("escfs-tutorial", "Permission denied"),
        example("escfs-tutorial", "env diff"),
        example("escfs-tutorial", "@stable @3"),
        example("escfs-tutorial", "lily-58"),
        example("escfs-tutorial", "@stable @2"),
        example("escfs-tutorial", "rollback"),
        example("escfs-tutorial", "escfs unmount"),
    ]
    for text in blocks("escfs-tutorial"):
        if text in files:
            host.write(files[text], text)
            continue
        assert text == sessions.pop(0)
        for command, shown in steps(text):
            # A reader sees both streams, and a command that shows no output must print none.
            printed = host(f"exec 2>&1; {command}", status=int("Permission denied" in shown))
            assert printed.rstrip("\n") == shown.rstrip("\n"), command
    assert not host.mounts()
