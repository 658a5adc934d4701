"""`run --watch` ends all that its command started, and `run` reaps orphans."""

import fcntl
import os
import pty
import signal
import termios
from pathlib import Path

import pytest
from escfs_harness import ENV, define, eventually, need_namespaces
from follow_support import Staying
from terminal_session import read_screen


def save(escfs, number):
    (escfs.edit if number > 1 else escfs.init)(ENV, define(environmentVariables={"V": number}))


def watch(escfs, script, *flags):
    save(escfs, 1)
    return Staying(escfs, "run", ENV, "--watch", *flags, "--", "sh", "-c", script)


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return None


def started(run, count):
    return eventually(lambda: run.lines[count - 1 :])[0]


@pytest.mark.parametrize(
    "script, grace",
    [
        ("sleep 100 & echo $!; wait", "1h"),
        ("trap : TERM; sh -c 'echo $$$$; exec sleep 100'", "1h"),
        ("sh -c 'trap \"\" TERM; echo $$$$; exec sleep 100' & wait", "100ms"),
    ],
    ids=["in the background", "under a shell that waits", "deaf to TERM"],
)
def test_a_worker_has_ended_before_the_next_starts(escfs, script, grace):
    run = watch(escfs, script, "--grace", grace)
    first = started(run, 1)
    save(escfs, 2)
    second = started(run, 2)
    assert state(first) is None and state(second)
    escfs.remove(ENV)
    assert run.wait() == 1 and state(second) is None


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_worker_ends_with_escfs(escfs, number):
    run = watch(escfs, "sleep 100 & echo $!; wait")
    worker = started(run, 1)
    run.stop(number)
    eventually(lambda: state(worker) in (None, "Z"))


@pytest.mark.parametrize("flags", [(), ("--watch",)])
def test_as_pid_1_it_reaps_orphans(escfs, flags):
    need_namespaces()
    save(escfs, 1)
    script = (
        "orphan=$(sleep 0.1 >/dev/null & echo $!); for i in $(seq 300); do "
        "[ -e /proc/$orphan ] || exit 7; sleep 0.02; done"
    )
    prefix = "unshare", "--pid", "--fork", "--mount-proc"
    escfs("run", ENV, *flags, "--", "sh", "-c", script, prefix=prefix, status=7)


@pytest.mark.parametrize("flags", ["", "-i"])
def test_the_command_has_the_terminal_and_its_keys(escfs, flags):
    save(escfs, 1)
    escfs.write("reader", 'echo "up $V"; while read -r line; do echo "got $line $V"; done')
    ours, theirs = pty.openpty()
    escfs.cleanup.callback(os.close, ours)
    job = f'"$0" run {ENV} --watch {flags} -- sh reader'
    script = f'trap : INT; {job}; echo "stopped $?"; fg >/dev/null; echo "ended $?"'
    shell = escfs.start(
        prefix=("sh", "-mc", script),
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
    )
    escfs.cleanup.callback(shell.kill)
    os.close(theirs)

    def answers(keys, text):
        os.write(ours, keys)
        assert text in read_screen(ours, text.encode())

    answers(b"a\n", "got a 1")
    save(escfs, 2)
    answers(b"", "up 2")
    answers(b"b\n", "got b 2")
    answers(b"\x1a", f"stopped {128 + signal.SIGTSTP}")
    answers(b"c\n", "got c 2")
    answers(b"\x03", f"ended {128 + signal.SIGINT}")
    escfs.finish(shell)
