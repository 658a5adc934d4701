"""A save keeps a secret secret on Pulumi Cloud too, where the client has to see to it."""

from escfs_harness import ENV, define, secret


def test_plain_text_over_a_secret_stays_secret(service):
    service.put(ENV, define(pw=secret("first")))
    host = service.host
    definition = host.mount() / ENV / ".esc/definition.yaml"
    definition.write_text(define(pw="canary1"))
    assert host.values(ENV) == {"pw": "canary1"}
    assert "canary" not in host("env", "get", ENV).stdout
    assert "stays one" in host.edit(ENV, define(pw="canary2")).stderr
    assert host.values(ENV) == {"pw": "canary2"}
    assert "canary" not in host("env", "get", ENV).stdout
    host("env", "set", ENV, "pw", "visible", "--plaintext")
    assert "visible" in host("env", "get", ENV).stdout
