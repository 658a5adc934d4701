"""The RPC, spoken by the tests: to a real server, and in place of one."""

import base64
import json

from mock_server import HANG_UP, Reply

PREFIX = "/api/escfs/v2/"


def encode(value):
    """Strings are text, with surrogates for the bytes that are not UTF-8."""

    def spell(value):
        if isinstance(value, dict):
            return {key: spell(item) for key, item in value.items()}
        if isinstance(value, list):
            return [spell(item) for item in value]
        if isinstance(value, str) and value.encode(errors="replace").decode() != value:
            return {"base64": base64.b64encode(value.encode(errors="surrogateescape")).decode()}
        return value

    return json.dumps(spell(value)).encode()


def decode(data):
    """Also checks that a browser would get every number exactly."""

    def integer(text):
        assert abs(int(text)) < 2**53
        return int(text)

    def text(members):
        if set(members) != {"base64"}:
            return members
        return base64.b64decode(members["base64"]).decode(errors="surrogateescape")

    return json.loads(data.decode(), parse_int=integer, object_hook=text)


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
            return Reply(200, {"githubLogin": "root"}, {"Escfs-Protocol": "2"})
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
        except OSError:  # a wait for changes outlasts the test
            return HANG_UP
        if request.path.startswith(PREFIX) and real.status == 200:
            self.heard.append((operation, decode(request.body), decode(real.body)))
        return Reply(real.status, real.body, {"Escfs-Protocol": real.headers["Escfs-Protocol"]})
