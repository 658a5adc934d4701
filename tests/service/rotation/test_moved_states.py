"""Which state a rotator keeps when the definition around it changes."""

import pytest
from escfs_harness import ENV, define

PASSWORD = {"fn::rotate::password": {"inputs": {}}}


def users(*names):
    return define(users=[{"name": name, "pw": PASSWORD} for name in names])


@pytest.fixture
def passwords(escfs):
    def by_name():
        return {user["name"]: user["pw"] for user in escfs.values(ENV)["users"]}

    escfs.init(ENV, users("a", "b"))
    escfs("env", "rotate", ENV)
    return by_name


@pytest.mark.parametrize("names", ["b", "ba", "cab", "abc"])
def test_a_state_follows_its_item_through_a_list(escfs, passwords, names):
    before = passwords()
    escfs.edit(ENV, users(*names))
    assert passwords() == {name: before.get(name, {}) for name in names}


def test_removing_an_item_leaves_the_next_its_own_and_says_what_is_dropped(escfs, passwords):
    before = passwords()
    assert '"values.users[0].pw" is dropped' in escfs("env", "rm", ENV, "users[0]").stderr
    assert passwords() == {"b": before["b"]}


def test_an_item_may_change_in_place_but_not_as_another_goes(escfs, passwords):
    before = passwords()
    assert "cannot tell" in escfs.fails("env", "edit", ENV, "-f", "-", stdin=users("c"))
    escfs.edit(ENV, users("a", "c"))
    assert passwords() == {"a": before["a"], "c": before["b"]}
