"""Programs that copy, map, follow and walk files."""

import mmap
import os

import pytest
from consumer_support import exactly, split
from escfs_harness import ENV, define, eventually, read_tree, secret, tool
from plugins import Upstream

BYTES = bytes(range(256)) * 600
# One is shorter, and one longer, than the size of a dynamic file that was never opened.
DYNAMIC = {"short": "token", "long": "0123456789" * 1000, "empty": ""}
STABLE = {
    "db": {"password": b"old", "port": b"5432"},
    "list": {"0": b"", "1": BYTES},
    "a%2Fb é": b"true",
    "dynamic": {name: text.encode() for name, text in DYNAMIC.items()},
    "composed": {name: text.encode() * 2 for name, text in DYNAMIC.items()},
    "pending": {name: text.encode() * 2 for name, text in DYNAMIC.items()},
}
COPIERS = {
    "cp -r": 'cp -r "$1/." "$2"',
    "cp -a": 'cp -a "$1/." "$2"',
    "tar": 'tar -cf - -C "$1" . | tar -xf - -C "$2"',
    "rsync": 'rsync -a "$1/" "$2"',
}


def doubled(name):
    return {key: f"${{{name}.{key}}}" * 2 for key in DYNAMIC}


@pytest.fixture
def stable(escfs, mount):
    """Nothing in it has been opened. Only an open needs the provider of `pending`."""
    upstream = Upstream(escfs, "upstream", DYNAMIC)
    escfs.init("myorg/lib/hidden", define(values=upstream(call=2)))
    values = {
        "db": {"password": secret("old"), "port": 5432, "none": None},
        "list": ["", exactly(BYTES)],
        "a/b é": True,
        "dynamic": upstream(call=1),
        "composed": doubled("dynamic"),
        "pending": doubled("environments.lib.hidden.values"),
    }
    escfs.init(ENV, define(**values))
    escfs.tag(f"{ENV}@stable")
    escfs.edit(ENV, define(db={"password": secret("new")}))
    return mount / ENV / "@stable"


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_has_exactly_the_values(escfs, stable, copier):
    copy = escfs.new_directory()
    done = tool("bash", "-o", "pipefail", "-c", COPIERS[copier], "-", stable, copy)
    assert read_tree(copy) == STABLE
    assert done.stderr == ""


def test_rsync_sees_a_change_of_the_same_size(escfs, mount):
    escfs.init(ENV, define())
    copy = escfs.new_directory()
    for turn in range(3):
        escfs.edit(ENV, define(changes=turn, stays="a"))
        escfs.tag(f"{ENV}@stable")
        assert (mount / ENV / "@stable/changes").read_text() == str(turn)
        sent = tool("rsync", "-a", "--out-format=%n", f"{mount / ENV}/@stable/", copy).stdout
        assert read_tree(copy) == {"changes": b"%d" % turn, "stays": b"a"}
        assert ("stays" in sent) == (turn == 0)


def by_mmap(escfs, file):
    with mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapping:
        return mapping[:]


def by_sendfile(escfs, file):
    with open(escfs.directory / "sent", "w+b") as sent:
        while os.sendfile(sent.fileno(), file.fileno(), None, 50_000):
            pass
    return (escfs.directory / "sent").read_bytes()


@pytest.mark.parametrize("read", [by_mmap, by_sendfile])
@pytest.mark.parametrize("path", ["list/1", "dynamic/long", "pending/short", "pending/long"])
def test_reading_without_read(escfs, stable, read, path):
    folder, name = path.split("/")
    with open(stable / path, "rb") as file:
        assert read(escfs, file) == STABLE[folder][name]


def test_tail_follows_a_name(escfs, mount):
    texts = ["first\n", "a longer one\n", "short\n", "SHORT\n"]
    escfs.init(ENV, define(a=texts[0]))
    output = escfs.write("output", "")
    script = 'exec tail -F -s 0.02 "$1" > "$2"'
    escfs.spawn("sh", "-c", script, "-", mount / ENV / "a", output)
    for count, text in enumerate(texts, 1):
        escfs.edit(ENV, define(a=text))
        eventually(lambda: output.read_text() == "".join(texts[:count]))


def test_find_walks_the_values_and_nothing_else(mount, stable):
    def files(tree, prefix):
        if isinstance(tree, bytes):
            return [prefix]
        return [path for name in tree for path in files(tree[name], f"{prefix}/{name}")]

    latest = {"db": {"password": b"new"}}
    expected = files({**latest, "@latest": latest, "@stable": STABLE}, str(mount / ENV))
    for flags in [], ["-L"]:
        done = tool("find", *flags, mount / "myorg/app", "-type", "f", encoding="utf-8")
        assert (sorted(done.stdout.splitlines()), done.stderr) == (sorted(expected), "")


def test_df_names_the_mount(mount, stable):
    done = tool("df", "--output=fstype,target", stable)
    assert done.stdout.split()[-2:] == ["fuse.escfs", str(mount.path)]


def test_envdir(escfs, mount):
    token = Upstream(escfs, "token", "dynamic")
    variables = {"A": secret("$a 'b' é"), "N": 1, "TOKEN": token(), "EMPTY": "", "NULL": None}
    escfs.init(ENV, define(environmentVariables=variables))
    folder = mount / ENV / "environmentVariables"
    done = tool("env", "EMPTY=inherited", "envdir", folder, "env", encoding="utf-8")
    found = split(done.stdout.splitlines())
    del found["PATH"], found["LC_ALL"]
    assert found == {"A": "$a 'b' é", "N": "1", "TOKEN": "dynamic"}  # an empty file unsets
