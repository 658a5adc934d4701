"""What a relying party does: it knows only the published files, and checks tokens against them."""

import json

import jwt

from escfs_harness import define

ISSUER = "https://id.example.com/oidc"
CURRENT, ROOT = "currentEnvironment.name", "rootEnvironment.name"
PULUMI = "https://pulumi.com/"
TOKEN_PATH = "login/oidc/token"


def token_call(audience="service", **inputs):
    return {"fn::open::oidc": {"audience": audience, "identityToken": {"version": "v2"}, **inputs}}


def login_call(attributes=None):
    """azure-login hands out a token of the first format, and calls nobody."""
    inputs = {"clientId": "client", "tenantId": "tenant", "subscriptionId": "sub", "oidc": True}
    more = {} if attributes is None else {"subjectAttributes": attributes}
    return {"fn::open::azure-login": {**inputs, **more}}


def both(*imports, attributes=None):
    return define(*imports, login=login_call(attributes), token=token_call())


def login_token(values):
    return values["login"]["oidc"]["token"]


def claims_of(token):
    return jwt.decode(token, options={"verify_signature": False})


def kid_of(token):
    return jwt.get_unverified_header(token)["kid"]


class RelyingParty:
    """It keeps the keys that were published when it was made."""

    def __init__(self, escfs):
        escfs.write("config/config.yaml", f"issuer: {ISSUER}\n")
        if not escfs.store.exists():  # publish makes none
            escfs("env", "init", "first/first/first")
        site = escfs.new_directory()
        assert escfs("oidc", "publish", site).stderr.count("arning") == 0

        def fetch(url):
            assert url.startswith(ISSUER + "/")
            return json.loads((site / url[len(ISSUER) + 1 :]).read_text())

        self.keys = {}
        for issuer in ISSUER, ISSUER + "/v2":
            discovery = fetch(issuer + "/.well-known/openid-configuration")
            assert discovery["issuer"] == issuer
            assert discovery["id_token_signing_alg_values_supported"] == ["RS256"]
            keys = jwt.PyJWKSet.from_dict(fetch(discovery["jwks_uri"])).keys
            self.keys[issuer] = {key.key_id: key.key for key in keys}

    def verify(self, token, audience="service", issuer=ISSUER + "/v2"):
        """Raises KeyError for a key that it does not know."""
        key = self.keys[issuer][kid_of(token)]
        return jwt.decode(token, key, ["RS256"], audience=audience, issuer=issuer)

    def verify_login(self, token, audience="azure:myorg"):
        return self.verify(token, audience, ISSUER)
