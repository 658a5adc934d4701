"""Each limit admits what is within it and refuses, by name, what is past it."""

import pytest
from language_driver import Refused, define, error, report, run, succeed, values

MIB = 1024 * 1024


def validate(schema, value):
    return define(v={"fn::validate": {"schema": schema, "value": value}})


def nested(depth, inner=""):
    return "[" * depth + inner + "]" * depth


def doubling(first, double, times):
    return define(**{f"v{n}": double("${v%d}" % (n - 1)) if n else first for n in range(times)})


def test_definition_size():
    text = b"values: {}\n#"
    assert values(text.ljust(16 * MIB, b"x")) == {}
    assert "16 MiB" in error(text.ljust(16 * MIB + 1, b"x"))


def test_yaml_nesting():
    assert succeed("values: {v: %s}" % nested(254))
    assert "256 levels" in error("values: {v: %s}" % nested(255))
    assert "256 levels" in error("values: {v: %s}" % ("[" * MIB))


def test_json_nesting():
    assert succeed(define(v={"fn::fromJSON": nested(256)}))
    assert "256 levels" in error(define(v={"fn::fromJSON": nested(257)}))


def test_depth_built_by_references():
    assert "512 levels" in error(doubling(1, lambda previous: [previous], 600))


def import_chain(depth, last="{}"):
    step = "values: {v: '${environments.p.e%d.v}'}"
    return {f"p/e{n}": step % (n + 1) if n < depth else last for n in range(1, depth + 1)}


def test_import_depth():
    root = "values: {v: '${environments.p.e1.v}'}"
    assert values(root, imports=import_chain(256, "values: {v: x}")) == {"v": "x"}
    assert "256 levels" in error(root, imports=import_chain(257))


def test_every_depth_at_once_fits_the_stack():
    schema = {"$ref": "#/$defs/a", "$defs": {"a": {"anyOf": [{"items": {"$ref": "#/$defs/a"}}]}}}
    last = (
        define(
            deep={"fn::fromJSON": nested(256)},
            deeper={"fn::fromJSON": '{"items":' * 255 + "true" + "}" * 255},
            a={"fn::validate": {"schema": "${deeper}", "value": "${deep}"}},
            b={"fn::validate": {"schema": schema, "value": "${deep}"}},
            c={"fn::toYAML": "${deep}"},
            v="x",
        )
        + ("  d: %s\n" % nested(254, "'${deep}'")).encode()
    )
    root = "values: {v: '${environments.p.e1.v}'}"
    assert values(root, imports=import_chain(256, last)) == {"v": "x"}


def test_reference_chain_of_any_length():
    length = 200_000
    text = "values:\n" + "".join("  k%06d: ${k%06d}\n" % (n, n + 1) for n in range(length))
    assert run("string", text + "  k%06d: end\n" % length, "--at=k000000") == b"end"
    with pytest.raises(Refused, match="reference cycle"):
        run("string", text + "  k%06d: ${k000000}\n" % length)


@pytest.mark.parametrize(
    "first, double",
    [
        ("x", lambda v: [v, v]),
        ("x", lambda v: {"a": v, "b": v}),
        ("x" * 1000, lambda v: v + v),
        (["x" * 1000], lambda v: {"fn::concat": [v, v]}),
    ],
    ids=["arrays", "objects", "strings", "concat"],
)
def test_references_that_double(first, double):
    with pytest.raises(Refused, match="512 MiB"):
        run("json", doubling(first, double, 100))


def test_quotes_that_double():
    with pytest.raises(Refused, match="512 MiB"):
        run("json", "values: {v: {fn::toString: %s}}" % nested(100))


def test_functions_that_read_one_large_value_again_and_again():
    calls = {f"k{n}": {"fn::split": [",", "${large}"]} for n in range(2000)}
    with pytest.raises(Refused, match="MiB is the limit"):
        run("json", define(large="x" * MIB, **calls))


def test_provider_reply():
    def reply(count):
        return define(large="x" * MIB, v={"fn::open::test": {"items": ["${large}"] * count}})

    assert len(run("string", reply(15), "--at=v.items[14]")) == MIB
    with pytest.raises(Refused, match="16 MiB"):
        run("string", reply(16))


def test_pattern_that_backtracks():
    assert "does not match" in error(validate({"pattern": "^(a|aa)+$"}, "a" * 100 + "b"))
    name = "checkoutserviceproductionuseast1_"
    assert "does not match" in error(validate({"pattern": "^([a-z0-9]+-?)+$"}, name))
    assert "missing" in error(
        validate({"pattern": "^([a-z0-9]+-?)+$|_$"}, name) + b"  other: ${missing}\n"
    )
    assert "steps is the limit" in error(validate({"pattern": "[ab]*[cd]"}, "a" * MIB))


def test_alternatives_that_double():
    definitions = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(60)}
    schema = {"$ref": "#/$defs/d0", "$defs": {**definitions, "d60": False}}
    assert "steps is the limit" in error(validate(schema, 1))


def test_huge_exponents_are_exact():
    def check(schema, number):
        schema, number = {"fn::fromJSON": schema}, {"fn::fromJSON": number}
        return not report(validate(schema, number))["errors"]

    assert check('{"multipleOf": 1024e-999999999}', "3e999999999")
    assert not check('{"multipleOf": 7}', "1e999999999")
    assert not check('{"maximum": 1e400}', "1.0000000000000000000000001e400")


def test_many_keys_imports_and_errors_take_linear_time():
    count = 100_000
    entries = ", ".join("k%d: '${k%dx}', s%d: {fn::secret: x}" % (n, n, n) for n in range(count))
    with pytest.raises(Refused, match="unknown key"):
        run("json", "values: {%s}" % entries)

    imports = {f"p/e{n}": f"values: {{k{n}: x}}" for n in range(8000)}
    assert len(values("imports: [%s]" % ", ".join(imports), imports=imports)) == 8000
