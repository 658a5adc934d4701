"""Colour, the pager, and what escfs answers for the parts of esc that it lacks."""

import re

import pytest
from escfs_harness import ENV, define
from terminal_session import on_terminal

MARK = "sed 's/^/| /'"


def test_errors_and_diagnostics_are_coloured_only_for_who_wants_it(escfs):
    escfs("env", "init", "myorg/app/first")
    command = ["env", "init", ENV, "-f", escfs.write("bad.yaml", define(a="${b}: error: x"))]
    plain = escfs.fails(*command)
    shown = on_terminal(escfs, *command, status=1)
    assert shown.count("\x1b[31merror:\x1b[0m") == shown.count("\x1b[31mError:\x1b[0m") == 1
    assert re.sub(r"\x1b\[\d+m", "", shown) == plain
    assert on_terminal(escfs, *command, status=1, env={"NO_COLOR": ""}) == shown
    for env in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
        assert on_terminal(escfs, *command, status=1, env=env) == plain


def test_a_warning_is_yellow(escfs):
    escfs("env", "init", "myorg/default/prod")
    assert on_terminal(escfs, "open", "myorg/prod").startswith("\x1b[33mwarning:\x1b[0m ")


def test_warnings_come_before_the_line_of_success(escfs):
    escfs.init("myorg/app/policy", define(a={"fn::final": 1}))
    path = escfs.write("prod.yaml", define("app/policy", a=2))
    shown = on_terminal(escfs, "env", "init", ENV, "-f", path)
    assert "\x1b[33mwarning:" in shown and shown.endswith(f"Environment created: {ENV}\n")


@pytest.mark.parametrize("command", ["env version history", "env version tag ls", "audit"])
def test_the_pager_runs_only_on_a_terminal(escfs, command):
    escfs("env", "init", ENV)
    command = [*command.split(), ENV]
    plain = escfs(*command, "--pager", MARK).stdout
    paged = "".join("| " + line for line in plain.splitlines(keepends=True))
    assert on_terminal(escfs, *command, env={"PAGER": MARK}) == paged != plain
    assert on_terminal(escfs, *command, "--pager", MARK, env={"PAGER": "false"}) == paged
    assert on_terminal(escfs, *command, "--pager=", env={"PAGER": MARK}) == plain
    assert on_terminal(escfs, *command, "--output=json", env={"PAGER": MARK}).startswith("{")


def test_the_pager_of_tokens_can_be_turned_off(escfs):
    escfs("token", "new", "ci")
    plain = escfs("token", "ls").stdout
    assert on_terminal(escfs, "token", "ls", "--pager=", env={"PAGER": MARK}) == plain


def test_the_pager_is_less_if_there_is_one(escfs):
    escfs("env", "init", ENV)
    env = {"PATH": escfs.directory / "bin"}
    assert on_terminal(escfs, "audit", env=env) == escfs("audit").stdout
    escfs.write("bin/less", '#!/bin/sh\necho "less $*"\n').chmod(0o755)
    assert on_terminal(escfs, "audit", env=env) == "less -R -F\n"


def test_a_pager_may_leave_early_but_not_fail(escfs):
    escfs("env", "init", ENV)
    for number in range(70):  # more than a pipe holds
        escfs("env", "tag", ENV, str(number), "\U0001f511" * 256)
    assert on_terminal(escfs, "env", "tag", "ls", ENV, "--pager", "head -n 1") == "Name: 0\n"
    assert "status 127" in on_terminal(escfs, "audit", "--pager", "no-such-pager", status=1)


@pytest.mark.parametrize(
    "line",
    [
        f"env edit {ENV} -f - --draft",
        f"open --draft=1234 {ENV}",
        f"env version rollback --draft {ENV}@1",
        f"env open-request {ENV} --grant-expiration-seconds 1h",
        f"env webhook new {ENV} name --format raw",
        "env webhook",
    ],
)
def test_what_is_not_supported_says_so(escfs, line):
    assert "are not supported" in escfs.fails(*line.split())
    assert not escfs.store.exists()


def test_every_listed_command_has_help_and_groups_list_theirs(escfs):
    listing = escfs("--help").stdout
    assert "webhook" not in listing
    for words in re.findall(r"^  ([a-z]+(?: [a-z-]+(?=[ \n]))*)", listing, re.MULTILINE):
        assert escfs(*words.split(), "-h").stdout.startswith(f"Usage: escfs {words} ")
    assert "\n  env version tag rm " in escfs("env", "version", "-h").stdout
    assert "at least 1 arg(s)" in escfs.fails("env", "access", "regrant", status=2)
