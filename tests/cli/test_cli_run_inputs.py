"""What `run` gives its command, and the encoded secrets that it takes out of the output."""

import base64
import json
import random
import re
from urllib.parse import quote, quote_plus

import pytest
from escfs_harness import BASE, ENV, define, secret
from follow_support import Staying

PASSWORD = 'p@ss "w\\ord"/<&>+é🔑\n?~~~>>>'


def variables(**members):
    return define(environmentVariables=members)


def masked(escfs, password, text):
    escfs.init(ENV, define(password=secret(password)))
    return escfs("run", ENV, "--", "cat", stdin=text).stdout


def test_several_environments_are_merged_in_order(escfs):
    escfs.init(
        BASE, define(db={"host": "h"}, environmentVariables={"A": secret("hunter2"), "B": 1})
    )
    escfs.init(ENV, define(db={"port": 5}, environmentVariables={"B": 2}))
    command = "--", "sh", "-c", "echo $A $B ${db.host}:${db.port}"
    assert escfs("run", "--env", BASE, "--env", ENV, *command).stdout == "[secret] 2 h:5\n"
    assert escfs("run", "--env", ENV, "--env", BASE, *command).stdout == "[secret] 1 h:5\n"
    assert "myorg/no/such" in escfs.fails("run", "--env", "myorg/no/such", "--env", ENV, *command)


def test_watch_follows_each_of_several(escfs):
    escfs.init(BASE, variables(A=1, B=1))
    escfs.init(ENV, variables(B=2))
    command = "--", "sh", "-c", "echo $A $B; exec sleep 100"
    run = Staying(escfs, "run", "--watch", "--env", BASE, "--env", ENV, *command)
    run.prints("1 2")
    escfs.edit(BASE, variables(A=3, B=3))
    run.prints("1 2", "3 2")
    escfs.edit(ENV, variables(B=4))
    run.prints("1 2", "3 2", "3 4")
    escfs.remove(BASE)
    assert run.wait() == 1


@pytest.mark.parametrize("flags", [(), ("--watch",)])
def test_a_file_keeps_the_extension_of_its_key(escfs, flags):
    keys = "KEY", "a.b/c", "a.tar.gz", "vars.json"
    escfs.init(ENV, define(files=dict.fromkeys(keys, "x")))
    paths = escfs("run", ENV, *flags, "--", "printenv", *keys).stdout.split()
    names = [path.rpartition("/")[2] for path in paths]
    assert names == ["file-1", "file-2", "file-3.tar.gz", "file-4.json"]


@pytest.mark.parametrize("words", ["pulumi preview", "ls -l", "env true", "true", "/bin/sh a"])
def test_a_command_alone_lacks_its_environment(escfs, words):
    escfs.init(ENV, define())
    message = escfs.fails("run", "--", *words.split(), status=2)
    assert "no environment specified" in message and "no program" not in message
    escfs("run", "--", ENV, "true")


def test_a_secret_is_hidden_json_escaped_and_url_encoded(escfs):
    plain = json.dumps(PASSWORD, ensure_ascii=False)[1:-1]
    ascii_only = json.dumps(PASSWORD)[1:-1]
    forms = [
        plain,
        ascii_only,
        ascii_only.replace("/", "\\/"),
        re.sub("[<>&]", lambda found: f"\\u{ord(found[0]):04x}", plain),
        quote(PASSWORD),
        quote(PASSWORD, safe=""),
        quote_plus(PASSWORD),
        re.sub("%..", lambda found: found[0].lower(), quote(PASSWORD, safe="")),
    ]
    assert masked(escfs, PASSWORD, " ".join(forms)).split(" ") == ["[secret]"] * len(forms)


@pytest.mark.parametrize("password", [PASSWORD, "abc"])
def test_a_secret_is_hidden_in_base64(escfs, password):
    forms = [encode(password.encode()) for encode in (base64.b64encode, base64.urlsafe_b64encode)]
    assert masked(escfs, password, b" ".join(forms)) == "[secret] [secret]"


@pytest.mark.parametrize("width, end", [(10000, "\n"), (76, "\n"), (64, "\r\n")])
def test_a_secret_is_hidden_at_any_place_in_base64(escfs, width, end):
    password, texts = random.Random(1).randbytes(40).hex(), []
    for offset in range(60):
        digits = base64.b64encode(bytes(offset) + password.encode() + bytes(6)).decode()
        texts.append("".join(digits[at : at + width] + end for at in range(0, len(digits), width)))
    shown = masked(escfs, password, "-\n".join(texts)).replace(end, "").split("-")
    assert len(shown) == 60
    assert all(re.fullmatch(r"\s*A*.?\[secret\].?A*=*", each) for each in shown), shown
