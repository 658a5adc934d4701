"""1password-secrets, against a mock of Connect and a stub of `op`."""

import json
import os

import pytest

from escfs_harness import ENV, TOOL_ENVIRONMENT, define, secret
from mock_server import Reply
from vendor_mocks import Connect

ACCOUNT = {"serviceAccountToken": "ops_hunter2"}
STUB = """#!/usr/bin/python3
import json, os, pathlib, sys
command, flag, ref = sys.argv[1:]
assert (command, flag) == ("read", "--no-newline")
folder = pathlib.Path(os.environ["OP_CONFIG_DIR"])
assert folder.stat().st_mode & 0o777 == 0o700 and not os.listdir(folder)
(folder / "config").touch()
if (trouble := pathlib.Path(__file__).with_name("trouble")).exists():
    sys.exit(f"[ERROR] {trouble.read_text()} {os.environ['OP_SERVICE_ACCOUNT_TOKEN']}")
print(json.dumps(dict(os.environ)) if ref == "op://v/i/environ" else ref, end="")
"""


def reading(login, **refs):
    get = {name: {"ref": ref} for name, ref in refs.items()}
    return define(out={"fn::open::1password-secrets": {"login": login, "get": get}})


def connect_to(server, token=Connect.TOKEN):
    return {"connectHost": server.url + "/", "connectToken": secret(token)}


@pytest.fixture
def op(escfs):
    path = escfs.new_directory() / "op"
    path.write_text(STUB)
    path.chmod(0o755)
    return path


def finding(op, **variables):
    return {"env": {"PATH": f"{op.parent}:{TOOL_ENVIRONMENT['PATH']}", **variables}}


def test_op_gets_only_its_token(escfs, op):
    odd = "op://a b/$(id)/--x;'?ssh-format=openssh"
    escfs.init(ENV, reading(ACCOUNT, odd=odd, environ="op://v/i/environ"))
    out = escfs.values(ENV, **finding(op, OP_CONNECT_TOKEN="ours", OP_SESSION_me="ours"))["out"]
    variables = json.loads(out["environ"])
    assert out["odd"] == odd
    assert not os.path.exists(variables.pop("OP_CONFIG_DIR"))
    own = {name: value for name, value in variables.items() if name.startswith("OP_")}
    assert own == {"OP_SERVICE_ACCOUNT_TOKEN": "ops_hunter2", "OP_CACHE": "false"}


def test_op_failure_hides_the_token(escfs, op):
    op.with_name("trouble").write_text("no such item for")
    escfs.init(ENV, reading(ACCOUNT, key="op://v/i/f"))
    message = escfs.fails("open", ENV, **finding(op))
    assert 'get "key": ' in message and "[ERROR] no such item for [secret]\n" in message


def test_op_must_be_safe(escfs, op):
    escfs.init(ENV, reading(ACCOUNT, key="op://v/i/f"))
    op.parent.chmod(0o777)
    assert f'unsafe: "{op.parent}"' in escfs.fails("open", ENV, **finding(op))


def test_op_is_not_sought_in_the_working_directory(escfs, op):
    decoy = escfs.write("op", "#!/bin/sh\necho decoy\n")
    decoy.chmod(0o755)
    escfs.init(ENV, reading(ACCOUNT, key="op://v/i/f"))
    assert escfs.values(ENV, env={"PATH": f":.:{op.parent}"})["out"] == {"key": "op://v/i/f"}


def test_stale_outlasts_throttling_but_not_a_refusal(escfs, op):
    escfs.init(ENV, reading(ACCOUNT, key="op://v/i/f"))
    mounts = [escfs.mount("-o", "ttl=0,stale=1h", **finding(op)) for _ in range(2)]
    throttled, refused = (mount / ENV / "out/key" for mount in mounts)
    assert throttled.read_text() == refused.read_text() == "op://v/i/f"
    op.with_name("trouble").write_text("(429) Too Many Requests")
    assert throttled.read_text() == "op://v/i/f"
    op.with_name("trouble").write_text("(403) Forbidden")
    with pytest.raises(OSError, match="Input/output"):
        refused.read_text()


@pytest.mark.parametrize(
    "trouble", ['Get "https://my.1password.com/api": EOF', "read: context deadline exceeded"]
)
def test_stale_outlasts_a_broken_connection(escfs, op, trouble):
    escfs.init(ENV, reading(ACCOUNT, key="op://v/i/f"))
    key = escfs.mount("-o", "ttl=0,stale=1h", **finding(op)) / ENV / "out/key"
    assert key.read_text() == "op://v/i/f"
    op.with_name("trouble").write_text(trouble)
    assert key.read_text() == "op://v/i/f"


class OddNames(Connect):
    VAULTS = [
        {"id": Connect.VAULT, "name": name} for name in ("Bob's", "production2026sharedvaults")
    ]
    ITEMS = [{"id": Connect.ITEM, "title": "productiondatabasepassword"}]

    def filtered(self, request, entries, key):
        if request.query and "'" in request.query["filter"]:
            return Reply(400, {"status": 400, "message": "invalid filter"})
        return super().filtered(request, entries, key)


@pytest.mark.parametrize("vault", [each["name"] for each in OddNames.VAULTS])
def test_connect_finds_names_that_look_like_ids_or_break_its_filter(escfs, serve, vault):
    ref = f"op://{vault}/productiondatabasepassword/password"
    escfs.init(ENV, reading(connect_to(serve(OddNames())), key=ref))
    assert escfs.values(ENV)["out"] == {"key": "plain"}


def test_connect_resolves_references(escfs, serve):
    expected = {
        "op://Prod Keys/DB/password": "plain",
        "op://prod keys/db/ADMIN/Password": "of the admin",
        f"op://{Connect.VAULT}/{Connect.ITEM}/s2/host?attribute=value": "two",
        "op://Prod Keys/DB/h1": "one",
        "op://Prod Keys/DB/notes": "",
        "op://Prod Keys/DB/key.der": Connect.FILE.decode(),
    }
    escfs.init(ENV, reading(connect_to(serve(Connect())), **{ref: ref for ref in expected}))
    assert escfs.values(ENV)["out"] == expected


@pytest.mark.parametrize(
    "ref, reason",
    [
        ("None/DB/password", "no such vault"),
        ("Other/DB/password", "403: vault is not in scope"),
        ('Prod Keys/x" or title eq "DB/password', "no such item"),
        (f"Prod Keys/{'z' * 26}/password", "no such item"),
        ("Prod Keys/twin/password", "2 items have that name"),
        ("Prod Keys/DB/host", "2 fields have that name"),
        ("Prod Keys/DB/None/host", "no such section"),
        ("Prod Keys/DB/Replica/password", "no such field"),
        ("Prod Keys/DB/password?attribute=otp", "no totp"),
        ("Prod Keys/DB/password?ssh-format=openssh", "a query can only be"),
    ],
)
def test_connect_failure_names_the_entry(escfs, serve, ref, reason):
    escfs.init(ENV, reading(connect_to(serve(Connect())), key=f"op://{ref}"))
    assert reason in escfs.fails("open", ENV).split('get "key": ')[1].splitlines()[0]


def test_connect_waits_out_throttling_only(escfs, serve):
    server = serve(Reply(429, {"status": 429, "message": "slow down"}), Connect())
    escfs.init(ENV, reading(connect_to(server, "wrong"), key="op://Prod Keys/DB/password"))
    assert "401: Invalid token signature" in escfs.fails("open", ENV)
    assert len(server.requests) == 2


def test_one_time_code_is_never_reused(escfs, serve):
    server = serve(Connect())
    escfs.init(ENV, reading(connect_to(server), code="op://Prod Keys/DB/code?attribute=otp"))
    code = escfs.mount() / ENV / "out/code"
    assert code.is_file() and server.requests == []
    assert [code.read_text(), code.read_text()] == ["000001", "000002"]


@pytest.mark.parametrize(
    "login, ref, reason",
    [
        ({}, "op://v/i/f", "login needs either"),
        ({"connectToken": "t"}, "op://v/i/f", "login needs either"),
        ({**ACCOUNT, "connectHost": "http://127.0.0.1"}, "op://v/i/f", "login needs either"),
        (ACCOUNT, "--out-file=op://v/i/f", "pattern"),
        *((ACCOUNT, f"op://{path}", "a ref must be") for path in ("v/i", "v/i//f", "v/i/s/f/g")),
    ],
)
def test_inputs_are_checked_at_save(escfs, login, ref, reason):
    assert reason in escfs.fails("env", "init", ENV, "-f", "-", stdin=reading(login, key=ref))
