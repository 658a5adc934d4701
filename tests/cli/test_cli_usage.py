"""Help, version, flag forms and exit statuses."""

import re

import pytest
from escfs_harness import ENV, define

COMMANDS = "mount,unmount,open,eval,audit,env init,env edit,env ls,env rm,env version tag"


@pytest.mark.parametrize("command", COMMANDS.split(","))
def test_each_command_has_help(escfs, command):
    assert f"\n  {command} " in escfs("--help").stdout
    done = escfs(*command.split(), "--help")
    assert done.stdout.startswith(f"Usage: escfs {command} ")
    assert done.stderr == ""
    assert not escfs.store.exists()


def test_version(escfs):
    assert re.fullmatch(r"escfs \d+\.\d+\.\d+\n", escfs("--version").stdout)
    assert escfs("version").stdout == escfs("--version").stdout


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("", "command"),
        ("bogus", "bogus"),
        ("env bogus", "bogus"),
        ("open", "received 0"),
        (f"open {ENV} a b", "received 3"),
        ("env init", "accepts 1 arg(s), received 0"),
        (f"open {ENV} --bogus", "--bogus"),
        (f"open {ENV} --format", "--format"),
        (f"open {ENV} -f xml", 'unknown output format "xml"'),
        ("env ls --output xml", "xml"),
        ("mount -o bogus .", "bogus"),
        ("mount -o audit=never .", "audit"),
    ],
)
def test_a_usage_error_exits_2_and_makes_no_store(escfs, arguments, message):
    assert message in escfs.fails(*arguments.split(), status=2)
    assert not escfs.store.exists()


@pytest.mark.parametrize(
    "arguments",
    [
        f"open {ENV} a --format string",
        f"open {ENV} a --format=string",
        f"open {ENV} a -f string",
        f"open {ENV} a -f=string",
        f"open -f string {ENV} a",
        f"open {ENV} -f string a",
        f"-f string open {ENV} a",
        f"open -f string -- {ENV} -a",
        f"env open {ENV} a -f string",
        f"env open --env {ENV} a -f string",
    ],
)
def test_flag_forms(escfs, arguments):
    escfs.init(ENV, define(**{"a": "text", "-a": "text"}))
    assert escfs(*arguments.split()).stdout == "text\n"


def test_a_boolean_flag_can_be_false(escfs):
    escfs.init(ENV, define(a=1))
    assert "confirmation declined" in escfs("env", "rm", ENV, "--yes=false", status=1).stderr
    assert escfs.names() == [ENV]


def test_output_that_cannot_be_written_is_a_failure(escfs):
    escfs.init(ENV, define(a=1))
    with open("/dev/full", "wb") as full:
        assert "No space left" in escfs.fails("open", ENV, stdout=full)
