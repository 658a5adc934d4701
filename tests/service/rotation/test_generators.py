"""The password and passphrase rotators, and what every rotator refuses at save."""

import collections
import re
import string
from pathlib import Path

import pytest
from rotation_support import rotate, rotator

from escfs_harness import ENV, define

WORDS_FILE = Path(__file__).parents[3] / "client/providers/rotators/words.c"
WORDS = "".join(re.findall(r'^\t"(.*)"', WORDS_FILE.read_text(), re.MULTILINE)).split()


def sample(escfs, name, count=20, **inputs):
    escfs.init(ENV, define(all=[rotator(name, **inputs)] * count))
    rotate(escfs)
    made = [each["current"] for each in escfs.values(ENV)["all"]]
    assert len(set(made)) == count
    return made


def test_password_draws_each_character_alike(escfs):
    counts = collections.Counter("".join(sample(escfs, "password", 60, length=100)))
    assert counts.keys() == set(string.ascii_letters + string.digits + "!@#$%&*()-_=+[]{}<>:?")
    expected = 6000 / len(counts)
    # With 82 degrees of freedom, chance exceeds this less than once in a billion.
    assert sum((count - expected) ** 2 / expected for count in counts.values()) < 190


def test_password_meets_its_minimums_in_any_order(escfs):
    made = sample(escfs, "password", minNumeric=8, minSpecial=6, upper=False, overrideSpecial="$${")
    for each in made:
        assert re.fullmatch(r"[a-z0-9${]{16}", each)
        assert sum(map(str.isdigit, each)) >= 8 and len(re.findall(r"[${]", each)) >= 6
    assert not all(each[:8].isdigit() for each in made)


def test_passphrase(escfs):
    assert len(set(WORDS)) == len(WORDS) == 2048 and re.fullmatch("[a-z]+", "".join(WORDS))
    for each in sample(escfs, "passphrase"):
        assert len(each.split("-")) == 5 and set(each.split("-")) <= set(WORDS)


def test_passphrase_options(escfs):
    for each in sample(escfs, "passphrase", length=7, separator="é", capitalize=True):
        assert re.fullmatch("([A-Z][a-z]+é){6}[A-Z][a-z]+", each)


def postgres(second="b", **database):
    manager = {"username": "admin", "password": "p"}
    usual = {"host": "127.0.0.1", "port": 1, "database": "d", "managingUser": manager}
    users = {"username1": "a", "username2": second}
    return rotator("postgres", database={**usual, **database}, rotateUsers=users)


@pytest.mark.parametrize(
    "call, message",
    [
        (rotator("password", length=7), "8"),
        (rotator("password", length=16.5), "multiple"),
        (rotator("password", minLower=9, minUpper=8), "add up to more"),
        (rotator("password", special=False, minSpecial=1), "turned off"),
        (rotator("password", lower=False, upper=False, numeric=False, special=False), "one of"),
        (rotator("passphrase", separator="--"), "one character"),
        (postgres("a"), "must differ"),
        (postgres("admin"), "managing user cannot"),
        (postgres("é" * 32), "63 bytes"),
        (postgres("b\0c"), "NUL"),
        (postgres(host="/run/postgresql"), "match"),
        (postgres(host="a,b"), "match"),
        (postgres(connector={"awsLambda": {}}), "connector is not supported"),
        (rotator("aws-iam", login={}, userArn="app"), "match"),
    ],
)
def test_bad_inputs_are_refused_at_save(escfs, call, message):
    errors = escfs.init(ENV, define(it=call), status=1).stderr
    assert any(message in line.partition("error:")[2] for line in errors.splitlines()), errors
