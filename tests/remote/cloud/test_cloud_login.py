"""login, logout, and where a token comes from. Every command here names a loopback service."""

import json
import stat

import pytest
from cloud_mock import TOKEN, start_cloud
from escfs_harness import ENV, define
from mock_server import Reply

BY_CONFIG = {"ESCFS_STORE": None}
CONFIG = "# ours\naudit_retention:   90d  # a quarter\n"


def pulumi_file(escfs, url, token=TOKEN, folder=".pulumi"):
    content = {
        "current": url,
        "accessTokens": {url: token, "file://~": ""},
        "accounts": {url: {"accessToken": token}, "file://~": {"username": "me"}},
        "future": {"kept": 12345678901234567890123},
    }
    return escfs.write(f"{folder}/credentials.json", json.dumps(content))


def stored(escfs):
    return json.loads((escfs.config / "credentials.json").read_text())


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_login_makes_the_service_the_store_and_logout_undoes_it(escfs, cloud):
    config = escfs.write("config/config.yaml", CONFIG)
    config.chmod(0o644)
    cloud.put(ENV, define(a=1))
    done = escfs("login", cloud.url + "/", "--default-org", "myorg", stdin=TOKEN + "\n")
    assert done.stdout == f"Logged in to {cloud.url} as alice\n"
    assert "ESCFS_STORE names another store" in done.stderr
    assert config.read_text() == f"{CONFIG}store: {cloud.url}\n"
    assert (mode_of(config), mode_of(escfs.config / "credentials.json")) == (0o644, 0o600)
    assert escfs.values("app/prod", env=BY_CONFIG) == {"a": 1}

    assert escfs("logout", env=BY_CONFIG).stdout == f"Logged out of {cloud.url}\n"
    assert config.read_text() == CONFIG
    assert stored(escfs) == {"accounts": {}}
    assert sorted(it.name for it in escfs.config.iterdir()) == ["config.yaml", "credentials.json"]
    assert escfs("logout", cloud.url).stdout == "Already logged out.\n"
    assert f"run `escfs login {cloud.url}`" in escfs.fails("--store", cloud.url, "env", "ls")


def test_login_again_after_logout(escfs, cloud):
    for _ in range(2):
        escfs("login", cloud.url, stdin=TOKEN)
        assert (escfs.config / "config.yaml").read_text() == f"store: {cloud.url}\n"
        escfs("logout", cloud.url)
        assert "store" not in (escfs.config / "config.yaml").read_text()


def test_a_store_in_use_is_named_and_comes_back(escfs, cloud):
    text = "store: ../store # the old one\n" + CONFIG
    real = escfs.write("elsewhere.yaml", text)
    escfs.config.mkdir()
    (escfs.config / "config.yaml").symlink_to(real)
    other = start_cloud(escfs)
    done = escfs("login", cloud.url, stdin=TOKEN, env=BY_CONFIG)
    assert 'in place of "../store"' in done.stderr
    escfs("login", "-c", other.url, stdin=TOKEN, env=BY_CONFIG)
    assert real.read_text() == text.replace("../store", other.url)
    escfs("logout", cloud.url, env=BY_CONFIG)
    assert other.url in real.read_text()
    assert escfs("logout", "--all", env=BY_CONFIG).stdout == "Logged out of all clouds\n"
    assert real.read_text() == text


def test_the_order_of_tokens(escfs, cloud):
    def accepted(token, **variables):
        cloud.token = token
        escfs("--store", cloud.url, "env", "ls", env=variables)

    pulumi_file(escfs, cloud.url + "/", "of-pulumi")
    accepted("of-pulumi")
    accepted("of-home", PULUMI_HOME=pulumi_file(escfs, cloud.url, "of-home", "home").parent)
    cloud.token = "of-login"
    escfs("login", cloud.url, stdin="of-login")
    accepted("of-login")
    accepted("of-variable", PULUMI_ACCESS_TOKEN="of-variable\n")


def test_a_stored_token_goes_only_to_its_own_service(escfs, cloud):
    other = start_cloud(escfs)
    pulumi_file(escfs, cloud.url)
    escfs("login", cloud.url, env={"PULUMI_ACCESS_TOKEN": TOKEN})
    for url in (other.url, cloud.url + "/prefix"):
        assert "no access token" in escfs.fails("--store", url, "env", "ls")
    cloud.inject(Reply(307, headers={"Location": other.url + "/api/user"}))
    assert "follows no redirect" in escfs.fails("--store", cloud.url, "env", "ls")
    assert other.count() == 0


def test_a_token_is_not_sent_in_clear(escfs, cloud, serve):
    # This address is the mock's own, by a name that is not a loopback one.
    url = cloud.url.replace("127.0.0.1", "0.0.0.0")
    assert "use https://" in escfs.fails("login", url, stdin=TOKEN)
    assert "use https://" in escfs.fails("--store", url, "env", "ls", env=cloud.variables)
    below = cloud.url.replace("127.0.0.1", "cloud.LocalHost")
    assert "use https://" in escfs.fails("login", below, stdin=TOKEN)
    assert cloud.count() == 0
    proxy = serve(Reply(502))
    escfs("env", "ls", env={**cloud.variables, "http_proxy": proxy.url})
    assert proxy.requests == []


def test_tls_is_verified(escfs, authority):
    cloud = start_cloud(escfs, authority)
    assert "certificate" in escfs.fails("login", cloud.url, stdin=TOKEN)
    assert "ca_file" in escfs.fails("login", cloud.url, "--insecure", status=2)
    escfs.write("config/config.yaml", f"network:\n  ca_file: {authority.file}\n")
    escfs("login", cloud.url, stdin=TOKEN)


def test_shared_follows_pulumi_and_logout_keeps_what_it_does_not_know(escfs, cloud):
    assert "pulumi is not logged in" in escfs.fails(
        "login", "--shared", env={"PULUMI_API": cloud.url}
    )
    path = pulumi_file(escfs, cloud.url)
    escfs.write(
        ".pulumi/config.json", json.dumps({"backends": {cloud.url: {"defaultOrg": "myorg"}}})
    )
    escfs("login", "--shared", env={"PULUMI_API": cloud.url})
    assert stored(escfs) == {"accounts": {cloud.url: {"username": "alice"}}}
    cloud.put(ENV, define(a=1))
    assert escfs.values("app/prod", env=BY_CONFIG) == {"a": 1}
    escfs("logout", "--all")
    assert json.loads(path.read_text()) == {
        "accessTokens": {"file://~": ""},
        "accounts": {"file://~": {"username": "me"}},
        "future": {"kept": 12345678901234567890123},
    }
    assert mode_of(path) == 0o600


@pytest.mark.parametrize(
    "flags, kind, scope",
    [
        ((), "organization", ""),
        (("--oidc-team", "ops"), "team", "team:ops"),
        (("--oidc-user", "bob"), "personal", "user:bob"),
    ],
)
def test_oidc(escfs, cloud, flags, kind, scope):
    source = f"file://{escfs.write('jwt', 'trusted.claims.signature' + chr(10))}"
    oidc = ("--oidc-token", source, "--oidc-org", "myorg", "--oidc-expiration", "10m")
    escfs("login", cloud.url, *oidc, *flags)
    asked = cloud.matching("POST")[0].json
    assert (asked["audience"], asked["scope"]) == ("urn:pulumi:org:myorg", scope)
    assert asked["requested_token_type"] == f"urn:pulumi:token-type:access_token:{kind}"
    assert asked["expiration"] == 600
    assert stored(escfs)["accounts"][cloud.url]["accessToken"] == TOKEN


@pytest.mark.parametrize(
    "flags, given, status, cause",
    [
        ((), "", 1, "no access token was given"),
        ((), "hidden-word", 1, "does not accept the access token"),
        ((), "hidden-word\nX-Other: 1\n", 1, "one word"),
        (("--default-org", "a/b"), TOKEN, 1, "invalid org name"),
        (("--shared",), "", 2, "takes no URL"),
        (("--oidc-org", "myorg"), "", 2, "takes --oidc-token"),
        (("--oidc-org", "myorg", "--oidc-token", "hidden-word"), "", 2, "file://FILE"),
        (("--oidc-org", "myorg", "--oidc-token", "file:///dev/stdin"), "hidden-word", 1, "(400)"),
    ],
)
def test_a_failed_login_stores_and_quotes_nothing(escfs, cloud, flags, given, status, cause):
    message = escfs.fails("login", cloud.url, *flags, stdin=given, status=status)
    assert cause in message
    assert "hidden-word" not in message
    assert not escfs.config.exists()


def test_what_is_no_service_is_refused(escfs):
    assert "file://~ does not support Pulumi ESC" in escfs.fails("login", "file://~")
    assert "needs no login" in escfs.fails("login", "unix:socket")
    assert TOKEN not in escfs.fails("login", TOKEN)


@pytest.mark.parametrize("text", ['{"accounts": {"a": "%s"' % TOKEN, '["%s"]' % TOKEN])
def test_a_damaged_file_is_named_and_left_alone(escfs, cloud, text):
    path = escfs.write("config/credentials.json", text)
    for command in (
        ("login", cloud.url),
        ("logout", cloud.url),
        ("--store", cloud.url, "env", "ls"),
    ):
        message = escfs.fails(*command, stdin=TOKEN)
        assert str(path) in message and TOKEN not in message
    assert path.read_text() == text
