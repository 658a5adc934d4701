"""A list beside a damaged item is the same through a server as on the store itself."""

import re

import pytest
from api_server import Server
from escfs_harness import BASE, ENV, define
from rpc_support import through


@pytest.mark.parametrize(
    "item, command, rest",
    [
        (rb"^record/2/myorg/app$", ("env", "ls"), "lib/base"),
        (rb"^record/3/myorg/app/prod$", ("env", "access", "grants", BASE), "web/prod"),
        (rb"/grant/", ("env", "referrer", "list", BASE), "/prod"),
        (rb"/revision/0000000003$", ("env", "version", "history", ENV), "revision 4"),
    ],
)
def test_a_list_has_the_rest_and_names_the_damage(escfs, item, command, rest):
    escfs.init(BASE, define(a=1))
    for name in ENV, "myorg/web/prod":
        escfs.init(name, define("lib/base"))
    for value in "23":
        escfs("env", "set", ENV, "b", value)
    token = escfs("token", "new", "mine").stdout.strip()
    rows = escfs.sql("SELECT key, value FROM item")
    key, value = next(row for row in rows if re.search(item, row[0]))
    damaged = value[:-20] + bytes([value[-20] ^ 1]) + value[-19:]
    escfs.sql("UPDATE item SET value = ? WHERE key = ?", damaged, key)

    local = escfs(*command, status=1)
    served = escfs(*command, status=1, **through(Server(escfs), token))
    assert rest in served.stdout and "incomplete" in served.stderr
    assert (served.stdout, served.stderr) == (local.stdout, local.stderr)
