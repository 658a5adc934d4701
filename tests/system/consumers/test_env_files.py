"""Each dialect gives its real readers a value unchanged, or refuses it by name."""

import errno
import random
import re
from pathlib import Path

import consumer_support as readers
import pytest
from consumer_support import exactly
from escfs_harness import ENV, define, errno_of, secret
from plugins import Upstream

FILES = {
    "shell": "env.sh",
    "dotenv": "env.dotenv",
    "docker": "env.docker",
    "systemd": "env.systemd",
}

each_reader = pytest.mark.parametrize(
    "dialect, read",
    [
        pytest.param("shell", readers.sourced_by("dash"), id="dash"),
        pytest.param("shell", readers.sourced_by("bash"), id="bash"),
        pytest.param("dotenv", readers.python_dotenv, id="python"),
        pytest.param("dotenv", readers.node_dotenv, id="node", marks=pytest.mark.servers),
        pytest.param("dotenv", readers.escfs_import, id="import"),
        pytest.param("systemd", readers.systemd, id="systemd"),
        pytest.param("docker", readers.docker, id="docker", marks=pytest.mark.servers),
    ],
)

# Each value, and the dialects that refuse it.
AWKWARD = {
    "EMPTY": ("", ""),
    "DOLLARS": ("$HOME $$ $", ""),
    "PARAMETER": ("ab$cd", ""),
    "PARAMETER_AND_APOSTROPHE": ("it's $5", "dotenv"),
    "BRACES": ("a${HOME}b", "dotenv"),
    "DEFAULT": ("${NONE:-a:b}", "dotenv"),
    "NO_EXPANSION": ("${a:b} ${", ""),
    "COMMANDS": ("$(touch ran) `touch ran`; touch ran", ""),
    "APOSTROPHE": ("it's", ""),
    "QUOTED": ('"a" # b', ""),
    "BOTH_QUOTES": ('it\'s "a"', ""),
    "BOTH_QUOTES_AND_HASH": ('it\'s "a" #b', "dotenv"),
    "BACKQUOTED": ("`a`", ""),
    "HASH": ("#a #b", ""),
    "BACKSLASHES": (r"C:\new\table \$", ""),
    "TWO_BACKSLASHES": (r"\\host", ""),
    "LAST_BACKSLASH": ("a\\", ""),
    "CONTINUED": ("a\\\nb", "docker"),
    "PEM": ("-----BEGIN-----\nYQ==\n-----END-----\n", "docker"),
    "JSON": ('{\n  "key": "a\\nb"\n}', "docker"),
    "INJECTION": ('"\nEXTRA=1\n#', "docker dotenv"),
    "CR": ("a\rb", ""),
    "LAST_CR": ("a\r", "docker"),
    "CRLF": ("a\r\nb", "docker"),
    "BLANKS": (" \t a \t ", ""),
    "CONTROLS": ("\a\b\f\v\x01\x1b\x7f", ""),
    "NOT_ASCII": ('é中🔑\u00a0\u2028"中"', ""),
    "BYTE_ORDER_MARK": ("\ufeffa", "systemd"),
    "NONCHARACTER": ("\U0001ffff", "systemd"),
}
PIECES = [*"\"'\\\\`$#{}:-=;! \t\n\rnab\x1c\x85\u00a0\u2028\u201c\ufeffé中"]
PIECES += ["${", ":-", "${HOME}", "$(touch ran)", "`touch ran`", "\nEXTRA=1"]


def definition(values):
    return define(environmentVariables={name: exactly(text) for name, text in values.items()})


def random_values(count):
    rng = random.Random(1)
    return {f"V{n}": "".join(rng.choices(PIECES, k=rng.randrange(8))) for n in range(count)}


def render(escfs, dialect, values):
    """The values that the dialect does not refuse, and their text."""
    values = dict(values)
    while True:
        done = escfs("eval", "-", "-f", dialect, stdin=definition(values), status=None)
        if done.returncode == 0:
            return values, done.stdout
        assert (done.returncode, done.stdout) == (1, "")
        named = re.search(dialect + r' cannot carry environmentVariables\["(\w+)"\]', done.stderr)
        del values[named[1]]


@each_reader
def test_awkward_values_from_a_mount(escfs, mount, dialect, read):
    values, _ = render(escfs, dialect, {name: text for name, (text, _) in AWKWARD.items()})
    assert list(values) == [name for name, (_, by) in AWKWARD.items() if dialect not in by]
    escfs.init(ENV, definition(values))
    path = mount / ENV / ".esc" / FILES[dialect]
    assert read(escfs, path) == values
    assert path.read_bytes().decode() == escfs("open", ENV, "-f", dialect).stdout
    assert not (escfs.directory / "ran").exists()


@each_reader
def test_random_values(escfs, dialect, read):
    values, text = render(escfs, dialect, random_values(200))
    assert len(values) > 120
    assert read(escfs, escfs.write("variables", text)) == values
    assert not (escfs.directory / "ran").exists()


@pytest.mark.servers
def test_dotenv_has_double_quotes_and_c_escapes_wherever_all_parsers_read_them(escfs):
    escapes = {ord(raw): "\\" + letter for raw, letter in zip('"\\\n\r\t', '"\\nrt')}
    values = random_values(400)
    lines = {name: f'{name}="{values[name].translate(escapes)}"\n' for name in sorted(values)}
    paths = [escfs.write(name, line) for name, line in lines.items()]
    fine = {
        path.name: values[path.name]
        for path, found in zip(paths, readers.node_dotenv_of_each(*paths))
        if found == readers.python_dotenv(escfs, path) == {path.name: values[path.name]}
        and "$" not in values[path.name]
    }
    assert len(fine) > 100
    assert render(escfs, "dotenv", fine) == (fine, "".join(lines[name] for name in fine))


@pytest.mark.servers
def test_direnv_reads_a_value_whole_or_refuses_the_file(escfs):
    values = {**random_values(150), **{name: text for name, (text, _) in AWKWARD.items()}}
    values, text = render(escfs, "dotenv", values)
    entries = re.split(r"^(?=(?:%s)=)" % "|".join(values), text, flags=re.MULTILINE)[1:]
    found = {}
    for entry in entries:
        found |= readers.direnv(escfs, escfs.write("variables", entry)) or {}
    assert found == {name: values[name] for name in found}
    assert len(found) > 100 and {"PARAMETER", "DOLLARS", "COMMANDS", "PEM"} <= found.keys()


@pytest.mark.parametrize(
    "dialect, read, limit",
    [
        pytest.param("docker", readers.docker, 64 * 1024, marks=pytest.mark.servers),
        ("systemd", readers.systemd, 128 * 1024),
    ],
)
def test_the_longest_value(escfs, dialect, read, limit):
    longest = "x" * (limit - len("A=\n"))
    values, text = render(escfs, dialect, {"A": longest, "B": longest + "x"})
    assert read(escfs, escfs.write("variables", text)) == values == {"A": longest}


@each_reader
def test_a_file_is_its_path_in_the_mount(escfs, dialect, read):
    place = escfs.directory / 'é $HOME `touch ran` "#\\x'
    place.mkdir()
    escfs.mount_in_background(place)
    escfs.init(ENV, define(files={"KEY": secret("old"), "NONE": None}))
    escfs.tag(f"{ENV}@stable")
    escfs.edit(ENV, define(files={"KEY": exactly(b"\0\xff\n"), "NONE": None}))
    for version, content in {"": b"\0\xff\n", "@stable": b"old", "@2": b"old"}.items():
        found = read(escfs, place / ENV / version / ".esc" / FILES[dialect])
        assert found == {"KEY": str(place / ENV / version / "files/KEY"), "NONE": "/dev/null"}
        assert Path(found["KEY"]).read_bytes() == content
    assert not (escfs.directory / "ran").exists()


@pytest.mark.parametrize(
    "root, rest", [("myorg", "app/prod"), (ENV, ""), (ENV, "@stable"), (f"{ENV}@stable", "")]
)
def test_a_file_is_its_path_in_a_mount_of_a_subtree(escfs, root, rest):
    escfs.init(ENV, define(files={"KEY": secret("key")}))
    escfs.tag(f"{ENV}@stable")
    values = escfs.mount("-o", f"root={root}") / rest
    found = readers.python_dotenv(escfs, values / ".esc/env.dotenv")
    assert found == {"KEY": str(values / "files/KEY")}
    assert Path(found["KEY"]).read_text() == "key"


@pytest.mark.parametrize(
    "dialect, key, value",
    [
        ("shell", "a-b", ""),
        ("dotenv", "A", "${B}"),
        ("docker", "A", "\n"),
        ("systemd", "A", "\ufeff"),
    ],
)
def test_a_refusal_fails_the_open_and_names_the_key(escfs, mount, dialect, key, value):
    escfs.init(ENV, definition({"OK": "1", key: "hunter2" + value}))
    path, errors = mount / ENV / ".esc" / FILES[dialect], mount / ENV / ".esc/errors"
    assert path.is_file() and errno_of(path.read_text) == errno.EIO
    assert f'{dialect} cannot carry environmentVariables["{key}"]' in errors.read_text()
    assert "hunter2" not in errors.read_text() + mount.log()
    assert (mount / ENV / "environmentVariables/OK").read_text() == "1"
    escfs.edit(ENV, definition({"OK": "2"}))
    assert "2" in path.read_text() and errors.read_text() == ""


def test_only_the_providers_of_variables_run(escfs, mount):
    used, unused = Upstream(escfs, "used", "it's $1"), Upstream(escfs, "unused", "x")
    escfs.init(ENV, define(environmentVariables={"A": used()}, other=unused()))
    path = mount / ENV / ".esc/env.sh"
    assert readers.sourced_by("dash")(escfs, path) == {"A": "it's $1"}
    assert (used.calls, unused.calls) == (1, 0)
