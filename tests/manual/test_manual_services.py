"""The examples that name other hosts, each replaced by a server on the loopback."""

import json
import re
import shlex

import jwt
import pytest
from cloud_mock import start_cloud
from escfs_harness import ENV, define, secret
from etcd_server import Etcd, free_port
from manual_pages import example, steps
from mock_server import Reply
from real_servers import Vault
from providers.test_aws import session

pytestmark = pytest.mark.embedded
CONFIG = "/etc/escfs/config.yaml"
ISSUER = "https://127.0.0.1/oidc"


def claims(token):
    return jwt.decode(token, options={"verify_signature": False})


def opened(host, reference, path):
    return json.loads(host(f"escfs open {reference} {path}"))


def listen(host, options):
    """Starts the server, and gives its URL."""
    server = host.in_background(f"escfs serve {options}")
    return re.search(r"listening on (\S+)", server.stderr.readline().decode())[1]


def test_the_server(host, authority):
    host.release()
    for name, file in ("tls.pem", authority.certificate), ("tls.key", authority.key):
        host.write(f"/etc/escfs/{name}", file.read_bytes(), 0o600)
    host.write("/etc/ca.pem", authority.file.read_bytes())
    unit = example("escfs-serve", "SERVE_OPTIONS", {":8443": "127.0.0.1:0"})
    url = listen(host, re.search(r'SERVE_OPTIONS=(.*)"', unit)[1])
    token = host(example("escfs-token", "token new")).split()[-1]
    host.variables.update(PULUMI_ACCESS_TOKEN=token, CURL_CA_BUNDLE="/etc/ca.pem")
    assert host(example("escfs-api", "jq -r .id", {"https://esc.example.com": url})) == "hunter2\n"

    host.write(CONFIG, "network: {ca_file: /etc/ca.pem}\n")
    job = example("escfs-token", "--store", {"https://esc.example.com:8443": url})
    assert json.loads(host(job)) == "hunter2"
    host(example("escfs-token", "token rm"))
    host(job, status=1)


def test_logging_in_and_out(host):
    cloud = start_cloud(host.escfs)
    cloud.put(ENV, define(origin="cloud"))
    host.save(ENV, define(origin="local"))
    text = example("escfs-login", "escfs login", {"https://api.pulumi.com": cloud.url})
    (login, _), (read, _), (logout, _) = steps(text)
    host(login, stdin=cloud.token + "\n")
    assert json.loads(host(read)) == {"origin": "cloud"}
    host(logout)
    assert opened(host, ENV, "origin") == "local"


def test_logging_in_and_migrating(host):
    cloud = start_cloud(host.escfs)
    cloud.put(ENV, define(environmentVariables={"A": "b"}))
    address = {"https://api.pulumi.com": cloud.url}
    host.variables["PULUMI_ACCESS_TOKEN"] = cloud.token
    host(example("escfs-backup", "escfs migrate", address))
    assert opened(host, ENV, "environmentVariables") == {"A": "b"}

    cloud.put(ENV, define(environmentVariables={"A": "newer"}))
    host.stand_in("server", 'echo "$A" >served')
    host.session(example("escfs-cloud", "escfs login", address))
    assert host.read("served") == "newer\n"


def test_moving_into_etcd(host):
    host.release()
    with Etcd() as etcd:
        member = f"127.0.0.1:{etcd.members[0].port}"
        host(example("escfs-backup", "restore -", {"https://etcd1:2379": f"http://{member}"}))
        host.variables.update(ETCDCTL_API=3, ETCDCTL_ENDPOINTS=member)
        quietly = {"user add escfs": "user add escfs --interactive=false"}
        host(example("escfs-etcd", "etcdctl role add", quietly), stdin="the-password\n")
        host("etcdctl user add root:root && etcdctl auth enable")
        members = {"https://etcd1:2379": f"http://{member}", "etcd2:2379": member}
        host.write(CONFIG, example("escfs-etcd", "store:", {**members, "etcd3:2379": member}))
        host.write("/etc/escfs/etcd-ca.pem", "")
        host.write("/etc/escfs/etcd-password", "the-password\n", 0o600)
        host("rm -r /var/lib/escfs")
        assert opened(host, ENV, "db.password") == "hunter2"


def test_the_settings_and_aws(host, serve, authority):
    def answer(request):
        if "X-Amz-Target" in request.headers:
            assert request.json == {"SecretId": "prod/db"}
            return {"SecretString": "from AWS"}
        assert request.form["RoleArn"] == "arn:aws:iam::123456789012:role/app"
        return session()

    aws, proxy = serve(answer, tls=True), serve(Reply(502))
    hosts = {
        "http://proxy.example.com:3128": proxy.url,
        ".example.com": "127.0.0.1",
        "https://sts.eu-west-1.amazonaws.com": aws.url,
    }
    settings = example("escfs-config", "no_proxy", hosts)
    host.write(CONFIG, settings)
    host.write("/etc/escfs/company-ca.pem", authority.file.read_bytes())
    host.variables["AWS_ENDPOINT_URL_SECRETS_MANAGER"] = aws.url
    host.save(ENV, example("escfs-providers", "aws-secrets"))
    host(f"escfs open {ENV}", status=1)
    assert "127.0.0.1" in host.errors and not aws.requests
    host.write(CONFIG, re.sub(r"  deny: .*\n", "", settings))
    assert opened(host, ENV, "aws.secrets") == {"db": "from AWS"}
    assert not proxy.requests


def test_azure(host, serve):
    azure = serve({"access_token": "t", "token_type": "Bearer", "expires_in": 3599}, {"value": "v"})
    endpoints = {"azure_authority": azure.url, "azure_vault": azure.url + "/{vault}"}
    host.write(CONFIG, json.dumps({"endpoints": endpoints}))
    host.save(ENV, example("escfs-providers", "azure-secrets"))
    assert opened(host, ENV, "secrets") == {"db": "v"}
    assert azure.requests[-1].path.startswith("/shop-prod/secrets/db-password")


def test_the_error_of_a_provider(host, serve):
    vault = serve(Reply(403, {"errors": ["permission denied"]}))
    login = {"address": vault.url, "token": secret("the token")}
    inputs = {"login": login, "read": {"password": {"path": "secret/data/db"}}}
    host.save(ENV, define(db={"fn::open::vault-secrets": inputs}))
    host(f"escfs open {ENV}", status=1)
    shown = example("escfs-providers", "failed:", {"https://vault.example.com:8200": vault.url})
    assert " ".join(shown.split()) in host.errors


def test_rotating_a_password(host):
    host.save(ENV, example("escfs-rotation", "fn::rotate::password"))
    printed = host(example("escfs-rotation", "escfs env rotate"))
    password = opened(host, ENV, "apiKey.current")
    assert re.fullmatch(r"[A-Za-z0-9]{32}", password) and password in printed
    assert "0 3 * * sun" in host(f"escfs env schedule list {ENV}")


def test_the_rotator_is_saved(host):
    host.save("myorg/admin/postgres", define(login={"username": "a", "password": secret("b")}))
    host.save(
        ENV, example("escfs-rotation", "fn::rotate::postgres", {"db.example.com": "127.0.0.1"})
    )


def test_oidc(host, serve):
    sts = serve(session())
    host.release()
    host.write(CONFIG, f"endpoints: {{aws: {sts.url}}}\n")
    host(example("escfs-oidc", "oidc publish", {"id.example.com": "127.0.0.1"}))
    discovery = host.read("/var/www/127.0.0.1/oidc/.well-known/openid-configuration")
    host("escfs open myorg/aws/prod")
    token = claims(sts.requests[0].form["WebIdentityToken"])
    assert token["iss"] == json.loads(discovery)["issuer"] == ISSUER
    names = {"ORG": "myorg", "PROJECT/ENV": "aws/prod"}
    assert token["sub"] == example("escfs-oidc", "environments:org:", names).strip()
    trust = {"id.example.com/oidc:": "", "SUBJECT": token["sub"]}
    condition = json.loads("{" + example("escfs-oidc", "StringEquals", trust) + "}")
    assert condition["StringEquals"].items() <= token.items()

    subject = example("escfs-oidc", "organization.login:", {**names, ":ana": ":root"})
    attributes = ["currentEnvironment.name", "pulumi.user.login"]
    login = {"roleArn": "arn:aws:iam::123456789012:role/app", "sessionName": "escfs"}
    call = {"fn::open::aws-login": {"oidc": {**login, "subjectAttributes": attributes}}}
    host.save("myorg/aws/prod", define(login=call))
    host("escfs open myorg/aws/prod")
    assert claims(sts.requests[1].form["WebIdentityToken"])["sub"] == "".join(subject.split())

    value = example("escfs-oidc", "fn::open::oidc:", {"service.example.com": "127.0.0.1"})
    host.save(ENV, "values:\n" + re.sub(r"^(?=.)", "  ", value, flags=re.M))
    token = claims(opened(host, ENV, "token"))
    assert (token["aud"], token["exp"] - token["iat"]) == ("https://127.0.0.1", 60 + 900)


def test_moving_the_key_to_a_credential(host):
    """Without systemd, which would copy the file to the folder that the variable names."""
    host.release()
    host.write(CONFIG, "master_key: {credential: escfs-key}\n")
    (mkdir, _), (make, _), (_, unit), _, (rotate, _) = steps(example("escfs-key", "LoadCredential"))
    host(f"{mkdir}\n{make}")
    name, file = re.search(r"LoadCredential=(.*):(.*)", unit).groups()
    words = shlex.split(rotate.replace("\\\n", ""))
    assert f"LoadCredential={name}:{file}" in words
    host(f"install -D -m 400 {file} /run/credentials/{name}")
    host.variables["CREDENTIALS_DIRECTORY"] = "/run/credentials"
    host(shlex.join(words[words.index("escfs") :]) + "\nrm /etc/escfs/master.key")
    assert opened(host, ENV, "db.password") == "hunter2"


@pytest.fixture
def vault(host):
    with Vault() as server:
        yield server


@pytest.mark.servers
def test_moving_the_key_to_vault(host, vault):
    vault("sys/mounts/transit", type="transit")
    vault("transit/keys/escfs", type="aes256-gcm96")
    host.release()
    text = example("escfs-key", "--to vault", {"https://vault.example.com:8200": vault.url})
    host.write(CONFIG, steps(text)[0][1])
    host.write("/run/vault-agent/token", vault.token, 0o600)
    host.session(text)
    host("rm /etc/escfs/master.key")
    assert opened(host, ENV, "db.password") == "hunter2"


@pytest.mark.servers
def test_vault_trusts_the_issuer(host, vault):
    issuer = f"http://127.0.0.1:{free_port()}"
    host.write(CONFIG, f"issuer: {issuer}/oidc\n")
    host.variables.update(VAULT_ADDR=vault.url, VAULT_TOKEN=vault.token)
    login = {"address": vault.url, "jwt": {"role": "app"}}
    host.save(ENV, define(login={"fn::open::vault-login": login}))
    listen(host, "--listen " + issuer.removeprefix("http://"))
    subject = "pulumi:environments:org:myorg:env:app/prod"
    host(
        example("escfs-oidc", "auth enable", {"https://id.example.com": issuer, "SUBJECT": subject})
    )
    assert opened(host, ENV, "login.token")
    host(example("escfs-oidc", "jwt_validation_pubkeys"))
    assert len(vault("auth/jwt/config")["data"]["jwt_validation_pubkeys"]) == 2
    assert opened(host, ENV, "login.token")
