"""`open` and `eval` in each dialect. tests/system/consumers has the programs that read them."""

import base64
import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from escfs_harness import ENV, define, secret, tool


def binary(data):
    return {"fn::fromBase64": base64.b64encode(data).decode()}


@pytest.mark.parametrize(
    "name, prefix, last",
    [
        ("dotenv", "", 'b=a"b\\'),
        ("shell", "export ", r'b="a\"b\\"'),
        ("systemd", "", r'b="a\"b\\"'),
    ],
)
def test_scalars_come_in_byte_order(escfs, name, prefix, last):
    variables = {"b": 'a"b\\', "A": secret("hunter2"), "N": 42, "T": True, "Z": None, "L": [1]}
    escfs.init(ENV, define(environmentVariables=variables))
    lines = ['A="hunter2"', 'N="42"', 'T="true"', 'Z=""', last]
    expected = "".join(f"{prefix}{line}\n" for line in lines)
    assert escfs("open", ENV, "-f", name).stdout == expected
    path = escfs.write("a.yaml", define(environmentVariables=variables))
    assert escfs("eval", path, "-f", name).stdout == expected
    assert escfs("eval", "-", "-f", name, stdin="values: {a: 1}").stdout == ""


@pytest.mark.parametrize(
    "value, spelling",
    [
        ("1\r\n2 $ x\u00a0é", '"1\\r\\n2 $ x\u00a0é"'),
        ("ab$cd", "'ab$cd'"),
        (" it's `#` 5$", '" it\'s `#` 5$"'),
        ("a\tb", '"a\tb"'),
        ('{"key": "a\\nb"}', '\'{"key": "a\\nb"}\''),
        ("it's \\1", "it's \\1"),
        ("\\\\host\\share\\", "\\\\host\\share\\"),
    ],
)
def test_dotenv_leaves_double_quotes_only_where_it_must(escfs, value, spelling):
    text = define(environmentVariables={"a.b-c": binary(value.encode())})
    assert escfs("eval", "-", "-f", "dotenv", stdin=text).stdout == f"a.b-c={spelling}\n"


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_any_value_arrives_unchanged_in_a_shell(escfs, shell):
    rng = random.Random(1)
    pieces = [b"$(touch ran)", b"`touch ran`", b"${HOME}", "é".encode(), b"\xff", b"\\\n"]
    pieces += [bytes([byte]) for byte in b"\"'\\$`!\n\r\t *#;a\x01\x7f"]
    values = {f"V{i}": b"".join(rng.choices(pieces, k=rng.randrange(9))) for i in range(400)}
    text = define(environmentVariables={name: binary(data) for name, data in values.items()})
    script = escfs("eval", "-", "-f", "shell", stdin=text).stdout
    command = [shell, "-c", 'eval "$1" && env -0', "-", script]
    output = subprocess.check_output(command, cwd=escfs.directory)
    seen = dict(entry.split(b"=", 1) for entry in output.split(b"\0")[:-1])
    assert {name: seen[name.encode()] for name in values} == values
    assert not (escfs.directory / "ran").exists()


def test_no_backslash_follows_a_byte_that_could_swallow_it(escfs):
    text = define(environmentVariables={"A": "中`id`'"})
    assert escfs("eval", "-", "-f", "shell", stdin=text).stdout == "export A='中`id`'\\'''\n"


@pytest.mark.parametrize(
    "name, key, value",
    [
        *((name, "A", binary(b"hunter2\0")) for name in ["shell", "dotenv", "docker", "systemd"]),
        *((name, "A", binary(b"hunter2\xff")) for name in ["dotenv", "docker", "systemd"]),
        *((name, key, "hunter2") for name in ["dotenv", "docker"] for key in ["A B", "#A", "A=B"]),
        *(("systemd", key, "hunter2") for key in ["a.b", "1A", "", ";A"]),
        ("dotenv", "__proto__", "hunter2"),
        *(("shell", key, "hunter2") for key in ["a;b", "1A", "", "a-b", "OPTIND", "PS4"]),
    ],
)
def test_what_a_format_cannot_carry_is_refused(escfs, name, key, value):
    text = define(environmentVariables={"OK": "1", key: value})
    message = escfs.fails("eval", "-", "-f", name, stdin=text)
    assert f"{name} cannot carry environmentVariables[{json.dumps(key)}]" in message
    assert "hunter2" not in message


def test_no_variable_of_bash_runs_what_it_is_given(escfs):
    names = tool("bash", "-c", "compgen -v").stdout.split()
    assert "OPTIND" in names
    for name in names:
        text = define(environmentVariables={name: "a[$(: > ran)]"})
        script = escfs("eval", "-", "-f", "shell", stdin=text, status=None).stdout
        tool("bash", "-c", 'eval "$1"', "-", script, cwd=escfs.directory, check=False)
        assert not (escfs.directory / "ran").exists(), name


def test_files_are_private_and_in_memory(escfs):
    escfs.init(ENV, define(files={"KEY": binary(b"a\0b")}, environmentVariables={"KEY": "loses"}))
    done = escfs("open", ENV, "-f", "dotenv", env={"XDG_RUNTIME_DIR": "/"}, umask=0o277)
    path = Path(json.loads(done.stdout.removeprefix("KEY=")))
    assert path.parent.name.startswith("escfs-")
    escfs.cleanup.callback(shutil.rmtree, path.parent)
    assert path.read_bytes() == b"a\0b"
    assert [each.stat().st_mode & 0o777 for each in (path, path.parent)] == [0o600, 0o700]
    assert tool("stat", "-f", "-c", "%T", path).stdout == "tmpfs\n"


def test_a_check_writes_no_file(escfs):
    done = escfs("eval", "-", "--check", "-f", "dotenv", stdin=define(files={"KEY": "x"}))
    assert done.stdout == 'KEY="[unknown]"\n'


def test_a_lifetime_must_be_a_duration(escfs):
    escfs.init(ENV, define(a=1))
    for good in ["2h", "1h30m", "1.5h", "300ms", ".5s", "5µs"]:
        assert escfs.values(ENV, "-l", good) == {"a": 1}
    for bad in ["", "2", "1x", "h", "-1h", "1h ", ".s"]:
        assert "invalid lifetime" in escfs.fails("open", ENV, f"--lifetime={bad}", status=2)
