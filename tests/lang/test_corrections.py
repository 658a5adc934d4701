"""Where the reference implementation is wrong, so that the corpus has no result to compare with."""

import pytest
from language_driver import Number, define, error, lines, report, run, succeed, values

SECRET = {"fn::secret": "hunter2"}


def validate(schema, value):
    return {"fn::validate": {"schema": schema, "value": value}}


def test_every_piece_of_a_split_secret_is_secret():
    result = succeed(define(parts={"fn::split": ["t", SECRET]}, first="${parts[0]}"))
    assert result["values"]["first"] == "hun"
    assert result["secrets"] == ["/first", "/parts/0", "/parts/1"]


@pytest.mark.parametrize(
    "failing",
    [
        validate({"const": "${s}"}, "other"),
        validate({"enum": ["a", "${s}"]}, "other"),
        validate({"pattern": "${s}"}, "other"),
        validate({"required": ["${s}"]}, {}),
        validate({"$ref": "#/$defs/${s}"}, 1),
        validate({"const": "other"}, "${s}"),
        validate({"additionalProperties": False}, {"fn::fromJSON": '{"${s}": 1}'}),
        {"fn::fromJSON": "${s}"},
        {"fn::fromBase64": "${s}"},
    ],
)
def test_messages_quote_no_secret(failing):
    result = report(define(s=SECRET, v=failing))
    assert result["errors"]
    assert "hunt" not in result["text"]


def test_string_form_has_inherited_keys_and_their_secrecy():
    result = succeed(
        b"imports: [p/a]\n" + define(o={"own": 1}, text="<${o}>"),
        imports={"p/a": define(o={"key": SECRET})},
    )
    assert result["values"]["text"] == '<"key"="hunter2","own"="1">'
    assert "/text" in result["secrets"]


@pytest.mark.parametrize("call", [{"fn::final": "${o}"}, validate(True, "${o}")])
def test_final_and_validate_keep_inherited_keys(call):
    result = values(
        b"imports: [p/a]\n" + define(o={"own": "x"}, v=call),
        imports={"p/a": define(o={"of-argument": "y"}, v={"of-base": "z"})},
    )
    assert result["v"] == {"own": "x", "of-argument": "y", "of-base": "z"}


def test_path_into_an_overridden_final_reads_the_final():
    result = succeed(
        b"imports: [p/a]\n" + define(k={"a": "rejected"}, r="${k.a}"),
        imports={"p/a": define(k={"fn::final": {"a": "kept"}})},
    )
    assert result["values"] == {"k": {"a": "kept"}, "r": "kept"}
    assert lines(result["warnings"]) == {("env.yaml", 3)}


def test_sealing_keeps_the_value_of_dollars():
    plain = define(s={"fn::secret": "a$$b $${x} $"})
    sealed = run("seal", plain)
    assert values(plain) == values(sealed) == values(run("unseal", sealed)) == {"s": "a$b ${x} $"}


@pytest.mark.parametrize("path", ["environments", "environments.p", "environments.p[0]"])
def test_environments_needs_a_whole_name(path):
    assert "PROJECT.NAME" in error(define(v="${%s}" % path))


@pytest.mark.parametrize("text", [".inf", "-.Inf", "+.INF", ".nan", ".NaN"])
def test_infinity_and_nan_are_errors(text):
    assert "infinity" in error(f"values: {{v: {text}}}")


@pytest.mark.parametrize("text", ["1 2", "01", "{} x", "truefalse"])
def test_text_after_json_is_an_error(text):
    assert "after the value" in error(define(v={"fn::fromJSON": text}))


@pytest.mark.parametrize(
    "call",
    [
        "fn::open: {provider: test, inputs: {}, inputs: {}}",
        "fn::rotate::swap: {inputs: {}, inputs: {}}",
        "fn::validate: {schema: true, value: 1, value: 2}",
    ],
)
def test_duplicate_argument_is_an_error(call):
    assert "duplicate key" in error(f"values: {{v: {{{call}}}}}")


@pytest.mark.parametrize(
    "text, warned",
    [
        ("values: {a: x}\n---\nvalues: {b: y}\n", {3}),
        ("values: {a: x}\n---\n[broken: ]]\n", {3}),
        ("values: {a: x}\n---\n# nothing\n", set()),
        ("values: {b: y}\nValues: {a: x}\n", {2}),
    ],
)
def test_ignored_input_is_warned_of(text, warned):
    result = succeed(text)
    assert result["values"] == {"a": "x"}
    assert {line for _, line in lines(result["warnings"])} == warned


def test_only_ascii_space_ends_a_name():
    assert values("values: {à: x, Å: y, r: '${à}${Å}'}")["r"] == "xy"


@pytest.mark.parametrize(
    "schema, good, bad",
    [
        ({"properties": {"a": True}, "additionalProperties": False}, {"a": 1}, {"b": 1}),
        ({"prefixItems": [True], "items": False}, [1], [1, 2]),
        ({"uniqueItems": True}, [1, "1", [1], {"a": 1}, {"a": 2}], [{"a": [1]}, 2, {"a": [1]}]),
        ({"const": None}, None, 0),
        ({"multipleOf": 0.1}, 1.3, 1.35),
        ({"required": ["a"], "rotateOnly": ["a"]}, {"a": 1}, {}),
    ],
)
def test_schema_keywords_are_enforced(schema, good, bad):
    result = values(define(v=validate(schema, good), expected=good))
    assert result["v"] == result["expected"]
    assert "schema violation" in error(define(v=validate(schema, bad)))


def test_false_schema_stops_a_provider():
    result = report(define(v={"fn::open::schema": {"never": 1}}))
    assert result["errors"] and result["log"] == []


@pytest.mark.parametrize(
    "text, message",
    [
        (define(v={"fn::open::test": "text"}), "where an object is expected"),
        ("values: {a: &k x, o: {*k : 1}}", "aliases"),
        (define(v=validate({"multipleOf": 0}, 1)), "other than zero"),
        (
            define(v=validate({"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/a"}}}, 1)),
            "loop",
        ),
    ],
)
def test_what_crashes_the_reference_is_a_diagnostic(text, message):
    assert message in error(text)


def test_index_into_an_unknown_array_is_unknown():
    result = succeed(define(p={"fn::open::schema": {}}, v="${p.array[3].x}"), mode="check")
    assert "/v" in result["unknowns"]


def test_failed_values_merge():
    result = report(
        b"imports: [p/a, p/absent, p/a]\n" + define(o={"k": {"x": 1}}, r="${o.other}"),
        imports={"p/a": define(o="${nope}")},
    )
    assert lines(result["errors"]) == {("env.yaml", 1), ("p/a.yaml", 2)}


def test_diamonds_take_linear_work():
    def layer(n):
        return (f"imports: [p/a{n - 1}, p/b{n - 1}]\n" if n else "") + f"values: {{o: {{k{n}: 1}}}}"

    imports = {f"p/{side}{n}": layer(n) for n in range(100) for side in "ab"}
    result = succeed(layer(100), imports=imports)
    assert result["values"] == {"o": {f"k{n}": Number("1") for n in range(101)}}
    assert len(result["log"]) == 2 + 4 * 99


def test_json_of_an_object_over_an_unknown_is_unknown():
    result = succeed(
        b"imports: [p/a]\n" + define(o={"own": 1}, text={"fn::toJSON": "${o}"}),
        imports={"p/a": define(o={"fn::open::test": {}})},
        mode="check",
    )
    assert result["unknowns"] == ["/text"]


def test_path_through_a_ref_in_an_output_schema_is_unknown():
    result = succeed(define(p={"fn::open::schema": {}}, v="${p.ref.baz}"), mode="check")
    assert "/v" in result["unknowns"]
