"""One budget of memory for all of a server's requests."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from escfs_harness import ALICE, ENV, MIB, define
from serve_support import DEFINITION

UNSAVED = "/api/esc/environments/myorg/yaml"


def nested(levels):
    """A short definition whose result has ten values for each of the level below."""
    lists = {f"l{n + 1}": [f"${{l{n}}}"] * 10 for n in range(levels)}
    return define(l0="x", **lists)


def peak(api):
    status = Path(f"/proc/{api.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024


def at_once(count, request):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(lambda _: request(), range(count)))


@pytest.fixture
def api(start_server):
    """AddressSanitizer would otherwise keep what has been freed."""
    options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
    return start_server(env={"ASAN_OPTIONS": options})


def test_an_unsaved_definition_gets_a_small_share(escfs, api):
    escfs.init(ENV, define(a=1))
    token, before = api.new_token(ALICE), peak(api)

    def send(route, definition):
        return api.request("POST", f"{UNSAVED}/{route}", definition, token=token)

    answers = at_once(4, lambda: send("check", nested(6)))
    session = send("open", nested(6)).json()["id"]
    answers.append(api.get(f"{UNSAVED}/open/{session}", token=token))
    assert [answer.status for answer in answers] == [413] * 5
    assert all("save it" in answer.json()["message"] for answer in answers)
    assert peak(api) - before < 200 * MIB
    assert len(send("check", nested(4)).json()["properties"]) == 5


def test_large_evaluations_take_turns_and_all_finish(escfs, api):
    doubled = {f"s{n + 1}": f"${{s{n}}}${{s{n}}}" for n in range(16)}
    escfs.init(ENV, define(s0="x" * 1000, **doubled))
    token = api.token

    def check():
        answer = api.request("POST", f"{DEFINITION}/check", token=token)
        return answer.status, len(answer.body) > 120 * MIB

    before = peak(api)
    assert check() == (200, True)
    alone = peak(api) - before
    assert at_once(4, check) == [(200, True)] * 4
    assert peak(api) - before < 1.25 * alone + 256 * MIB
