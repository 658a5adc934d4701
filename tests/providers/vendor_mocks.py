"""Strict stand-ins for Azure, Google Cloud and 1Password Connect.

Each is an answer for a MockServer. A request that is off the vendor's protocol fails the test; one
that is well-formed but wrong gets the vendor's error.
"""

import base64
import re
import time
from urllib.parse import unquote

from mock_server import Reply

FORM = "application/x-www-form-urlencoded"
SUBJECT = "pulumi:environments:org:myorg:env:app/prod"


def route(request, method, pattern):
    """The decoded groups of the path, or None."""
    found = re.fullmatch(pattern, request.path)
    assert not found or request.method == method
    return found and [unquote(group) for group in found.groups("")]


def bears(request, token):
    return request.headers["Authorization"] == f"Bearer {token}"


def oauth_form(request):
    assert request.headers["Content-Type"].split(";")[0] == FORM
    assert "Authorization" not in request.headers
    return request.form


def oauth_error(status, error, description):
    return Reply(status, {"error": error, "error_description": description})


class Azure:
    TOKEN, CLIENT_SECRET = "azure-access-token", "s3cret +&=%~é"
    SECRETS = {("db", ""): "newest\n", ("db", "0a1b"): "older", ("empty", ""): ""}

    def __init__(self, verify):
        self.verify = verify

    def __call__(self, request):
        if found := route(request, "POST", r"/([^/]+)/oauth2/v2\.0/token"):
            return self.token(*found, oauth_form(request))
        vault, *secret = route(request, "GET", r"/([^/]+)/secrets/([^/]+)/([^/]*)")
        assert (vault, request.query) == ("my-vault", {"api-version": "7.5"})
        if not bears(request, self.TOKEN):
            return Reply(401, {"error": {"code": "Unauthorized", "message": "AKV10000"}})
        if tuple(secret) not in self.SECRETS:
            message = f"No secret {secret[0]} is in this key vault."
            return Reply(404, {"error": {"code": "SecretNotFound", "message": message}})
        return {
            "value": self.SECRETS[tuple(secret)],
            "id": f"https://{vault}.vault.azure.net/secrets/{secret[0]}/{secret[1] or 'ffff'}",
            "attributes": {"enabled": True, "created": 1700000000, "updated": 1700000000},
        }

    def token(self, tenant, form):
        secret, assertion = form.pop("client_secret", None), form.pop("client_assertion", None)
        if assertion:
            kind = form.pop("client_assertion_type")
            assert not secret and kind == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
        scope = "https://vault.azure.net/.default"
        assert form == {"grant_type": "client_credentials", "client_id": "app", "scope": scope}
        if tenant != "tenant":
            return oauth_error(400, "invalid_request", f"AADSTS90002: no tenant {tenant}")
        if assertion and self.verify(assertion, "azure:myorg")["sub"] != SUBJECT:
            return oauth_error(401, "invalid_client", f"AADSTS700213: no match for {assertion}")
        if not assertion and secret != self.CLIENT_SECRET:
            return oauth_error(401, "invalid_client", f"AADSTS7000215: {secret} is wrong")
        return {"access_token": self.TOKEN, "token_type": "Bearer", "expires_in": 3599}


def google_error(code, status, message):
    return Reply(code, {"error": {"code": code, "status": status, "message": message}})


class Google:
    PROJECT, ACCOUNT = 123456789012000, "app@demo.iam.gserviceaccount.com"
    FEDERATED, TOKEN = "ya29.federated", "ya29.of-the-account"
    SCOPE = "https://www.googleapis.com/auth/cloud-platform"
    # The checksums are CRC-32C's check value and a vector of RFC 3720.
    SECRETS = {("db", "latest"): (b"123456789", 0xE3069283), ("db", "2"): (bytes(32), 0x8A9136AA)}

    def __init__(self, verify):
        self.verify = verify

    def __call__(self, request):
        if request.path == "/v1/token":
            return self.exchange(oauth_form(request))
        accounts = r"/v1/projects/-/serviceAccounts/([^/]+):generateAccessToken"
        if found := route(request, "POST", accounts):
            return self.impersonate(request, *found)
        versions = rf"/v1/projects/{self.PROJECT}/secrets/([^/]+)/versions/(latest|\d+):access"
        secret = tuple(route(request, "GET", versions))
        if not bears(request, self.TOKEN):
            return google_error(401, "UNAUTHENTICATED", request.headers["Authorization"])
        if secret not in self.SECRETS:
            return google_error(404, "NOT_FOUND", f"Secret [{secret[0]}] not found")
        data, checksum = self.SECRETS[secret]
        payload = {"data": base64.b64encode(data).decode(), "dataCrc32c": str(checksum)}
        return {"name": request.path[4:].removesuffix(":access"), "payload": payload}

    def exchange(self, form):
        token = form.pop("subject_token")
        pool = f"projects/{self.PROJECT}/locations/global/workloadIdentityPools/pool"
        assert form == {
            "grant_type": "urn:ietf:params:oauth:grant-type:token-exchange",
            "audience": f"//iam.googleapis.com/{pool}/providers/escfs",
            "scope": self.SCOPE,
            "requested_token_type": "urn:ietf:params:oauth:token-type:access_token",
            "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        }
        if self.verify(token, "gcp:myorg")["sub"] != SUBJECT:
            return oauth_error(400, "unauthorized_client", f"{token} fails the condition")
        return {
            "access_token": self.FEDERATED,
            "issued_token_type": form["requested_token_type"],
            "token_type": "Bearer",
            "expires_in": 3599,
        }

    def impersonate(self, request, account):
        assert request.headers["Content-Type"].split(";")[0] == "application/json"
        seconds = int(re.fullmatch(r"(\d+)s", request.json["lifetime"])[1])
        assert request.json == {"scope": [self.SCOPE], "lifetime": f"{seconds}s"}
        if not bears(request, self.FEDERATED) or account != self.ACCOUNT:
            return google_error(403, "PERMISSION_DENIED", "getAccessToken is denied")
        if seconds > 3600:
            return google_error(400, "INVALID_ARGUMENT", "the lifetime is too long")
        self.expiry = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + seconds))
        return {"accessToken": self.TOKEN, "expireTime": self.expiry}


class Connect:
    TOKEN, VAULT, ITEM, FILE = "connect-token", "v" * 26, "i" * 26, b"\x00\x01 key\n"
    VAULTS = [{"id": VAULT, "name": "Prod Keys"}, {"id": "w" * 26, "name": "Other"}]
    ITEMS = [{"id": ITEM, "title": "DB"}, *({"id": c * 26, "title": "twin"} for c in "ab")]

    def __init__(self):
        self.codes = 0

    def __call__(self, request):
        assert request.method == "GET"
        if not bears(request, self.TOKEN):
            return Reply(401, {"status": 401, "message": "Invalid token signature"})
        path = r"/v1/vaults(?:/(\w{26})/items(?:/(\w{26})(/files/f1/content)?)?)?"
        vault, item, file = route(request, "GET", path)
        if not vault:
            return self.filtered(request, self.VAULTS, "name")
        if vault != self.VAULT:
            return Reply(403, {"status": 403, "message": "vault is not in scope"})
        if not item:
            summaries = [{**each, "vault": {"id": vault}} for each in self.ITEMS]
            return self.filtered(request, summaries, "title")
        if item != self.ITEM:
            return Reply(404, {"status": 404, "message": "item not found"})
        return Reply(200, self.FILE) if file else self.item()

    def filtered(self, request, entries, key):
        if not request.query:
            return entries
        name = re.fullmatch(rf'{key} eq "([^"\\]+)"', request.query["filter"])[1]
        return [entry for entry in entries if entry[key] == name]

    def item(self):
        def field(id, label, section=None, **more):
            place = {"section": {"id": section}} if section else {}
            return {"id": id, "label": label, "type": "STRING", **place, **more}

        self.codes += 1
        return {
            **self.ITEMS[0],
            "vault": {"id": self.VAULT},
            "sections": [{"id": "s1", "label": "Admin"}, {"id": "s2", "label": "Replica"}],
            "fields": [
                field("p1", "password", "s1", value="of the admin"),
                field("password", "password", value="plain"),
                field("h1", "host", "s1", value="one"),
                field("h2", "host", "s2", value="two"),
                field("n", "notes"),
                field("o", "code", "s1", type="OTP", value="otpauth://", totp=f"{self.codes:06}"),
            ],
            "files": [{"id": "f1", "name": "key.der", "size": len(self.FILE)}],
        }
