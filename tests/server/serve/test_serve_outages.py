"""What a server gives while a provider, or etcd, is away."""

import pytest
from escfs_harness import ENV, define, eventually
from mock_server import Reply
from serve_support import DEFINITION
from tcp_proxy import proxy_to


def opens(api):
    return api.request("POST", f"{DEFINITION}/open").status


def test_only_stale_bridges_a_providers_outage(escfs, serve, start_server):
    vault = serve({"data": {"k": "v"}})
    inputs = {
        "login": {"address": vault.url, "token": "hvs.any"},
        "read": {"a": {"path": "secret/a"}},
    }
    escfs.init(ENV, define(it={"fn::open::vault-secrets": inputs}))
    servers = start_server("--ttl", "0"), start_server("--ttl", "0", "--stale", "1h")
    assert list(map(opens, servers)) == [200, 200]
    vault.answers = [Reply(503)]
    assert list(map(opens, servers)) == [400, 200]


class TestOnEtcd:
    @pytest.fixture
    def engine(self):
        return "etcd"

    def test_known_values_are_served_for_as_long_as_offline_says(self, escfs, start_server):
        escfs.init(ENV, define(a=1))
        escfs.write("config/config.yaml", "etcd: {timeout: 2s}")
        proxy = proxy_to(escfs)
        patient, strict = [start_server(*proxy.flags, "--offline", it) for it in ("1h", "1s")]
        patient.own_token = strict.token
        eventually(lambda: opens(patient) == opens(strict) == 200)
        proxy.cut()
        eventually(lambda: opens(strict) == 503)
        assert opens(patient) == 200
        proxy.cut(lambda link: False)
        eventually(lambda: opens(strict) == patient.get("/healthz").status == 200)
