"""Fixtures of the end-to-end tests, and the last line of every run.

ESCFS_BUILD names the build directory. With ESCFS_NO_SKIPS=1, a skipped test fails.
Tests marked `servers` are left out unless --all is given.
"""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("escfs_harness")

from escfs_harness import BUILD, Sandbox  # noqa: E402
from mock_server import Authority, MockServer  # noqa: E402


@pytest.fixture(scope="session")
def binary():
    """A copy that every user can run, wherever the checkout is."""
    with tempfile.TemporaryDirectory(prefix="escfs-bin-") as directory:
        os.chmod(directory, 0o755)
        path = Path(shutil.copy(BUILD / "escfs", directory)).resolve()
        path.chmod(0o755)
        yield path


@pytest.fixture
def escfs(binary):
    """The command, with a store, a key and a working directory of its own."""
    sandbox = Sandbox(binary)
    with sandbox.cleanup:
        yield sandbox


@pytest.fixture
def mount(escfs):
    return escfs.mount()


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    """Its `file` is what a client of `serve(..., tls=True)` must trust."""
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def serve(request):
    """serve(ANSWER..., tls=False) starts a MockServer, which ends with the test."""
    with contextlib.ExitStack() as servers:

        def start(*answers, tls=False):
            authority = request.getfixturevalue("authority") if tls else None
            server = MockServer(*answers, authority=authority)
            servers.callback(server.close)
            return server

        yield start


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests marked `servers`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(
            items=[it for it in items if it.get_closest_marker("servers")]
        )
        items[:] = [it for it in items if not it.get_closest_marker("servers")]


def forbid_skip(report):
    if report.skipped and os.environ.get("ESCFS_NO_SKIPS") == "1":
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected failure"
        report.outcome = "failed"
        report.longrepr = f"ESCFS_NO_SKIPS=1 forbids this: {reason}"
        vars(report).pop("wasxfail", None)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    forbid_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    forbid_skip((yield).get_result())


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None:
        return

    def tests(*outcomes):
        return {report.nodeid for each in outcomes for report in reporter.stats.get(each, [])}

    failed = tests("failed", "error")
    passed = tests("passed", "xpassed") - failed
    skipped = tests("skipped", "xfailed") - failed
    line = f"{len(passed)} passed, {len(failed)} failed"
    reporter.write_line(line + (f", {len(skipped)} skipped" if skipped else ""))
