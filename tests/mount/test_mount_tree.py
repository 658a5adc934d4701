"""The names in a mount."""

import errno
import json
import os
import stat

import pytest
from escfs_harness import BASE, ENV, define, errno_of, read_tree, secret, tool

OLD = {"db": {"password": b"old"}}
NEW = {"db": {"password": b"new", "port": b"5432"}, "hosts": {"0": b"a", "1": b"b"}}


@pytest.fixture
def prod(escfs, mount):
    escfs.init(ENV, define(db={"password": secret("old")}))
    escfs.tag(f"{ENV}@stable")
    escfs.edit(ENV, define(db={"password": secret("new"), "port": 5432}, hosts=["a", "b"]))
    return mount / ENV


def test_the_whole_tree(escfs, mount, prod):
    escfs("env", "init", "other/lib/empty")
    assert read_tree(mount.path) == {
        "myorg": {"app": {"prod": {**NEW, "@latest": NEW, "@stable": OLD}}},
        "other": {"lib": {"empty": {"@latest": {}}}},
    }


def test_revisions_resolve_but_are_not_listed(prod):
    assert [read_tree(prod / f"@{n}") for n in (1, 2, 3)] == [{}, OLD, NEW]
    assert sorted(os.listdir(prod)) == ["@latest", "@stable", "db", "hosts"]


def test_a_reference_with_a_tag_is_an_unlisted_link(mount, prod):
    assert os.readlink(mount / f"{ENV}@stable") == "prod/@stable"
    assert read_tree(mount / f"{ENV}@stable") == OLD
    assert os.listdir(prod.parent) == ["prod"]


def test_names_that_do_not_exist(prod):
    names = "none @none @ @0 @4 @02 @4294967298 hosts/2 hosts/01 hosts/-1 hosts/+1 %64b db/@stable"
    names += " @stable/@latest @stable/hosts .esc/none db/.esc/revision ../none ../.esc"
    names += " ../prod@none/db ../none@stable ../../none ../../../none"
    found = {name: errno_of(os.stat, prod / name) for name in names.split()}
    assert found == dict.fromkeys(found, errno.ENOENT)
    assert errno_of(os.stat, prod / "db/port/x") == errno.ENOTDIR


def test_the_files_of_esc(escfs, prod):
    files = read_tree(prod / ".esc")
    names = "definition.yaml errors history referrers revision tags values.json values.yaml"
    names += " env.docker env.dotenv env.sh env.systemd"
    assert sorted(files) == sorted(names.split())
    assert (files["revision"], files["errors"]) == (b"3\n", b"")
    for form in "json", "yaml":
        assert files[f"values.{form}"].decode() == escfs("open", ENV, "-f", form).stdout
    assert files.pop("tags") == {"latest": b"3\n", "stable": b"2\n"}
    assert {name: (prod / ".esc" / name).stat().st_size for name in files} == {
        name: len(content) for name, content in files.items()
    }


def test_esc_under_a_tag_is_of_that_revision(prod):
    files = read_tree(prod / "@stable/.esc")
    assert files["revision"] == b"2\n"
    assert json.loads(files["values.json"]) == {"db": {"password": "old"}}
    assert b"password" in files["definition.yaml"] and b"hosts" not in files["definition.yaml"]


@pytest.mark.parametrize("key", ["db", "hosts"])
def test_esc_among_values_renders_that_subtree(escfs, prod, key):
    assert read_tree(prod / key / ".esc") == {
        f"values.{form}": escfs("open", ENV, key, "-f", form).stdout.encode()
        for form in ("json", "yaml")
    }


def test_a_null_has_no_file(escfs, mount):
    escfs.init(BASE, define(gone="inherited", kept=1))
    escfs.init(ENV, define("lib/base", gone=None, list=[None, "b"]))
    assert read_tree(mount / ENV / "@latest") == {"kept": b"1", "list": {"1": b"b"}}
    assert errno_of(os.stat, mount / ENV / "gone") == errno.ENOENT
    assert json.loads((mount / ENV / ".esc/values.json").read_text())["gone"] is None


def test_listed_types_match_stat_and_inode_numbers_differ(prod):
    numbers = []
    for directory, _, _ in os.walk(prod):
        for entry in list(os.scandir(directory)):
            status = os.lstat(entry.path)
            assert entry.is_dir() == stat.S_ISDIR(status.st_mode)
            numbers.append(status.st_ino)
    assert len(set(numbers)) == len(numbers) == 16


def test_a_big_directory(escfs, mount):
    keys = {f"key-{n}-{'x' * (n % 90)}": n for n in range(10_000)}
    escfs.init(ENV, define(map=keys, list=list(range(5000))))
    assert sorted(os.listdir(mount / ENV / "map")) == sorted(keys)
    assert sorted(map(int, os.listdir(mount / ENV / "list"))) == list(range(5000))


def test_a_listing_under_way_is_of_one_revision(escfs, mount):
    old = {f"old{n}": n for n in range(5000)}
    escfs.init(ENV, define(map=old))
    with os.scandir(mount / ENV / "map") as entries:
        names = [next(entries).name]
        escfs.edit(ENV, define(map={"new": 1}))
        assert (mount / ENV / "map/new").read_text() == "1"
        names += [entry.name for entry in entries]
    assert sorted(names) == sorted(old)


def test_cp_and_tar_copy_every_byte(escfs, prod):
    copied, unpacked = escfs.new_directory(), escfs.new_directory()
    tool("tar", "-cf", escfs.directory / "prod.tar", "-C", prod, ".")
    tool("tar", "-xf", escfs.directory / "prod.tar", "-C", unpacked)
    tool("cp", "-r", prod, copied)
    expected = {**NEW, "@latest": NEW, "@stable": OLD}
    assert read_tree(unpacked) == read_tree(copied / "prod") == expected


def test_no_value_can_be_written(prod):
    before = read_tree(prod.parent)
    changes = {
        "write": (os.open, prod / "db/port", os.O_WRONLY),
        "open to truncate": (os.open, prod / "db/port", os.O_RDONLY | os.O_TRUNC),
        "truncate": (os.truncate, prod / "db/port", 0),
        "create": (os.open, prod / "new", os.O_CREAT | os.O_WRONLY),
        "mknod": (os.mkfifo, prod / "new"),
        "unlink": (os.unlink, prod / "db/port"),
        "symlink": (os.symlink, "db", prod / "new"),
        "link": (os.link, prod / "db/port", prod / "new"),
        "utime": (os.utime, prod / "db/port", (0, 0)),
    }
    results = {name: errno_of(*change) for name, change in changes.items()}
    assert results == dict.fromkeys(changes, errno.EROFS)
    assert read_tree(prod.parent) == before


def test_no_other_attribute_can_be_set(prod):
    assert errno_of(os.setxattr, prod, "user.a", b"b") == errno.EOPNOTSUPP
