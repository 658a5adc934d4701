"""JSON cannot carry every byte, so a call that would change its inputs is not made."""

import pytest
from opening import call, failure

BINARY = {"fn::fromBase64": "/w=="}


@pytest.mark.parametrize("provider", ["plug-in", "external", "vault-login"])
def test_a_binary_input_is_refused(escfs, serve, provider):
    server = serve({}, tls=True)
    escfs.write("config/providers/any", "#!/bin/sh\necho '{\"value\": 1}'\n").chmod(0o755)
    value = {
        "plug-in": call("any", blob=BINARY),
        "external": call("external", url=server.url, request={"blob": BINARY}),
        "vault-login": call(
            "vault-login",
            address=server.url,
            token={"token": "parent", "metadata": {"blob": BINARY}},
        ),
    }[provider]
    message = failure(escfs, value)
    assert "blob" in message and "fn::toBase64" in message and server.requests == []
