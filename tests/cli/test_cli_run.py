"""`run`: variables, files, signals, and secrets in the output."""

import fcntl
import os
import pty
import random
import select
import signal
import subprocess
import sys
import tempfile
import termios
from pathlib import Path

import pytest
from escfs_harness import COMMAND_SECONDS, ENV, define, eventually, secret, tool

PEM = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\nAQ==\n-----END KEY-----\n"
PASSWORD = "hunter2-hunter2"


@pytest.fixture
def app(escfs):
    variables = {"URL": "pg://app:${db.password}@db", "PLAIN": "a b\n$$c"}
    db = {"password": secret(PASSWORD), "port": 5432}
    escfs.init(ENV, define(db=db, environmentVariables=variables, files={"KEY": secret(PEM)}))
    return escfs


def shell(script):
    return "run", ENV, "--", "sh", "-c", script


def read_until(fd, ending):
    seen = b""
    while not seen.endswith(ending):
        assert select.select([fd], [], [], COMMAND_SECONDS)[0], seen
        chunk = os.read(fd, 1)
        assert chunk, seen
        seen += chunk
    return seen


def next_line(process):
    return read_until(process.stdout.fileno(), b"\n").decode().strip()


def test_the_environment_wins_over_the_caller(app):
    done = app("env", "run", ENV, "printenv", "PLAIN", "OWN", env={"PLAIN": "x", "OWN": "y"})
    assert done.stdout == "a b\n$c\ny\n"
    assert app("run", "--env", ENV, "cat", stdin="typed").stdout == "typed"


@pytest.mark.parametrize("script, status", [("true", 0), ("exit 7", 7), ("kill -9 $$$$", 137)])
def test_the_status_is_the_childs_and_the_files_go(app, script, status):
    litter = "mkdir $KEY.d; touch $KEY.d/f; chmod 0 $KEY.d; ln -s $HOME $KEY.link"
    done = app(*shell(f"echo $KEY; stat -f -c %T $KEY; {litter}; {script}"), status=status)
    path, system = done.stdout.split()
    assert (system, done.stderr) == ("tmpfs", "")
    assert not Path(path).parent.exists()
    assert app.key.exists()


def test_what_cannot_be_run_is_explained(app):
    assert "no environment specified" in app.fails("run", status=2)
    assert "no command specified" in app.fails("run", ENV, status=2)
    assert "resolving command" in app.fails("run", ENV, "no-such-program")
    assert app.events(event="open") == []
    app.write("script", "echo hello\n").chmod(0o755)
    assert "#!" in app.fails("run", ENV, "./script")
    app.edit(ENV, define(environmentVariables={"A=B": "c"}))
    assert 'environmentVariables["A=B"]' in app.fails("run", ENV, "true")


def test_a_failed_start_leaves_no_file(app):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as runtime:
        env = {"XDG_RUNTIME_DIR": runtime}
        assert app("run", ENV, "printenv", "KEY", env=env).stdout.startswith(runtime)
        app.fails("run", ENV, "echo", "${nothing}", env=env)
        assert os.listdir(runtime) == []


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP", "USR1"])
def test_signals_are_forwarded(app, name):
    process = app.start(
        *shell(f"trap 'echo got it; exit 9' {name}; echo $KEY; while :; do sleep 0.02; done"),
        prefix=["env", "--default-signal"],
    )
    path = Path(next_line(process))
    assert path.read_text() == PEM
    process.send_signal(signal.Signals["SIG" + name])
    assert app.finish(process, status=9).stdout == "got it\n"
    assert not path.parent.exists()


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_sigkill_takes_the_child_and_the_files(app, kill):
    process = app.start(*shell("echo $KEY; echo $$$$; exec sleep 100"), start_new_session=True)
    path, child = Path(next_line(process)), os.pidfd_open(int(next_line(process)))
    app.cleanup.callback(os.close, child)
    kill(process.pid, signal.SIGKILL)
    app.finish(process, status=-signal.SIGKILL)
    eventually(lambda: not path.parent.exists())
    eventually(lambda: select.select([child], [], [], 0)[0])


def test_the_child_inherits_what_the_caller_had(app):
    prefix = ["prlimit", "--core=4096:8192", "env", "--ignore-signal=HUP,CHLD"]
    # AddressSanitizer would lower the limit before escfs sees it.
    prefix += ["--block-signal=USR1", "ASAN_OPTIONS=disable_coredump=0:detect_leaks=0"]
    status = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    for probe in (["cat", "/proc/self/limits"], status, ["ls", "/proc/self/fd"]):
        assert app("run", ENV, "--", *probe, prefix=prefix).stdout == tool(*prefix, *probe).stdout


def test_the_store_is_closed_while_the_child_runs(app):
    listing = app(*shell("ls -l /proc/$PPID/fd 2>&1; true")).stdout
    assert listing and str(app.store) not in listing


def test_secrets_are_hidden_in_both_streams(app):
    done = app(*shell(f"cat $KEY; echo $URL >&2; echo {PASSWORD}; sed -n '2s/^/> /p' $KEY"))
    assert (done.stdout, done.stderr) == ("[secret]\n[secret]\n> [secret]\n", "[secret]\n")


def test_streams_that_go_to_one_place_stay_in_order(app):
    script = "for i in $(seq 200); do echo out; echo err >&2; done"
    assert app(*shell(script), stderr=subprocess.STDOUT).stdout == "out\nerr\n" * 200


def test_a_prompt_shows_and_a_telling_tail_waits(app):
    script = "printf 'Name: h'; read a; printf ' hunter2-h'; read a; sleep 0.7; echo unter2"
    process = app.start(*shell(script))
    assert read_until(process.stdout.fileno(), b"h") == b"Name: h"
    assert app.finish(process, "\n\n").stdout == " [secret]\n"


def masked(text, secrets):
    spans = sorted(
        (i, i + len(s)) for s in secrets for i in range(len(text)) if text.startswith(s, i)
    )
    result, at = "", 0
    for begin, end in spans:
        if begin >= at:
            result += text[at:begin] + "[secret]"
        at = max(at, end)
    return result + text[at:]


# Writes each argument once the one before it has been read, so that no two arrive together.
WRITER = """
import fcntl, os, sys, termios
for piece in sys.argv[1:]:
    os.write(1, piece.encode())
    while any(fcntl.ioctl(1, termios.FIONREAD, bytes(4))):
        os.sched_yield()
"""


@pytest.mark.parametrize("seed", range(8))
def test_masking_does_not_depend_on_how_output_is_cut(escfs, seed):
    rng = random.Random(seed)
    # Under four bytes, or sharing a first byte with such a secret, no tail shows at a pause.
    secrets = ["aab", "bba"][: 1 + seed % 2]
    for _ in range(rng.randint(1, 6)):
        middle = "".join(rng.choices("aab\n", k=rng.randint(1, 8)))
        secrets.append(rng.choice(secrets)[0] + middle + "b")
    secrets.append(secrets[-1] + "ab")
    text = "".join(rng.choice([*"ab\nx", *secrets])[: rng.randint(1, 14)] for _ in range(600))
    cuts = sorted(rng.sample(range(1, len(text)), len(text) // (2 + seed)))
    pieces = [text[a:b] for a, b in zip([0, *cuts], [*cuts, None])]
    escfs.init(ENV, define(all=[secret(each) for each in secrets]))
    done = escfs("run", ENV, "--", sys.executable, "-c", WRITER, *pieces)
    assert done.stdout == masked(text, secrets)


def test_much_output_passes_unchanged(app):
    data = random.Random(2).randbytes(3_000_000) + b"hunter"
    done = app("run", ENV, "cat", app.write("data", data))
    assert done.stdout.encode(errors="surrogateescape") == data


def test_a_reader_that_leaves_stops_the_child(app):
    with app.start("run", ENV, "yes") as process:
        process.stdout.close()
        assert process.wait(COMMAND_SECONDS) == 128 + signal.SIGPIPE


def test_lost_output_is_a_failure(app):
    with open("/dev/full", "wb") as full:
        assert "No space left" in app.fails("run", ENV, "echo", "x", stdout=full)


def test_what_the_child_leaves_running_is_still_masked(app):
    process = app.start(*shell("exec 3<&0; (read a <&3; echo $URL) & exit 4"))
    assert process.wait(COMMAND_SECONDS) == 4
    assert app.finish(process, "\n", status=4).stdout == "[secret]\n"


def test_interactive_keeps_the_terminal_and_gets_one_interrupt(app):
    program = """
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR1])
print(os.isatty(1), os.environ["URL"], flush=True)
signal.sigwait([signal.SIGINT])
os.kill(os.getppid(), signal.SIGUSR1)
signal.sigwait([signal.SIGUSR1])
exit(10 + len(signal.sigpending()))
"""
    master, slave = pty.openpty()
    for fd in (master, slave):
        app.cleanup.callback(os.close, fd)
    process = app.start(
        *("run", "-i", ENV, "--", sys.executable, "-c", program),
        stdin=slave,
        stdout=slave,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    assert read_until(master, b"\n").decode() == f"True pg://app:{PASSWORD}@db\r\n"
    os.write(master, b"\x03")
    app.finish(process, None, status=10)


def test_references_in_arguments(app):
    words = ["${db.port}", "$${db.port}", "$X", "${db.port} ${", "-p${db.password}", "${db}"]
    done = app("run", ENV, "--", "printf", "%s|", *words)
    assert done.stdout == "5432|${db.port}|$X|${db.port} ${|-p[secret]|[secret]|"
    done = app(*shell("echo ${HOME} ${UNSET:-default} ${URL%%:*}"))
    assert done.stdout == f"{app.directory} default pg\n"
    for typo in ["${db.prot}", "${pasword}"]:
        assert typo in app.fails("run", ENV, "echo", typo)


@pytest.mark.parametrize("piece", [1, 2, 4096])
def test_any_mixture_of_percent_encoded_and_plain_bytes_is_hidden(escfs, piece):
    password, chance = "p@ss w/\"é<&+~*(x)'!\\z", random.Random(piece)
    secrets = password, "3rd time", "50%41 off/é"
    escfs.init(ENV, define(s=[secret(it) for it in secrets]))
    forms = [b"p%40ss%20w%2F%22%C3%A9%3C&+~*(x)'!%5Cz", b"%33rd time", b"50%41%20off/%C3%A9"]
    for _ in range(20):
        spellings = ((b"%c" % it, b"%%%02x" % it, b"%%%02X" % it) for it in password.encode())
        forms.append(b"".join(map(chance.choice, spellings)))
    escfs.write("output", b"".join(b"9%20" + it + b"%4\n" for it in forms))
    done = escfs("run", ENV, "--", "dd", "if=output", f"bs={piece}", "status=none")
    assert done.stdout == "9%20[secret]%4\n" * len(forms)
