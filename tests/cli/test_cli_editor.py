"""env edit, with an editor."""

import re
import shutil
import signal
from pathlib import Path

import pytest
from edit_support import definition, has_revision
from escfs_harness import ENV, define, secret

TEXT = "---\nvalues:\n  a: one\n  pem: |\n    ---\n    x\n"


@pytest.fixture(autouse=True)
def environment(escfs):
    escfs.init(ENV, TEXT)


def script(escfs, body, name="an editor"):
    path = escfs.write(name, f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return f'"{path}"'


def edit(escfs, body, *flags, **options):
    return escfs("env", "edit", ENV, "--editor", script(escfs, body), *flags, **options)


def take_kept_text(message):
    path = Path(re.search(r'kept in "(.*)"', message)[1])
    text = path.read_text()
    shutil.rmtree(path.parent)
    return text


@pytest.mark.parametrize(
    "editor, keys", [('vim -es -c "%s/one/two/" -c wq', ""), ("ed -s", ",s/one/two/\nw\nq\n")]
)
def test_real_editors(escfs, editor, keys):
    done = escfs("env", "edit", ENV, stdin=keys, env={"EDITOR": editor})
    assert done.stdout == "Environment updated.\n"
    assert definition(escfs).decode() == TEXT.replace("one", "two")


def test_the_choice_of_editor(escfs):
    names = {name: script(escfs, f"echo {name} $#", name) for name in ("code", "b", "c", "vi")}
    path = f"{escfs.directory}:/usr/bin:/bin"
    for flags, variables, chosen in [
        (["--editor", names["code"]], {"VISUAL": names["b"]}, "code 2"),
        ([], {"VISUAL": names["b"] + ' "x y" $z;', "EDITOR": names["c"]}, "b 3"),
        ([], {"VISUAL": "", "EDITOR": names["c"]}, "c 1"),
        ([], {"PATH": path}, "vi 1"),
    ]:
        assert escfs("env", "edit", ENV, *flags, env=variables).stdout == f"{chosen}\nNo changes.\n"
    assert "--editor" in escfs.fails("env", "edit", ENV, "--editor", "/missing")
    assert not has_revision(escfs, 3)


def test_the_file_is_private_in_memory_and_removed(escfs):
    body = 'stat -c %a "$1" "${1%/*}"; stat -f -c %T "$1"; echo "${1%/*}"'
    *facts, directory = edit(escfs, body).stdout.splitlines()[:4]
    assert facts == ["600", "700", "tmpfs"]
    assert not Path(directory).exists()


def test_secrets_are_shown_only_on_request(escfs):
    escfs.edit(ENV, define(a=secret("hunter2")))
    assert "hunter2" not in edit(escfs, 'cat "$1"').stdout
    assert "hunter2" in edit(escfs, 'cat "$1"', "--show-secrets").stdout
    assert not has_revision(escfs, 4)
    edit(escfs, 'sed -i s/hunter2/hunter3/ "$1"', "--show-secrets")
    assert escfs.values(ENV) == {"a": "hunter3"} and b"hunter" not in definition(escfs)


def test_errors_lead_back_to_the_editor(escfs):
    body = "sed -i -e 's/${bad}/good/' -e 's/one/${bad}/' \"$1\""
    done = edit(escfs, body, stdin="\n")
    assert "definition.yaml:3:" in done.stderr and "Press ENTER" in done.stderr
    assert escfs.values(ENV, "a") == "good"


@pytest.mark.parametrize(
    "then, message",
    [
        ("echo '  c: ${bad}' >> \"$1\"", "Aborting edit."),
        ("exit 3", "status 3"),
        ("kill -KILL $$", "signal"),
        ("{escfs} env set {env} other 1", "was changed after it was read"),
    ],
)
def test_a_failure_keeps_the_text(escfs, then, message):
    then = then.replace("{escfs}", str(escfs.binary)).replace("{env}", ENV)
    done = edit(escfs, f"echo '  b: mine' >> \"$1\"; {then}", status=1)
    assert "b: mine" in take_kept_text(done.stderr)
    assert message in done.stderr
    assert "b" not in escfs.values(ENV)


def test_a_signal_keeps_the_text(escfs):
    editor = script(escfs, "echo '  b: mine' >> \"$1\"; echo ready; exec sleep 100")
    process = escfs.start("env", "edit", ENV, "--editor", editor)
    assert process.stdout.readline() == b"ready\n"
    process.send_signal(signal.SIGTERM)
    assert "b: mine" in take_kept_text(escfs.finish(process, status=1).stderr)


def test_an_emptied_file_aborts(escfs):
    message = edit(escfs, 'echo > "$1"', status=1).stderr
    assert "Aborting edit due to empty definition." in message and "kept" not in message
    assert not has_revision(escfs, 3)


def test_vim_is_known_behind_a_file_on_the_path_that_cannot_be_run(escfs):
    escfs.write("first/vi", "")
    script(escfs, 'echo "$@" >&2', "second/vim")
    (escfs.directory / "second/vi").symlink_to("vim")
    path = f"{escfs.directory}/first:{escfs.directory}/second"
    assert escfs("env", "edit", ENV, env={"PATH": path}).stderr.startswith("-i NONE ")
