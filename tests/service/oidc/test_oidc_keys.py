"""Making, publishing and rotating the signing keys."""

import json
import re
import stat

import jwt
import pytest

from escfs_harness import ALICE, ENV, define, user
from relying_party import ISSUER, RelyingParty, claims_of, kid_of, token_call


@pytest.fixture
def mint(escfs):
    escfs.init(ENV, define(token=token_call()))
    return lambda: escfs.values(ENV)["token"]


def roles(escfs):
    """Of the second issuer's keys, by kid."""
    keys = json.loads(escfs("oidc", "ls", "--output", "json").stdout)["keys"]
    return {key["kid"]: key["role"] for key in keys if key["issuer"].endswith("/v2")}


def test_racing_first_uses_make_one_key(escfs, mint):
    assert roles(escfs) == {}
    racers = [escfs.start("open", ENV) for _ in range(4)]
    (kid,) = {kid_of(json.loads(escfs.finish(each).stdout)["token"]) for each in racers}
    assert roles(escfs) == {kid: "signing"}
    assert len(escfs.events(event="oidc-create")) == 1
    assert kid in escfs("oidc", "ls").stdout


def test_a_key_is_sealed_and_opens_only_in_its_place(escfs, mint):
    mint()
    sealed = escfs.contents()[b"note/oidc/v2"]
    assert b"signing" not in sealed and b"MII" not in sealed
    escfs.sql("UPDATE item SET key = ? WHERE key = ?", b"note/oidc/v1", b"note/oidc/v2")
    assert "damaged" in escfs.fails("oidc", "ls")


def test_rotation_breaks_no_relying_party(escfs, mint):
    before = RelyingParty(escfs)
    old = mint()
    escfs("oidc", "rotate", "--force")
    new = mint()
    assert roles(escfs) == {kid_of(old): "retired", kid_of(new): "signing"}
    for party in before, RelyingParty(escfs):
        assert party.verify(old)["sub"] == party.verify(new)["sub"]
    assert list(roles(escfs).values()) == ["retired", "signing", "next"]
    assert kid_of(new) in escfs.events(event="oidc-rotate")[0]["detail"]
    assert len(escfs.events(event="oidc-publish", outcome="ok")) == 2


def test_rotation_waits_for_publication(escfs, mint):
    kid = kid_of(mint())
    escfs.write("file", "")
    assert "Not a directory" in escfs.fails("oidc", "publish", "file/site")
    assert "no next key has been published" in escfs.fails("oidc", "rotate")
    escfs("oidc", "publish", "site")
    assert "less than an hour ago" in escfs.fails("oidc", "rotate")
    assert kid_of(mint()) == kid


def test_revocation_keeps_no_key(escfs, mint):
    before = RelyingParty(escfs)
    assert "Publish now" in escfs("oidc", "rotate", "--revoke").stdout
    after = RelyingParty(escfs)
    assert all(not keys.keys() & after.keys[issuer].keys() for issuer, keys in before.keys.items())
    assert after.verify(mint())
    assert len(escfs.events(event="oidc-revoke")) == 1


def test_revocation_flushes_past_what_the_stores_owner_may_not(escfs):
    for name in "myorg/app/closed", ENV:
        escfs.init(name, define(a=1))
    escfs("env", "access", ENV, "-m", f"u:{ALICE}:rwx")
    escfs.hand_to(ALICE)
    assert "old tokens" in escfs.fails("oidc", "rotate", "--revoke", **user(ALICE))
    assert escfs.events(ENV, event="flush", outcome="ok")


def test_published_files_are_public_and_stable(escfs, mint):
    site = escfs.directory / "www/oidc"
    assert "sets no issuer" in escfs("oidc", "publish", site, umask=0o077).stderr
    assert claims_of(mint())["iss"] == "https://escfs.invalid/oidc/v2"
    escfs.write("www/oidc/index.html", "mine").chmod(0o644)

    def listing():
        for path in site.parent.rglob("*"):
            assert stat.S_IMODE(path.stat().st_mode) == (0o755 if path.is_dir() else 0o644)
        return {path: path.read_text() for path in site.rglob("*") if path.is_file()}

    files = listing()
    assert len(files) == 5
    for key in json.loads(files[site / ".well-known/jwks"])["keys"]:
        assert set(key) == {"kty", "use", "alg", "kid", "n", "e"}
    escfs("oidc", "publish", site)
    assert listing() == files
    escfs.fails("oidc", "publish", "", status=2)


def test_pem_gives_the_published_keys(escfs, mint):
    party = RelyingParty(escfs)
    load = jwt.algorithms.RSAAlgorithm("SHA256").prepare_key
    for flags, issuer in ((), ISSUER), (("--v2",), ISSUER + "/v2"):
        blocks = re.findall(
            r"(?s)-----BEGIN.*?END PUBLIC KEY-----\n", escfs("oidc", "pem", *flags).stdout
        )
        assert [load(block).public_numbers() for block in blocks] == [
            key.public_numbers() for key in party.keys[issuer].values()
        ]


@pytest.mark.parametrize(
    "issuer, complaint",
    [
        ("id.example.com", "be a URL"),
        ("[a]", "be a URL"),
        ("https:///oidc", "name a host"),
        ("https://id.example.com/", "not end in a slash"),
        ("https://id.example.com?a=b", "hold only"),
        ("https://user:hunter2@id.example.com", "hold only"),
        ('"https://id.example.com/\\0"', "hold only"),
    ],
)
def test_a_bad_issuer_is_refused(escfs, issuer, complaint):
    escfs.write("config/config.yaml", f"issuer: {issuer}\n")
    message = escfs.fails("oidc", "ls")
    assert f"issuer must {complaint}" in message and "hunter2" not in message
