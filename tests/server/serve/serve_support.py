"""Clients that say less, or more, than http.client would."""

import contextlib
import http.client
import os
import pwd
import re
import select
import socket

from escfs_harness import COMMAND_SECONDS, ENV, MIB, tool

ME = pwd.getpwuid(os.geteuid()).pw_name
UNKNOWN_TOKEN = "escfs_" + "0" * 64
DEFINITION = f"/api/esc/environments/{ENV}"


def dial(api, source="127.0.0.1"):
    """A bare connection from that address of the loopback, which ends with the test."""
    client = socket.create_connection(("127.0.0.1", api.port), COMMAND_SECONDS, (source, 0))
    return api.escfs.cleanup.enter_context(client)


def dial_socket(api):
    client = api.escfs.cleanup.enter_context(socket.socket(socket.AF_UNIX))
    client.settimeout(COMMAND_SECONDS)
    client.connect(str(api.socket_path))
    return client


def connection_from(api, source):
    connection = api.connect()
    connection.sock = dial(api, source)
    return connection


def head(method, path, token=None, *lines):
    login = [f"Authorization: token {token}"] if token else []
    return "\r\n".join([f"{method} {path} HTTP/1.1", "Host: x", *login, *lines, "", ""]).encode()


def reply_on(client):
    with http.client.HTTPResponse(client) as reply:
        reply.begin()
        return reply.status, reply.read()


def drain(client):
    """All that comes until the server closes."""
    received = b""
    with contextlib.suppress(ConnectionResetError):
        while data := client.recv(1 << 20):
            received += data
    return received


def is_open(client):
    client.setblocking(False)
    try:
        return client.recv(1, socket.MSG_PEEK) != b""
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        client.settimeout(COMMAND_SECONDS)


def has_reply(client):
    waiting = select.poll()
    waiting.register(client, select.POLLIN)
    return bool(waiting.poll(0))


def leave_unread(api):
    """A connection on which the definition of ENV has begun to come."""
    client = dial_socket(api)
    client.sendall(head("GET", DEFINITION))
    start = client.recv(12, socket.MSG_PEEK)
    if not start:
        raise ConnectionAbortedError
    assert start == b"HTTP/1.1 200"
    return client


def start_upload(api, token):
    """It is more than a socket holds, so the server has let it in. It is never finished."""
    client = dial_socket(api)
    client.sendall(head("GET", "/api/user", token, f"Content-Length: {2 * MIB}") + b"x" * MIB)
    return client


def metric(api, name, **options):
    text = api.get("/metrics", **options).text
    return float(re.search(rf"^escfs_{re.escape(name)} (\S+)$", text, re.M)[1])


def status_with(api, token, path="/api/user"):
    return api.get(path, token=token).status


def curl(api, path, *flags, prefix=(), **who):
    """The status and the body of a request over the socket, by another process."""
    command = "curl", "-qs", "--unix-socket", api.socket_path, "-w", "\n%{http_code}", *flags
    body, status = tool(*prefix, *command, f"http://localhost{path}", **who).stdout.rsplit("\n", 1)
    return int(status), body


def park(api, token, client=None):
    """Sends a request that waits for news, and returns its connection."""
    path = "/api/escfs/v2/wait-changes"
    position = re.search(
        rb'"position":("?\d+"?)', api.request("POST", path, "{}", token=token).body
    )
    body = b'{"since":%s}' % position[1]
    client = client or dial(api)
    client.sendall(head("POST", path, token, f"Content-Length: {len(body)}") + body)
    return client
