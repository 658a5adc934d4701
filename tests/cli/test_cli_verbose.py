"""-v tells each step on standard error, and never a value."""

import re

import pytest
from api_server import Server
from escfs_harness import ENV, define, secret
from plugins import Upstream

BASE = "myorg/lib/base"
TIME = r" \(\d+\.\d ms\)"


def assert_told(done, *steps):
    """Every value in these tests starts with "hunter"."""
    for step in steps:
        assert re.search(f"^escfs: {step}$", done.stderr, re.M), (step, done.stderr)
    assert "hunter" not in done.stderr


def stock(escfs):
    upstream = Upstream(escfs, "upstream", "hunter-fetched")
    escfs.init(BASE, define(key=secret("hunter-secret"), plain="hunter-plain"))
    escfs.init(ENV, define("lib/base", fetched=upstream(token="${key}")))
    return upstream


@pytest.mark.parametrize("flag", ["-v", "--verbose"])
def test_the_steps_are_told_and_the_output_is_the_same(escfs, flag):
    stock(escfs)
    quiet, told = escfs("open", ENV), escfs(flag, "open", ENV)
    assert (quiet.stderr, told.stdout) == ("", quiet.stdout)
    assert "hunter-fetched" in told.stdout
    assert_told(
        told,
        re.escape(f'configuration "{escfs.config}/config.yaml": ') + r"\w+",
        re.escape(f'store "{escfs.store}"'),
        'import "lib/base": ok',
        f"operation open {ENV}: ok{TIME}",
        f"provider upstream: ok{TIME}",
    )


def test_a_save_and_a_failure_tell_no_value(escfs):
    upstream = stock(escfs)
    assert_told(escfs("env", "set", ENV, "new", "hunter-new", "--secret", "-v"), "store .*")
    upstream.fail()
    assert_told(escfs("open", "-v", ENV, status=1), rf"provider upstream: OUTAGE{TIME}")


def test_requests_to_a_server_are_told_without_the_token(escfs):
    stock(escfs)
    token = escfs("token", "new", "mine").stdout.strip()
    server = Server(escfs, "-v")
    env = {"ESCFS_STORE": server.url, "PULUMI_ACCESS_TOKEN": token}
    for command in ("open", ENV), ("env", "set", ENV, "new", "hunter-new", "--secret"):
        done = escfs("-v", *command, env=env)
        assert_told(done, rf"http POST {re.escape(server.url)} /\w[^?\s]*: 200{TIME}")
        assert token not in done.stderr
    assert "escfs: provider upstream: ok" in server.log()
    assert "hunter" not in server.log() and token not in server.log()


def test_the_path_of_a_providers_request_is_left_out(escfs, serve):
    vault = serve({"data": {"value": "hunter-fetched"}})
    login = {"address": vault.url, "token": secret("hunter-token")}
    inputs = {"login": login, "read": {"it": {"path": secret("kv/hunter-path")}}}
    escfs.init(ENV, define(out={"fn::open::vault-secrets": inputs}))
    done = escfs("open", "-v", ENV)
    assert "hunter-path" in vault.requests[0].path
    assert_told(done, rf"http GET {re.escape(vault.url)} /\.\.\.: 200{TIME}")


def test_a_name_cannot_forge_a_line(escfs):
    done = escfs("-v", "env", "ls", "--store", "unix:/nonexistent\nforged\x1b", status=1)
    lines = [line for line in done.stderr.splitlines() if line.startswith("escfs: http ")]
    assert lines and all(r"\x0aforged\x1b" in line for line in lines)


def test_run_leaves_the_flag_to_its_command(escfs):
    escfs.init(ENV, define(a=1))
    done = escfs("run", ENV, "--", "echo", "-v", "--verbose")
    assert (done.stdout, done.stderr) == ("-v --verbose\n", "")
    assert_told(escfs("run", ENV, "-v", "--", "true"), "store .*")
    for line in ("run", ENV), ("env", "run", ENV), ("run", "--env", ENV), ("watch", "."):
        assert "put -- before" in escfs.fails(*line, "echo", "-v", status=2)
