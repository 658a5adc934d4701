"""First use, the master key and the format version."""

import base64
import json
import stat

import pytest
from escfs_harness import BASE, ENV, define, mount_points, need_fuse, secret


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_first_use_says_where_once(escfs):
    (line,) = escfs("env", "init", ENV).stderr.splitlines()
    assert str(escfs.store) in line and str(escfs.key) in line
    assert escfs("env", "init", BASE).stderr == ""


@pytest.mark.embedded
def test_the_files_are_private_whatever_the_umask(escfs):
    escfs("env", "init", ENV, umask=0)
    assert mode(escfs.store) == mode(escfs.config) == 0o700
    assert list(escfs.config.iterdir()) == [escfs.key]
    assert {mode(path) for path in [escfs.key, *escfs.store.iterdir()]} == {0o600}


@pytest.mark.embedded
def test_the_journal_is_private(escfs, mount):
    escfs.init(ENV, define(a=1), umask=0)
    assert {mode(path) for path in escfs.store.iterdir()} == {0o600}


@pytest.mark.parametrize("command", ["open", "init", "edit", "mount"])
@pytest.mark.parametrize(
    "content, cause",
    [
        (None, "is missing"),
        (b"", "is damaged"),
        (base64.b64encode(bytes(31)), "is damaged"),
        (base64.b64encode(bytes(32)), "not the one"),
    ],
    ids=["missing", "empty", "short", "wrong"],
)
def test_a_bad_key_is_reported_and_never_replaced(escfs, command, content, cause):
    if command == "mount":
        need_fuse()
    escfs.init(ENV, define(a=secret("hunter2")))
    good, before, point = escfs.key.read_bytes(), escfs.contents(), escfs.new_directory()
    if content is None:
        escfs.key.unlink()
    else:
        escfs.key.write_bytes(content)
    arguments = {
        "open": ["open", ENV],
        "init": ["env", "init", BASE],
        "edit": ["env", "edit", ENV, "-f", "-"],
        "mount": ["mount", point],
    }
    message = escfs.fails(*arguments[command], stdin=define(a=1))
    assert str(escfs.key) in message and cause in message
    left = [path.read_bytes() for path in escfs.config.iterdir()]
    assert left == ([] if content is None else [content])
    assert escfs.contents() == before
    assert point not in mount_points()
    escfs.key.touch(0o600)
    escfs.key.write_bytes(good)
    assert escfs.values(ENV) == {"a": "hunter2"}


def test_a_second_store_keeps_the_existing_key(escfs):
    escfs.init(ENV, define(a=secret("hunter2")))
    escfs("env", "init", BASE, "--store", "second")
    assert escfs.values(ENV) == {"a": "hunter2"}


@pytest.mark.parametrize("layer", [pytest.param("tables", marks=pytest.mark.embedded), "records"])
def test_a_newer_format_is_refused(escfs, layer):
    escfs.init(ENV, define(a=1))
    before = escfs.contents()
    if layer == "tables":
        escfs.sql(f"PRAGMA user_version = {escfs.sql('PRAGMA user_version')[0][0] + 1}")
    else:
        meta = json.loads(before[b"meta"])
        before[b"meta"] = json.dumps({**meta, "format": meta["format"] + 1}).encode()
        escfs.sql("UPDATE item SET value = ? WHERE key = ?", before[b"meta"], b"meta")
    assert "newer escfs" in escfs.fails("open", ENV)
    assert "newer escfs" in escfs.fails("env", "init", BASE)
    assert escfs.contents() == before


@pytest.mark.embedded
def test_a_file_that_is_no_database_is_left_alone(escfs):
    escfs.init(ENV, define(a=1))
    path = escfs.write("store/store.db", "not a database\n" * 100)
    assert "store" in escfs.fails("env", "init", BASE)
    assert path.read_text() == "not a database\n" * 100
