"""Creating, saving, listing, tagging and removing environments."""

import json
import os
import pwd

import pytest
from escfs_harness import BASE, ENV, define


def test_init_makes_an_empty_first_revision(escfs):
    assert escfs("env", "init", ENV).stdout == f"Environment created: {ENV}\n"
    assert escfs.values(f"{ENV}@1") == {}
    assert "no revision 2" in escfs.fails("open", f"{ENV}@2")


def test_init_with_a_file_ends_at_revision_2(escfs):
    escfs("env", "init", ENV, "-f", escfs.write("prod.yaml", define(a=1)))
    assert [escfs.values(f"{ENV}@{n}") for n in (1, 2)] == [{}, {"a": 1}]
    assert "no revision 3" in escfs.fails("open", f"{ENV}@3")


def test_init_refuses_an_existing_name(escfs):
    escfs.init(ENV, define(a=1))
    assert "already exists" in escfs.fails("env", "init", ENV, "-f", "-", stdin=define(a=2))
    assert escfs.values(ENV) == {"a": 1}


def test_every_save_adds_a_revision_changed_or_not(escfs):
    escfs.init(ENV, define(a=1))
    path = escfs.write("prod.yaml", define(a=2))
    for _ in range(2):
        assert escfs("env", "edit", ENV, "-f", path).stdout == "Environment updated.\n"
    assert [escfs.values(f"{ENV}@{n}", "a") for n in (2, 3, 4)] == [1, 2, 2]


@pytest.mark.parametrize(
    "arguments", [f"env edit {ENV} -f -", f"env rm {ENV} -y", f"env version tag {ENV}@a"]
)
def test_a_missing_environment_is_not_made(escfs, arguments):
    assert f"{ENV} does not exist" in escfs.fails(*arguments.split(), stdin=define(a=1))
    assert escfs.names() == []


@pytest.mark.parametrize("command", ["init", "edit", "rm"])
def test_commands_that_take_no_version(escfs, command):
    escfs.init(ENV, define(a=1))
    flags = ["-y"] if command == "rm" else ["-f", "-"]
    message = escfs.fails("env", command, f"{ENV}@2", *flags, stdin=define(a=2))
    assert f"the {command} command does not accept versions" in message
    assert escfs.values(ENV) == {"a": 1}


def test_ls_sorts_by_field_and_filters(escfs):
    names = ["aaa/p/x", "aaa/p/y", "aaa/p-q/x", "aaa-b/p/x"]
    for name in reversed(names):
        escfs("env", "init", name)
    assert escfs.names() == names
    assert escfs.names("-o", "aaa") == names[:3]
    assert escfs.names("--project", "p-q") == ["aaa/p-q/x"]
    listing = escfs("env", "ls", "--output", "json").stdout
    assert listing == json.dumps({"environments": names}, indent=2) + "\n"


def test_short_references(escfs):
    login = pwd.getpwuid(os.geteuid()).pw_name
    assert escfs.init("app/two", define(a=2)).stdout.endswith(f" {login}/app/two\n")
    assert escfs.init("one", define(a=1)).stdout.endswith(f" {login}/default/one\n")
    escfs.init(ENV, define())
    assert escfs.values("app/two") == escfs.values(f"{login}/app/two") == {"a": 2}
    assert escfs.values("one@2") == escfs.values("default/one:2") == {"a": 1}
    assert escfs.names() == ["app/two", "default/one", ENV]


def test_the_legacy_reading_of_a_two_part_reference(escfs):
    escfs.init("myorg/default/x", define(a=1))
    done = escfs("open", "myorg/x", "a")
    assert done.stdout == "1\n"
    assert "is ambiguous (resolved to myorg/default/x)" in done.stderr
    escfs.init(f"{pwd.getpwuid(os.geteuid()).pw_name}/myorg/x", define(a=2))
    assert "ambiguous path provided" in escfs.fails("open", "myorg/x")


def test_rm_asks_for_the_name(escfs):
    escfs.init(ENV, define(a=1))
    assert "confirmation declined" in escfs("env", "rm", ENV, stdin="yes\n", status=1).stderr
    assert escfs.names() == [ENV]
    done = escfs("env", "rm", ENV, stdin=f"{ENV}\n")
    assert done.stdout.endswith(f'Environment "{ENV}" has been removed!\n')
    assert escfs.names() == []


def test_rm_takes_revisions_and_tags_with_it(escfs):
    escfs.init(ENV, define(a=1))
    escfs.tag(f"{ENV}@stable")
    escfs.remove(ENV)
    escfs("env", "init", ENV)
    assert "no revision 2" in escfs.fails("open", f"{ENV}@2")
    assert "no tag" in escfs.fails("open", f"{ENV}@stable")


def test_a_tag_stays_until_it_is_moved(escfs):
    escfs.init(ENV, define(a=2))
    done = escfs.tag(f"{ENV}@stable")
    assert (done.stdout, done.stderr) == ("", "")
    escfs.edit(ENV, define(a=3))
    assert escfs.values(f"{ENV}@stable", "a") == 2
    escfs.tag(f"{ENV}@old", "@stable")
    for version, expected in ([], 3), (["@2"], 2), (["3"], 3), (["@old"], 2), (["@latest"], 3):
        escfs.tag(f"{ENV}@stable", *version)
        assert escfs.values(f"{ENV}@stable", "a") == expected
    assert "no revision 4" in escfs.fails("open", f"{ENV}@4")


def test_a_version_pins_the_definition_but_not_its_unpinned_imports(escfs):
    escfs.init(BASE, define(a=2))
    escfs.tag(f"{BASE}@stable")
    pins = {"number": "lib/base@2", "tag": "lib/base@stable", "none": "lib/base"}
    for name, pin in pins.items():
        escfs.init(f"myorg/app/{name}", define(pin))
    escfs.edit(BASE, define(a=3))
    escfs.tag(f"{BASE}@stable")
    escfs.edit(BASE, define(a=4))
    assert [escfs.values(f"myorg/app/{name}@2", "a") for name in pins] == [2, 3, 4]


@pytest.mark.parametrize("number", ["1.0", "-20.0"])
def test_saving_warns_of_a_number_that_will_not_read_back(escfs, number):
    definition = f"values:\n  version: {number}\n"
    for save in escfs.init, escfs.edit:
        assert ":2:12: warning: this number will not read back" in save(ENV, definition).stderr
    assert escfs("open", f"{ENV}@3").stderr == ""
    assert escfs.edit(ENV, f'values: {{version: "{number}", port: 80, x: 1.5}}').stderr == ""
    assert escfs.values(ENV, "version") == number
