"""How keys become names and values become bytes."""

import base64
import errno
import json
import mmap
import os
import random
import re

import pytest
from escfs_harness import ENV, MIB, define, errno_of, read_tree, secret

NAMES = {
    "": "%",
    "%": "%25",
    "%2F": "%252F",
    "a/b": "a%2Fb",
    "a\0b": "a%00b",
    "line\n": "line%0A",
    ".": "%2E",
    "..": "%2E.",
    "...": "...",
    ".esc": "%2Eesc",
    ".escape": ".escape",
    "a@b c": "a@b c",
    "é☃": "é☃",
    "x" * 255: "x" * 255,
}


def binary(data):
    return {"fn::fromBase64": base64.b64encode(data).decode()}


def test_names_are_escaped(escfs, mount):
    values = {key: n for n, key in enumerate(NAMES)}
    escfs.init(ENV, define(**values, **{"@latest": "top"}, inner={**values, "@latest": "inner"}))
    files = {name: b"%d" % n for n, name in enumerate(NAMES.values())}
    top = {**files, "%40latest": b"top", "inner": {**files, "@latest": b"inner"}}
    assert read_tree(mount / ENV) == {**top, "@latest": top}


@pytest.mark.parametrize("stem", ["x" * 255, "é" * 200, "/" * 100], ids=["ascii", "wide", "slash"])
def test_long_names_are_cut_and_stay_distinct(escfs, mount, stem):
    escfs.init(ENV, define(map={stem + "a": "a", stem + "b": "b"}))
    files = read_tree(mount / ENV / "map")
    assert sorted(files.values()) == [b"a", b"b"]
    for name in files:
        start = re.fullmatch(r"(.+)~\w+", name)[1]
        assert stem.replace("/", "%2F").startswith(start)
        assert len(name.encode()) <= 255
        assert errno_of(os.stat, mount / ENV / "map" / f"{name[:-1]}z") == errno.ENOENT
    assert read_tree(escfs.mount() / ENV / "map") == files


def test_exact_bytes_and_sizes(escfs, mount):
    cases = {
        "empty": ("", b""),
        "nul": ("a\0b\0", b"a\0b\0"),
        "newlines": ("a\r\n\n", b"a\r\n\n"),
        "unicode": ("é😀", "é😀".encode()),
        "secret": (secret(" a\0\n"), b" a\0\n"),
        "integer": (-12, b"-12"),
        "fraction": (1.5, b"1.5"),
        "boolean": (False, b"false"),
    }
    for size in 4095, 4096, 4097, 128 * 1024 + 1, 3 * MIB + 7:
        data = random.Random(size).randbytes(size)
        cases[f"binary{size}"] = (binary(data), data)
    escfs.init(ENV, define(**{name: value for name, (value, _) in cases.items()}))
    for name, (_, data) in cases.items():
        path = mount / ENV / name
        assert path.stat().st_size == len(data), name
        assert path.read_bytes() == path.read_bytes() == data, name


def test_reads_at_any_offset_and_mmap(escfs, mount):
    rng = random.Random(1)
    data = rng.randbytes(MIB + 3)
    escfs.init(ENV, define(a=binary(data)))
    with open(mount / ENV / "a", "rb") as file:
        for offset in [len(data) - 1, len(data), len(data) + 1, *rng.sample(range(MIB), 30)]:
            assert os.pread(file.fileno(), 5000, offset) == data[offset:][:5000]
        with mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapping:
            assert mapping[:] == data


def random_text(rng):
    pieces = ["a", "b", "0", ".", "/", "%", "@", "~", " ", "\n", "\0", "é", '"', ".esc", "%2F"]
    return "".join(rng.choices(pieces, k=rng.randrange(4)))


def random_object(rng, depth):
    return {random_text(rng): random_value(rng, depth) for _ in range(rng.randrange(8))}


def random_value(rng, depth):
    kind = rng.randrange(6 if depth else 3)
    if kind == 0:
        return rng.choice([None, True, False, 0.25, rng.randrange(-999, 999)])
    if kind < 3:
        return random_text(rng)
    if kind == 3:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(5))]
    return random_object(rng, depth - 1)


def name_of(key, top):
    name = re.sub(r"[%/\0-\x1f]", lambda match: f"%{ord(match[0]):02X}", key)
    if key in (".", "..", ".esc") or (top and key.startswith("@")):
        return f"%{ord(key[0]):02X}{name[1:]}"
    return name or "%"


def tree_of(value, top=False):
    if isinstance(value, list):
        value = {str(index): item for index, item in enumerate(value)}
    if isinstance(value, dict):
        return {name_of(key, top): tree_of(v) for key, v in value.items() if v is not None}
    return (value if isinstance(value, str) else json.dumps(value)).encode()


@pytest.mark.parametrize("seed", range(3))
def test_the_tree_equals_values_json(escfs, mount, seed):
    rng = random.Random(seed)
    escfs("env", "init", ENV)
    for revision in range(2, 14):
        values = random_object(rng, 3)
        escfs.edit(ENV, define(**values))
        path = mount / ENV / f"@{revision}"
        assert json.loads((path / ".esc/values.json").read_text()) == values
        assert read_tree(path) == tree_of(values, top=True)
