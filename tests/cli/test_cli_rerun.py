"""`run --watch`: when the command is restarted or signalled, and when it is left alone."""

import signal
from pathlib import Path

import pytest
from escfs_harness import BASE, ENV, MIB, define, eventually, secret
from follow_support import Staying
from plugins import Upstream

STAY = "while :; do sleep 0.02; done"


def variables(**members):
    return define(environmentVariables=members)


def rerun(escfs, script, *flags, arguments=()):
    return Staying(escfs, "run", ENV, "--watch", *flags, "--", "sh", "-c", script, "sh", *arguments)


def test_it_restarts_for_what_the_command_was_given_and_nothing_else(escfs):
    def save(variable, file, port, other):
        given = {"environmentVariables": {"V": variable}, "files": {"F": file}}
        escfs.edit(ENV, define(**given, port=port, other=other))

    escfs.init(ENV, define())
    save("v", "f", 1, 1)
    script = f'trap "sleep 0.1; echo end; exit" TERM; echo $V $(cat $F) $1; {STAY}'
    run = rerun(escfs, script, arguments=["${port}"])
    lines = ["v f 1"]
    run.prints(*lines)
    save("v", "f", 1, 2)
    run.rests()
    for given in ("w", "f", 1), ("w", "g", 1), ("w", "g", 2):
        run.prints(*lines)
        save(*given, 2)
        lines += ["end", " ".join(map(str, given))]
    run.prints(*lines)
    run.stop()
    assert (run.lines, run.errors) == ([*lines, "end"], "")


def test_a_command_that_stays_is_killed_after_the_grace(escfs):
    escfs.init(ENV, variables(V=1))
    script = '[ $V = 2 ] && { [ -e /proc/$(cat pid) ]; exit $((6 + $?)); }; trap "" TERM'
    run = rerun(escfs, f"{script}; echo $$$$ > pid; echo up; {STAY}", "--grace", "100ms")
    run.prints("up")
    escfs.edit(ENV, variables(V=2))
    assert run.wait() == 7


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_a_restart_ends_it(escfs, number):
    escfs.init(ENV, variables(V=1))
    wait = "until [ -e go ]; do sleep 0.02; done; exit 3"
    run = rerun(escfs, f'trap "echo told" TERM HUP; echo $V; {wait}', "--grace", "1h")
    run.prints("1")
    escfs.edit(ENV, variables(V=2))
    run.prints("1", "told")
    run.process.send_signal(number)
    run.prints("1", "told", "told")
    escfs.write("go", "")
    assert (run.wait(), run.lines) == (3, ["1", "told", "told"])


def test_a_signal_follows_the_files_whose_paths_stay(escfs):
    escfs.init(ENV, define(files={"B": "b1", "C": "c"}))
    run = rerun(escfs, f"trap 'echo $(cat $B $C)' USR1; echo $C; {STAY}", "--signal", "sigusr1")
    other = Path(eventually(lambda: run.lines)[0])
    inode = other.stat().st_ino
    escfs.edit(ENV, define(files={"B": "b2", "C": "c"}))
    run.prints(str(other), "b2c")
    assert run.errors == ""
    escfs.edit(ENV, define(files={"A": "a", "B": "b3", "C": "c"}))
    run.prints(str(other), "b2c", "b3c")
    assert other.stat().st_ino == inode and "it keeps those" in run.errors
    escfs.edit(ENV, define(files={"B": "b3"}))
    eventually(lambda: len(list(other.parent.iterdir())) == 1)
    assert run.stop() == 128 + signal.SIGTERM and not other.parent.exists()


def test_old_and_new_secrets_are_hidden_even_across_the_change(escfs):
    escfs.init(ENV, define(files={"F": secret("old-password")}))
    reload = "trap 'echo word $(cat $F) old-password; exit' HUP"
    run = rerun(escfs, f'{reload}; printf "up\\nold-pass"; {STAY}', "--signal", "HUP")
    run.prints("up")
    escfs.edit(ENV, define(a=secret("a-first"), files={"F": secret("new-password")}))
    assert run.wait() == 0
    assert run.lines == ["up", "[secret] [secret] [secret]"]


def test_what_the_command_has_is_hidden_once_it_turns_secret(escfs):
    def text(mark):
        given = {"environmentVariables": {"V": mark("variable")}, "files": {"F": mark("content")}}
        return define(**given, a=mark("argument"))

    def shows(line):
        run.process.send_signal(signal.SIGUSR1)
        return run.lines[-1] == line

    escfs.init(ENV, text(str))
    run = rerun(escfs, f"trap 'echo $V $(cat $F) $1' USR1; echo up; {STAY}", arguments=["${a}"])
    run.prints("up")
    eventually(lambda: shows("variable content argument"))
    escfs.edit(ENV, text(secret))
    eventually(lambda: shows("[secret] [secret] [secret]"))
    assert run.lines.count("up") == 1


def test_the_command_outlasts_values_that_it_cannot_be_given(escfs):
    escfs.init(BASE, define(host="a"))
    escfs.init(ENV, define("lib/base", port=1, environmentVariables={"V": "${host}"}))
    run = rerun(escfs, f"echo $V $1; {STAY}", arguments=["${port}"])
    run.prints("a 1")
    escfs.edit(BASE, define())
    run.says("keeping the last values")
    escfs.edit(ENV, define("lib/base", environmentVariables={"V": "b"}))
    run.says("no value for")
    escfs.edit(ENV, define(port=1, environmentVariables={"V": "x" * 3 * MIB}))
    run.says("too large")
    escfs.edit(ENV, define(port=2, environmentVariables={"V": "c"}))
    run.prints("a 1", "c 2")
    assert run.errors.count("warning:") == 3


def test_a_deletion_stops_the_command(escfs):
    escfs.init(ENV, variables(V=1))
    run = rerun(escfs, f'trap "echo end; exit" TERM; echo $V; {STAY}')
    run.prints("1")
    escfs.remove(ENV)
    assert (run.wait(), run.lines) == (1, ["1", "end"])
    assert "stopped the command" in run.errors


def test_it_follows_leases_and_stops_while_a_provider_hangs(escfs):
    upstream = Upstream(escfs, "up", "old", secret=False)
    escfs.init(ENV, variables(V=upstream()))
    run = rerun(escfs, f"echo $V; {STAY}", "--ttl", "100ms")
    eventually(lambda: upstream.calls > 2)
    upstream.reply("new", secret=False)
    run.prints("old", "new")
    upstream.hold()
    escfs.edit(ENV, variables(V=upstream(other=1)))
    run.rests()
    assert run.stop() == 128 + signal.SIGTERM


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--signal", "HUP"], "--signal needs --watch"),
        (["--watch", "--signal", "0"], "unknown signal"),
        (["--watch", "--grace", "x"], "invalid --grace"),
        (["--watch", "-l", "1h"], "--lifetime does not go"),
    ],
)
def test_bad_flags(escfs, flags, message):
    assert message in escfs.fails("run", ENV, *flags, "--", "true", status=2)
