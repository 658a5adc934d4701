"""A revision keeps what was saved."""

import codecs
import random
import re

import pytest
from escfs_harness import ENV, MIB, define, secret

DEFINITION = """\
# Heading

values:
    zebra:   'é'    # beside
    password:
        fn::secret: pa$$wörd  # kept

    flow: {a: {fn::secret: "x y"}, b: [1,2]}
# Footer
"""
VALUES = {"zebra": "é", "password": "pa$wörd", "flow": {"a": "x y", "b": [1, 2]}}
ENCODINGS = {
    "plain": DEFINITION.encode(),
    "BOM": DEFINITION.encode("utf-8-sig"),
    "CRLF": DEFINITION.replace("\n", "\r\n").encode(),
    "no final newline": DEFINITION.rstrip().encode(),
    "UTF-16LE": codecs.BOM_UTF16_LE + DEFINITION.encode("utf-16-le"),
    "UTF-16BE": codecs.BOM_UTF16_BE + DEFINITION.encode("utf-16-be"),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_definition_reads_back_and_can_be_saved_again(escfs, mount, encoding):
    path = mount / ENV / ".esc/definition.yaml"
    escfs.init(ENV, ENCODINGS[encoding])
    assert escfs.values(ENV) == VALUES
    first = path.read_bytes()
    escfs("env", "edit", ENV, "-f", path)
    assert escfs.values(f"{ENV}@3") == VALUES
    assert path.read_bytes() == first


@pytest.mark.parametrize("encoding", ["plain", "BOM", "CRLF", "no final newline"])
def test_only_the_secrets_of_a_definition_change(escfs, mount, encoding):
    escfs.init(ENV, ENCODINGS[encoding])
    stored = (mount / ENV / ".esc/definition.yaml").read_bytes()
    typed = iter(["pa$$wörd".encode(), b'"x y"'])
    # An envelope starts with "escx".
    restored, count = re.subn(rb"\{ciphertext: ZXNje[^}]+\}", lambda _: next(typed), stored)
    assert (restored, count) == (ENCODINGS[encoding], 2)


def test_later_saves_change_no_revision(escfs):
    escfs("env", "init", ENV)
    for n in range(2, 13):
        escfs.edit(ENV, define(n=secret(str(n))))
    assert [escfs.values(f"{ENV}@{n}", "n") for n in range(2, 13)] == list(map(str, range(2, 13)))


@pytest.mark.parametrize("size", [MIB // 2 - 1, MIB // 2, MIB // 2 + 1, 5 * MIB])
def test_a_definition_of_many_chunks(escfs, size):
    text = random.Random(size).randbytes(size).hex()[: size - len(define(a=""))]
    escfs.init(ENV, define(a=text))
    escfs.edit(ENV, define(a=secret(text[::-1])))
    assert escfs.values(f"{ENV}@2") == {"a": text}
    assert escfs.values(ENV) == {"a": text[::-1]}


def test_a_damaged_revision_is_an_error_and_spares_the_others(escfs):
    escfs.init(ENV, define(a=1))
    before = escfs.contents()
    escfs.edit(ENV, define(a=2))
    (key,) = (key for key in escfs.contents() if key not in before and b"/chunk/" in key)
    value = escfs.contents()[key]
    escfs.sql("UPDATE item SET value = ? WHERE key = ?", value[:-1] + bytes([value[-1] ^ 1]), key)
    assert "damaged" in escfs.fails("open", ENV)
    assert escfs.values(f"{ENV}@2") == {"a": 1}
