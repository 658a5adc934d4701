"""Completion, by pressing Tab in real shells."""

import os
import pty
import shlex
import subprocess

import pytest
from escfs_harness import BASE, ENV, TOOL_ENVIRONMENT
from terminal_session import read_screen

LABEL = "odd $(touch ran) 'a:b'"

# Each makes Ctrl-T print the line between marks, and empty it.
SHELLS = {
    "bash": (
        ["bash", "--norc", "--noprofile"],
        "source <(escfs completion bash)\n"
        """bind -x '"\\C-t": printf "<%s>%s\\n" "=$READLINE_LINE" =; READLINE_LINE='\n""",
    ),
    "zsh": (
        ["zsh", "-f"],
        "autoload compinit; compinit -u -D; source <(escfs completion zsh)\n"
        """show() { printf "<%s>%s\\n" "=$BUFFER" =; BUFFER=; }; zle -N show; bindkey ^T show\n""",
    ),
    "fish": (
        ["fish", "--no-config"],
        "escfs completion fish | source; bind \\t complete\n"
        """bind \\ct 'printf "<%s>%s\\n" =(commandline) =; commandline ""'\n""",
    ),
}

LINES = {
    "env vers": "env version ",
    "env version hi": "env version history ",
    "env clone --preserve-h": "env clone --preserve-history ",
    "env ls --output j": "env ls --output json ",
    "audit --outcome=d": "audit --outcome=denied ",
    "open myorg/a": f"open {ENV} ",
    "open 'myorg/app/prod' --output": "open 'myorg/app/prod' --output",
    f"open {ENV}@s": f"open {ENV}@stable ",
    "env version rollback myorg/a\ts": f"env version rollback {ENV}@stable ",
    f"env version retract {ENV} --before @s": f"env version retract {ENV} --before @stable ",
    "env init x -f notes.y": "env init x -f notes.yaml ",
    "env init x --file=notes.y": "env init x --file=notes.yaml ",
    "mount not": "mount notable/",
    "env ls --store '$(touch ran)' --ou": "env ls --store '$(touch ran)' --output ",
    'env ls -p "$(touch ran)" --ou': 'env ls -p "$(touch ran)" --output ',
}


@pytest.fixture
def stocked(escfs):
    for name in (ENV, BASE):
        escfs("env", "init", name)
    escfs.tag(f"{ENV}@stable")
    escfs("env", "tag", ENV, LABEL, "value")
    return escfs


def complete(escfs, line):
    kind, *lines = escfs("__complete", *line.split(" ")).stdout.splitlines()
    return [line.split("\t")[0] for line in lines] if kind == "words" else kind


@pytest.fixture(params=SHELLS)
def press_tab(request, stocked):
    """Types a line and Tab into a shell, and returns what the line has become."""
    command, setup = SHELLS[request.param]
    stocked.write("setup", setup + "echo ready\n")
    env = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
    env.update(HOME=stocked.directory, ESCFS_STORE=stocked.store, ESCFS_CONFIG_DIR=stocked.config)
    env.update(PATH=f"{stocked.binary.parent}:{TOOL_ENVIRONMENT['PATH']}", TERM="xterm")
    # Otherwise fish starts to read every manual page, in the background.
    (stocked.directory / ".local/share/fish/generated_completions").mkdir(parents=True)
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    command = ["setsid", "--ctty", *command]
    shell = subprocess.Popen(command, env=env, cwd=stocked.directory, **streams)
    os.close(theirs)

    def press(line):
        os.write(ours, f"escfs {line}\t\x14".encode())
        return read_screen(ours, b">=").split("<=escfs ")[1].split(">=")[0]

    try:
        os.write(ours, b"source ./setup\n")
        read_screen(ours, b"ready")
        yield press
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)


def test_in_a_shell(stocked, press_tab):
    stocked.write("notes.yaml", "")
    stocked.write("notable/file", "")
    assert {line: press_tab(line) for line in LINES} == LINES
    assert shlex.split(press_tab(f"env tag get {ENV} od"))[-1] == LABEL
    assert not (stocked.directory / "ran").exists()


def test_candidates(stocked):
    before = stocked.sql("SELECT * FROM item")
    assert complete(stocked, "env version tag ") == ["ls", "rm", f"{ENV}@", f"{BASE}@"]
    assert complete(stocked, "env referrer ") == ["list", "ls"]
    assert complete(stocked, "env access myorg/l") == [BASE, "myorg/lib/"]
    assert complete(stocked, f"env access regrant {BASE} {ENV} ") == [ENV, BASE]
    assert complete(stocked, f"env version tag {ENV}@new ") == ["@latest", "@stable"]
    assert complete(stocked, f"env settings set --env {ENV} deletion-protected ") == [
        "true",
        "false",
    ]
    assert complete(stocked, "env ls -p ") == ["app", "lib"]
    assert complete(stocked, "open --env=myorg/l") == [f"--env={BASE}"]
    assert complete(stocked, "audit --user roo") == ["root"]
    assert complete(stocked, "open -f y") == ["yaml"]
    assert complete(stocked, f"env diff {ENV} @s") == ["@stable"]
    assert complete(stocked, f"run {ENV} -- ls -") == "files"
    assert complete(stocked, "mount -oal") == ["-oallow_other"]
    assert complete(stocked, "audit verify -") == [
        "--output",
        "--local",
        "--store",
        "--verbose",
        "--help",
        "--version",
    ]
    assert complete(stocked, "--store ") == "directories"
    for line in ("env web", "audit verify ", "bogus ", "open ../x@", "open @", "open -- -"):
        assert complete(stocked, line) == [], line
    assert stocked.sql("SELECT * FROM item") == before


def test_completing_makes_no_store_and_no_key(escfs):
    for line in ("open ", f"open {ENV}@", f"env tag rm {ENV} ", "--store new open "):
        assert complete(escfs, line) == []
    assert list(escfs.directory.iterdir()) == []


def test_an_unknown_shell(escfs):
    assert "bash, zsh or fish" in escfs.fails("completion", "csh", status=2)
