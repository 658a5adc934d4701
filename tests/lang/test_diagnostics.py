"""What diagnostics say, and what they must never say."""

import pytest
from language_driver import Refused, define, error, lines, report, run


def test_format():
    assert report("values:\n  é: {host: x}\n  ü: ${é.hots}\nvalue: 1\n")["text"] == (
        'env.yaml:3:6: error: unknown key "hots" in "[\\"é\\"]"; did you mean "host"?\n'
        "      ü: ${é.hots}\n"
        "         ^\n"
        'env.yaml:4:1: warning: unknown top-level key is ignored; did you mean "values"?\n'
        "    value: 1\n"
        "    ^\n"
    )


def test_a_no_break_space_is_pointed_out():
    text = report("values:\n  a:\u00a0x\n  b: y\n")["text"]
    assert "env.yaml:2:5: warning: this is a no-break space" in text


@pytest.mark.parametrize(
    "text, hint",
    [
        (define(v={"fn::tojson": 1}), 'did you mean "fn::toJSON"?'),
        (define(v={"fn::open::tset": {}}), 'did you mean "test"?'),
        (define(v={"fn::open::swap": {}}), "use it with fn::rotate"),
        (define(a=[1], v="${a.0}"), "write an index as [0]"),
        (define(v={"fn::join": [",", [1]]}), "quote it"),
        (define(v="${"), "write $${"),
        ("values:\n\ta: 1\n", "not tabs"),
        ("values:\n  a: [${b}]\n", "needs quotes"),
        ("values:\n  a: 1\n  a: 2\n", "the first is on line 2"),
    ],
)
def test_hints(text, hint):
    assert hint in error(text)


def test_misspelt_key_against_a_closed_schema():
    schema = {"properties": {"region": True}, "additionalProperties": False}
    message = error(define(v={"fn::validate": {"schema": schema, "value": {"regoin": 1}}}))
    assert message.endswith('"regoin" is not an allowed key; did you mean "region"?')


def test_evaluation_goes_on_after_an_error_in_the_text():
    result = report(define(a={"fn::nope": 1}, b="${a.x}", c="${missing}", d="${"))
    assert lines(result["errors"]) == {("env.yaml", 2), ("env.yaml", 4), ("env.yaml", 5)}


@pytest.mark.parametrize(
    "text",
    [
        "values: {a: {fn::secret: hunter2}, b: '${nope}'}",
        "values: {b: '${nope}', a: {'fn::secret': hunter2}}",
        'values: {b: "${nope}", a: {"fn::\\x73ecret": hunter2}}',
        "values:\n  a: {fn::secret: x,hunter2}",
        "values:\n  a:\n    fn::secret: hunter2${x}",
        "values:\n  a:\n    fn::secret:\n      hunter2${x}",
        "values:\n  a:\n    fn::secret:\n      - hunter2",
        "values:\n  a:\n    fn::secret:\n      hunter2: {x: 1, x: 2}",
        "values:\n  a:\n    fn::secret: *hunter2",
        "values:\n  a:\n    fn::secret: !!int hunter2",
        "values:\n  a:\n    fn::secret: hunter2\n    other: 1",
        "values:\n  a:\n    fn::secert: hunter2",
        "values:\n  a:\n    FN::SECRET: hunter2",
        "values:\n  a:\n    fn::secret:hunter2: x",
        "values:\n  a:\n    fn::secrethunter2: x",
        "values:\n  a:\n    fn::sercet hunter2: x",
        "values:\n  a:\n    fn:secret: hunter2${x}",
        "values:\n  a:\n    fn::secret:hunter2${x y}",
        "values:\n  a: fn::secret: hunter2",
        "values:\n  a: ${nope} # fn::secret: hunter2",
        "values:\n  fn::secret: hunter2",
        'values:\n  a:\n    fn::secret: "hunter2',
        'values:\n  a:\n    fn::secret: "x\n      hunter2\\q"',
        "values:\n  a:\n    fn::secret: x\n      hunter2: y",
        "values:\n  a:\n    fn::secret: |\n      x\n hunter2\n",
        "values:\n  a:\n    fn::secret: |\n      x\nhunter2\n",
        "values:\n  a:\n    fn::secret: |\n      x\nhunter2\nmore: 1\n",
        "values:\n  a:\n    fn::secret: |\n      x\n\thunter2\n",
        "values:\n  a:\n    fn::secret: |\n      x\n      hunter2\x01\n",
        "values:\n  a:\n    fn::secret: @hunter2",
        "values: {}\n---\nfn::secret: hunter2",
    ],
)
def test_no_secret_is_shown(text):
    result = report(text.encode())
    assert result["text"].startswith("env.yaml:")
    assert "hunter" not in result["text"]


def test_syntax_error_well_after_a_secret_shows_its_line():
    text = "values:\n  a:\n    fn::secret: hunter2\n  b: 1\n  c: [1}\n"
    assert "  c: [1}\n" in report(text)["text"]


def test_no_key_of_a_secret_object_is_suggested():
    secret = {"fn::fromJSON": {"fn::secret": '{"hunter2": 1}'}}
    assert "hunter2" not in report(define(s=secret, v="${s.hunter3}"))["text"]


def test_private_import_gives_only_positions_and_heads():
    result = report(
        "imports: [p/a]",
        "--private=p/a",
        imports={
            "p/a": b"imports: [p/classified: {merge: false}]\n"
            + define(classified=1, a="${clasified}", b={"fn::open::error": {"why": "classified"}})
        },
    )
    assert result["text"] == (
        "p/a.yaml:1:11: error: cannot import a missing environment\n"
        "p/a.yaml:4:6: error: unknown key\n"
        "p/a.yaml:5:6: error: the provider failed\n"
    )


@pytest.mark.parametrize(
    "failing",
    [
        '${imports["p/a"].clasified}',
        "${environments.p.a.clasified}",
        {"fn::validate": {"schema": "${environments.p.a.schema}", "value": 1}},
        {"fn::validate": {"schema": {"additionalProperties": False}, "value": "${imports['p/a']}"}},
    ],
)
def test_importer_reveals_nothing_that_the_result_hides(failing):
    text = b"imports: [p/a: {merge: false}]\n" + define(v=failing)
    text = text.replace(b"'", b'\\"')
    imports = {"p/a": define(classified=1, schema={"const": "classified"})}
    assert "classified" in report(text, imports=imports)["text"]
    private = report(text, "--private=p/a", imports=imports)
    assert private["errors"] and "classified" not in private["text"]


def test_private_import_does_not_mute_the_importers_own_schema():
    call = {"fn::validate": {"schema": {"required": ["host"]}, "value": "${db}"}}
    text = b"imports: [p/a]\n" + define(v=call)
    assert '"host"' in error(text, "--private=p/a", imports={"p/a": define(db={})})


def test_control_characters_are_never_raw():
    text = 'values:\n  a: "${\\ec}"\n  b: ${x\u202e}\t# \u2066\n'
    text += '  c: {fn::open::error: {why: "\\e\\n"}}'
    shown = report(text)["text"]
    assert shown.count("error: ") >= 3
    assert all(c == "\n" or c.isprintable() for c in shown)


def test_long_line_is_cut_around_the_place():
    shown = report("values: {a: %s, b: '${nope}', c: %s}" % ("é" * 5000, "é" * 5000))["text"]
    _, source, caret = shown.splitlines()
    assert len(source) < 220 and source.startswith("    ...é") and source.endswith("é...")
    assert source.index("'${nope}'") == caret.index("^")


def test_errors_are_sorted_capped_and_distinct():
    result = report(define(**{f"k{999 - n}": "${nope}${nope}" for n in range(300)}))
    numbers = [int(each["line"].text) for each in result["errors"]]
    assert len(numbers) == 100 and numbers == sorted(set(numbers))
    assert result["text"].endswith(" more\n")


def test_warnings_do_not_crowd_out_an_error():
    text = "".join(f"k{n}: 1\n" for n in range(300)) + "values: {a: '${nope}'}"
    assert "unknown key" in error(text)


def test_ciphertext_without_a_key():
    sealed = run("seal", define(s={"fn::secret": "hunter2"}))
    assert "there is no key" in error(sealed, "--no-key")
    assert report(sealed, "--no-key", mode="check")["errors"] == []


def test_each_import_edge_is_checked():
    imports = {"p/a": "imports: [p/shared]", "p/b": "imports: [p/shared]", "p/shared": "{}"}
    result = report("imports: [p/a, p/b]", "--deny=load p/b p/shared", imports=imports)
    assert lines(result["errors"]) == {("p/b.yaml", 1)}
    with pytest.raises(Refused, match="the store is away"):
        report("imports: [p/a, p/b]", "--break=load p/b p/shared", imports=imports)


@pytest.mark.parametrize("value", ["!canary", "&canary x", "!canary x"])
def test_lint_finds_a_secret_that_yaml_would_cut(value):
    shown = run("lint", f"values:\n  a:\n    fn::secret: {value}\n").decode()
    assert ":3:17: warning: YAML drops a first word" in shown and "canary" not in shown


def test_lint_finds_numbers_that_change():
    text = """
        values:
          version: 1.10
          zip: [0123, 123, "0123", !!int 0123, 1.5]
          pin: {fn::secret: 0042}
    """
    shown = run("lint", text).decode()
    assert [line for line in shown.splitlines() if "warning" in line] == [
        f"env.yaml:{place}: warning: this number will not read back as typed:"
        f" {value} is its value; quote it to keep it"
        for place, value in [("2:12", "1.1"), ("3:9", "83")]
    ]
