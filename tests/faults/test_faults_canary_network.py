"""The canary, with the store, the master key or the whole service across the network.

Passwords, tokens and data keys are looked for too. A server that fails repeats what it was sent.
"""

import base64
import json
import os

import pytest
from api_server import Server
from escfs_harness import BASE, ENV, define, errno_of, secret
from etcd_server import Etcd
from mock_server import HANG_UP, Reply
from test_faults_canary import Tour, read, use_a_mount, write

pytestmark = [pytest.mark.embedded, pytest.mark.slow]

CREDENTIALS = "Authorization", "X-Vault-Token", "X-Amz-Security-Token"


def echo(request):
    headers = [request.headers.get(name, "") for name in CREDENTIALS]
    return " ".join([*filter(None, headers), request.body.decode(errors="replace")])


FAULTS = {
    "refusal": lambda request: Reply(403, {"errors": [echo(request)], "message": echo(request)}),
    "page": lambda request: Reply(400, echo(request)),
    "garbage": lambda request: Reply(200, echo(request)),
    "other JSON": lambda request: {"data": echo(request)},
    "outage": lambda request: HANG_UP,
}


@pytest.fixture
def tour(escfs, serve):
    return Tour(escfs, serve)


@pytest.fixture
def credential(tour, tmp_path):
    """Makes a new one, and a file for it where nothing is looked for."""

    def make(name, form="{}"):
        text = os.urandom(8).hex()  # short, so that no message cuts it off
        tour.canary.add(text.encode())
        (tmp_path / name).write_text(form.format(text))
        return text, str(tmp_path / name)

    return make


def configure(escfs, **sections):
    sections |= {"issuer": "https://id.example.com/oidc"}
    escfs.write("config/config.yaml", json.dumps(sections))


class KeyService:
    """Vault's transit engine and AWS KMS. It fails the operations that end in `failing`."""

    def __init__(self, tour, serve, credential, kind):
        self.canary, self.keys, self.failing, self.fault = tour.canary, {}, (), None
        self.server = serve(self.answer)
        self.settings = {"address": self.server.url}
        if kind == "vault":
            self.settings |= {"vault": "transit/escfs", "token_file": credential("token")[1]}
            return
        profile = "[default]\naws_access_key_id = id\naws_secret_access_key = {}\n"
        _, path = credential("aws", profile + f"aws_session_token = {credential('session')[0]}")
        self.settings |= {"aws_kms": "alias/escfs", "region": "eu-west-1", "credentials_file": path}

    def answer(self, request):
        body = {name.lower(): value for name, value in request.json.items()}
        key = body.get("plaintext")
        if key:
            self.canary.add(base64.b64decode(key))
        if ("encrypt" if key else "decrypt") in self.failing:
            return self.fault(request)
        if key:
            name = f"vault:v1:{len(self.keys)}"
            blob = base64.b64encode(name.encode()).decode()
            self.keys[name] = self.keys[blob] = key, body.get("associated_data")
            return {"data": {"ciphertext": name}, "CiphertextBlob": blob}
        key, purpose = self.keys.get(body.get("ciphertext") or body["ciphertextblob"], (None, None))
        if not key or purpose != body.get("associated_data"):
            return Reply(400, {"errors": ["invalid ciphertext"]})
        return {"data": {"plaintext": key}, "Plaintext": key}


def guarded_etcd(escfs, password):
    etcd = escfs.cleanup.enter_context(Etcd("--bcrypt-cost", "4", "--debug"))
    escfs.store = etcd.new_store()
    etcd("auth/user/add", name="root", password=password)
    etcd("auth/role/add", name="root")
    etcd("auth/user/grant", user="root", role="root")
    etcd("auth/enable")
    member = etcd.members[0]
    token = member("auth/authenticate", name="root", password=password)["token"]
    member.headers = {"Authorization": token}
    return member


def copies_in(member, text):
    files = (path for path in member.directory.rglob("*") if path.is_file())
    return sum(path.read_bytes().count(text.encode()) for path in files if path.suffix != ".tmp")


def test_a_mount_of_a_server_on_etcd_under_vault(escfs, tour, serve, credential):
    password, password_file = credential("password")
    member = guarded_etcd(escfs, password)
    own_copies = copies_in(member, password)  # etcd keeps the request that made its user
    vault = KeyService(tour, serve, credential, "vault")
    login = {"user": "root", "password_file": password_file}
    configure(escfs, etcd=login, master_key=vault.settings)
    tour.plant()
    read(tour)
    write(tour)
    use_a_mount(tour)
    api = Server(escfs)
    host = {"ESCFS_STORE": api.url, "ESCFS_CONFIG_DIR": escfs.directory / "host"}
    use_a_mount(tour, env={**host, "PULUMI_ACCESS_TOKEN": api.token})
    tour.canary.add(api.token.encode())
    for words in "backup backup", "key show", "key rotate", "audit --output json":
        tour(words)

    credential("password")
    tour(f"open {ENV}", status=1)
    api.stop()
    member.kill()
    tour.look()
    assert copies_in(member, password) == own_copies
    tour.canary.forms.remove(password.encode())
    assert tour.canary.files_in(member.directory) == []
    assert ENV.encode() in (member.directory / "data/member/snap/db").read_bytes() and vault.keys


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("stage", ["login", "later"])
def test_an_etcd_that_fails(escfs, tour, serve, credential, stage, fault):
    def answer(request):
        if stage == "later" and request.path.endswith("/authenticate"):
            return {"header": {"revision": "1"}, "token": token}
        return FAULTS[fault](request)

    token, _ = credential("token")
    _, password_file = credential("password", '"{}\\')
    timeout = "200ms" if fault == "outage" else "1m"
    configure(escfs, etcd={"user": "me", "password_file": password_file, "timeout": timeout})
    tour(f"open {ENV} --store etcd+{serve(answer).url}/a", status=1)


@pytest.mark.parametrize("kind", ["vault", "aws_kms"])
def test_a_key_service_that_fails(escfs, tour, serve, credential, kind):
    service = KeyService(tour, serve, credential, kind)
    configure(escfs, master_key=service.settings)
    definition = define(password=secret(tour.canary.text))
    tour(f"env init {BASE} -f -", definition)
    mount = escfs.mount()
    assert (mount / BASE / "password").read_text() == tour.canary.text
    for name, service.fault in FAULTS.items():
        service.failing = ["encrypt"]
        assert errno_of((mount / BASE).with_name("new").mkdir)
        if name != "outage":  # which is slow, and has no words
            tour(f"env init {ENV} -f -", definition, status=1)
            service.failing = ["decrypt"]
            tour(f"open {BASE}", status=1)
    service.failing = []
    tour(["status", mount.path, "--output", "json"])
    mount.close()
    tour.look()
    assert "master key" in mount.log()


def test_a_service_that_fails_its_mount(escfs, tour, serve, api):
    fault, text = None, tour.canary.text

    def relay(request):
        if fault and request.path.endswith(("/save", "/check")):
            return fault(request)
        try:
            token = request.headers["Authorization"].split()[1]
            real = api.request(request.method, request.target, request.body, token=token)
        except OSError:  # a question about news outlasts the test
            return HANG_UP
        return Reply(real.status, real.body, {"Escfs-Protocol": real.headers["Escfs-Protocol"]})

    tour(f"env init {BASE} -f -", define(password=secret(text)))
    tour.canary.add(api.token.encode())
    host = {
        "ESCFS_STORE": serve(relay).url,
        "ESCFS_CONFIG_DIR": escfs.directory / "host",
        "PULUMI_ACCESS_TOKEN": api.token,
    }
    tour(f"open {BASE}", status=1, env={**host, "PULUMI_ACCESS_TOKEN": text})
    mount = escfs.mount(env=host)
    meta, changed = mount / BASE / ".esc", define(other=secret(text))
    for name, each in FAULTS.items():
        fault = each
        assert errno_of((meta / "definition.yaml").write_text, changed)
        tour(f"env edit {BASE} -f -", changed, status=1, env=host)
        if name != "outage":  # which is slow, and has no words
            assert errno_of((mount / BASE / "password").read_text)
    fault = None
    tour.look((meta / "errors").read_text())
    tour(["status", mount.path, "--output", "json"])
    mount.close()
    tour.look()
    assert "was refused" in mount.log()
