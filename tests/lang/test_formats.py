"""The writers, property paths, patterns, and the functions that the corpus does not have."""

import pytest
from language_driver import Refused, define, error, report, run, succeed, values


def test_yaml_of_the_command_line():
    text = define(
        b=[1, {"k": [True], "l": None}, [], ["x"]],
        a10="line\n\nbreak\n",
        a2={"yes": "", "date": "2001-12-14", "ip": "10.0.0.1", "pair": "a: b", "it": "'s"},
        B="one\ntwo",
    )
    assert run("yaml", text).decode().splitlines() == [
        "B: |-",
        "   one",
        "   two",
        "a2:",
        '   date: "2001-12-14"',
        "   ip: 10.0.0.1",
        "   it: '''s'",
        "   pair: 'a: b'",
        '   "yes": ""',
        "a10: |",
        "   line",
        "",
        "   break",
        "b:",
        "   - 1",
        "   - k:",
        "      - true",
        "     l: null",
        "   - []",
        "   - - x",
    ]


def test_json_with_an_indent():
    expected = '{\n  "a": [\n    1,\n    {}\n  ],\n  "b": "\\u003c"\n}'
    assert run("json", define(b="<", a=[1, {}])).decode() == expected


def test_to_yaml():
    value = {"a2": {"fn::secret": "x"}, "a10": [{"fn::fromBase64": "/w=="}]}
    result = succeed(define(v={"fn::toYAML": value}))
    assert result["values"]["v"] == "a10:\n  - !!binary /w==\na2: x\n"
    assert result["secrets"] == ["/v"]


def test_url_encode():
    result = succeed(define(v={"fn::urlEncode": {"fn::secret": "aZ0-._~ /@:%+é\0"}}))
    assert result["values"]["v"] == "aZ0-._~%20%2F%40%3A%25%2B%C3%A9%00"
    assert result["secrets"] == ["/v"]
    assert "wrong type" in error(define(v={"fn::urlEncode": 1}))


def test_string_form_knows_unicode_15():
    text = define(v={"fn::toString": ["\U0001fae8\U0001fae9\u00ad"]})
    assert values(text)["v"] == '"\U0001fae8\\U0001fae9\\u00ad"'


PATHS = define(a={"b c": ["x"], 'q"}.': "x", "0": "x", "*": "x", "aws:region": "x", "": "x"})


@pytest.mark.parametrize(
    "path", ["a.b c[0]", '["a"]["q\\"}."]', "a.0", "a[*]", "a.aws:region", 'a.["0"]', 'a[""]']
)
def test_property_path(path):
    assert run("string", PATHS, f"--at={path}") == b"x"


@pytest.mark.parametrize("path", [".a", "a.", "a..b", "a[", "a[x]", 'a["x]', "a[-1]", "a[1"])
def test_invalid_property_path(path):
    with pytest.raises(Refused, match="invalid path"):
        run("string", PATHS, f"--at={path}")


@pytest.mark.parametrize("path", ["b", "a[0]", "a.b c.0", "a.b c[1]", "a.0.x"])
def test_property_path_to_nothing(path):
    with pytest.raises(Refused, match="nothing is there"):
        run("string", PATHS, f"--at={path}")


def match(pattern, value):
    return define(v={"fn::validate": {"schema": {"pattern": pattern}, "value": value}})


@pytest.mark.parametrize(
    "pattern, good, bad",
    [
        (r"^a$", "a", "a\n"),
        (r"(?m)^a$", "b\na\n", "ba"),
        (r"^\d\w$", "1a", "١é"),
        (r"^\s[\s]$", " \t", "\v "),
        (r"^\S[\S]\v$", "\v\v\v", "\v\v\n"),
        (r"^[\w-.]+$", "a-.", "a/"),
        (r"^[]a[:digit:]]+$", "]a1", "b"),
        (r"^[:a]$", ":", "b"),
        (r"^a{,2}$", "a{,2}", "aa"),
        (r"^(?P<n>a)(?i:b){2}?$", "aBb", "Abb"),
        (r"^\p{Greek}\pL\x41\x{e9}\101\Q.*\E$", "αbAéA.*", "αbAéAxx"),
        (r"^.$", {"fn::fromBase64": "/w=="}, "\n"),
    ],
)
def test_pattern_means_what_it_does_in_re2(pattern, good, bad):
    assert report(match(pattern, good))["errors"] == []
    assert "does not match" in error(match(pattern, bad))


@pytest.mark.parametrize(
    "pattern",
    r"(?=a) (?<!a) (a)\1 (?>a) a*+ a** a{1001} \Z \h (*UCP) (?x)a (?R) ( [a \ \xZ".split(),
)
def test_pattern_outside_re2_is_refused(pattern):
    assert "invalid schema: pattern" in error(match(pattern, "a"))


@pytest.mark.parametrize(
    "text, valid",
    [
        ("2001-12-14", True),
        ("2001-1-4t21:59:43.10-05:00", True),
        ("2001-12-14T21:59:43Z", True),
        ("2001-12-14 21:59:43.10", True),
        ("2001-02-30", False),
        ("2001-12-14x", False),
        ("soon", False),
    ],
)
def test_timestamp_tag(text, valid):
    assert (report(f"values:\n  v: !!timestamp {text}")["errors"] == []) == valid
