"""What `escfs open` prints."""

import pytest
from escfs_harness import ENV, define, secret


@pytest.fixture(autouse=True)
def environment(escfs):
    db = {"port": 5432, "password": secret("hunter2")}
    escfs.init(ENV, define(list=["a", True], db=db, **{"x.y": None}))


def test_json_is_the_default(escfs):
    expected = """\
{
  "db": {
    "password": "hunter2",
    "port": 5432
  },
  "list": [
    "a",
    true
  ],
  "x.y": null
}
"""
    assert escfs("open", ENV).stdout == escfs("open", ENV, "-f", "json").stdout == expected


def test_yaml(escfs):
    expected = "db:\n   password: hunter2\n   port: 5432\nlist:\n   - a\n   - true\nx.y: null\n"
    assert escfs("open", ENV, "-f", "yaml").stdout == expected


@pytest.mark.parametrize(
    "path, text",
    [
        ("db.password", "hunter2"),
        ("db", '"password"="hunter2","port"="5432"'),
        ("list", '"a","true"'),
        ("list[1]", "true"),
        ('["db"].port', "5432"),
        ('["x.y"]', ""),
    ],
)
def test_string_form_of_a_path(escfs, path, text):
    assert escfs("open", ENV, path, "-f", "string").stdout == text + "\n"


def test_detailed_marks_secrets_and_gives_a_trace(escfs):
    db = escfs.values(ENV, "db", "-f", "detailed")["value"]
    assert list(db["password"]) == ["value", "secret", "trace"]
    assert (db["password"]["value"], db["password"]["secret"]) == ("hunter2", True)
    assert list(db["port"]) == ["value", "trace"]
    assert db["port"]["trace"]["def"]["begin"]["line"] == 1


@pytest.mark.parametrize("version", ["", "@", "@latest", "@2", "@stable", ":stable"])
def test_versions(escfs, version):
    escfs.tag(f"{ENV}@stable")
    assert escfs.values(ENV + version, "db.port") == 5432


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["myorg/app/other"], "myorg/app/other does not exist"),
        ([f"{ENV}@nope"], 'no tag "nope"'),
        ([f"{ENV}@9"], "no revision 9"),
        ([f"{ENV}@0"], "invalid version"),
        ([f"{ENV}@{2**32 + 2}"], str(2**32 + 2)),
        ([ENV, "db."], "invalid path"),
        ([ENV, "list[0"], "invalid path"),
    ],
)
def test_failures(escfs, arguments, message):
    assert message in escfs.fails("open", *arguments)
