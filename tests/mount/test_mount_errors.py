"""An environment that no longer evaluates."""

import errno
import os

import pytest
from escfs_harness import BASE, ENV, define, errno_of, eventually, secret, unmerged


@pytest.fixture
def prod(escfs, mount):
    escfs.init(BASE, define(host="db1"))
    escfs.init(ENV, define(unmerged("lib/base"), db={"host": '${imports["lib/base"].host}'}))
    return mount / ENV


@pytest.mark.parametrize("warm", [False, True], ids=["cold", "warm"])
def test_a_failure_is_eio_with_a_reason_until_it_is_mended(escfs, mount, prod, warm):
    if warm:
        assert (prod / "db/host").read_text() == "db1"
        assert (prod / ".esc/errors").read_text() == ""
    escfs.edit(BASE, define(renamed="db1"))
    for name in "db/host", "@latest/db/host", ".esc/values.json", ".esc/values.yaml":
        assert errno_of((prod / name).read_text) == errno.EIO, name
    assert '"host"' in (prod / ".esc/errors").read_text()
    assert (prod / ".esc/revision").read_text() == "2\n"
    assert "imports" in (prod / ".esc/definition.yaml").read_text()
    assert os.listdir(prod.parent) == ["prod"]
    assert (mount / BASE / "renamed").read_text() == "db1"
    eventually(lambda: ENV in mount.log())

    escfs.edit(BASE, define(host="db2"))
    assert (prod / "db/host").read_text() == "db2"
    assert (prod / ".esc/errors").read_text() == ""


def test_a_failed_directory_does_not_look_empty(escfs, prod):
    assert os.listdir(prod / "db") == ["host"]
    escfs.remove(BASE)
    assert errno_of(os.listdir, prod / "db") == errno.EIO
    assert errno_of(os.listdir, prod / "@latest") == errno.EIO


def test_an_earlier_revision_still_opens(escfs, mount):
    escfs.init(BASE, define(a=1))
    escfs.init(ENV, define(a=2))
    escfs.tag(f"{ENV}@stable")
    escfs.edit(ENV, define("lib/base"))
    escfs.remove(BASE)
    assert errno_of((mount / ENV / "a").read_text) == errno.EIO
    assert (mount / ENV / "@stable/a").read_text() == "2"
    assert (mount / ENV / "@stable/.esc/errors").read_text() == ""


def test_errors_hold_no_source_or_value_of_an_import(escfs, mount):
    escfs.init("myorg/lib/inner", define(text="{}"))
    source = "imports: [lib/inner]\nvalues:\n  a: {fn::fromJSON: '${text}'} # private-comment\n"
    escfs.init(BASE, source)
    escfs.init(ENV, define(unmerged("lib/base"), b=1))
    for text in "private-text", secret("private-secret"):
        escfs.edit("myorg/lib/inner", define(text=text))
        assert errno_of((mount / ENV / "b").read_text) == errno.EIO
        errors = (mount / ENV / ".esc/errors").read_text()
        assert "lib/base" in errors
        assert "private" not in errors + mount.log() and "${text}" not in errors


def test_errors_suggest_no_hidden_key_of_an_import(escfs, prod):
    escfs.edit(BASE, define(hoste="db1"))
    errors = (prod / ".esc/errors").read_text()
    assert '"host"' in errors and "hoste" not in errors


def test_an_import_created_again_is_not_followed_until_it_is_granted(escfs, prod):
    assert (prod / "db/host").read_text() == "db1"
    escfs.remove(BASE)
    escfs.init(BASE, define(host="db2"))
    assert errno_of((prod / "db/host").read_text) == errno.EIO
    escfs("env", "edit", ENV, "-f", prod / ".esc/definition.yaml")
    assert errno_of((prod / "db/host").read_text) == errno.EIO
    escfs("env", "access", "regrant", BASE, ENV)
    assert (prod / "db/host").read_text() == "db2"
