"""`env get` and `env diff`."""

import random
import re

import pytest
from escfs_harness import ALICE, BASE, ENV, define, secret, tool, unmerged, user

TEXT = """\
imports:
  - lib/base
values:
  foo: bar  # why
  db:
    # the primary
    host: db1

    password:
      fn::secret: hunter2
    note: |
      one
        two
  url: pg://${db.password}@${db.host}
  environmentVariables: {URL: "${url}", FOO: "${foo}"}
  files: {KEY: "${db.password}"}
"""


@pytest.fixture
def get(escfs):
    escfs.init(BASE, define(region="eu", foo="overridden"))
    escfs.init(ENV, TEXT)
    return lambda *arguments: escfs("env", "get", ENV, *arguments).stdout


def test_markdown(get):
    value = '# Value\n```json\n"bar"\n```\n'
    definition = "# Definition\n```yaml\nbar  # why\n\n```\n"
    assert get("foo") == f"{value}{definition}\n# Defined at\n- {ENV}:4:8\n\n"
    assert get("region") == '# Value\n```json\n"eu"\n```\n\n# Defined at\n- lib/base:1:23\n\n'
    assert get("imports") == "# Definition\n```yaml\n- lib/base\n\n```\n\n"
    assert not re.search("Defined at|overridden|hunter2", get())


@pytest.mark.parametrize("name", ["json", "yaml", "string", "detailed", "dotenv", "shell"])
def test_secrets_show_only_on_request(get, name):
    hidden = get("--value", name)
    assert "[secret]" in hidden and "hunter2" not in hidden
    assert "pg://hunter2@db1" in get("--value", name, "--show-secrets")


def test_values(get):
    assert get("--value", "dotenv") == 'FOO="bar"\nURL="[secret]"\nKEY="[unknown]"\n'
    assert get("db.password", "--value", "string") == "[secret]\n"


def test_a_path_inside_a_secret_is_secret(escfs):
    escfs.init(ENV, define(a={"fn::fromJSON": secret('{"key": ["hunter2"]}')}))
    for path in ["a", "a.key", "a.key[0]"]:
        assert escfs("env", "get", ENV, path, "--value", "json").stdout == '"[secret]"\n'


def test_definitions_are_as_written(get):
    assert re.sub(r"\{ciphertext: .*\}", "hunter2", get("--definition")) == TEXT
    expected = '# the primary\nhost: db1\n\npassword:\n  fn::secret: "hunter2"\n'
    assert get("db", "--definition", "--show-secrets") == expected + "note: |\n  one\n    two\n"
    assert get("db.note", "--definition") == "|\n  one\n    two\n"
    assert get('db.password["fn::secret"]', "--definition").startswith("{ciphertext: ")
    assert get("imports[0]", "--definition") == "lib/base\n"


def test_text_cannot_close_its_fence(escfs):
    escfs.init(ENV, "values:\n  a: |\n    ```\n")
    assert "````yaml\n|\n  ```\n\n````\n" in escfs("env", "get", ENV, "a").stdout


def test_an_unmerged_import_stays_out_of_sight(escfs):
    escfs.init(BASE, define(used="a", unused="private"))
    escfs.init(ENV, define(unmerged("lib/base"), x='${imports["lib/base"].used}'))
    for flags in [(), ("x",), ("--value", "detailed")]:
        shown = escfs("env", "get", ENV, "--show-secrets", *flags).stdout
        assert '"a"' in shown and "private" not in shown


def test_a_definition_that_no_longer_evaluates_can_be_read(escfs, get):
    escfs.remove(BASE)
    assert "--definition" in escfs.fails("env", "get", ENV)
    assert get("foo", "--definition") == "bar  # why\n"
    assert "not both" in escfs.fails("env", "get", ENV, "--definition", "--value=json", status=2)


def diff(escfs, *arguments):
    return escfs("env", "diff", ENV + "@2", *arguments).stdout


def test_a_diff_has_values_and_definitions(escfs):
    escfs.init(ENV, "values:\n  a: 1\n  b: 2\n")
    assert diff(escfs) == ""
    escfs.edit(ENV, "values:\n  a: 3\n  b: 2\n")
    head = f"--- {ENV}@2\n+++ {ENV}@latest\n"
    assert diff(escfs) == (
        f'# Value\n```diff\n{head}@@ -1,4 +1,4 @@\n {{\n-  "a": 1,\n+  "a": 3,\n   "b": 2\n }}\n'
        "\\ No newline at end of file\n\n```\n"
        f"# Definition\n```diff\n{head}"
        "@@ -1,3 +1,3 @@\n values:\n-  a: 1\n+  a: 3\n   b: 2\n\n```\n"
    )
    assert diff(escfs, "--path", "a", "-f", "json") == head + "@@ -1 +1 @@\n-1\n+3\n"
    assert diff(escfs, "--path", "b") == diff(escfs, "@2") == ""


def test_a_changed_secret_is_named_and_nothing_more(escfs):
    def text(password):
        variables = {"A": secret(password), "B": secret("same")}
        return define(environmentVariables=variables, files={"F": "${environmentVariables.A}"})

    escfs.init(ENV, text("old-password"))
    formats = [(), ("--definition",), ("-f", "detailed"), ("-f", "dotenv")]
    results = []
    for password in ["x", "new-password" * 20]:
        escfs.edit(ENV, text(password))
        results.append([diff(escfs, *flags) for flags in formats])
    assert results[0] == results[1]
    assert [each.count("[secret, changed]") for each in results[0]] == [3, 1, 2, 2]
    assert not re.search("password|ciphertext", "".join(results[0]))
    assert re.search("old-password.*new-password", diff(escfs, "--show-secrets"), re.DOTALL)


def test_a_secret_that_is_encrypted_again_has_not_changed(escfs):
    text = define(a=secret("hunter2"), b={"fn::toBase64": secret("inside a call")})
    escfs.init(ENV, text)
    escfs.edit(ENV, text)
    escfs.init(BASE, text)
    assert diff(escfs) == diff(escfs, BASE) == diff(escfs, "--definition") == ""


def test_a_changed_secret_is_not_taken_for_one_whose_key_looks_the_same(escfs):
    def text(password):
        return define(a={"x$$y": secret(password), "x$$$$y": "${b}"}, b=secret("same"))

    escfs.init(ENV, text("old-password"))
    escfs.edit(ENV, text("new-password"))
    assert '"x$$y": {"fn::secret": [secret, changed]}' in diff(escfs)


def test_moving_or_marking_a_secret_changes_no_value(escfs):
    escfs.init(ENV, define(a=secret("hunter2"), b="plain"))
    escfs.init(BASE, define(a=secret("hunter2")))
    escfs.edit(ENV, define("lib/base", b=secret("plain")))
    assert diff(escfs, "-f", "json") == diff(escfs, "-f", "detailed") == ""
    assert diff(escfs).startswith("# Definition\n")


def test_each_right_shows_its_own_part(escfs):
    text = define(a=secret("hunter2"), b={"fn::toBase64": secret("inside a call")})
    escfs.init(ENV, text)
    escfs.tag(f"{ENV}@first")
    escfs.edit(ENV, text)
    alice = user(ALICE)

    def share(mode):
        escfs.hand_to(0)
        mount = escfs.mount()
        (mount / ENV).chmod(mode)
        mount.unmount()
        mount.close()
        escfs.hand_to(ALICE)

    share(0o704)
    assert "ciphertext" in escfs("env", "get", ENV, "--definition", **alice).stdout
    assert "--definition" in escfs.fails("env", "get", ENV, **alice)
    assert escfs.fails("env", "get", ENV, "--value=json", **alice)
    share(0o705)
    reveal = "env", "get", ENV, "--show-secrets"
    assert "hunter2" in escfs(*reveal, "--value=json", **alice).stdout
    assert "choose a format" in escfs.fails(*reveal, **alice)
    shown = escfs("env", "diff", ENV + "@2", **alice).stdout
    assert shown.count("changed") == shown.count("[secret, changed or re-encrypted]") == 1


def patched(escfs, old, new):
    """Checks the diff of two texts with patch, and returns how many lines it changes."""
    escfs.edit(ENV, define(text=old))
    escfs.edit(BASE, define(text=new))
    patch = escfs("env", "diff", ENV, BASE, "--path", "text", "-f", "string").stdout
    path = escfs.write("text", old)
    assert tool("patch", "--fuzz=0", path, input=patch).stdout.count("Hunk") == 0
    assert path.read_text() == new
    return len(re.findall(r"^[-+]", patch, re.MULTILINE)) - 2


def test_diffs_apply_and_are_the_shortest(escfs):
    rng = random.Random(3)
    escfs.init(ENV, define())
    escfs.init(BASE, define())
    for _ in range(25):
        lines = [f"{rng.randrange(rng.choice([3, 40]))}\n" for _ in range(rng.randint(1, 80))]
        old = "".join(lines)
        for _ in range(rng.randint(1, 12)):
            at = rng.randrange(len(lines) + 1)
            lines[at : at + rng.randrange(3)] = [f"{rng.randrange(6)}\n"] * rng.randint(1, 3)
        new = "".join(lines)
        files = escfs.write("old", old), escfs.write("new", new)
        shortest = tool("diff", "--minimal", *files, check=False).stdout
        assert patched(escfs, old, new) == len(re.findall(r"^[<>]", shortest, re.MULTILINE))


def test_huge_unrelated_texts(escfs):
    rng = random.Random(4)
    escfs.init(ENV, define())
    escfs.init(BASE, define())
    old, new = ("".join(rng.choices(["a\n", "b\n", "c\n"], k=k)) for k in (150_000, 100_000))
    assert 0 < patched(escfs, old, new) < 150_000
