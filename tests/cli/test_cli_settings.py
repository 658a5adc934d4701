"""Which store is used."""

import os

import pytest
from escfs_harness import ALICE, ENV, user


def test_the_flag_beats_the_variable_which_beats_the_file(escfs):
    escfs.write("config/config.yaml", f"store: {escfs.directory}/configured\n")
    escfs("env", "init", "myorg/by/file", env={"ESCFS_STORE": None})
    escfs("env", "init", "myorg/by/variable")
    escfs("env", "init", "myorg/by/flag", "--store", "flagged")
    assert escfs.names("--store", "configured") == ["myorg/by/file"]
    assert escfs.names("--store", escfs.store) == ["myorg/by/variable"]
    assert escfs.names(env={"ESCFS_STORE": escfs.directory / "flagged"}) == ["myorg/by/flag"]


@pytest.mark.parametrize(
    "text, cause",
    [("store: [\n", "invalid YAML"), ("stor: x\n", '"store"'), ("store: [x]\n", "path")],
)
def test_a_bad_configuration_makes_no_store(escfs, text, cause):
    escfs.write("config/config.yaml", text)
    message = escfs.fails("env", "init", ENV)
    assert "config.yaml:" in message and cause in message
    assert not escfs.store.exists() and not escfs.key.exists()


@pytest.mark.embedded
def test_a_store_that_is_a_file(escfs):
    escfs.store.write_text("precious")
    assert str(escfs.store) in escfs.fails("env", "init", ENV)
    assert escfs.store.read_text() == "precious"


@pytest.mark.parametrize("xdg", [False, True])
def test_the_defaults_of_an_ordinary_user(escfs, xdg):
    who = user(ALICE)
    home = escfs.new_directory()
    os.chown(home, ALICE, ALICE)
    env = {"HOME": home, "ESCFS_STORE": None, "ESCFS_CONFIG_DIR": None}
    data, config = home / ".local/share", home / ".config"
    if xdg:
        data, config = home / "data", home / "config"
        env.update(XDG_DATA_HOME=data, XDG_CONFIG_HOME=config)
    escfs("env", "init", ENV, env=env, **who)
    assert (data / "escfs/store.db").stat().st_uid == ALICE
    assert (config / "escfs/master.key").stat().st_uid == ALICE
    assert escfs.values(ENV, env=env, **who) == {}


def test_another_user_cannot_use_the_store(escfs):
    escfs("env", "init", ENV)
    assert "Permission denied" in escfs.fails("open", ENV, **user(ALICE))
