"""The news that a distant mount waits for."""

import concurrent.futures

import pytest
from api_server import in_time
from escfs_harness import ALICE, BASE, ENV, define
from rpc_support import ask

TOP, APART = "myorg/app/top", "myorg/app/apart"


class Listener:
    def __init__(self, api, uid=None):
        self.api, self.token, self.position = api, api.new_token(uid), 0
        assert self.next() == "everything"

    def next(self):
        news = ask(self.api, "wait-changes", self.token, since=self.position)["changes"]
        self.position = int(news["position"])
        return "everything" if news.get("everything") else set(news["names"])


@pytest.fixture(autouse=True)
def chain(escfs):
    escfs.init(BASE, define(a=1))
    escfs.init(ENV, define("lib/base"))
    escfs.init(TOP, define("app/prod"))
    escfs.init(APART, define(b=1))


def test_a_question_waits_for_a_change_and_names_its_importers(escfs, api):
    listener = Listener(api)
    with concurrent.futures.ThreadPoolExecutor() as pool:
        waiting = pool.submit(listener.next)
        escfs.values(BASE)
        assert not waiting.done()
        escfs.tag(f"{BASE}@stable")
        assert waiting.result() == {BASE, ENV, TOP}
    escfs("env", "flush", TOP)
    assert listener.next() == {TOP}


def test_a_quiet_store_gives_the_same_position(start_server):
    api = start_server("--timeout", "500ms")
    listener = in_time(lambda: Listener(api))
    before = listener.position
    assert (in_time(listener.next), listener.position) == (set(), before)


def test_names_that_the_caller_could_not_list_are_kept_back(escfs, api):
    for name in ENV, TOP:
        escfs("env", "access", name, "--modify", f"u:{ALICE}:r")
    alice = Listener(api, ALICE)
    escfs("env", "access", "myorg/lib/", "--mode", "700")
    assert alice.next() == "everything"
    escfs.edit(BASE, define(a=2))
    assert alice.next() == {ENV, TOP}
    escfs("env", "access", "myorg/lib/", "--mode", "711")
    assert alice.next() == "everything"
    escfs.edit(BASE, define(a=3))
    assert alice.next() == "everything"


def test_what_a_closed_environment_imports_is_not_told(escfs, api):
    escfs("env", "access", TOP, "--modify", f"u:{ALICE}:r")
    alice = Listener(api, ALICE)
    escfs.edit(BASE, define(a=2))
    assert alice.next() == {BASE, TOP}
    escfs("env", "access", TOP, "--modify", f"u:{ALICE}:-")
    assert alice.next() == {TOP}


@pytest.mark.parametrize("command", [f"access revoke {BASE} {ENV}", f"rm {BASE} --yes"])
def test_an_importer_that_loses_its_grant_is_not_missed(escfs, api, command):
    listener = Listener(api)
    escfs("env", *command.split())
    assert listener.next() == "everything"


def test_a_position_of_another_server_is_not_trusted(escfs, api, start_server):
    listener = Listener(api)
    listener.api = start_server()
    assert listener.next() == "everything"
    listener.position += 1000
    assert listener.next() == "everything"
