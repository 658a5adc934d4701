"""A rotation of a store that two hosts share."""

import shutil

import pytest
from key_tools import assert_settled, busy, populate, remove_old_keys


@pytest.mark.embedded  # it names its own store
def test_another_host_follows_a_rotation(escfs, etcd):
    escfs.store = etcd.new_store()
    values = populate(escfs, 10)
    other = shutil.copytree(escfs.config, escfs.directory / "other")
    mount = escfs.mount(env={"ESCFS_CONFIG_DIR": other})
    assert "need the new key first" in escfs.fails("key", "rotate")
    assert list(escfs.config.iterdir()) == [escfs.key]

    with busy(mount, values) as made:
        for _ in range(2):
            *_, command = escfs("key", "new").stdout.splitlines()
            shutil.copy(*escfs.config.glob("master.key.new-*"), other)
            escfs(*command.split()[1:])
    remove_old_keys(escfs)
    assert_settled(escfs, 11 + len(made))
    assert escfs.values("myorg/many/all") == values
    assert escfs.values(made[0]) == {"v": "made 0"}
    escfs("audit", "verify")
