"""When providers are called, and what an unknown value waits for."""

import pytest
from language_driver import Refused, define, report, succeed

TEST = {"fn::open::test": {"k": "x"}}
BENCH = {"fn::open::bench": {}}


def calls(result):
    return [entry for entry in result["log"] if not entry.startswith("load")]


def test_equal_calls_in_one_environment_run_once():
    result = succeed(b"imports: [p/a]\n" + define(a=TEST, b=TEST), imports={"p/a": define(c=TEST)})
    # Independent calls run together, so they have no order.
    assert sorted(calls(result)) == ["open app/root test", "open p/a test"]


def test_inputs_that_print_alike_are_different_calls():
    inputs = ["1", 1, {"fn::secret": "1"}, {"fn::fromBase64": "/w=="}, {"fn::fromBase64": "/g=="}]
    result = succeed(define(v=[{"fn::open::test": {"k": each}} for each in inputs]))
    assert len(calls(result)) == len(inputs)


def test_later_rounds_repeat_no_load_or_call():
    text = define(a=BENCH, b={"fn::open::test": {"k": "${a}"}}, c=["${environments.p.a}"] * 2)
    result = succeed(text, imports={"p/a": "{}"})
    assert result["values"]["b"] == {"k": "0s"}
    assert result["log"] == ["load app/root p/a", "open app/root bench", "open app/root test"]


def test_check_mode_calls_nothing():
    assert calls(succeed(define(a=TEST), mode="check")) == []


def test_each_value_waits_for_just_its_own_calls():
    text = define(
        a=TEST,
        b=BENCH,
        both=["${a.k}-${b}", "${a}"],
        later={"fn::open::error": {"why": "${b}"}},
        checked={"fn::validate": {"schema": "${a}", "value": 1}},
        static="x",
    )
    result = succeed(text, mode="once")
    assert calls(result) == ["ask app/root test", "ask app/root bench"]
    assert {key: sorted(names) for key, names in result["waits"].items()} == {
        "a": ["test"],
        "b": ["bench"],
        "both": ["bench", "test"],
        "later": ["bench"],
        "checked": ["test"],
        "static": [],
    }


def test_object_over_a_pending_call_shows_its_own_keys():
    text = b"imports: [p/a]\n" + define(o={"own": "x"}, own="${o.own}", other="${o.k}")
    result = succeed(text, mode="once", imports={"p/a": define(o=TEST)})
    assert result["values"]["own"] == "x"
    assert result["waits"] == {"o": ["test"], "own": [], "other": ["test"]}


FINAL = {"k": {"fn::final": "kept"}}


@pytest.mark.parametrize(
    "imports",
    [
        {"p/a": define(o={"fn::validate": {"schema": True, "value": {**FINAL, "p": TEST}}})},
        {"p/a": b"imports: [p/b]\n" + define(o={"fn::open::test": {}}), "p/b": define(o=FINAL)},
    ],
)
def test_override_is_not_served_while_its_base_may_turn_out_final(imports):
    text = b"imports: [p/a]\n" + define(o={"k": "rejected"}, r="${o.k}")
    assert succeed(text, mode="once", imports=imports)["waits"]["r"] == ["test"]
    assert succeed(text, imports=imports)["values"]["r"] == "kept"


def test_dependants_of_a_failed_call_wait_for_it():
    result = report(define(a={"fn::open::error": {"why": "no"}}, b="${a.x}", c=BENCH))
    assert result["waits"] == {"a": ["error"], "b": ["error"], "c": []}
    assert result["values"]["c"] == "0s"


def test_equal_rotators_each_rotate():
    rotator = {"fn::rotate::echo": {"inputs": {"next": "x"}}}
    result = succeed(define(a=rotator, b=rotator), mode="rotate")
    assert calls(result).count("rotate app/root echo") == 2


def test_rotate_path_must_name_a_rotator():
    with pytest.raises(Refused, match='no fn::rotate at "b"'):
        report(define(a={"fn::rotate::swap": {"inputs": {}}}), "--path=b", mode="rotate")


def test_nested_rotate_only_input_is_skipped_on_open():
    inputs = {"login": {"admin": "${environments.p.admin}"}, "next": {}}
    text = define(r={"fn::rotate::keep": {"inputs": inputs}})
    assert succeed(text)["log"] == ["open app/root keep"]
    assert "p/admin" in report(text, mode="check")["errors"][0]["summary"]
