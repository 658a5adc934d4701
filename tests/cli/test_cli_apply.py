"""`apply`: a folder of definitions."""

import os
import re

import pytest
from escfs_harness import ALICE, BASE, ENV, define, secret


@pytest.fixture
def apply(escfs):
    """The store exists and is empty, so that refusal() has something to compare."""
    escfs.init("other/first/env", define())
    escfs.remove("other/first/env")
    escfs.write("envs/app/prod.yaml", "imports: [lib/base]\nvalues:\n  b: ${a}\n")
    escfs.write("envs/lib/base.yaml", "values:\n  a: 1\n")
    return lambda *flags: escfs("apply", "envs", "myorg", *flags)


def refusal(escfs, *flags):
    before = escfs.names(), escfs.contents()
    message = escfs.fails("apply", "envs", "myorg", *flags)
    assert (escfs.names(), escfs.contents()) == before
    return message


def test_imports_come_first_and_a_second_run_changes_nothing(escfs, apply):
    assert apply().stdout == f"created {ENV}@2\ncreated {BASE}@2\n"
    assert escfs.values(ENV) == {"a": 1, "b": 1}
    before = escfs.contents()
    assert apply().stdout == f"unchanged {ENV}@2\nunchanged {BASE}@2\n"
    assert escfs.contents() == before
    (escfs.directory / "envs/app/prod.yaml").unlink()
    escfs.write("envs/lib/base.yaml", define(a=2))
    assert apply().stdout == f"updated {BASE}@3\n"
    assert escfs.values(ENV) == {"a": 2, "b": 2}


def test_a_dry_run_shows_a_diff_and_saves_nothing(escfs, apply):
    created = f"would create {BASE}@2\n--- /dev/null\n+++ {BASE}@2\n@@ -0,0 +1,2 @@\n+values:\n"
    assert created in apply("--dry-run").stdout
    assert escfs.names() == []
    apply()
    before = escfs.contents()
    escfs.write("envs/lib/base.yaml", "values:\n  a: 2")
    assert apply("--dry-run", "--tag", "stable").stdout == (
        f"unchanged {ENV}@2, would tag stable\nwould update {BASE}@3, would tag stable\n"
        f"--- {BASE}@2\n+++ {BASE}@3\n@@ -1,2 +1,2 @@\n values:\n-  a: 1\n+  a: 2\n"
        "\\ No newline at end of file\n"
    )
    assert escfs.contents() == before


@pytest.mark.parametrize(
    "name, text, reason",
    [
        ("zoo/last.yaml", "values:\n  a: ${nothing}\n", "envs/zoo/last.yaml:2:"),
        ("zoo/last.yaml", define(a=secret("hunter2")), "--allow-plaintext"),
        ("lib/base.yaml", define("app/prod", a=1), "import cycle"),
        ("lib/base.yaml", "", "empty"),
        ("lib/other.yml", define(), "must end in .yaml"),
        ("lib/a b.yaml", define(), "envs/lib/a b.yaml"),
    ],
)
def test_one_bad_file_stops_them_all(escfs, apply, name, text, reason):
    apply()
    escfs.write("envs/aaa/first.yaml", define(a=1))
    escfs.write("envs/" + name, text)
    message = refusal(escfs)
    assert reason in message and "hunter2" not in message


def test_a_cycle_among_new_environments(escfs, apply):
    escfs.write("envs/lib/base.yaml", define("app/prod", a=1))
    assert "import cycle" in refusal(escfs)


def test_what_is_ignored_is_named(escfs, apply):
    named = ["README.md", "top.yaml", "lib/base@stable.yaml", "lib/deep"]
    for name in [*named[:3], "lib/deep/x.yaml", ".git/x.yaml", "lib/.base.yaml"]:
        escfs.write("envs/" + name, "not: [valid")
    warnings = [line for line in apply().stderr.splitlines() if "ignoring" in line]
    assert sorted(line.split('"')[1] for line in warnings) == sorted("envs/" + n for n in named)
    assert escfs.names() == [ENV, BASE]


def test_what_is_no_folder_of_definitions(escfs, apply):
    assert "holds no definition" in escfs.fails("apply", "envs/lib", "myorg")
    assert "No such file" in escfs.fails("apply", "nowhere", "myorg")
    os.mkfifo(escfs.directory / "envs/lib/pipe.yaml")
    assert "not a regular file" in refusal(escfs)


def test_plaintext_on_request_is_sealed_and_never_shown(escfs, apply):
    text = "values:\n  a: {fn::secret: %s}\n  same: {fn::secret: hunter0}\n"
    escfs.write("envs/lib/base.yaml", text % "hunter2")
    apply("--allow-plaintext")
    assert f"unchanged {BASE}@2" in apply("--allow-plaintext").stdout
    assert b"hunter" not in b"".join(escfs.contents().values())
    escfs.write("envs/lib/base.yaml", text % "hunter3")
    assert apply("--allow-plaintext", "--dry-run").stdout.endswith(
        "-  a: {fn::secret: [secret]}\n+  a: {fn::secret: [secret, changed]}\n"
        "   same: {fn::secret: [secret]}\n"
    )


def test_ciphertext_goes_to_a_file_and_back(escfs, apply):
    escfs.init(BASE, "values:\n  a: {fn::secret: hunter2}\n")
    sealed = escfs("env", "get", BASE, "--definition").stdout
    escfs.write("envs/lib/base.yaml", sealed)
    keyless = {"ESCFS_STORE": "/nonexistent", "ESCFS_CONFIG_DIR": "/nonexistent"}
    checked = escfs("eval", "envs/app/prod.yaml", "--dir", "envs", "--check", env=keyless)
    assert '"b": "[unknown]"' in checked.stdout
    assert apply().stdout == f"created {ENV}@2\nunchanged {BASE}@2\n"
    added = escfs("env", "encrypt", BASE, stdin="hunter3").stdout
    ciphertext = re.search(r"ZXNj[\w+/=]+", added)[0]
    escfs.write("envs/lib/base.yaml", sealed + "  c: {fn::secret: {ciphertext: %s}}\n" % ciphertext)
    apply()
    assert escfs.values(ENV) == {"a": "hunter2", "b": "hunter2", "c": "hunter3"}
    escfs.write("envs/lib/other.yaml", sealed)
    assert "decrypt" in refusal(escfs)


def test_a_tag_can_be_pinned_within_one_batch(escfs, apply):
    escfs.write("envs/app/prod.yaml", define("lib/base@stable", b="${a}"))
    assert "stable" in refusal(escfs)
    assert "cannot be set as a tag" in refusal(escfs, "--tag", "latest")
    assert apply("--tag", "stable").stdout.count(", tagged stable\n") == 2
    escfs.write("envs/lib/base.yaml", define(a=2, new=3))
    escfs.write("envs/app/prod.yaml", define("lib/base@stable", b="${new}"))
    apply("--tag", "stable")
    assert escfs.values(ENV + "@stable") == {"a": 2, "b": 3, "new": 3}
    assert "tagged" not in apply("--tag", "stable").stdout


def test_a_foreign_owner_is_refused_unless_allowed(escfs, apply, mount):
    apply()
    os.chown(mount / BASE, ALICE, -1)
    escfs.write("envs/lib/base.yaml", define(a=2))
    assert "--allow-foreign-owner" in refusal(escfs)
    assert f"updated {BASE}@3" in apply("--allow-foreign-owner").stdout
