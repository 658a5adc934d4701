"""Fixtures of the end-to-end tests, and the last line of every run.

ESCFS_BUILD names the build directory. With ESCFS_NO_SKIPS=1, a skipped test fails.
Tests that are marked `servers` or `slow`, or use `released`, are left out unless --all is given.

The fixture `escfs` keeps its store in a directory, and for the tests in ALSO_ON_ETCD once more in
etcd. With --engine, it uses that engine alone, for all tests that can use it.
"""

import contextlib
import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite(*(path.stem for path in Path(__file__).parent.glob("support/*.py")))

from escfs_harness import BUILD, Sandbox  # noqa: E402
from etcd_server import Etcd  # noqa: E402
from mock_server import Authority, MockServer  # noqa: E402
from release import NOT_A_CLONE, released_binary  # noqa: E402

ALSO_ON_ETCD = (
    "store/*",
    "cli/test_cli_access.py",
    "cli/test_cli_apply.py",
    "cli/test_cli_audit_log.py",
    "cli/test_cli_first_use.py",
    "cli/test_cli_versions.py",
    "mount/test_mount_freshness.py",
    "service/rotation/test_rotate.py",
)

# --quick runs all of these, which call the C code directly and are mostly fast.
QUICK_IN_FULL = "tests/unit/*", "tests/lang/*"


@contextlib.contextmanager
def public_copy(program):
    """A copy that every user can run, wherever the original is."""
    with tempfile.TemporaryDirectory(prefix="escfs-bin-") as directory:
        os.chmod(directory, 0o755)
        path = Path(shutil.copy(program, directory)).resolve()
        path.chmod(0o755)
        yield path


@pytest.fixture(scope="session")
def binary():
    with public_copy(BUILD / "escfs") as path:
        yield path


@pytest.fixture(scope="session")
def released():
    """The path of the last release's binary. `with escfs.using(released):` runs it."""
    with public_copy(released_binary()) as path:
        yield path


@pytest.fixture(scope="session")
def etcd():
    """One member, which many tests share: `etcd.new_store()` is the address of a new store."""
    with Etcd() as server:
        yield server


@pytest.fixture(autouse=True)
def engine():
    """Automatic, so that it can be chosen even where another `escfs` hides this one's needs."""
    return "embedded"


@pytest.fixture
def escfs(binary, engine, request):
    """The command, with a store, a key and a working directory of its own."""
    sandbox = Sandbox(binary)
    with sandbox.cleanup:
        if engine == "etcd":
            sandbox.store = request.getfixturevalue("etcd").new_store()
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
    parser.addoption("--all", action="store_true", help="also run those marked servers or slow")
    parser.addoption("--quick", action="store_true", help="only the first test of most files")
    parser.addoption("--engine", choices=("embedded", "etcd"), help="the only kind of store to use")


def pytest_configure(config):
    if config.getoption("--quick"):
        config.option.engine = "embedded"
    # Under nohup or `&` these are ignored, which the programs under test would inherit.
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_generate_tests(metafunc):
    test, chosen = metafunc.definition, metafunc.config.getoption("--engine")
    if "escfs" not in metafunc.fixturenames:
        return
    if chosen == "etcd":
        metafunc.parametrize("engine", [chosen])
    elif not chosen and any(test.path.match(f"tests/{pattern}") for pattern in ALSO_ON_ETCD):
        metafunc.parametrize("engine", ["embedded", "etcd"])


def quick_sample(items):
    """Every test in QUICK_IN_FULL, and the first of each other file."""
    seen = set()
    for item in items:
        if item.path not in seen or any(map(item.path.match, QUICK_IN_FULL)):
            yield item
        seen.add(item.path)


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        engine = item.callspec.params.get("engine") if hasattr(item, "callspec") else None
        unwanted = dict.fromkeys(("servers", "slow"), not config.getoption("--all"))
        if "released" in item.fixturenames and not config.getoption("--all"):
            return False
        unwanted["embedded"] = engine == "etcd"
        return not any(unwanted.get(marker.name) for marker in item.iter_markers())

    wanted = filter(is_wanted, items)
    wanted = list(quick_sample(wanted) if config.getoption("--quick") else wanted)
    config.hook.pytest_deselected(items=list(set(items) - set(wanted)))
    items[:] = wanted


def forbid_skip(report):
    if report.skipped and os.environ.get("ESCFS_NO_SKIPS") == "1":
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected failure"
        if reason.endswith(NOT_A_CLONE):
            return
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
