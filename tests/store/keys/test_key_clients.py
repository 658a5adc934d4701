"""How escfs reaches a key service, and where its credentials come from. Every service is a mock."""

import base64
import json
import re
import shutil
import socket
import ssl

import pytest
from escfs_harness import ENV, define, secret, tool
from key_tools import configure
from mock_server import MockServer, Reply

pytestmark = pytest.mark.embedded
ROLE = "arn:aws:iam::123456789012:role/escfs"


def assert_works(escfs, env=None):
    escfs.init(ENV, define(a=secret("hunter2")), env=env)
    assert escfs.values(ENV, env=env) == {"a": "hunter2"}


class Transit:
    """Vault's transit engine, which ignores associated_data unless it `binds`."""

    def __init__(self, binds=True):
        self.binds, self.stored = binds, {}

    def __call__(self, request):
        bound = request.json.get("associated_data") if self.binds else None
        if "/encrypt/" in request.path:
            ciphertext = f"vault:v1:{len(self.stored)}"
            self.stored[ciphertext] = request.json["plaintext"], bound
            return {"data": {"ciphertext": ciphertext}}
        if request.json["ciphertext"] not in self.stored:
            return Reply(400, {"errors": ["invalid ciphertext: no prefix"]})
        plaintext, expected = self.stored[request.json["ciphertext"]]
        if bound != expected:
            return Reply(400, {"errors": ["cipher: message authentication failed"]})
        return {"data": {"plaintext": plaintext}}


def use_vault(escfs, address, **variables):
    configure(escfs, {"vault": "transit/escfs"})
    return {"VAULT_ADDR": address, "VAULT_TOKEN": "the-token", **variables}


def test_a_vault_that_ignores_the_purpose_is_refused(escfs, serve):
    env = use_vault(escfs, serve(Transit(binds=False)).url)
    assert "Vault 1.13 or later" in escfs.fails("env", "init", ENV, env=env)


def test_what_an_old_vault_wrapped_opens_after_its_upgrade(escfs, serve):
    transit = Transit()
    env = use_vault(escfs, serve(transit).url)
    assert_works(escfs, env)
    transit.stored = {name: (plaintext, None) for name, (plaintext, _) in transit.stored.items()}
    assert escfs.values(ENV, env=env) == {"a": "hunter2"}


def test_a_key_services_echo_is_hidden_in_any_encoding(escfs, serve):
    echo = b"the-token".hex()
    env = use_vault(escfs, serve(Reply(403, {"errors": [f"permission denied: {echo}"]})).url)
    assert "permission denied: [secret]" in escfs.fails("env", "init", ENV, env=env)


def test_an_agent_on_a_socket_needs_no_token(escfs):
    path = escfs.directory / "agent.sock"

    class Agent(MockServer):
        address_family = socket.AF_UNIX

        def server_bind(self):
            self.socket.bind(str(path))
            self.server_port = 0

    agent = Agent(Transit())
    escfs.cleanup.callback(agent.close)
    configure(escfs, {"vault": "transit/escfs", "address": f"unix://{path}"})
    assert_works(escfs)
    assert not any("X-Vault-Token" in it.headers for it in agent.requests)


def test_a_folder_of_authorities(escfs, serve, authority):
    folder = escfs.new_directory()
    shutil.copy(authority.file, folder / "any name")
    assert_works(escfs, use_vault(escfs, serve(Transit(), tls=True).url, VAULT_CAPATH=folder))


def test_a_client_certificate_and_a_server_name(escfs, serve):
    certificate, key = escfs.directory / "vault.pem", escfs.directory / "vault.key"
    tool(
        *"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(),
        *("-subj", "/CN=vault", "-addext", "subjectAltName=DNS:vault.invalid"),
        *("-keyout", key, "-out", certificate),
    )
    server = serve(Transit(), tls=True)
    context = server.socket.context
    context.load_cert_chain(certificate, key)
    context.load_verify_locations(certificate)
    context.verify_mode = ssl.CERT_REQUIRED
    env = use_vault(escfs, server.url, VAULT_CACERT=certificate)
    named = {"VAULT_TLS_SERVER_NAME": "vault.invalid"}
    identified = {"VAULT_CLIENT_CERT": certificate, "VAULT_CLIENT_KEY": key}
    for partial in named, identified:
        escfs.fails("env", "init", ENV, env={**env, **partial})
    assert server.requests == []
    assert_works(escfs, {**env, **named, **identified})


def credentials(key_id, token="Token"):
    return {"AccessKeyId": key_id, "SecretAccessKey": "the-secret", token: "the-session"}


class Aws:
    """KMS, STS, a container's agent and an instance's metadata service, on one address."""

    def __init__(self, escfs, serve):
        self.signers, self.server = set(), serve(self.answer)
        self.url = self.server.url
        self.env = {"AWS_ENDPOINT_URL": self.url, "AWS_REGION": "eu-west-1"}
        configure(escfs, {"aws_kms": "alias/escfs"})

    def answer(self, request):
        if request.path != "/":
            return self.metadata(request)
        signer = re.search(r"Credential=([\w-]+)/|$", request.headers.get("Authorization", ""))[1]
        if "X-Amz-Target" not in request.headers:
            assert request.form["RoleArn"] == ROLE
            parts = credentials(
                f"role-{signer or request.form['WebIdentityToken']}", "SessionToken"
            )
            return Reply(200, "".join(f"<{name}>{text}</{name}>" for name, text in parts.items()))
        self.signers.add(signer)
        if "Plaintext" in request.json:
            blob = base64.b64encode(request.json["Plaintext"].encode()).decode()
            return {"CiphertextBlob": blob}
        return {"Plaintext": base64.b64decode(request.json["CiphertextBlob"]).decode()}

    def metadata(self, request):
        if request.path == "/container":
            assert request.headers["Authorization"] == "from-file"
            return credentials("container")
        if (request.method, request.path) == ("PUT", "/latest/api/token"):
            return Reply(200, "imds-token")
        assert request.headers["X-aws-ec2-metadata-token"] == "imds-token"
        role = request.path.removeprefix("/latest/meta-data/iam/security-credentials/")
        return credentials("instance") if role == "web" else Reply(200, "web")


PROCESS = f"credential_process = echo '{json.dumps(credentials('process', 'SessionToken'))}'"
KEYS = "aws_access_key_id = static\naws_secret_access_key = the-secret"
CONTAINER = {
    "AWS_CONTAINER_CREDENTIALS_FULL_URI": "{url}/container",
    "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": "token",
}
INSTANCE = {"AWS_EC2_METADATA_SERVICE_ENDPOINT": "{url}"}


@pytest.mark.parametrize(
    "profiles, variables, signer",
    [
        (KEYS, {}, "static"),
        (PROCESS, {}, "process"),
        (f"{KEYS}\nrole_arn = {ROLE}\nsource_profile = default", {}, "role-static"),
        (f"role_arn = {ROLE}\nsource_profile = base\n[profile base]\n{KEYS}", {}, "role-static"),
        (f"role_arn = {ROLE}\nweb_identity_token_file = token", {}, "role-from-file"),
        (f"role_arn = {ROLE}\ncredential_source = EcsContainer", CONTAINER, "role-container"),
        (f"role_arn = {ROLE}\ncredential_source = Ec2InstanceMetadata", INSTANCE, "role-instance"),
        ("", {"AWS_ROLE_ARN": ROLE, "AWS_WEB_IDENTITY_TOKEN_FILE": "token"}, "role-from-file"),
        ("", CONTAINER, "container"),
        ("", INSTANCE, "instance"),
    ],
    ids=range(10),
)
def test_each_source_of_aws_credentials(escfs, serve, profiles, variables, signer):
    aws = Aws(escfs, serve)
    escfs.write(".aws/config", f"[default]\nregion = eu-west-1\n{profiles}\n")
    escfs.write("token", "from-file\n")
    variables = {name: text.format(url=aws.url) for name, text in variables.items()}
    assert_works(escfs, {**aws.env, "AWS_REGION": None, **variables})
    assert aws.signers == {signer}


@pytest.mark.parametrize(
    "profiles, variables, reason",
    [
        ("", {"AWS_EC2_METADATA_DISABLED": "true"}, "AWS_EC2_METADATA_DISABLED forbids"),
        ("", {"AWS_PROFILE": "misspelt"}, "there are no credentials"),
        (f"role_arn = {ROLE}\nsource_profile = default", {}, "no credentials to assume it with"),
        ("credential_process = echo hunter2 >&2; false", {}, "credential_process failed"),
    ],
    ids=range(4),
)
def test_no_other_identity_stands_in(escfs, serve, profiles, variables, reason):
    aws = Aws(escfs, serve)
    escfs.write(".aws/config", f"[default]\n{profiles}\n")
    env = {**aws.env, "AWS_EC2_METADATA_SERVICE_ENDPOINT": aws.url, **variables}
    message = escfs.fails("env", "init", ENV, env=env)
    assert reason in message and "hunter2" not in message and aws.server.requests == []


def test_an_unreadable_aws_config_does_not_lead_to_the_platforms_identity(escfs, serve):
    aws = Aws(escfs, serve)
    escfs.write(".aws/config/a-directory", "")
    env = {**aws.env, "AWS_EC2_METADATA_SERVICE_ENDPOINT": aws.url}
    assert ".aws/config" in escfs.fails("env", "init", ENV, env=env)
    assert aws.server.requests == []
