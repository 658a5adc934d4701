"""However an editor saved a file, and by whichever way it comes in, it reads like a clean one or
gets a message that names the cause."""

import json

import pytest
from escfs_harness import ENV
from file_forms import HARMLESS, WRONG_ENCODING

DEFINITION = """\
# Settings
values:
  name: café 🔑
  motd: |
    one
    two
  password:
    fn::secret: hunter2
  url: pg://${name}
"""
VALUES = {"name": "café 🔑", "motd": "one\ntwo\n", "password": "hunter2", "url": "pg://café 🔑"}
DOTENV = '# Settings\nexport NAME=café 🔑 # why\nMOTD="one\ntwo"\nPASSWORD=hunter2\n'
VARIABLES = {"NAME": "café 🔑", "MOTD": "one\ntwo", "PASSWORD": "hunter2"}
CONFIG = "# Settings\nnetwork:\n  deny:\n    - 10.0.0.0/8\nstore: {}/café\n"
WRONG_YAML = {
    **WRONG_ENCODING,
    "tabs to indent": (lambda text: text.replace("  ", "\t").encode(), "not tabs"),
    "no-break spaces": (lambda text: text.replace(": ", ":\xa0").encode(), "no-break space"),
}


def outcome(escfs, name, *command):
    """The values of the environment after the command, or else its message."""
    done = escfs(*command, status=None)
    return escfs.values(name) if done.returncode == 0 else done.stderr


def by_eval(escfs, path, name):
    done = escfs("eval", path, status=None)
    return json.loads(done.stdout) if done.returncode == 0 else done.stderr


def by_init(escfs, path, name):
    return outcome(escfs, name, "env", "init", name, "-f", path)


def by_edit(escfs, path, name):
    escfs("env", "init", name)
    return outcome(escfs, name, "env", "edit", name, "-f", path)


def by_apply(escfs, path, name):
    return outcome(escfs, name, "apply", path.parents[1], "myorg", "--allow-plaintext")


def by_mount(escfs, path, name):
    escfs("env", "init", name)
    folder = (escfs.mounts[0] if escfs.mounts else escfs.mount()) / name / ".esc"
    try:
        (folder / "definition.yaml").write_bytes(path.read_bytes())
    except OSError:
        return (folder / "errors").read_text()
    return escfs.values(name)


def by_import(escfs, path, name):
    return outcome(escfs, name, "env", "import", name, path)


def read(escfs, way, content, suffix=".yaml"):
    number = next(escfs.numbers)
    path = escfs.write(f"files{number}/app/env{number}{suffix}", content)
    return way(escfs, path, f"myorg/app/env{number}")


WAYS = {
    "eval": (by_eval, DEFINITION, ".yaml", VALUES),
    "init": (by_init, DEFINITION, ".yaml", VALUES),
    "edit": (by_edit, DEFINITION, ".yaml", VALUES),
    "apply": (by_apply, DEFINITION, ".yaml", VALUES),
    "mount": (by_mount, DEFINITION, ".yaml", VALUES),
    "import .env": (by_import, DOTENV, ".env", {"environmentVariables": VARIABLES}),
    "import YAML": (
        by_import,
        "a:\n  b: é\nc: hunter2\n",
        ".yaml",
        {"a": {"b": "é"}, "c": "hunter2"},
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_harmless_form_reads_like_a_clean_file(escfs, way):
    function, text, suffix, expected = WAYS[way]
    for form, save in HARMLESS.items():
        assert read(escfs, function, save(text), suffix) == expected, form


@pytest.mark.parametrize("way", WAYS)
def test_another_form_gets_its_cause_named(escfs, way):
    function, text, suffix, _ = WAYS[way]
    for form, (save, cause) in (WRONG_ENCODING if suffix == ".env" else WRONG_YAML).items():
        message = read(escfs, function, save(text), suffix)
        assert cause in message and "hunter2" not in message, form


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_encoding_does_not_get_a_secret_quoted(escfs, encoding):
    message = read(escfs, by_eval, "values: {a: {fn::secret: QQQQ}}".encode(encoding))
    assert "as UTF-8" in message and "Q" not in message.replace(str(escfs.directory), "")


@pytest.mark.parametrize("rest", ["# \xec", "#\n" * 20_000 + "# caf\xe9\n"], ids=["last", "far"])
def test_latin_1_is_refused_even_behind_a_broken_second_document(escfs, rest):
    text = "values: {a: 1}\n--- ]\n" + rest
    assert "as UTF-8" in read(escfs, by_eval, text.encode("latin-1"))


def test_no_break_spaces_that_leave_the_yaml_valid_get_a_warning(escfs):
    text = 'values:\n  a:\n    user:\xa0app\n  b:\n    c:\xa0x\n  d: "e:\xa0f"\n'
    path = escfs.write("pasted.yaml", text)
    for command in [("init", ENV, "-f", path), ("import", ENV, path, "--path", "more")]:
        lines = escfs("env", *command).stderr.splitlines()
        places = [line.split(":")[1:3] for line in lines if line.startswith(f"{path}:")]
        assert places == [["3", "10"], ["5", "7"]]


def test_the_configuration(escfs):
    text, unset = CONFIG.format(escfs.directory), {"ESCFS_STORE": None}
    escfs("env", "init", ENV, "--store", "café")
    for form, save in HARMLESS.items():
        escfs.write("config/config.yaml", save(text))
        assert escfs.names(env=unset) == [ENV], form
    for form, (save, cause) in WRONG_YAML.items():
        escfs.write("config/config.yaml", save(text))
        message = escfs.fails("env", "ls", env=unset)
        assert "config.yaml:" in message and cause in message, form
