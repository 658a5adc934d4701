"""What bounds a client, so that it cannot starve the others."""

import contextlib
import os
import select
import socket

import pytest
from api_server import in_time
from escfs_harness import ALICE, BOB, ENV, MIB, define, eventually
from plugins import Upstream
from serve_support import (
    DEFINITION,
    UNKNOWN_TOKEN,
    connection_from,
    dial,
    drain,
    has_reply,
    head,
    is_open,
    leave_unread,
    metric,
    park,
    reply_on,
    start_upload,
    status_with,
)

BODY_MAX, SMALL, UPLOADS, USER_UPLOADS, USER_THREADS = 32 * MIB, 32 * 1024, 32, 4, 16
USER = "/api/user"


def test_a_body_and_headers_have_limits(api):
    assert api.request("GET", USER, b"x" * BODY_MAX).status == 200
    assert api.request("GET", USER, b"x" * (BODY_MAX + 1)).status == 413
    assert api.get(USER, headers={"X": "x" * 15000}).status == 200
    assert api.get(USER, headers={"X": "x" * 17000}).status == 400
    chunks = (b"x" * SMALL for _ in range(8))
    assert api.request("GET", USER, chunks).status == 200
    connection = api.connect(over_socket=True)
    assert api.request("GET", USER, b"x" * MIB, token=None, connection=connection).status == 200


@pytest.mark.parametrize("token", [None, UNKNOWN_TOKEN])
def test_nothing_large_is_kept_for_a_stranger(api, token):
    def peak():
        status = open(f"/proc/{api.process.pid}/status").read()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024

    assert api.request("POST", USER, b"x" * MIB, token=token).json()["code"] == 401
    # Under a sanitizer, freed memory is held back too.
    if b"libasan" not in api.escfs.binary.read_bytes():
        before = peak()
        assert api.request("POST", USER, b"x" * BODY_MAX, token=token).status == 401
        assert peak() - before < BODY_MAX / 4


def test_a_line_that_never_ends_is_cut_off(start_server):
    api = start_server("--timeout", "1h")
    client = dial(api)
    client.sendall(head("POST", USER, None, "Transfer-Encoding: chunked"))
    with pytest.raises(ConnectionError):
        for _ in range(64):
            client.sendall(b"0" * MIB)


def test_a_token_that_comes_in_pieces_still_makes_room(api):
    client = dial(api)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    request = head("GET", USER, api.token, f"Content-Length: {MIB}")
    for at in range(0, len(request), 9):
        client.sendall(request[at : at + 9])
        api.get("/healthz")  # by which time the piece has been read
    client.sendall(b"x" * MIB)
    assert reply_on(client)[0] == 200


def test_a_users_large_requests_take_turns(start_server):
    api = start_server("--timeout", "1h")
    request = head("GET", USER, api.token, f"Content-Length: {2 * SMALL}") + b"x" * 2 * SMALL
    stalled = [start_upload(api, api.token) for _ in range(USER_UPLOADS)]
    other = api.new_token(ALICE)
    assert api.request("GET", USER, b"x" * MIB, token=other).status == 200
    late = dial(api)
    late.sendall(request)
    assert api.request("GET", USER, b"x" * MIB, token=other).status == 200
    assert not has_reply(late)
    stalled.pop().close()
    assert reply_on(late)[0] == 200


def test_the_large_requests_of_all_users_take_turns(start_server):
    api = start_server("--timeout", "1h")
    tokens = [api.new_token(ALICE + number) for number in range(UPLOADS // USER_UPLOADS)]
    stalled = [start_upload(api, token) for token in tokens for _ in range(USER_UPLOADS)]
    late = dial(api)
    late.sendall(head("GET", USER, api.token, f"Content-Length: {2 * SMALL}") + b"x" * 2 * SMALL)
    assert [status_with(api, api.token) for _ in range(5)] == [200] * 5
    assert not has_reply(late)
    stalled.pop().close()
    assert reply_on(late)[0] == 200


@pytest.mark.parametrize(
    "path, lines",
    [
        ("/api/user%00", ()),
        (USER, ("Content-Length: 0", "Content-Length: 5")),
        (USER, ("Transfer-Encoding: gzip",)),
        (USER, ("Content-Length : 5",)),
        (USER, ("no colon",)),
    ],
)
def test_a_request_that_makes_no_sense_ends_its_connection(api, path, lines):
    client = dial(api)
    client.sendall(head("GET", path, api.token, *lines) + head("GET", "/healthz"))
    received = drain(client)
    assert received.startswith(b"HTTP/1.1 400") and b"HTTP/1.1 200" not in received


def test_requests_that_come_together_are_answered_in_turn(api):
    client = dial(api)
    pair = head("GET", USER, api.token) + head("HEAD", "/nothing", api.token)
    client.sendall(pair * 20 + head("GET", "/healthz", None, "Connection: close"))
    statuses = [reply[:3] for reply in drain(client).split(b"HTTP/1.1 ")[1:]]
    assert statuses == [b"200", b"404"] * 20 + [b"200"]


def test_dripping_and_silence_both_run_out_of_time(start_server):
    api = start_server("--timeout", "300ms")
    silent, dripping = dial(api), dial(api)

    def drip():
        with contextlib.suppress(ConnectionError):
            dripping.sendall(b"G")
        return is_open(dripping)

    eventually(lambda: not drip())
    assert drain(silent) == b""


def test_a_client_that_never_reads_is_dropped(escfs, start_server):
    escfs.init(ENV, define(a="x" * 4 * MIB))
    api = start_server("--timeout", "1s")
    client = in_time(lambda: leave_unread(api))
    hang_up = select.poll()
    hang_up.register(client, select.POLLRDHUP)
    eventually(lambda: hang_up.poll(0))
    assert len(drain(client)) < 4 * MIB
    assert in_time(lambda: metric(api, "dropped_connections_total"))


def test_a_users_large_replies_take_turns(escfs, start_server):
    escfs.init(ENV, define(a="x" * 2 * MIB))
    api = start_server("--timeout", "1h")
    token, other = api.token, api.new_token(ALICE)
    stalled = [leave_unread(api) for _ in range(USER_THREADS)]
    late = dial(api)
    late.sendall(head("GET", USER, token))
    assert [status_with(api, other) for _ in range(5)] == [200] * 5
    assert not has_reply(late)
    stalled.pop().close()
    assert reply_on(late)[0] == 200
    stalled.append(leave_unread(api))
    late.sendall(head("GET", USER, token))
    assert reply_on(stalled[0])[0] == reply_on(late)[0] == 200

    # A stop does not wait for a turn that would never come.
    stalled.append(leave_unread(api))
    late.sendall(head("GET", USER, token))
    assert status_with(api, other) == 200
    api.process.terminate()
    assert reply_on(late)[0] == 200
    for client in stalled:
        client.close()


def test_one_peer_displaces_only_its_own_connections(start_server):
    api = start_server("--max-peer-connections", "4", "--timeout", "1h")
    other = dial(api, "127.0.0.2")
    own = [dial(api) for _ in range(20)]
    assert status_with(api, api.token) == 200
    eventually(lambda: [is_open(each) for each in own] == [False] * 17 + [True] * 3)
    assert is_open(other)


def test_strangers_displace_strangers_before_users(start_server):
    api = start_server("--max-connections", "6", "--timeout", "1h")
    known = connection_from(api, "127.0.0.1")
    assert api.get(USER, connection=known).status == 200
    strangers = [dial(api, f"127.0.0.{host}") for host in range(2, 22)]
    eventually(lambda: sum(map(is_open, strangers)) == 5)
    assert api.get(USER, connection=known).status == 200
    assert status_with(api, api.token) == 200


def test_a_user_who_is_slow_at_many_addresses_shuts_no_one_out(start_server):
    api = start_server("--max-connections", "6", "--timeout", "1h")
    token, other = api.token, api.new_token(ALICE)
    for host in range(2, 8):
        client = dial(api, f"127.0.0.{host}")
        client.sendall(head("GET", USER, token))
        assert reply_on(client)[0] == 200
        client.sendall(b"G")
    assert status_with(api, other) == 200


def test_a_user_whose_requests_queue_shuts_no_one_out(escfs, start_server):
    upstream = Upstream(escfs, "slow", "x")
    upstream.hold()
    escfs.init(ENV, define(a=upstream()))
    api = start_server("--max-connections", "32", "--timeout", "1h")
    token, other = api.token, api.new_token(ALICE)
    clients = [dial(api, f"127.0.0.{host}") for host in range(2, 34)]
    for client in clients:
        client.sendall(head("POST", f"{DEFINITION}/open", token))
    eventually(lambda: sum(map(has_reply, clients)) == 8)
    assert status_with(api, other) == 200
    upstream.release()
    assert sorted(reply_on(client)[0] for client in clients) == [200] * 24 + [429] * 8


def test_busy_connections_are_kept_and_newcomers_turned_away(start_server):
    api = start_server("--max-peer-connections", "2", "--timeout", "1h")
    token = api.token
    waiting = [park(api, token, dial(api, "127.0.0.2")) for _ in range(2)]
    eventually(lambda: metric(api, "parked_requests") == 2)
    assert drain(dial(api, "127.0.0.2")) == b"" and all(map(is_open, waiting))


def test_a_wait_ends_with_news_a_hang_up_or_in_time(escfs, start_server):
    api = start_server("--timeout", "1h")
    token = api.token
    leaving, staying = park(api, token), park(api, token)
    eventually(lambda: metric(api, "parked_requests") == 2)
    leaving.close()
    eventually(lambda: metric(api, "parked_requests") == 1)
    escfs.init(ENV, define(a=1))
    assert reply_on(staying)[0] == 200
    hasty = start_server("--timeout", "500ms")
    assert in_time(lambda: reply_on(park(hasty, token)))[0] == 200


def test_a_user_parks_half_of_the_connections_at_most(start_server):
    api = start_server("--max-connections", "6", "--timeout", "1h")
    token, other = api.token, api.new_token(ALICE)
    for _ in range(3):
        park(api, token)
    eventually(lambda: metric(api, "parked_requests") == 3)
    assert reply_on(park(api, token))[0] == 429
    park(api, other)
    eventually(lambda: metric(api, "parked_requests") == 4)


def test_one_users_hung_providers_hold_up_no_other(escfs, api):
    upstream = Upstream(escfs, "slow", "x")
    upstream.hold()
    escfs.init(ENV, define(a=upstream()))
    escfs("env", "access", ENV, "--modify", f"u:{ALICE}:rx")
    alice, bob = api.new_token(ALICE), api.new_token(BOB)
    clients = [dial(api, f"127.0.0.{2 + number % 3}") for number in range(300)]
    for client in clients:
        client.sendall(head("POST", f"{DEFINITION}/open", alice))
    eventually(lambda: upstream.calls)
    eventually(lambda: len(os.listdir(f"/proc/{api.process.pid}/task")) > USER_THREADS)
    assert status_with(api, bob) == 200
    upstream.release()
    assert {reply_on(client)[0] for client in clients} == {200}


def test_what_the_caches_hold_needs_none_of_a_users_threads(escfs, start_server):
    upstream = Upstream(escfs, "slow", "x")
    upstream.hold()
    escfs.init(ENV, define(a=upstream()))
    escfs.init("myorg/app/static", define(a="known", many=[1] * 500))
    api = start_server("--max-connections", "32", "--timeout", "1h")
    static, connection = "/api/esc/environments/myorg/app/static/open", api.connect()

    def open_and_read():
        session = api.request("POST", static, connection=connection).json().get("id")
        return api.get(f"{static}/{session}?property=a", connection=connection).json().get("value")

    assert open_and_read() == "known"
    clients = [dial(api, f"127.0.0.{host}") for host in range(2, 33)]
    for client in clients:
        client.sendall(head("POST", f"{DEFINITION}/open", api.token))
    eventually(lambda: sum(map(has_reply, clients)) == 7)
    # One that is turned away still renews the login, which the caches keep for a few seconds.
    assert eventually(open_and_read) == "known"
    session = eventually(
        lambda: api.request("POST", static, connection=connection).json().get("id")
    )
    assert api.get(f"{static}/{session}?property=many", connection=connection).status == 429
    upstream.release()
