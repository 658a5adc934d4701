"""env import."""

import json

import pytest
from edit_support import definition, has_revision, is_secret
from escfs_harness import ENV

DOTENV = r"""# a comment
export PLAIN=a b  # why
  SPACED = 007
EMPTY=
COMMENTED= # nothing
HASH=a#b
DOLLARS=a$$b${PLAIN}
SINGLE='a\n "b" # c'
SHELL='it'\''s'
DOUBLE="a\n\"b\" \\ \d é" # why

PEM="one
  two
"
export=1
TWICE=first
TWICE=second"""
VARIABLES = {
    "PLAIN": "a b",
    "SPACED": "007",
    "EMPTY": "",
    "COMMENTED": "",
    "HASH": "a#b",
    "DOLLARS": "a$$ba b",
    "SINGLE": 'a\\n "b" # c',
    "SHELL": "it's",
    "DOUBLE": 'a\n"b" \\ \\d é',
    "PEM": "one\n  two\n",
    "export": "1",
    "TWICE": "second",
}


def load(escfs, text, *flags, **options):
    return escfs("env", "import", ENV, "-", *flags, stdin=text, **options)


@pytest.mark.parametrize("flags", [[], ["--plaintext"]])
@pytest.mark.parametrize(
    "encoding, newline",
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")],
)
def test_dotenv_as_people_save_it(escfs, encoding, newline, flags):
    done = load(escfs, DOTENV.replace("\n", newline).encode(encoding), *flags)
    assert done.stdout == f"Imported 12 values into the new environment {ENV}.\n"
    assert "<stdin>:16:1: warning: this key is set again on line 17" in done.stderr
    assert "<stdin>:7:1: warning" in done.stderr and "first" not in done.stderr
    assert escfs.values(f"{ENV}@2") == {"environmentVariables": VARIABLES}
    assert (b"a#b" in definition(escfs)) == bool(flags)


@pytest.mark.parametrize("flags", [[], ["--plaintext"]])
def test_json_reads_back_exactly(escfs, flags):
    data = {"a$$": {"${k}": ["${x}", "\0\n", "", None, True, {}, [], [{"no": "no"}]]}, "": "🔑"}
    load(escfs, json.dumps(data).encode("utf-16"), *flags)
    assert escfs.values(ENV) == data


@pytest.mark.parametrize("form", ["json", "yaml"])
def test_numbers_keep_their_digits(escfs, form):
    numbers = ["1", "-0.5", "1.10", "1e400", "123456789012345678901234567890"]
    if form == "yaml":
        numbers.remove("1e400")
    load(escfs, f"[{', '.join(numbers)}]", "--path", "n", "--format", form)
    assert "".join(escfs("open", ENV, "n").stdout.split()) == f"[{','.join(numbers)}]"


def test_yaml_numbers_keep_their_type_and_text(escfs):
    done = load(escfs, "db:\n  host: h\n  port: 5432\n  password: 123456\n  zip: 01234\n")
    assert "<stdin>:5:8: warning" in done.stderr and "01234" not in done.stderr
    expected = {"host": "h", "port": 5432, "password": 123456, "zip": "01234"}
    assert escfs.values(ENV, "db") == expected
    assert [key for key in expected if is_secret(escfs, f"db.{key}")] == ["password"]


def test_it_merges_into_a_definition_in_one_revision(escfs):
    escfs.init(ENV, "# top\nvalues:\n    db:\n        a: 1 # one\n        b: 2\n\n    z: {}\n")
    load(escfs, "z: {k: v}\nnew: 1\ndb: {c: 3, a: x}\n", "--plaintext")
    assert definition(escfs).decode() == (
        "# top\nvalues:\n    db:\n        a: x # one\n        b: 2\n        c: 3\n\n"
        "    z:\n        k: v\n    new: 1\n"
    )
    assert not has_revision(escfs, 4)


def test_a_number_that_replaces_a_secret_is_secret(escfs):
    escfs.init(ENV, "values: {pin: {fn::secret: x}}")
    load(escfs, '{"pin": 1234}')
    assert escfs.values(ENV, "pin") == 1234 and is_secret(escfs, "pin")


def test_a_dry_run_hides_secrets_and_saves_nothing(escfs):
    shown = load(escfs, "A=hunter2\n", "--dry-run", "--path", "app").stdout
    assert shown == "values:\n  app:\n    A:\n      fn::secret: [secret]\n"
    assert escfs.names() == []
    escfs.init(ENV, shown, status=1)


@pytest.mark.parametrize(
    "name, text, message",
    [
        (".env", "A=1\nhunter2\n", ".env:2:1: invalid .env: expected NAME=VALUE"),
        (".env.local", 'A=1\n\nB="hunter2\n', ":3:1: invalid .env: the quote"),
        ("a.env", "A=-----BEGIN X-----\nhunter2\n", "several lines needs quotes"),
        ("a.env", 'A="x"hunter2\n', "after this value's closing quote"),
        ("a.env", "A=\u201chunter2\u201d\n", "curly quote"),
        ("a.env", b"A=1\nB=hunter2\xe9\n", "a.env:2:10: this is not UTF-8"),
        ("a.env", "A=hunter2".encode("utf-16-le"), "not UTF-8"),
        ("a.env", "# hunter2\n", "holds no keys"),
        ("a.json", '{\n"a": hunter2}', "a.json:2:6: invalid JSON"),
        ("a.json", '["hunter2"]', "--path"),
        ("a.json", '{"context": "hunter2"}', "reserved key"),
        ("a.yml", 'a: 1\nb: "hunter2\n', "a.yml:2:4: invalid YAML"),
        ("a.yml", "a: 1\n---\nb: hunter2\n", "a.yml:3:1: a second YAML document"),
        ("a.yml", "a:\n  fn::secret: hunter2\n", "line 2"),
        ("a.json", '{"a": "hunter2",\n}', "remove the comma"),
        ("a.json", "// hunter2\n{}", "no comments"),
        ("a.json", "[NaN]", "no infinity or NaN"),
        ("a.yml", "```yaml\na: hunter2\n```\n", "Markdown fence"),
        ("a.yml", "a:\n  b:\xa0hunter2\n  c: 1\n", "a.yml:2:5: this is a no-break space"),
        ("a.yml", "a: !hunter2\n", "a.yml:1:4: YAML takes this for a tag"),
        ("a.yml", "a: &hunter2\n", "quote it"),
        ("notes", "hunter2", "holds no keys"),
    ],
)
def test_errors_give_the_place_and_no_value(escfs, name, text, message):
    escfs.write(name, text)
    stderr = escfs.fails("env", "import", ENV, name)
    assert message in stderr and "hunter2" not in stderr
    assert escfs.names() == []
