"""What Pulumi's clients do, or demand, that a server would not guess."""

import json
import urllib.parse

import pytest
import shapes
import yaml
from rest_support import ALL, LIB, ORG, PROD, plain, values

from escfs_harness import define, secret

TYPESCRIPT, GO = "esc-sdk/ts/v0.12.4", "esc-sdk/go/0.12.4"


@pytest.mark.parametrize(
    "flawed",
    [
        {"trace": {"def": {}}},
        {"value": 1},
        {"value": {"a": 1}, "trace": None},
        {"value": 1, "trace": {"def": {"environment": "p/e"}}},
        {"value": 1, "trace": {"def": {}}, "more": 1},
    ],
)
def test_the_checker_refuses_what_go_would(flawed):
    with pytest.raises(AssertionError):
        shapes.check(flawed, shapes.VALUE)


def test_a_property_is_read_after_a_double_slash_with_a_form_for_a_query(rest):
    rest.create(PROD, define(**{"a b": {"c+d": ["x"]}}))
    session = rest.open(PROD).replace("/open/", "/open//")
    query = urllib.parse.urlencode({"property": '["a b"]["c+d"][0]'})
    assert "+" in query
    assert rest.get(f"{session}?{query}")["value"] == "x"


def test_the_status_of_create_and_delete_suits_the_sdk(rest):
    for agent, status in {
        TYPESCRIPT: 200,
        "esc-sdk/ts/0.9.1": 200,
        "esc-sdk/ts/v0.13.0": 204,
        "esc-sdk/ts/0.14.0": 204,
        "esc-sdk/ts/v1.0.0": 204,
        "esc-sdk/go/0.14.0": 200,
        "esc-sdk/": 200,
    }.items():
        rest.as_agent(agent)("POST", ORG, {"project": "app", "name": "prod"}, status)
        rest.as_agent(agent)("DELETE", PROD, status=status)


def test_the_labels_of_a_request_are_ignored(rest):
    rest.create(PROD)
    for kind in ("application/json", "application/x-yaml", "application/x-www-form-urlencoded"):
        client = rest.as_agent("any", **{"Content-Type": kind, "Accept": "image/png"})
        client("PATCH", PROD, "values:\n  a: 1+1%21\n")
        assert client.values(PROD) == {"a": "1+1%21"}
        assert client("GET", PROD).text == "values:\n  a: 1+1%21\n"


def test_null_and_unknown_have_a_value(rest, plugin):
    plugin("exit 1")
    rest.create(PROD)
    found = rest.check(define(a=None, b={"fn::open::plug": {}}))["properties"]
    assert (found["a"]["value"], "unknown" in found["a"]) == (None, False)
    assert (found["b"]["value"], found["b"]["unknown"]) == (None, True)


def test_every_value_has_a_whole_trace(rest, plugin):
    plugin("""echo '{"value": {"deep": [{"er": 1}]}}'""")
    rest.create(LIB, "values:\n  inherited: 1\n")
    parsed = {"fn::fromJSON": '{"a": [1]}'}
    rest.create(PROD, define("lib/base", made={"fn::open::plug": {}}, c="${context}", j=parsed))
    found = rest.get(rest.open(PROD))["properties"]
    assert found["inherited"]["trace"]["def"] == {
        "environment": "lib/base",
        "begin": {"line": 2, "column": 14, "byte": 21},
        "end": {"line": 2, "column": 15, "byte": 22},
    }
    for deepest in (
        found["made"]["value"]["deep"]["value"][0]["value"]["er"],
        found["c"]["value"]["pulumi"]["value"]["user"]["value"]["login"],
        found["j"]["value"]["a"]["value"][0],
    ):
        assert deepest["trace"]["def"]["environment"] == "app/prod"


def test_go_is_not_told_of_a_retraction(rest):
    rest.create(PROD, define(a=1), define(a=2))
    rest("POST", PROD + "/versions/2/retract", {"reason": "leaked"})
    assert rest.get(PROD + "/versions")[1]["retracted"]["reason"] == "leaked"
    assert "retracted" not in rest.as_agent(GO).get(PROD + "/versions")[1]


def test_diagnostics_are_absent_when_there_are_none(rest):
    rest.create(PROD)
    assert rest("PATCH", PROD, define(a=1)).json() == {}
    assert "diagnostics" not in rest.check(define(a=1))
    (warning,) = rest("PATCH", PROD, "values: {}\nnotes: {}\n").json()["diagnostics"]
    assert warning["severity"] == "warning"


def test_listings_have_the_members_that_the_sdks_require(rest):
    rest.create(PROD)
    assert {"created", "modified"} < rest.get(ORG)["environments"][0].keys()
    rest("POST", PROD + "/tags", {"name": "team", "value": "a"})
    assert {"editorLogin", "editorName"} < rest.get(PROD + "/tags")["tags"]["team"].keys()
    rest("DELETE", PROD + "/tags/team")
    assert rest.get(PROD + "/tags") == {"tags": {}, "nextToken": "0"}


def test_exprs_mirror_the_definition(rest):
    definition = define(a={"b": [7, {"fn::join": ["-", ["x", "y"]]}]}, s=secret("hunter2"))
    rest.create(PROD)
    exprs = rest.check(definition)["exprs"]
    number, call = exprs["a"]["object"]["b"]["list"]
    assert (number["literal"], call["builtin"]["name"]) == (7, "fn::join")
    where = call["builtin"]["arg"]["list"][1]["list"][1]["range"]
    assert where["environment"] == "<yaml>"
    assert definition[where["begin"]["byte"] : where["end"]["byte"]] == '"y"'
    assert exprs["s"]["builtin"]["arg"].keys() == {"range"}


def test_a_literal_is_json_however_it_is_spelled(rest):
    rest.create(PROD)
    checked = rest.check("values:\n  a: [0x10, True, +1e3, .5, 1_000, ~, $$5, 2020-01-02, {}]\n")
    literals = [it.get("literal", it.get("object")) for it in checked["exprs"]["a"]["list"]]
    assert literals == values(checked)["a"]
    assert literals[:4] == [16, True, 1000, 0.5]


def test_a_reference_has_only_its_range(rest):
    rest.create(PROD)
    exprs = rest.check(define(a=1, whole="${a}", part="x${a}"))["exprs"]
    assert exprs["whole"].keys() == exprs["part"].keys() == {"range"}
    assert rest.get(rest.open(PROD)) == {}


def test_typescript_is_never_sent_a_definition_that_is_json(rest):
    rest.create(PROD, define(a=1))
    assert rest("GET", PROD).text == define(a=1)
    text = rest.as_agent(TYPESCRIPT)("GET", PROD).text
    with pytest.raises(json.JSONDecodeError):
        json.loads(text)
    assert yaml.safe_load(text) == {"values": {"a": 1}}


def test_a_key_called_value_is_like_any_other(rest):
    rest.create(PROD, define(a={"value": 1, "trace": 2}))
    assert rest.values(PROD) == {"a": {"value": 1, "trace": 2}}


def test_overlapping_routes(rest):
    rest.create(PROD, define(a=1))
    rest("POST", PROD + "/versions/tags", {"name": "decrypt", "revision": 1})
    assert rest.get(PROD + "/versions/tags/decrypt")["revision"] == 1
    assert len(rest.get(PROD + "/versions/tags")["tags"]) == 2
    assert "approvals" in rest.refusal("GET", PROD + "/open/request")
    rest.create(ORG + "/yaml/check", define(a="saved"))
    assert rest.values(ORG + "/yaml", body=define(a="unsaved")) == {"a": "unsaved"}
    assert rest.values(ORG + "/yaml/check") == {"a": "saved"}


def test_what_the_sdks_own_suite_expects(rest):
    rest.create(PROD, define(a=1), define(a=2))
    assert len(rest.get(PROD + "/versions")) == 3
    rest("POST", PROD + "/versions/tags", {"name": "testTag", "revision": 2})
    tags = rest.get(PROD + "/versions/tags")["tags"]
    assert [(it["name"], it["revision"]) for it in tags] == [("latest", 3), ("testTag", 2)]
    (found,) = rest.diagnostics("POST", ORG + "/yaml/check", define(a="${bad_ref}"))
    assert found["summary"] == 'unknown property "bad_ref"'


def test_a_failed_open_has_no_code(rest):
    rest.create(LIB)
    rest.create(PROD, define("lib/base"))
    rest("DELETE", LIB)
    body = rest("POST", PROD + "/open", status=400).json()
    assert body.keys() == {"diagnostics"}
    assert body["diagnostics"][0]["range"]["environment"] == "app/prod"


def test_a_diagnostic_marks_the_bytes_that_were_sent(rest):
    rest.create(PROD)
    text = "\ufeffvalues:\r\n  é: ${nothing}\r\n  b: ${nowhere}\r\n".encode()
    for method, path in (("PATCH", PROD), ("POST", ORG + "/yaml/open")):
        ranges = [it["range"] for it in rest.diagnostics(method, path, text)]
        marked = [text[it["begin"]["byte"] : it["end"]["byte"]] for it in ranges]
        assert marked == [b"${nothing}", b"${nowhere}"]


def test_numbers_keep_their_text(rest):
    numbers = '{"fn::fromJSON": "[123456789012345678901234567890, 0.10, 1E400]"}'
    rest.create(PROD, f"values:\n  n: {numbers}\n")
    found = values(json.loads(rest("GET", rest.open(PROD)).text, parse_int=str, parse_float=str))
    assert found == {"n": ["123456789012345678901234567890", "0.10", "1E400"]}


def test_secrecy_is_marked_as_upstream_marks_it(rest):
    rest.create(PROD, define(db={"pw": secret("x")}, j={"fn::fromJSON": secret('{"a": 1}')}))
    session = rest.open(PROD)
    db = rest.get(session + "?property=db")
    assert ("secret" in db, db["value"]["pw"]["secret"], plain(db)) == (False, True, {"pw": "x"})
    assert rest.get(session + "?property=j.a")["secret"]


def pages(rest, target, next_query):
    """Every page, up to the one for which next_query() gives nothing."""
    found = [rest.get(target)]
    while query := next_query(found[-1]):
        found.append(rest.get(f"{target.split('&')[0]}&{urllib.parse.urlencode(query)}"))
        assert len(found) < 10
    return found


def continuation(member):
    return lambda page: member in page and {"continuationToken": page[member]}


def test_environments_are_paged(rest):
    names = ["myorg/a-b/x", "myorg/a/x", "myorg/a/y", "myorg/b/x", "other/a/x"]
    for name in names:
        rest.create(f"{ALL}/{name}")

    def listed(target):
        found = pages(rest, target, continuation("nextToken"))
        spell = "{organization}/{project}/{name}".format
        return [[spell(**it) for it in page["environments"]] for page in found]

    assert listed(ALL + "?maxResults=2") == [names[:2], names[2:4], names[4:]]
    assert listed(ORG + "?maxResults=2") == [names[:2], names[2:4]]
    assert listed(ALL + "?organization=other") == [names[4:]]
    rest("GET", ALL + "/nobody", status=404)


def test_revisions_and_their_tags_end_with_an_empty_page(rest):
    rest.create(PROD, define(a=1), define(a=2))
    found = pages(
        rest, PROD + "/versions?count=2&before=0", lambda it: it and {"before": it[-1]["number"]}
    )
    assert [[it["number"] for it in page] for page in found] == [[3, 2], [1], []]
    assert [it["number"] for it in rest.get(PROD + "/versions?before=3&count=1")] == [2]

    for name in ("z", "a"):
        rest("POST", PROD + "/versions/tags", {"name": name, "revision": 2})
    found = pages(
        rest,
        PROD + "/versions/tags?count=2&after=",
        lambda it: it["tags"] and {"after": it["tags"][-1]["name"]},
    )
    assert [[it["name"] for it in page["tags"]] for page in found] == [["a", "latest"], ["z"], []]
    assert [it["name"] for it in rest.get(PROD + "/versions/2/tags")["tags"]] == ["a", "z"]


def test_environment_tags_end_with_the_token_0(rest):
    rest.create(PROD)
    for name in ("b/c", "0", "a"):
        rest("POST", PROD + "/tags", {"name": name, "value": "x"})
    found = pages(
        rest,
        PROD + "/tags?count=1&after=",
        lambda it: it["nextToken"] != "0" and {"after": it["nextToken"]},
    )
    assert [list(page["tags"]) for page in found] == [["0"], ["a"], ["b/c"]]
    assert rest.get(PROD + "/tags/b%2Fc")["name"] == "b/c"


def test_referrers_end_with_no_token(rest):
    rest.create(LIB, define(a=1), define(a=2))
    for name, pin in (("a", ""), ("b", ""), ("c", "@2")):
        rest.create(f"{ORG}/app/{name}", define("lib/base" + pin))

    def names(page):
        found = page["referrers"].items()
        return {pin: [it["environment"]["name"] for it in each] for pin, each in found}

    found = pages(rest, LIB + "/referrers?count=1", continuation("continuationToken"))
    assert list(map(names, found)) == [{"latest": ["a"]}, {"latest": ["b"]}, {"2": ["c"]}]
    assert names(rest.get(LIB + "/versions/3/referrers")) == {"latest": ["a", "b"]}
    rest("PATCH", ORG + "/app/c", define())
    assert names(rest.get(LIB + "/referrers")) == {"latest": ["a", "b"]}
    assert names(rest.get(LIB + "/referrers?allRevisions=true"))["2"] == ["c"]
