"""However a credential was saved, it is used as a clean one is, or gets a message that names the
cause and goes nowhere."""

import base64
import json

import pytest
from escfs_harness import ENV
from file_forms import HARMLESS, WRONG_ENCODING
from mock_server import Reply

SECRET = "hunter2"
READABLE = "BOM", "CRLF", "UTF-16LE", "UTF-16BE"
UNREADABLE = [form for form in WRONG_ENCODING if form != "Latin-1"]  # in which ASCII is the same


def configure(escfs, **sections):
    escfs.write("config/config.yaml", json.dumps(sections))


# Each sets a command up, and gives the file that it reads, a text for that, and the command.


def vault_token(escfs, url):
    configure(escfs, master_key={"vault": "transit/key", "address": url, "token_file": "token"})
    return "config/token", SECRET, ("env", "init", ENV)


def aws_credentials(escfs, url):
    where = {"region": "us-east-1", "address": url}
    configure(escfs, master_key={"aws_kms": "key", "credentials_file": "aws", **where})
    lines = "[default]", "aws_access_key_id = AKIA1", "aws_secret_access_key = hunter2"
    text = "\n".join([*lines, f"aws_session_token = {SECRET}"])
    return "config/aws", text, ("env", "init", ENV)


def etcd_password(escfs, url):
    configure(escfs, etcd={"user": "me", "password_file": "password"})
    return "config/password", SECRET, ("env", "ls", "--store", f"etcd+{url}/prefix")


def stored_token(escfs, url, folder="config"):
    text = json.dumps({"accounts": {url: {"accessToken": SECRET}}})
    return f"{folder}/credentials.json", text, ("env", "ls", "--store", url)


def pulumis_token(escfs, url):
    return stored_token(escfs, url, ".pulumi")


def oidc_token(escfs, url):
    return "jwt", SECRET, ("login", url, "--oidc-org", "myorg", "--oidc-token", "file://jwt")


def piped_token(escfs, url):
    return "standard input", SECRET, ("login", url)


KINDS = (
    vault_token,
    aws_credentials,
    etcd_password,
    stored_token,
    pulumis_token,
    oidc_token,
    piped_token,
)


def attempt(escfs, serve, kind, save):
    """The message, the name that it should give, and the values that reached a refusing server."""
    server = serve(Reply(400))
    name, text, command = kind(escfs, server.url)
    content = save(text + "\n")
    escfs.write(name, content)
    message = escfs.fails(*command, stdin=content if kind is piped_token else b"")
    sent = []
    for request in server.requests:
        sent += [value.removeprefix("token ") for value in request.headers.values()]
        sent += request.json.values() if request.body else []
    return message, name, sent


@pytest.mark.parametrize("kind", KINDS)
def test_a_harmless_form_is_sent_like_a_clean_one(escfs, serve, kind):
    for form in READABLE:
        message, _, sent = attempt(escfs, serve, kind, HARMLESS[form])
        assert SECRET in sent, (form, message)


@pytest.mark.parametrize("kind", KINDS)
def test_another_form_gets_its_cause_named(escfs, serve, kind):
    for form in UNREADABLE:
        save, cause = WRONG_ENCODING[form]
        message, name, sent = attempt(escfs, serve, kind, save)
        assert name in message and cause in message and SECRET not in message, form
        assert sent == [], form


def test_latin_1_is_refused_in_a_password_but_not_in_a_comment(escfs, serve):
    def save(text):
        return f"# café\n{text}".encode("latin-1")

    assert SECRET in attempt(escfs, serve, aws_credentials, save)[2]
    message, _, sent = attempt(escfs, serve, etcd_password, save)
    assert "as UTF-8" in message and SECRET not in message and sent == []


def test_the_master_key(escfs):
    text = base64.b64encode(bytes(range(32))).decode() + "\n"
    escfs.write("config/master.key", text)
    escfs.init(ENV, "values: {a: {fn::secret: b}}")
    for form in READABLE:
        escfs.key.write_bytes(HARMLESS[form](text))
        assert escfs.values(ENV) == {"a": "b"}, form
    for form in UNREADABLE:
        save, cause = WRONG_ENCODING[form]
        escfs.key.write_bytes(save(text))
        message = escfs.fails("open", ENV)
        assert "master.key" in message and cause in message and text[:8] not in message, form
