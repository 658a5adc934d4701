"""env set, env rm with paths, and env encrypt."""

import base64
import contextlib
import os
import pty
import random
import re
import shlex
import signal
import termios

import pytest
from edit_support import definition, has_revision, is_secret
from escfs_harness import BASE, ENV, define, secret

V = "values:\n"
EDITS = [
    ("", "set a.b[0].c 1", V + "  a:\n    b:\n      - c: 1\n"),
    ("{}", "set a 1", V + "  a: 1"),
    ("values: {} # none\n", "set a 1", "values: # none\n  a: 1\n"),
    (
        "Values:\n    a: 1\n\n# end\n",
        "set b.c x",
        "Values:\n    a: 1\n    b:\n        c: x\n\n# end\n",
    ),
    (V + "  a:   'x'  # why\n", "set a y", V + "  a:   'y'  # why\n"),
    (V + "  a: # why\n  b: 1\n", "set a 2", V + "  a: 2 # why\n  b: 1\n"),
    (V + "  a: 1 # why\n", "set a 'b: 2'", V + "  a: # why\n    b: 2\n"),
    (V + "  a: # why\n  - 1\n  - 2\n", "set a 3", V + "  a: 3 # why\n"),
    (V + "  a:\n  - 1\n  -\n", "set a[1] 2 a[2] 3", V + "  a:\n  - 1\n  - 2\n  - 3\n"),
    (V + "  a: | # why\n    x\n\n  b: 1\n", "set a z", V + "  a: z # why\n\n  b: 1\n"),
    (V + "  a: |+\n    x\n\n", "set b 1", V + "  a: |+\n    x\n\n  b: 1\n"),
    (V + "  a: |\n    x", "set b 1", V + "  a: |-\n    x\n  b: 1"),
    (V + "  a: 1\n", "set a --string 'x\ny\n'", V + "  a: |\n    x\n    y\n"),
    (V + "  a: 1\n     # c\n", "set a --string 'x\ny'", V + '  a: "x\\ny"\n     # c\n'),
    (V + "  a: [1, 2]\n", "set a[2] 'x y' a[0] null", V + '  a: [null, 2, "x y"]\n'),
    (V + "  a: {b, c: }\n", "set a.b 1 a.c 2", V + "  a: {b: 1, c: 2}\n"),
    ('{"values": {"a": {}}}', "set a.b x c y", '{"values": {"a": {"b": "x"}, "c": "y"}}'),
    ("values: {\n  a: 1, # c\n}\n", "set b 2", "values: {\n  a: 1, # c\n  b: 2,\n}\n"),
    (V + "  a: 1\n---\nb: 1\n", "set b 2", V + "  a: 1\n  b: 2\n---\nb: 1\n"),
    (V + "  a$: {b$$: 1}\n", "set a$.b$ 2 a$.c$ 3", V + '  a$: {b$$: 2, "c$$": 3}\n'),
    (V + "  a: 1\n", f"set imports[0] {BASE[6:]}", V + "  a: 1\nimports:\n  - lib/base\n"),
    ("imports:\n- lib/base\n", "rm imports[0]", "imports: []\n"),
    ("imports: [lib/base]\n", "rm imports", "{}\n"),
    (V + "  # c\n  a: 1 # d\n\n  b: 2\n", "rm a", V + "  # c\n\n  b: 2\n"),
    ("values: # c\n  # d\n  a: 1\n", "rm a", "values: {} # c\n  # d\n"),
    (V + "  a: &x\n  - 1\n", "rm a[0]", V + "  a: &x\n   []\n"),
    (V + "  a: 1\n  b: 2", "rm b", V + "  a: 1"),
    (V + "  a: |\n    x\n  b: 2", "rm b", V + "  a: |\n    x\n"),
    (V + "  a:\n  - b: 1\n    c: 2\n", "rm a[0].b", V + "  a:\n  -\n    c: 2\n"),
    (V + "  a:\n  - b: 1\n", "rm a[0].b", V + "  a:\n  - {}\n"),
    (V + "  a: [0, 1, 2, 3]\n", "rm a[0] a[3] a[1] a[0]", V + "  a: [2]\n"),
    (V + "  a:\n    b: 1\n  c: 1\n", "rm a a.b", V + "  c: 1\n"),
    ("values: {\n  a: 1,\n  b: 2\n}\n", "rm b", "values: {\n  a: 1\n}\n"),
    ("values: {\n  a: 1,\n  b: 2\n}\n", "rm a", "values: {\n  b: 2\n}\n"),
]


def env_set(escfs, *arguments, **options):
    return escfs("env", "set", ENV, *arguments, **options)


@pytest.mark.parametrize("before, command, after", EDITS)
def test_an_edit_changes_only_its_own_lines(escfs, before, command, after):
    if "imports" in command:
        escfs.init(BASE, define())
    escfs.init(ENV, before) if before else escfs("env", "init", ENV)
    verb, *arguments = shlex.split(command)
    assert escfs("env", verb, ENV, *arguments).stdout == ""
    assert definition(escfs).decode() == after


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_encoding_and_line_ends_are_kept(escfs, encoding):
    escfs.init(ENV, "\ufeffvalues:\r\n  é: 1 # 🔑\r\n  b: 2\r\n".encode(encoding))
    env_set(escfs, "é", "ü", "c.d", "3")
    escfs("env", "rm", ENV, "b")
    expected = "\ufeffvalues:\r\n  é: ü # 🔑\r\n  c:\r\n    d: 3\r\n"
    assert definition(escfs) == expected.encode(encoding)


def test_values_are_yaml_and_land_in_one_revision(escfs):
    escfs.init(ENV, define(x=5))
    typed = ["42", "true", "null", "[a, b]", '{"k": 1}', "yes", "a #b", "", "# c", "${x}"]
    values = [42, True, None, ["a", "b"], {"k": 1}, "yes", "a", "", "", 5]
    env_set(escfs, *(word for i, text in enumerate(typed) for word in (f"a[{i}]", text)))
    assert escfs.values(f"{ENV}@3", "a") == values
    assert not has_revision(escfs, 4)
    assert "will not read back as typed" in env_set(escfs, "a", "007").stderr


def test_a_refused_edit_saves_nothing(escfs):
    escfs.init(ENV, define(s=1, list=[1], map={}))
    for arguments, status, message in [
        ("set ok 1 list[2] x", 1, 'pair 2: "list[2]": array index out of range'),
        ("set new[1] x", 1, "array index out of range"),
        ("set list.a x", 1, "key for an array must be an int"),
        ("set map[0] x", 1, "key for a map must be a string"),
        ("set s.a x", 1, "expected an array or an object"),
        ("set a '[x'", 1, "invalid value"),
        ("set a 'x\n---\ny'", 1, "invalid value"),
        ("set a ${missing}", 1, "missing"),
        ("set a \udcff", 1, "valid UTF-8"),
        ("set '' x", 1, "the path is empty"),
        (f"set {'a.' * 300}a x", 1, "deeper than"),
        ("set a --secret", 1, "no value was given"),
        ("set a", 2, "needs a VALUE"),
        ("set a 1 b", 2, "needs a VALUE"),
        ("set a 1 -f x", 2, "no VALUE"),
        ("set a 1 --secret --plaintext", 2, "not both"),
        ("rm s list[1]", 1, "array index out of range"),
        ("rm '' --yes", 1, "the path is empty"),
    ]:
        verb, *rest = shlex.split(arguments)
        assert message in escfs.fails("env", verb, ENV, *rest, status=status)
    assert 'no "a.b.c" to remove' in escfs("env", "rm", ENV, "a.b.c").stderr
    assert has_revision(escfs, 2) and not has_revision(escfs, 3)


def test_an_edit_that_would_not_read_back_is_refused(escfs):
    escfs.init(ENV, "values: {a: [b: 1]}")
    assert "would not read back" in escfs.fails("env", "set", ENV, "a[0].c", "2")


def test_secrets_are_kept_as_typed(escfs):
    escfs("env", "init", ENV)
    texts = ["007123", "a$$b", "${x}", "", "[a", "a #b", " true\n"]
    for i, text in enumerate(texts):
        env_set(escfs, "--secret", "--allow-empty", f"a[{i}]", text)
    assert escfs.values(ENV, "a") == texts
    assert definition(escfs).count(b"- fn::secret: {ciphertext: ") == len(texts)


def test_secrets_from_files_and_pipes(escfs):
    binary = bytes(range(256))
    escfs.init(ENV, define(a="", encoded={"fn::toBase64": "${a}"}))
    for flags, given, stored in [
        (["-f", escfs.write("blob", binary)], b"", binary),
        (["-f", "-"], b"line\n", b"line\n"),
        ([], b"line\r\n", b"line"),
        ([], b"one\ntwo\n", b"one\ntwo\n"),
        ([], b"\xff\n", b"\xff\n"),
    ]:
        env_set(escfs, "a", "--secret", *flags, stdin=given)
        assert base64.b64decode(escfs.values(ENV, "encoded")) == stored


def test_a_secret_stays_secret(escfs):
    escfs.init(ENV, V + "  db:\n    key:\n      # why\n      fn::secret: old # how\n")
    env_set(escfs, "db.key", "007")
    assert escfs.values(ENV, "db.key") == "007" and is_secret(escfs, "db.key")
    assert re.search(rb"# why\n      fn::secret: {ciphertext: \S+} # how\n", definition(escfs))
    assert "--plaintext" in escfs.fails("env", "set", ENV, "db", "{key: new}")
    assert "reference" in escfs.fails("env", "set", ENV, "db.key", "${other}")
    env_set(escfs, "db.key", "7", "--plaintext")
    assert escfs.values(ENV, "db.key") == 7 and not is_secret(escfs, "db.key")


def test_an_inherited_secret_stays_secret_when_the_save_renews_the_grant(escfs):
    escfs.init(BASE, define(a=secret("old")))
    escfs.init(ENV, define("lib/base", b=1))
    escfs("env", "access", "revoke", BASE, ENV)
    env_set(escfs, "a", "new")
    escfs("env", "access", "regrant", BASE, ENV)
    assert escfs.values(ENV, "a") == "new" and is_secret(escfs, "a")


def test_a_new_key_needs_a_flag_while_what_is_inherited_is_unknown(escfs):
    escfs.init(BASE, define(a=secret("old"), gone=1))
    escfs.init(ENV, define("lib/base", b="${gone}"))
    escfs("env", "rm", BASE, "gone")
    assert "--secret or --plaintext" in escfs.fails("env", "set", ENV, "a", "new", "gone", "2")
    env_set(escfs, "gone", "2", "--plaintext")
    env_set(escfs, "a", "new")
    assert escfs.values(ENV, "b") == 2 and is_secret(escfs, "a")


def test_concurrent_sets_all_land(escfs):
    escfs("env", "init", ENV)
    for process in [escfs.start("env", "set", ENV, f"k{i}", str(i)) for i in range(12)]:
        escfs.finish(process)
    assert escfs.values(ENV) == {f"k{i}": i for i in range(12)}


def test_encrypt_prints_a_value_for_this_environment_only(escfs):
    escfs.init(ENV, define(b=secret("old")))
    snippet = escfs("env", "encrypt", ENV, stdin="a$$b\n").stdout
    assert not has_revision(escfs, 3)
    escfs.edit(ENV, V + "  a: " + snippet + "  b: {fn::secret: old}\n")
    env_set(escfs, "b", snippet)
    assert escfs.values(ENV) == {"a": "a$$b", "b": "a$$b"}
    escfs.init(BASE, V + "  a: " + snippet, status=1)


@contextlib.contextmanager
def prompting(escfs):
    escfs("env", "init", ENV)
    master, slave = pty.openpty()
    with open(master, "r+b", 0) as keyboard, open(slave, "r+b", 0) as terminal:
        before = termios.tcgetattr(terminal)
        process = escfs.start("env", "set", ENV, "a", "--secret", stdin=terminal)
        assert process.stderr.read(14) == b"Secret value: "
        yield keyboard, process
        assert termios.tcgetattr(terminal) == before
        os.set_blocking(master, False)
        assert keyboard.read() is None, "it was echoed"


def test_the_prompt_does_not_echo(escfs):
    with prompting(escfs) as (keyboard, process):
        keyboard.write(b"typed $$\r")
        escfs.finish(process, None)
    assert escfs.values(ENV, "a") == "typed $$"


def test_the_prompt_refuses_what_the_terminal_cut(escfs):
    with prompting(escfs) as (keyboard, process):
        keyboard.write(b"x" * 5000 + b"\n")
        assert "-f FILE" in escfs.finish(process, None, status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_at_the_prompt_restores_the_terminal(escfs, number):
    with prompting(escfs) as (_, process):
        process.send_signal(number)
        escfs.finish(process, None, status=-number)


PIECES = [*"ab07 \t\n\n#:-'\"\\{}[],&*!|>%é\r\x01\x85\u2028🔑", "$$", ": ", "---", "null"]
SAMPLE = """\
# top
values:
   plain: 1   # one

   quoted: 'x'
   block: |+
      text

   folded: >-
      text
   # between
   list:
   - 1
   -   inner: "x"
       other: {a: 1, b: [2, 3]}
   empty:
   last: end"""
PLACES = {
    "plain": [2],
    "quoted": [4],
    "block": [5, 6, 7],
    "folded": [8, 9],
    "list[0]": [12],
    "list[1].inner": [13],
    "list[1].other.b[1]": [14],
    "list[1].other.new": [14],
    "list[1].new": [],
    "list[2]": [],
    "empty": [15],
    "last": [16],
    "new.key": [],
}


@pytest.mark.parametrize("seed", range(3))
def test_set_reads_back_and_keeps_every_other_line(escfs, seed):
    rng = random.Random(seed)
    escfs("env", "init", ENV)
    for path, own_lines in PLACES.items():
        newline = rng.choice(["\n", "\r\n"])
        before = (SAMPLE + rng.choice(["", "\n", "\n# end\n"])).replace("\n", newline)
        text = "".join(rng.choices(PIECES[: rng.choice([8, 99])], k=rng.randrange(9)))
        flag = rng.choice(["--string", "--string", "--secret"])
        escfs.edit(ENV, define())  # or the last round's secret would stay one
        escfs.edit(ENV, before)
        env_set(escfs, flag, "--allow-empty", "--", path, text)
        expected = text if flag == "--secret" else text.replace("$$", "$")
        assert escfs.values(ENV, path) == expected
        kept = [line for i, line in enumerate(before.split(newline)) if i not in own_lines]
        after = iter(definition(escfs).decode().split(newline))
        assert all(line in after for line in kept), (path, text)
