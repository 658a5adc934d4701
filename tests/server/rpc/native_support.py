"""escfs's own protocol, spoken by the tests: to a real server, and in place of one."""

import re

from mock_server import HANG_UP, Reply

PREFIX = "/api/escfs/v1/"
TOKEN = re.compile(rb"i(-?\d+)e|(\d+):|[lde]")


def encode(value):
    if isinstance(value, dict):
        return b"d" + b"".join(encode(key) + encode(item) for key, item in value.items()) + b"e"
    if isinstance(value, list):
        return b"l" + b"".join(map(encode, value)) + b"e"
    if isinstance(value, int):
        return b"i%de" % value
    data = value.encode(errors="surrogateescape")
    return b"%d:%s" % (len(data), data)


def decode(data):
    """Strings are text, with surrogates for the bytes that are not UTF-8."""
    stack, at = [[]], 0
    while at < len(data):
        token = TOKEN.match(data, at)
        at = token.end()
        if token[0] in b"ld":
            stack.append([token[0]])
        elif token[0] == b"e":
            kind, *items = stack.pop()
            stack[-1].append(items if kind == b"l" else dict(zip(items[::2], items[1::2])))
        elif token[1]:
            stack[-1].append(int(token[1]))
        else:
            at += int(token[2])
            stack[-1].append(data[token.end() : at].decode(errors="surrogateescape"))
    ((value,),) = stack
    return value


def post(api, operation, body, token=...):
    body = body if isinstance(body, bytes) else encode(body)
    return api.request("POST", PREFIX + operation, body, token=token)


def ask(api, operation, token=..., **members):
    answer = post(api, operation, members, token)
    assert answer.status == 200, answer.text
    return decode(answer.body)


def through(server, token="any"):
    """Keywords for a command that is to use that server, real or mock."""
    return {"env": {"ESCFS_STORE": server.url, "PULUMI_ACCESS_TOKEN": token}}


def impostor(serve, **replies):
    """Says that it is an escfs. A reply is members, bytes, a Reply, or a function to one."""

    def answer(request):
        if request.path == "/api/user":
            return Reply(200, {"githubLogin": "root"}, {"Escfs-Protocol": "1"})
        reply = replies[request.path.removeprefix(PREFIX).replace("-", "_")]
        reply = reply(request) if callable(reply) else reply
        return encode(reply) if isinstance(reply, dict) else reply

    return serve(answer)


class Relay:
    """Stands before a real server. `heard` takes each operation, its request and its reply, and
    `before` is called with each operation's name."""

    def __init__(self, serve, api):
        self.api, self.token, self.heard = api, api.token, []
        self.before = lambda operation: None
        self.server = serve(self.answer)
        self.options = through(self.server)

    def answer(self, request):
        operation = request.path.removeprefix(PREFIX)
        self.before(operation)
        try:
            real = self.api.request(request.method, request.target, request.body, token=self.token)
        except OSError:  # a question about news outlasts the test
            return HANG_UP
        if request.path.startswith(PREFIX) and real.status == 200:
            self.heard.append((operation, decode(request.body), decode(real.body)))
        return Reply(real.status, real.body, {"Escfs-Protocol": real.headers["Escfs-Protocol"]})
