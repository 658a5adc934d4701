"""Seeded random inputs, compared with Python's own libraries and with simple models."""

import json
import random
import struct
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from language_driver import Number, Refused, define, lines, read_json, report, run, values

PIECES = [*" \t\n\r\0\x7f\x85\u2028\ufeff'\"\\#:,-?[]{}&*!|>%@`$.0189abexyé😀", "null", "---", ": "]


@pytest.fixture(params=range(5))
def rng(request):
    return random.Random(request.param)


def text(rng):
    pieces = rng.choice([PIECES, "ab \n", "01_.e-+xob:"])
    return "".join(rng.choices(pieces, k=rng.choice([0, 1, 2, 3, 5, 8, 200])))


def value(rng, depth=4, key=text):
    kind = rng.randrange(6 if depth else 3)
    if kind < 3:
        return text(rng) if kind else rng.choice([None, True, False, -7, 1.5])
    children = [value(rng, depth - 1, key) for _ in range(rng.randrange(4))]
    return children if kind == 3 else {key(rng): child for child in children}


def from_json(data):
    return {"fn::fromJSON": json.dumps(data).replace("$", "$$")}


def canonical(data):
    return read_json(json.dumps(data))


def test_json_and_yaml_read_back(rng):
    data = [value(rng) for _ in range(300)]
    definition = define(values={"v": from_json(data)})
    assert read_json(run("json", definition)) == canonical({"values": {"v": data}})
    assert values(run("yaml", definition).replace(b"$", b"$$")) == canonical({"v": data})


def quote(string):
    letters = dict(zip('"\\\t\n\r', '"\\tnr'))

    def escape(c):
        if c in letters:
            return "\\" + letters[c]
        return c if c.isprintable() else ("\\x%02x" if c < "\x80" else "\\u%04x") % ord(c)

    return '"' + "".join(map(escape, string)) + '"'


def string_form(data):
    if isinstance(data, list):
        return ",".join(quote(string_form(item)) for item in data)
    if isinstance(data, dict):
        return ",".join(quote(k) + "=" + quote(string_form(data[k])) for k in sorted(data))
    return "" if data is None else data if isinstance(data, str) else json.dumps(data)


def test_string_form(rng):
    data = [value(rng) for _ in range(100)]
    assert run("string", define(v=from_json(data)), "--at=v").decode() == string_form(data)


def test_float_text_is_the_shortest(rng):
    doubles = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(1000)]
    doubles += [2.0**n for n in range(-1074, 1024)]
    doubles += [round(rng.uniform(-1e7, 1e7), 3) / 10 ** rng.randrange(12) for _ in range(1000)]
    doubles = [each for each in doubles if each - each == 0]
    results = values("values: {v: [%s]}" % ", ".join("%.17e" % each for each in doubles))["v"]
    for double, result in zip(doubles, results, strict=True):
        shortest = Decimal(repr(double))
        assert Decimal(result.text) == shortest
        assert ("e" not in result.text) == (-4 <= shortest.adjusted() <= 5)


def test_arithmetic_is_exact(rng):
    def number():
        fraction = rng.choice(["", ".0", ".5", ".25", ".050"])
        exponent = rng.choice(["", "e1", "E-1", "e+2", "e-30"])
        return f"{rng.choice(['', '-'])}{rng.choice([0, 1, 2, 5, 10, 150])}{fraction}{exponent}"

    rules = {
        "minimum": lambda a, b: a >= b,
        "exclusiveMaximum": lambda a, b: a < b,
        "multipleOf": lambda a, b: b != 0 and a % b == 0,
    }
    calls, failing = {}, set()
    for line in range(2, 101):
        keyword, a, b = rng.choice(list(rules)), number(), number()
        schema = {keyword: {"fn::fromJSON": b}}
        calls[f"k{line}"] = {"fn::validate": {"schema": schema, "value": {"fn::fromJSON": a}}}
        if not rules[keyword](Fraction(a), Fraction(b)):
            failing.add(("env.yaml", line))
    assert lines(report(define(**calls))["errors"]) == failing


class Sealed(dict):
    pass


def merge(top, base):
    if not isinstance(top, dict) or isinstance(top, Sealed):
        return top
    if not isinstance(base, dict):
        return Sealed(top)
    merged = {key: merge(top[key], base[key]) if key in base else top[key] for key in top}
    return type(base)({**base, **merged})


def test_imports_merge_in_order(rng):
    def tree(depth):
        if not depth or rng.random() < 0.15:
            return rng.choice([None, Number(str(rng.randrange(1000)))])
        return {key: tree(depth - 1) for key in rng.sample("abc", rng.randrange(4))}

    imports, results = {}, {}
    for n in range(30):
        names = rng.choices(list(imports), k=rng.randrange(6)) if imports else []
        own, result = {key: tree(3) for key in "wxyz" if rng.random() < 0.5}, {}
        for layer in [*map(results.get, names), own]:
            result = merge(layer, result)
        results[f"p/e{n}"] = result
        document = {"imports": names, "values": own}
        imports[f"p/e{n}"] = json.dumps(document, default=lambda number: int(number.text))
    root = {
        "imports": [{name: {"merge": False}} for name in imports],
        "values": {"v": "${imports}"},
    }
    assert values(json.dumps(root), imports=imports)["v"] == results


def test_any_secret_survives_sealing(rng):
    secrets = ["four" + text(rng) for _ in range(200)]
    calls = [{"fn::secret": "S%d" % n} for n in range(len(secrets))]
    definition = define(v=calls).decode()
    for n, secret in enumerate(secrets):
        escaped = "".join("\\U%08x" % ord(c) for c in secret.replace("$", "$$"))
        definition = definition.replace('"S%d"' % n, f'"{escaped}"')
    sealed = run("seal", definition.encode())
    assert values(sealed) == values(run("unseal", sealed)) == {"v": secrets}


def test_damaged_definitions_get_an_answer(rng):
    originals = sorted(Path(__file__).parent.glob("cases/extra/*/env.yaml"))
    for path in rng.sample(originals, 25):
        damaged = bytearray(path.read_bytes())
        for _ in range(rng.randrange(1, 4)):
            at = rng.randrange(len(damaged) + 1)
            damaged[slice(at, at + rng.randrange(3))] = rng.choice(PIECES).encode()
        before = report(bytes(damaged))
        try:
            after = report(run("seal", bytes(damaged)))
        except Refused as refusal:
            assert before["errors"] or before["warnings"] or "too short" in str(refusal)
        else:
            assert (after["values"], after["secrets"]) == (before["values"], before["secrets"])
