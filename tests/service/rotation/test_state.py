"""Every way to save keeps a rotator's stored state."""

import pytest
from rotation_support import revision, rotate, rotator, stored

from escfs_harness import ENV, define, secret

BARE = "values:\n  db:\n    fn::rotate::password:\n      inputs: {}\n"
SEEDED = BARE + "      state:\n        current: seed  # the first\n"
KEPT = "keeps its stored state"


def apply(escfs, text, *flags, **options):
    escfs.write("git/app/prod.yaml", text)
    return escfs("apply", "git", "myorg", *flags, **options)


def rotated(escfs, text=SEEDED):
    escfs.init(ENV, text)
    rotate(escfs)
    rotate(escfs)
    return escfs.values(ENV)["db"]


@pytest.mark.parametrize(
    "text", [BARE, SEEDED, BARE + "      state:\n", BARE.replace("\n", "\r\n")]
)
def test_applying_the_same_file_makes_no_revision(escfs, text):
    state = rotated(escfs, text)
    done = apply(escfs, text)
    assert done.stdout == f"unchanged {ENV}@4\n"
    assert (KEPT in done.stderr) == (text == SEEDED)
    changed = text + "  other: 1\n"
    assert "updated" in apply(escfs, changed, "--dry-run").stdout.replace("would update", "updated")
    apply(escfs, changed)
    assert escfs.values(ENV) == {"db": state, "other": 1}


def test_a_seed_in_plaintext_is_applied_once(escfs):
    text = define(db=rotator("password", {"current": secret("seed")}), other=secret("x"))
    apply(escfs, text, "--allow-plaintext")
    assert apply(escfs, text, "--allow-plaintext").stdout == f"unchanged {ENV}@2\n"
    rotate(escfs)
    assert apply(escfs, text, "--allow-plaintext").stdout == f"unchanged {ENV}@3\n"
    assert "plaintext" in apply(escfs, text, status=1).stderr


STATE = 'db["fn::rotate::password"].state'
SAVES = {
    "apply": lambda escfs, *flags: apply(escfs, SEEDED, *flags),
    "edit": lambda escfs, *flags: escfs("env", "edit", ENV, "-f", "-", *flags, stdin=SEEDED),
    "editor": lambda escfs, *flags: escfs(
        "env", "edit", ENV, "--editor", f"cp {escfs.write('new.yaml', SEEDED)}", *flags
    ),
    "set": lambda escfs, *flags: escfs(
        "env", "set", ENV, STATE, "{current: seed}", "--plaintext", *flags
    ),
    "rollback": lambda escfs, *flags: escfs("env", "version", "rollback", ENV + "@2", *flags),
}


@pytest.mark.parametrize("save", SAVES)
def test_an_old_state_needs_the_flag(escfs, save):
    state = rotated(escfs)
    assert KEPT in SAVES[save](escfs).stderr
    assert escfs.values(ENV)["db"] == state
    assert KEPT not in SAVES[save](escfs, "--replace-state").stderr
    assert escfs.values(ENV)["db"] == {"current": "seed"}


def test_removing_a_state_needs_the_flag(escfs):
    state = rotated(escfs)
    assert KEPT in escfs("env", "rm", ENV, STATE).stderr
    assert escfs.values(ENV)["db"] == state
    escfs("env", "rm", ENV, STATE, "--replace-state")
    assert escfs.values(ENV)["db"] == {}


def test_a_write_in_the_mount(escfs, mount):
    state = rotated(escfs, BARE)
    path = mount / ENV / ".esc/definition.yaml"
    path.write_text(BARE)
    assert revision(escfs) == 4
    path.write_text(SEEDED + "  other: 1\n")
    assert escfs.values(ENV) == {"db": state, "other": 1}


def test_a_first_state_is_seeded_and_kept_whatever_its_style(escfs):
    escfs.init(ENV, BARE)
    escfs.edit(ENV, BARE + "      state:\n        current: |\n          a $$ b\n          c\n")
    escfs.edit(ENV, define(db={"fn::rotate": {"provider": "password", "inputs": {}}}))
    assert escfs.values(ENV)["db"] == {"current": "a $ b\nc\n"}


def test_another_rotator_does_not_inherit(escfs):
    rotated(escfs)
    escfs.edit(ENV, define(db=rotator("passphrase")))
    assert escfs.values(ENV)["db"] == {}


def test_secrets_shown_to_an_editor_are_no_change_of_state(escfs):
    state = rotated(escfs)
    editor = "sed -i s/{}/{lower:\\x20true}/"
    done = escfs("env", "edit", ENV, "--show-secrets", "--editor", editor)
    assert (done.stdout, done.stderr) == ("Environment updated.\n", "")
    assert escfs.values(ENV)["db"] == state


def test_rollback_past_a_removal_brings_the_last_state(escfs):
    state = rotated(escfs)
    escfs.edit(ENV, define(other=1))
    escfs("env", "version", "rollback", ENV + "@2")
    assert escfs.values(ENV) == {"db": state}


def test_errors_have_the_lines_of_the_file(escfs):
    rotated(escfs, BARE)
    assert "<stdin>:5:" in escfs.edit(ENV, BARE + "  a: ${b}\n", status=1).stderr


@pytest.mark.parametrize("flags", [(), ("--preserve-history",)])
def test_a_clone_has_the_state_and_is_warned(escfs, flags):
    state = rotated(escfs)
    assert "the copy has this rotator too" in escfs("env", "clone", ENV, "copy", *flags).stderr
    assert escfs.values("myorg/app/copy")["db"] == state
    assert stored(escfs, "myorg/app/copy") != stored(escfs)
