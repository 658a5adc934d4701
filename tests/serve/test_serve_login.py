"""Who a request is from."""

import pwd
import os

from escfs_harness import ENV, define

ME = pwd.getpwuid(os.geteuid()).pw_name


def test_a_token_and_a_socket_both_name_the_user(escfs, api):
    escfs.init(ENV, define(a=1))
    answer = api.get("/api/user")
    assert answer.json()["githubLogin"] == ME, answer
    assert answer.json()["organizations"] == [{"githubLogin": "myorg", "name": "myorg"}]
    assert answer.headers["Escfs-Protocol"] == "1"
    assert api.get("/api/user", token=None).json()["code"] == 401
    local = api.get("/api/user", token=None, connection=api.connect(over_socket=True))
    assert local.json()["githubLogin"] == ME
    assert api.request("POST", "/nothing", "x" * 5000000).json()["code"] == 404
