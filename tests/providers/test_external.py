"""The external provider and rotator, against an adapter that checks what the protocol promises."""

import base64
import hashlib

import pytest

from escfs_harness import ENV, define, secret
from mock_server import HANG_UP, Reply
from relying_party import RelyingParty
from vendor_mocks import SUBJECT


@pytest.fixture
def adapter(escfs, serve, authority):
    """adapter(KIND, ANSWER..., **inputs) saves a call to a server that checks each token."""

    def start(kind, *answers, **inputs):
        party, seen = RelyingParty(escfs), set()

        def checked(answer):
            def check(request):
                scheme, token = request.headers["Authorization"].split()
                claims = party.verify_login(token, server.url + request.target)
                digest = base64.b64encode(hashlib.sha256(request.body).digest()).decode()
                assert (request.method, scheme) == ("POST", "Bearer")
                assert request.headers["Content-Type"] == "application/json"
                assert (claims["sub"], claims["body_hash"]) == (SUBJECT, f"sha256-{digest}")
                assert claims["jti"] not in seen
                seen.add(claims["jti"])
                return answer(request) if callable(answer) else answer

            return check

        server = serve(*map(checked, answers), tls=True)
        with (escfs.config / "config.yaml").open("a") as config:
            config.write(f"network: {{ca_file: {authority.file}}}\n")
        inputs["url"] = server.url + "/hook?v=1"
        call = {"inputs": inputs} if kind == "rotate" else inputs
        escfs.init(ENV, define(out={f"fn::{kind}::external": call}))
        return server

    return start


@pytest.mark.parametrize("inputs", [{}, {"request": {"é": [2**63 - 1]}, "secret": False}])
def test_response_is_the_result(escfs, adapter, inputs):
    adapter("open", lambda request: {"got": request.json}, **inputs)
    assert escfs.values(ENV)["out"] == {"response": {"got": inputs.get("request", {})}}
    response = escfs.values(ENV, "--format", "detailed")["value"]["out"]["value"]["response"]
    assert response.get("secret", False) == inputs.get("secret", True)


@pytest.mark.parametrize(
    "answer, reason",
    [
        (Reply(201, {}), "answered 201, not 200"),
        (Reply(200, '{"a": "hunter2"}', {"Content-Type": "text/html"}), "Content-Type"),
        (["hunter2"], "not a JSON object"),
        (Reply(403, {"error": "not hunter2"}), "403: not [secret]"),
        (
            lambda request: Reply(
                401, request.headers["Authorization"], {"Content-Type": "text/plain"}
            ),
            "401: Bearer [secret]",
        ),
    ],
)
def test_failure_is_explained(escfs, adapter, answer, reason):
    adapter("open", answer, request={"word": secret("hunter2")})
    message = escfs.fails("open", ENV)
    assert reason in message and "hunter2" not in message


def test_url_must_be_https(escfs):
    definition = define(out={"fn::open::external": {"url": "http://127.0.0.1:1/"}})
    assert "pattern" in escfs.fails("env", "init", ENV, "-f", "-", stdin=definition)


def test_rotation_passes_the_state_on(escfs, adapter):
    server = adapter("rotate", {"key": "hunter1"}, {"key": "hunter2"}, request={"user": "app"})
    escfs("env", "rotate", ENV)
    escfs("env", "rotate", ENV)
    assert escfs.values(ENV)["out"]["current"] == {"key": "hunter2"}
    assert [request.json for request in server.requests] == [
        {"request": {"user": "app"}, "state": state} for state in (None, {"key": "hunter1"})
    ]
    assert "hunter" not in escfs("env", "get", ENV, "--definition").stdout


@pytest.mark.parametrize("answer", [Reply(429), Reply(503), HANG_UP])
def test_rotation_is_never_retried(escfs, adapter, answer):
    server = adapter("rotate", answer, {"key": "second"})
    escfs("env", "rotate", ENV, status=1)
    assert len(server.requests) == 1
