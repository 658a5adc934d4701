"""A secret reaches nothing but those who open it."""

import base64
import os

import pytest
from escfs_harness import BASE, ENV, define, errno_of, secret

CANARY = "canary-7f3a91c2e8b64d05"


def assert_clean(data):
    data = os.fsencode(data)
    plain = CANARY.encode()
    forms = [plain, plain.hex().encode(), plain.hex().upper().encode(), CANARY.encode("utf-16-le")]
    # What is left of its base64 at each alignment, whatever surrounds it.
    forms += [base64.b64encode(bytes(shift) + plain)[4:-4] for shift in range(3)]
    assert [form for form in forms if form in data] == []


def assert_files_clean(escfs):
    stored = escfs.stored_bytes()
    assert b"audit_key" in stored
    assert_clean(stored)
    for path in escfs.config.rglob("*"):
        assert_clean(os.fsencode(path) + (b"" if path.is_dir() else path.read_bytes()))


def test_no_file_or_log_holds_a_secret(escfs, mount):
    definition = f"# was {CANARY}\nvalues:\n  a:\n    fn::secret: {CANARY} # {CANARY}\n"
    definition += "  b:\n    fn::toBase64: ${a}\n"
    runs = [escfs.init(BASE, definition), escfs.edit(BASE, definition)]
    runs += [escfs.init(ENV, define("lib/base", url="x:${a}")), escfs("open", ENV)]
    assert CANARY in runs[-1].stdout
    assert (mount / ENV / "url").read_text() == f"x:{CANARY}"
    assert_files_clean(escfs)  # while the mount keeps the journal in place
    escfs.remove(BASE)
    assert errno_of((mount / ENV / "url").read_text) != 0
    mount.unmount()
    assert_files_clean(escfs)
    assert_clean("".join(run.stderr for run in runs) + mount.log())
    assert_clean(escfs("audit").stdout + escfs("audit", "--output", "json").stdout)


@pytest.mark.parametrize(
    "definition",
    [
        define(a=secret(CANARY), b="${nothing}"),
        define(a={"fn::fromJSON": secret(CANARY)}),
        define(a={"fn::fromBase64": secret(CANARY)}),
        define(a=secret(CANARY), b="${a.member}"),
        define(a=secret(CANARY + "${")),
        define(a=secret([CANARY])),
        define(a={"fn::secrte": CANARY}),
        f"values:\n  a:\n    fn::secret: {CANARY}: x\n",
        f'values:\n  a:\n    fn::secret:\n      "{CANARY}\\q"\n',
    ],
    ids="neighbour json base64 member reference array misspelt yaml next-line".split(),
)
def test_no_diagnostic_holds_a_secret(escfs, definition):
    assert_clean(escfs.fails("env", "init", ENV, "-f", "-", stdin=definition))
    assert_clean(escfs.fails("eval", "-", stdin=definition))
    assert_clean(escfs("audit").stdout)
    assert_files_clean(escfs)


def test_no_warning_holds_a_secret(escfs):
    done = escfs.init(ENV, f"values: {{a: 1.0, b: {{fn::secret: {CANARY}}}}}\n")
    assert "warning" in done.stderr
    assert_clean(done.stderr)


def test_ciphertext_opens_only_in_its_own_environment(escfs, mount):
    escfs.init(ENV, define(a=secret(CANARY)))
    sealed = (mount / ENV / ".esc/definition.yaml").read_text()
    assert_clean(sealed)
    escfs.edit(ENV, sealed)
    assert escfs.values(ENV) == {"a": CANARY}
    escfs("env", "init", BASE)
    assert "decrypt" in escfs.fails("env", "edit", BASE, "-f", "-", stdin=sealed)
    escfs.remove(ENV)
    assert "decrypt" in escfs.fails("env", "init", ENV, "-f", "-", stdin=sealed)
    assert escfs.names() == [BASE]
    assert escfs.values(BASE) == {}
