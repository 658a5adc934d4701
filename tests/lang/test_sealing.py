"""Edits to the text: sealing, unsealing and writing rotated state back."""

import base64
import json
import zlib

import pytest
from language_driver import Refused, define, error, report, run, succeed, values


def envelope(plaintext, header=b"escx\0\0\0\1"):
    body = header + bytes(byte ^ 0x80 for byte in plaintext)
    return base64.b64encode(body + zlib.crc32(body).to_bytes(4, "big")).decode()


def sealed(plaintext):
    return "{ciphertext: %s}" % envelope(plaintext)


# Each is the text before a secret, the secret as written, the text after, and its value.
FORMS = [
    ("values:\n  a:\n    fn::secret: ", "hunter2", "  # note\n  b: 1\n", b"hunter2"),
    ("values: {é: [{fn::secret: ", "'hunter''2'", "}, 😀]}", b"hunter'2"),
    ("values: {a: [fn::secret: ", '"hunter\\0\\n"', ", 1]}", b"hunter\0\n"),
    ('{"values": {"a": {"fn::secret":', '"hunter2"', "}}}", b"hunter2"),
    ("values:\n  a:\n    fn::secret:\n      ", "hunter\n      two", "\n", b"hunter two"),
    ("values:\n  a:\n    fn::secret: ", "!!str &x 1234", "\n", b"1234"),
    (
        "values:\n  a:\n    fn::secret: ",
        "|\n      hunter\n      2",
        "\n\n  # c\n  b: 1",
        b"hunter\n2\n",
    ),
    ("values:\n  a:\n    fn::secret: ", "|+\n      hunter  ", "\n\n  b: 1", b"hunter  \n\n"),
    ("values:\n  a:\n    fn::secret: ", ">-\n      hunter\n      2", "", b"hunter 2"),
    ("values:\r\n  a:\r\n    fn::secret: ", "|\r\n      hunter", "\r\n  b: 1\r\n", b"hunter\n"),
    ("# \x85# \u2028values:\r  a:\r    ? fn::secret\r    : ", "hunter2", "\r", b"hunter2"),
    ("ignored: {fn::secret: ", "hunter2", ", beside: 1}\n", b"hunter2"),
    ("values: {}\n---\n- fn::secret: ", "hunter2", "\n", b"hunter2"),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("before, written, after, plaintext", FORMS)
def test_only_the_secret_changes(before, written, after, plaintext, encoding):
    mark = "\ufeff" if "16" in encoding else ""
    original = (mark + before + written + after).encode(encoding)
    result = run("seal", original)
    assert result == (mark + before + sealed(plaintext) + after).encode(encoding)
    assert run("seal", result) == result
    assert values(result) == values(original) == values(run("unseal", result))


def test_comment_on_a_block_header_is_kept():
    text = "values:\n  a:\n    fn::secret: | # note\n      hunter2\n"
    expected = "values:\n  a:\n    fn::secret: %s # note\n" % sealed(b"hunter2\n")
    assert run("seal", text).decode() == expected


@pytest.mark.parametrize(
    "text",
    [
        "values: {a: {fn::secret: 1234}}",
        "values: {a: {fn::secret: 'hunter2${x}'}}",
        "values: {a: {fn::secret: [hunter2]}}",
        "values: {a: {fn::secret: {ciphertext: hunter2}}}",
        "values: {a: {fn::secret: {ciphertext: %s, b: hunter2}}}" % envelope(b"abcd"),
        "values: {a: {fn::secret: hunter2}",
        "x: &p hunter2\nignored: {fn::secret: *p}",
        "values: {}\n---\n{fn::secret: hunter2",
    ],
)
def test_sealing_fails_rather_than_leave_plaintext(text):
    with pytest.raises(Refused, match="env.yaml") as refusal:
        run("seal", text)
    assert "hunter2" not in str(refusal.value)


def test_a_key_is_needed_only_for_secrets():
    assert run("seal", b"values: {}", "--no-key") == b"values: {}"
    with pytest.raises(Refused, match="no key"):
        run("seal", define(a={"fn::secret": "hunter2"}), "--no-key")
    with pytest.raises(Refused, match="no key"):
        run("unseal", "a: {fn::secret: %s}" % sealed(b"hunter2"), "--no-key")


def test_unsealing_a_block_mapping():
    text = "values:\n  a:\n    fn::secret:\n      ciphertext: %s # note\n  b: 1\n"
    expected = 'values:\n  a:\n    fn::secret: "a$$\\"b" # note\n  b: 1\n'
    assert run("unseal", text % envelope(b'a$"b')).decode() == expected


def test_binary_secret_stays_sealed():
    text = ("values: {a: {fn::secret: %s}}" % sealed(b"\xff\xfe\0\1")).encode()
    assert run("unseal", text) == text
    assert run("string", text, "--at=a") == b"\xff\xfe\0\1"


@pytest.mark.parametrize(
    "ciphertext, problem",
    [
        ("a!", "not base64"),
        (envelope(b"abc"), "too short"),
        (envelope(b"abcd", b"escy\0\0\0\1"), "not an escx"),
        (envelope(b"abcd", b"escx\0\0\0\2"), "version"),
        (envelope(b"abcde")[:-4] + "AAA=", "checksum"),
    ],
)
def test_bad_envelope_is_an_error_even_in_check_mode(ciphertext, problem):
    assert problem in error(define(a={"fn::secret": {"ciphertext": ciphertext}}), mode="check")


STATE = '{"current": "new", "previous": %s}'


@pytest.mark.parametrize(
    "before, after",
    [
        (
            "      inputs: {next: new} # a\n      state:\n        current: |-\n          old\n\n",
            "      inputs: {next: new} # a\n      state: %s\n\n" % (STATE % '"old"'),
        ),
        (
            "      inputs:\n        next: |-\n          new\n",
            "      state: %s\n      inputs:\n        next: |-\n          new\n" % (STATE % "null"),
        ),
        (
            "      state: # none\n      inputs: {next: new}\n",
            "      state: %s # none\n      inputs: {next: new}\n" % (STATE % "null"),
        ),
        (
            "      {inputs: {next: new}}\n",
            "      {state: %s, inputs: {next: new}}\n" % (STATE % "null"),
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_write_back_changes_only_the_state(before, after, newline):
    def text(arguments):
        whole = "# top\nvalues:\n  r:\n    fn::rotate::echo:\n" + arguments + "  z: 1 # end\n"
        return whole.replace("\n", newline).encode()

    assert run("write-back", text(before)) == text(after)


@pytest.mark.parametrize("keys", ["? inputs|: {next: new}", "inputs: {next: new}|? state"])
def test_nothing_is_rotated_whose_state_could_not_be_written(keys):
    text = "values:\n  r:\n    fn::rotate::echo:\n      " + keys.replace("|", "\n      ") + "\n"
    with pytest.raises(Refused, match="nothing was rotated"):
        run("rotate", text.encode())


def test_written_state_reads_back_the_same():
    state = {
        "text$$": "a$${b} $$ \u2028 \0",
        "secret": {"fn::secret": "hunter2$$"},
        "secret-object": {"fn::fromJSON": {"fn::secret": '{"hunter2": [1.50]}'}},
        "numbers": {"fn::fromJSON": "[2.50, 1e999, -0, 7, 1.5]"},
        "call": {"fn::fromJSON": '{"fn::secret": 1}'},
        "plain": [True, None, {}, [], {"fn::fromBase64": "/w=="}],
        "binary": {"fn::concat": [[{"fn::fromBase64": {"fn::secret": "//79/A=="}}]]},
    }
    text = define(r={"fn::rotate::keep": {"inputs": {"next": "NEXT"}}})
    text = text.replace(b'"NEXT"', json.dumps(state).encode())
    rotated = succeed(text, mode="rotate")
    edited = run("write-back", run("seal", text))
    assert b"hunter2" not in edited
    opened = succeed(edited)
    assert (opened["values"], opened["secrets"]) == (rotated["values"], rotated["secrets"])
    assert run("string", edited, "--at=r.binary[0]") == b"\xff\xfe\xfd\xfc"
    assert run("string", edited, "--at=r.plain[4]") == b"\xff"


def test_one_failed_rotation_does_not_stop_the_others():
    text = define(
        z={"fn::rotate::echo": {"inputs": {"next": "last"}}},
        failing={"fn::rotate::keep": {"inputs": {}}},
        a={"fn::rotate::echo": {"inputs": {"next": "${z.current}"}}},
    )
    statuses = {each["path"]: each["status"] for each in report(text, mode="rotate")["rotations"]}
    assert statuses == {
        "values.a": "succeeded",
        "values.failing": "failed",
        "values.z": "succeeded",
    }
    assert run("write-back", text).count(b'state: {"current": "last"') == 2
