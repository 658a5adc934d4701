"""Executables in the configuration's providers/ folder."""

import json
import os
import signal
from pathlib import Path

import pytest

from escfs_harness import ALICE, BASE, ENV, MIB, define, eventually, need_root, secret, tool

ECHO = """printf '{"value": %s}' "$(cat)" """


def install(escfs, script, name="demo", interpreter="/bin/sh"):
    path = escfs.write(f"config/providers/{name}", f"#!{interpreter}\n{script}\n")
    for each in (path, path.parent, escfs.config):
        each.chmod(0o755)
    return path


def replying(escfs, reply):
    return install(escfs, f"cat <<'END'\n{reply}\nEND")


def definition_file(escfs, name="demo", **inputs):
    return escfs.write("file.yaml", define(out={f"fn::open::{name}": inputs}))


def result(escfs, **inputs):
    return json.loads(escfs("eval", definition_file(escfs, **inputs)).stdout)["out"]


def failure(escfs, **inputs):
    return escfs.fails("eval", definition_file(escfs, **inputs))


def is_running(pid_file):
    try:
        return ") Z " not in Path(f"/proc/{int(pid_file.read_text())}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_gets_inputs_and_context(escfs):
    install(escfs, ECHO)
    escfs.init(BASE, define(out={"fn::open::demo": {"word": secret('a"b\n'), "list": [1]}}))
    escfs.init(ENV, define("lib/base"))
    request = escfs.values(ENV)["out"]
    assert request.keys() == {"inputs", "context"}
    assert request["inputs"] == {"word": 'a"b\n', "list": [1]}
    assert request["context"]["currentEnvironment"] == {"name": "lib/base"}
    assert request["context"]["rootEnvironment"] == {"name": "app/prod"}


def test_numbers_keep_their_text(escfs):
    replying(escfs, '{"value": [123456789012345678901234567890, 1.50], "ttl": 1e400}')
    printed = escfs("eval", definition_file(escfs)).stdout
    assert "123456789012345678901234567890" in printed and "1.50" in printed


@pytest.mark.parametrize(
    "more, is_secret", [("", True), (',"secret":true', True), (',"secret":false', False)]
)
def test_values_are_secret_unless_told_otherwise(escfs, more, is_secret):
    replying(escfs, '{"value": {"key": "word"}%s}' % more)
    shown = json.loads(escfs("eval", definition_file(escfs), "--format", "detailed").stdout)
    assert shown["value"]["out"]["value"]["key"].get("secret", False) == is_secret


def test_saving_runs_nothing(escfs):
    install(escfs, f"touch {escfs.directory}/ran")
    escfs.init(ENV, define(out={"fn::open::demo": {}}))
    assert not (escfs.directory / "ran").exists()


@pytest.mark.parametrize(
    "reply, reason",
    [
        ("", "is not JSON"),
        ("hunter2", "is not JSON"),
        ('{"value": 1} "hunter2"', "is not JSON"),
        ('"hunter2"', 'an object with a "value"'),
        ('{"hunter2": 1}', 'an object with a "value"'),
        ('{"value": 1, "hunter2": 1}', "may hold only"),
        ('{"value": 1, "secret": "hunter2"}', "must be true or false"),
        ('{"value": 1, "ttl": "hunter2"}', "number of seconds"),
        ('{"value": "hunter2", "ttl": -1}', "number of seconds"),
    ],
)
def test_malformed_reply_is_not_quoted(escfs, reply, reason):
    replying(escfs, reply)
    message = failure(escfs)
    assert reason in message and "hunter2" not in message


def test_standard_error_is_the_reason(escfs):
    install(escfs, r"""echo '{"value": "hunter2"}'; printf 'no\n\033such\377 user\n' >&2; exit 3""")
    message = failure(escfs)
    assert "exited with status 3: no such user\n" in message and "hunter2" not in message


def test_reason_is_scrubbed(escfs):
    install(escfs, "cat >&2; echo 'pass\"word' >&2; exit 1")
    escfs.init(ENV, define(out={"fn::open::demo": {"a": secret('pass"word'), "b": "plain"}}))
    reason = escfs.fails("open", ENV).split("status 1: ")[1].splitlines()[0]
    assert '{"a":"[secret]","b":"plain"}' in reason and reason.endswith("} [secret]")


def test_long_reason_keeps_both_ends(escfs):
    install(escfs, "(echo first; yes é | head -n 100000; echo last) >&2; exit 1")
    reason = failure(escfs).split("status 1: ")[1].splitlines()[0]
    assert reason == "first ... last"


def test_death_by_signal(escfs):
    install(escfs, "echo '{\"value\": 1}'; kill -TERM $$")
    assert "killed by signal 15" in failure(escfs)


def test_process_starts_clean(escfs):
    script = """import json, os
def is_open(fd):
    return os.path.exists(f"/proc/self/fd/{fd}")
print(json.dumps({"value": [dict(os.environ), os.getcwd(), list(filter(is_open, range(256)))]}))"""
    install(escfs, script, interpreter="/usr/bin/python3")
    with open(os.devnull) as inherited:
        done = escfs("eval", definition_file(escfs), pass_fds=[inherited.fileno()])
    variables, directory, descriptors = json.loads(done.stdout)["out"]
    assert (variables.keys(), directory, descriptors) == ({"PATH", "LANG"}, "/", [0, 1, 2])


def test_signals_start_clean(escfs):
    def spoil():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        for each in (signal.SIGCHLD, signal.SIGPIPE, signal.SIGHUP):
            signal.signal(each, signal.SIG_IGN)

    script = r"""BEGIN { while (getline < "/proc/self/status") if (/^Sig(Blk|Ign)/) s = s " " $2
                         print "{\"value\": \"" s "\"}" }"""
    install(escfs, script, interpreter="/usr/bin/awk -f")
    masks = json.loads(escfs("eval", definition_file(escfs), preexec_fn=spoil).stdout)["out"]
    # The C library keeps the two signals after the first 31 to itself.
    assert [int(mask, 16) % 2**31 for mask in masks.split()] == [0, 0]


def test_large_streams_do_not_deadlock(escfs):
    install(escfs, """head -c 3000000 /dev/zero >&2; printf '{"value":'; cat; echo }""")
    assert result(escfs, text="x" * MIB)["inputs"] == {"text": "x" * MIB}


def test_input_may_go_unread(escfs):
    install(escfs, """exec <&-; sleep 0.05; echo '{"value": 1}'""")
    assert result(escfs, text="x" * MIB) == 1


def test_output_is_bounded(escfs):
    install(escfs, "yes")
    assert "printed more than 16 MiB" in failure(escfs)


def test_descendants_do_not_hold_the_call(escfs):
    install(escfs, f"""sleep 300 & echo $! > {escfs.directory}/pid; echo '{{"value": 1}}'""")
    assert result(escfs) == 1
    eventually(lambda: not is_running(escfs.directory / "pid"))


@pytest.mark.parametrize("then", ["wait", "exec >&- 2>&-; wait", "yes >&2"])
def test_time_out_kills_the_group(escfs, then):
    install(escfs, f"trap '' TERM; sleep 300 & echo $! > {escfs.directory}/pid; {then}")
    escfs.write("config/config.yaml", "plugins: {demo: {timeout: 700ms}}")
    assert "timed out" in failure(escfs)
    eventually(lambda: not is_running(escfs.directory / "pid"))


def test_plugins_run_at_once(escfs):
    meeting = escfs.new_directory()
    wait = f"touch {meeting}/$$; until [ $(ls {meeting} | wc -l) = 10 ]; do sleep 0.02; done"
    install(escfs, f"{wait}; {ECHO}")
    escfs.init(ENV, define(**{f"v{n}": {"fn::open::demo": {"n": n}} for n in range(10)}))
    assert [each["inputs"]["n"] for each in escfs.values(ENV).values()] == list(range(10))


@pytest.mark.parametrize("name", ["../outside", "sub/inner", ".hidden", "..", "absent"])
def test_names_stay_in_the_folder(escfs, name):
    install(escfs, ECHO)
    for each in ("../outside", "sub/inner", ".hidden"):
        install(escfs, ECHO, each)
    assert "unknown provider" in escfs.fails("eval", definition_file(escfs, name))


def test_built_in_name_wins(escfs):
    install(escfs, f"touch {escfs.directory}/ran; {ECHO}", "oidc")
    assert "audience" in escfs.fails("eval", definition_file(escfs, "oidc"))
    assert not (escfs.directory / "ran").exists()


@pytest.mark.parametrize("part", ["config/providers/demo", "config/providers", "config", "."])
@pytest.mark.parametrize("flaw", ["group", "everyone", "ACL", "owned"])
def test_replaceable_plugin_is_refused(escfs, part, flaw):
    install(escfs, f"touch {escfs.directory}/ran; {ECHO}")
    path = escfs.directory / part
    if flaw == "owned":
        need_root()
        os.chown(path, ALICE, -1)
    elif flaw == "ACL":
        tool("setfacl", "-m", f"u:{ALICE}:rwx", path)
    else:
        path.chmod(0o775 if flaw == "group" else 0o757)
    assert flaw in failure(escfs).split(f'unsafe: "{path}" is ')[1]
    assert not (escfs.directory / "ran").exists()


def test_sticky_excuses_only_a_folder(escfs):
    path = install(escfs, ECHO)
    path.parent.chmod(0o1777)
    assert result(escfs)["inputs"] == {}
    path.chmod(0o1777)
    assert f'"{path}" is writable' in failure(escfs)


def test_every_link_on_the_way_is_checked(escfs):
    path = install(escfs, ECHO)
    middle, end = escfs.new_directory(), escfs.new_directory()
    (middle / "link").symlink_to(path.rename(end / "real"))
    path.symlink_to(f"../../{middle.name}/./link")
    assert result(escfs)["inputs"] == {}
    for each in (middle, end, end / "real"):
        each.chmod(0o777)
        assert f'"{each}" is writable' in failure(escfs)
        each.chmod(0o755)
    need_root()
    middle.chmod(0o1777)
    os.lchown(middle / "link", ALICE, -1)
    assert f'"{middle}/link" is owned by' in failure(escfs)


@pytest.mark.parametrize(
    "spoil, reason",
    [
        (lambda path: path.chmod(0o644), "is not an executable file"),
        (lambda path: (path.unlink(), path.mkdir(0o755)), "is not an executable file"),
        (lambda path: (path.unlink(), path.symlink_to("demo")), "loop of links"),
        (lambda path: (path.unlink(), path.symlink_to("gone")), "No such file"),
        (lambda path: path.write_text("echo\n"), "has no #! line"),
        (lambda path: path.write_text("#!/bin/sh\r\n"), "interpreter is missing"),
    ],
)
def test_unusable_file_is_explained(escfs, spoil, reason):
    spoil(install(escfs, ECHO))
    assert reason in failure(escfs)


def test_limited_to_declaring_environments(escfs):
    install(escfs, ECHO)
    escfs.write("config/config.yaml", "plugins: {demo: {environments: [myorg/lib/*]}}")
    call = {"fn::open::demo": {}}
    escfs.init(BASE, define(out=call))
    escfs.init(ENV, define("lib/base"))
    assert escfs.values(ENV)["out"]["inputs"] == {}
    escfs.edit(ENV, define("lib/base", own=call))
    assert f"does not allow this plug-in in {ENV}" in escfs.fails("open", ENV)
    escfs.write("config/config.yaml", "plugins: {demo: {environments: ['*/*/*']}}")
    assert "in an unsaved definition" in failure(escfs)
    escfs.write("config/config.yaml", "plugins: {demo: {environments: []}}")
    assert "does not allow" in escfs.fails("open", BASE)


@pytest.mark.parametrize(
    "setting, reason",
    [
        ("[demo]", "must be a mapping"),
        ("{demo: [a/b/c]}", "must be a mapping"),
        ("{a/b: {}}", "cannot be the name"),
        ("{demo: {}, demo: {}}", "twice"),
        ("{demo: {timeout: 1s, timeout: 2s}}", "twice"),
        ("{demo: {environment: []}}", 'did you mean "environments"'),
        ("{demo: {environments: }}", "must be a list"),
        ("{demo: {environments: [app/prod]}}", "ORG/PROJECT/ENV"),
        ("{demo: {environments: [a/b/c@stable]}}", "ORG/PROJECT/ENV"),
        ("{demo: {timeout: 31s}}", "at most 30s"),
        ("{demo: {timeout: 5}}", "must be a duration"),
    ],
)
def test_bad_settings(escfs, setting, reason):
    escfs.write("config/config.yaml", f"plugins: {setting}")
    assert reason in escfs.fails("env", "ls")


def test_rotator_gets_its_state_and_opens_without_running(escfs):
    script = """import json, sys
request = json.load(sys.stdin)
old = request["state"] or {"key": request["inputs"]["seed"]}
name = request["context"]["currentEnvironment"]["name"]
print(json.dumps({"value": {"key": old["key"] + "+", "made": "for " + name}}))"""
    install(escfs, script, interpreter="/usr/bin/python3")
    escfs.init(ENV, define(out={"fn::rotate::demo": {"inputs": {"seed": "x"}}}))
    escfs("env", "rotate", ENV)
    escfs("env", "rotate", ENV)
    replying(escfs, '{"value": "text"}')
    assert "must be an object" in escfs("env", "rotate", ENV, status=1).stdout
    assert escfs.values(ENV)["out"] == {"key": "x++", "made": "for app/prod"}
    assert "x++" not in escfs("env", "get", ENV, "--definition").stdout
