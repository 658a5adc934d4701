"""Easy slips, each of which would otherwise lose a value or leave a secret in clear."""

import shutil

import pytest
from edit_support import definition, has_revision, is_secret
from escfs_harness import BASE, ENV, define, secret


@pytest.fixture(autouse=True)
def prod(escfs):
    escfs.init(BASE, define(password=secret("old"), host="a"))
    escfs.init(ENV, define("lib/base"))


@pytest.mark.parametrize(
    "words, status, advice",
    [
        (["env", "set", ENV, "--secret", "A=canary", "B=canary"], 2, "PATH VALUE"),
        (["env", "set", ENV, "a", "--canary", "--secret"], 2, "put --"),
        (["env", "set", ENV, "a", "--version"], 2, "put --"),
        (["env", "set", ENV, "a", "!canary"], 1, "--string"),
        (["env", "set", ENV, "a", "&canary"], 1, "--string"),
        (["run", ENV, "true", "--version"], 2, "put --"),
        (["env", "version", "tag", f"{ENV}@stable", ""], 2, "empty"),
        (["env", "import", ENV, "-"], 1, "env edit -f"),
    ],
)
def test_it_is_refused(escfs, words, status, advice):
    before = escfs.contents()
    message = escfs.fails(*words, status=status, stdin="values: {a: canary}")
    assert advice in message and "canary" not in message
    assert escfs.contents() == before


@pytest.mark.parametrize("value", ["#ff0000", "a #b", "one\ntwo"])
def test_what_yaml_drops_is_pointed_out(escfs, value):
    assert "--string" in escfs("env", "set", ENV, "a", value).stderr
    assert escfs("env", "set", ENV, "a", value, "--string").stderr == ""
    assert escfs.values(ENV, "a") == value and has_revision(escfs, 4)


def test_an_inherited_secret_stays_a_secret(escfs):
    escfs("env", "set", ENV, "password", "canary")
    escfs("env", "set", ENV, "host", "b")
    assert is_secret(escfs, "password") and not is_secret(escfs, "host")
    assert b"canary" not in definition(escfs) and escfs.values(ENV, "password") == "canary"


def test_a_missing_colon_is_pointed_out(escfs):
    warning = escfs.edit(ENV, "values:\n  a: {fn:secret: canary}\n", status=1).stderr
    assert "two colons" in warning and "canary" not in warning


def test_a_tag_that_a_retraction_would_move_forward_is_pointed_out(escfs):
    escfs.tag(f"{ENV}@stable")
    escfs.edit(ENV, define(unreleased=1))
    refusal = escfs.fails("env", "version", "retract", ENV, "--before", "@latest")
    assert "would move the tag @stable (revision 2)" in refusal


def test_vim_keeps_no_copy_under_another_name(escfs):
    (escfs.directory / "ed1").symlink_to(shutil.which("vim"))
    editor = './ed1 -N -u NONE -es -c "set viminfo=\'9" -c "%y" -c q'
    escfs("env", "edit", BASE, "--show-secrets", "--editor", editor)
    assert not (escfs.directory / ".viminfo").exists()


def test_help_is_a_command_too(escfs):
    assert escfs("help", "env", "set").stdout == escfs("env", "set", "--help").stdout


def test_a_run_with_neither_environment_nor_dashes(escfs):
    assert "the environment is missing" in escfs.fails("run", "pulumi", "preview")
    assert "environment is missing" not in escfs.fails("run", ENV, "preview")


def test_a_path_with_slashes_is_offered_with_dots(escfs):
    escfs.edit(ENV, define(db={"password": secret("hunter2")}, DB_PASSWORD2="x"))
    for command in ("open",), ("env", "get"), ("env", "get", "--definition"):
        assert 'did you mean "db.password"?' in escfs.fails(*command, ENV, "db/password")


def test_a_binary_secret_names_a_format_that_shows_it(escfs):
    escfs.edit(ENV, define(key={"fn::fromBase64": secret("//79")}))
    assert "--value yaml" in escfs.fails("env", "get", ENV, "--show-secrets")
    assert "//79" in escfs("env", "get", ENV, "--show-secrets", "--value", "yaml").stdout
