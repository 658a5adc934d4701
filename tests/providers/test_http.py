"""The HTTP layer, seen through vault-secrets, whose address is an input."""

import email.utils
import socket
import threading
import time
import urllib.parse

import pytest
from escfs_harness import ENV, EVENTUALLY_SECONDS, MIB, define, secret
from mock_server import HANG_UP, Reply
from opening import call, configure, failure, opened

TOKEN = "hvs.the/token+that=must-not-be-shown"
GOOD = {"data": {"k": "v"}}
RESULT = {"a": {"k": "v"}}
REPEATABLE, MINTING = "secret/data/app", "database/creds/app"


def read(url, path=REPEATABLE, token=TOKEN, **entries):
    entries = entries or {"a": {"path": path}}
    return call("vault-secrets", login={"address": url, "token": token}, read=entries)


@pytest.mark.parametrize("trouble", [Reply(500), Reply(502), Reply(408), Reply(429), HANG_UP])
def test_trouble_is_retried(escfs, serve, trouble):
    server = serve(trouble, trouble, GOOD)
    assert opened(escfs, read(server.url)) == RESULT
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "path, reply, attempts",
    [
        (REPEATABLE, Reply(500), 3),
        (REPEATABLE, Reply(403), 1),
        (REPEATABLE, Reply(429, headers={"Retry-After": 3600}), 1),
        (MINTING, Reply(500), 1),
        (MINTING, Reply(503, "a gateway gave up"), 1),
        (MINTING, HANG_UP, 1),
        (MINTING, Reply(503, {"errors": ["Vault is sealed"]}), 3),
        ("team/gcp/roleset/app/token", Reply(502), 1),
        ("kv/app/token", Reply(502), 3),
        ("team/kv/data/creds/app", Reply(502), 3),
    ],
)
def test_attempts_are_bounded_and_harmless(escfs, serve, path, reply, attempts):
    server = serve(reply)
    expected = f"answered {reply.status}" if reply.status else "no whole reply from"
    assert expected in failure(escfs, read(server.url, path))
    assert len(server.requests) == attempts


@pytest.mark.parametrize("status", [429, 412])
def test_throttling_is_outlasted(escfs, serve, status):
    server = serve(*[Reply(status)] * 4, GOOD)
    assert opened(escfs, read(server.url, MINTING)) == RESULT


@pytest.mark.parametrize("form", ["seconds", "date", "retry-after-ms", "x-ms-retry-after-ms"])
def test_retry_after_is_obeyed(escfs, serve, form):
    times = []

    def throttle(request):
        times.append(time.time())
        date = email.utils.formatdate(times[0] + 3, usegmt=True)
        forms = {"seconds": {"Retry-After": 1}, "date": {"Retry-After": date}}
        return GOOD if times[1:] else Reply(429, headers=forms.get(form, {form: 1000}))

    assert opened(escfs, read(serve(throttle).url)) == RESULT
    assert times[1] - times[0] >= 1


def test_a_redirect_within_the_origin_is_followed(escfs, serve):
    server = serve(Reply(307, headers={"Location": "/v1/moved"}), GOOD)
    assert opened(escfs, read(server.url)) == RESULT
    assert server.requests[1].path == "/v1/moved"
    assert server.requests[1].headers["X-Vault-Token"] == TOKEN


@pytest.mark.parametrize("change", ["port", "host", "scheme"])
def test_a_redirect_elsewhere_is_refused(escfs, serve, authority, change):
    other = serve(GOOD, tls=True)
    server = serve(lambda request: Reply(307, headers={"Location": targets[change]}), tls=True)
    targets = {
        "port": other.url,
        "host": server.url.replace("127.0.0.1", "localhost"),
        "scheme": server.url.replace("https", "http"),
    }
    message = failure(escfs, read(server.url), {"SSL_CERT_FILE": authority.file})
    assert "follows no redirect to another" in message
    assert (len(server.requests), other.requests) == (1, [])


@pytest.mark.parametrize(
    "location, reason", [("/again", "more than 4 times"), ("ftp://127.0.0.1/", "must start with")]
)
def test_a_redirect_that_leads_nowhere_fails(escfs, serve, location, reason):
    assert reason in failure(escfs, read(serve(Reply(302, headers={"Location": location})).url))


@pytest.mark.parametrize("source", ["ca_file", "SSL_CERT_FILE", "VAULT_CACERT"])
def test_the_administrator_chooses_whom_to_trust(escfs, serve, authority, source):
    escfs.write("config/ca.pem", authority.file.read_text())
    configure(escfs, network={"ca_file": "ca.pem"} if source == "ca_file" else {})
    assert opened(escfs, read(serve(GOOD, tls=True).url), {source: authority.file}) == RESULT


@pytest.mark.parametrize("flaw", ["issuer", "name"])
def test_a_bad_certificate_is_refused(escfs, serve, authority, flaw):
    server = serve(GOOD, tls=True)
    url = server.url.replace("127.0.0.1", "localhost") if flaw == "name" else server.url
    trust = "SSL_CERT_FILE" if flaw == "name" else "AWS_CA_BUNDLE"
    message = failure(escfs, read(url), {trust: authority.file, "VAULT_SKIP_VERIFY": "true"})
    assert "certificate" in message
    assert server.requests == []


def test_missing_certificates_are_named(escfs, serve):
    configure(escfs, network={"ca_file": "absent.pem"})
    assert 'absent.pem": No such file' in failure(escfs, read(serve(GOOD, tls=True).url))


@pytest.mark.parametrize("source", ["proxy", "http_proxy", "HTTP_PROXY"])
def test_a_proxy_is_used(escfs, serve, source):
    server, proxy = serve(Reply(500)), serve(GOOD)
    configure(escfs, network={"proxy": proxy.url} if source == "proxy" else {})
    assert opened(escfs, read(server.url), {source: proxy.url}) == RESULT
    assert [it.target for it in proxy.requests] == [f"{server.url}/v1/{REPEATABLE}"]
    assert server.requests == []


@pytest.mark.parametrize(
    "network, env", [({"no_proxy": ["127.0.0.0/8"]}, {}), ({}, {"NO_PROXY": "*"})]
)
def test_a_host_can_be_exempt_from_the_proxy(escfs, serve, network, env):
    proxy = serve(Reply(500))
    configure(escfs, network={"proxy": proxy.url, **network})
    assert opened(escfs, read(serve(GOOD).url), env) == RESULT
    assert proxy.requests == []


def test_https_is_tunnelled_and_the_proxy_sees_no_token(escfs, serve):
    server, proxy = serve(GOOD, tls=True), serve(Reply(407))
    env = {"HTTPS_PROXY": proxy.url.replace("//", "//me:proxy-password@")}
    message = failure(escfs, read(server.url), env)
    assert "the proxy answered 407" in message and "proxy-password" not in message
    [request] = proxy.requests
    assert request.method == "CONNECT" and "Proxy-Authorization" in request.headers
    assert TOKEN not in str(request.headers)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "0x7f.1", "[::ffff:127.0.0.1]"])
@pytest.mark.parametrize("proxied", [False, True])
def test_a_denied_range_is_judged_after_resolution(escfs, serve, host, proxied):
    server = serve(GOOD)
    configure(escfs, network={"deny": ["127.0.0.0/8", "::1"]})
    env = {"http_proxy": server.url if proxied else None}
    message = failure(escfs, read(server.url.replace("127.0.0.1", host)), env)
    assert "its address is denied by config.yaml" in message
    assert server.requests == []


def test_the_proxy_itself_may_be_in_a_denied_range(escfs, serve):
    proxy = serve(GOOD)
    configure(escfs, network={"proxy": proxy.url, "deny": "127.0.0.1"})
    assert opened(escfs, read(proxy.url.replace("127.0.0.1", "127.0.0.2"))) == RESULT


def test_nobody_listening(escfs):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = "http://127.0.0.1:%d" % reserved.getsockname()[1]
        assert f"cannot reach {url}" in failure(escfs, read(url))


def test_connecting_has_a_time_limit(escfs):
    configure(escfs, network={"connect_timeout": "50ms"})
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = "https://127.0.0.1:%d" % mute.getsockname()[1]
        assert f"cannot reach {url}: Timeout" in failure(escfs, read(url))


@pytest.mark.parametrize("headers", [{}, {"Content-Length": None}])
def test_a_reply_may_not_be_too_large(escfs, serve, headers):
    server = serve(Reply(200, b" " * (16 * MIB + 1), headers))
    assert "larger than 16 MiB" in failure(escfs, read(server.url))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "reply, reason",
    [
        (Reply(200, GOOD, {"Content-Length": 1000}), "no whole reply"),
        (Reply(200, '{"data": {"k": "the-value', {"Content-Length": None}), "not JSON"),
        (Reply(200, "<html>the-value"), "not JSON"),
        (Reply(200, ["the-value"]), "has no data"),
    ],
)
def test_a_broken_reply_gives_no_value_and_is_not_quoted(escfs, serve, reply, reason):
    message = failure(escfs, read(serve(reply).url))
    assert reason in message and "the-value" not in message


def test_inputs_stay_text(escfs, serve):
    server = serve(GOOD)
    assert opened(escfs, read(server.url + "/", "/a b/../c?d#e%41\r\n")) == RESULT
    assert server.requests[0].target == "/v1/a%20b/%2E%2E/c%3Fd%23e%2541%0D%0A"


def test_a_header_cannot_be_injected(escfs, serve):
    server = serve(GOOD)
    message = failure(escfs, read(server.url, token="t0ken\r\nX-More: yes"))
    assert "X-Vault-Token holds a line break" in message and "t0ken" not in message
    assert server.requests == []


def test_no_default_credential_is_sent(escfs, serve):
    server = serve(GOOD)
    escfs.write(".netrc", "default login me password mine\n")
    assert opened(escfs, read(server.url), {"VAULT_NAMESPACE": "ambient"}) == RESULT
    sent = {"Host", "User-Agent", "Accept", "X-Vault-Token", "X-Vault-Request"}
    assert set(server.requests[0].headers) == sent


def test_a_reason_is_one_bounded_line_without_secrets(escfs, serve):
    echoes = [TOKEN, TOKEN[5:25], urllib.parse.quote(TOKEN, safe=""), "hidden-path"]
    server = serve(Reply(403, {"errors": ["denied\n\x1b[2J", *echoes, "x" * 5000]}))
    message = failure(escfs, read(server.url, secret("hidden-path")))
    expected = f'"vault-secrets" at "values.it": read "a": {server.url} answered 403: denied [2J'
    assert expected + ": [secret]" * 4 + ": xxx" in message
    assert message.endswith("x...") and len(message) < 800


def test_entries_are_read_together(escfs, serve):
    meeting = threading.Barrier(8, timeout=EVENTUALLY_SECONDS)

    def answer(request):
        meeting.wait()
        return {"data": {"path": request.path}}

    entries = {f"e{n}": {"path": f"kv/{n}", "field": "path"} for n in range(24)}
    expected = {f"e{n}": f"/v1/kv/{n}" for n in range(24)}
    assert opened(escfs, read(serve(answer).url, **entries)) == expected


def test_entries_may_not_be_too_large_together(escfs, serve):
    server = serve({"data": {"k": "x" * 9 * MIB}})
    both = read(server.url, a={"path": "kv/a"}, b={"path": "kv/b"})
    assert "together are larger than 16 MiB" in failure(escfs, both)


def test_a_refusal_counts_before_an_outage(escfs, serve):
    meeting = threading.Barrier(2, timeout=EVENTUALLY_SECONDS)

    def answer(request):
        meeting.wait()
        return Reply(int(request.path[-3:]))

    both = read(serve(answer).url, a={"path": "db/creds/500"}, b={"path": "db/creds/403"})
    assert 'read "b"' in failure(escfs, both)


@pytest.mark.parametrize("status, survives", [(500, True), (429, True), (307, True), (403, False)])
def test_only_an_outage_is_bridged_by_stale(escfs, serve, status, survives):
    server = serve(GOOD)
    escfs.init(ENV, define(it=read(server.url)))
    path = escfs.mount("-o", "ttl=0,stale=1h") / ENV / "it/a/k"
    assert path.read_text() == "v"
    server.answers, server.requests = [Reply(status, headers={"Location": serve().url})], []
    try:
        served = path.read_text() == "v"
    except OSError:
        served = False
    assert served == survives and server.requests


@pytest.mark.parametrize(
    "text, reason",
    [
        ("network: {proxi: x}", 'did you mean "proxy"'),
        ("network: [a]", "must be a mapping"),
        ("network: {proxy: socks5://u:pw@h}", "must start with http"),
        ("network: {deny: [10.0.0.0/33]}", "such as 10.0.0.0/8"),
        ("network: {ca_file: a, ca_file: b}", "ca_file"),
        ("network: {connect_timeout: 5}", "such as 5s"),
        ("network: {no_proxy: [[a]]}", "must be a string"),
        ("endpoints: {aws: localhost}", "aws must start with http"),
        ("endpoints: {aws_ssm: 'http://{vault}'}", "placeholder"),
        ("endpoints: {gcp_universe_domain: 'a/b'}", "domain name"),
    ],
)
def test_a_flawed_setting_is_reported(escfs, text, reason):
    escfs.write("config/config.yaml", text)
    message = escfs.fails("env", "ls")
    assert "config.yaml:1:" in message and reason in message and ":pw@" not in message
