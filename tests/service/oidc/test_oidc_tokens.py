"""The claims of both formats of token, and the inputs of fn::open::oidc."""

import json
import time
import uuid

import jwt
import pytest

from escfs_harness import BASE, ENV, define
from relying_party import (
    ISSUER,
    PULUMI,
    TOKEN_PATH,
    RelyingParty,
    both,
    claims_of,
    kid_of,
    login_call,
    login_token,
    token_call,
)


def test_both_formats_verify_and_have_escs_claims(escfs):
    party = RelyingParty(escfs)
    escfs.init(BASE, both())
    escfs.init(ENV, define("lib/base", user="${context.pulumi.user.login}"))
    values = escfs.values(ENV)

    first = party.verify_login(login_token(values))
    now = first["iat"]
    assert first == {
        "iss": ISSUER,
        "sub": "pulumi:environments:org:myorg:env:lib/base",
        "aud": "azure:myorg",
        **{"iat": now, "nbf": now, "exp": now + 60 + 3600},
        **{"org": "myorg", "env": "lib/base", "current_env": "lib/base", "root_env": "app/prod"},
        "trigger_user": values["user"],
    }

    second = party.verify(values["token"])
    own = {name[len(PULUMI) :]: second.pop(name) for name in list(second) if PULUMI in name}
    org, current, root = (own.pop(name + "_id") for name in ("org", "current_env", "root_env"))
    assert len({uuid.UUID(each) for each in (org, current, root)}) == 3
    assert own == {
        "org": "myorg",
        "current_env": "lib/base",
        "root_env": "app/prod",
        "actor": values["user"],
    }
    assert uuid.UUID(second.pop("jti")).version == 4
    now = second["iat"]
    assert second == {
        "iss": ISSUER + "/v2",
        "sub": f"pulumi:org:{org}:env:{current}",
        "aud": "service",
        **{"iat": now, "nbf": now, "exp": now + 60 + 3600},
    }
    assert jwt.get_unverified_header(values["token"])["typ"] == "JWT"


def test_a_chosen_audience_does_not_make_a_login_token(escfs):
    party = RelyingParty(escfs)
    escfs.init(ENV, define(token=token_call("azure:myorg")))
    token = escfs.values(ENV)["token"]
    assert party.verify(token, "azure:myorg")
    for key in party.keys[ISSUER].values():
        with pytest.raises(jwt.InvalidSignatureError):
            jwt.decode(token, key, ["RS256"], audience="azure:myorg")


def test_a_token_from_a_fast_clock_is_not_from_the_future(escfs):
    escfs.init(ENV, define(token=token_call("audience", duration="1m")))
    before = time.time()
    claims = claims_of(escfs.values(ENV)["token"])
    assert claims["iat"] == claims["nbf"] <= time.time() - 60
    assert claims["exp"] >= before + 59


def test_an_audience_stays_text(escfs):
    audience = 'x","sub":"theirs","y":"\\\u00e9\0\n'
    escfs.init(ENV, define(token=token_call(audience, duration="1m30s")))
    claims = claims_of(escfs.values(ENV)["token"])
    assert (claims["aud"], claims["exp"] - claims["iat"]) == (audience, 60 + 90)
    assert claims["sub"].startswith("pulumi:org:")


def test_the_default_project_has_bare_names(escfs):
    escfs.init("myorg/default/old", define(login=login_call()))
    claims = claims_of(login_token(escfs.values("myorg/default/old")))
    assert (claims["sub"], claims["aud"]) == ("pulumi:environments:org:myorg:env:old", "myorg")


@pytest.mark.parametrize(
    "inputs, complaint",
    [
        ({"audience": ""}, "audience must be"),
        ({"audience": " \t"}, "audience must be"),
        ({"audience": "\u00e9" * 257}, "audience must be"),
        ({"duration": "59s"}, "duration must be"),
        ({"duration": "61m"}, "duration must be"),
        ({"duration": "soon"}, "duration must be"),
        ({"identityToken": {"version": "v1"}}, "v2"),
        ({"subject": "theirs"}, "subject"),
    ],
)
def test_bad_inputs_are_refused_at_save(escfs, inputs, complaint):
    assert complaint in escfs.init(ENV, define(token=token_call(**inputs)), status=1).stderr


def test_a_token_is_secret_and_is_not_stored(escfs):
    escfs.init(ENV, define(token=token_call()))
    detailed = json.loads(escfs("open", ENV, "--format", "detailed").stdout)["value"]["token"]
    assert detailed["secret"] is True
    stored = escfs.stored_bytes()
    assert detailed["value"].rsplit(".")[-1].encode() not in stored


def test_a_mount_leases_tokens_and_signs_as_no_user(escfs):
    party = RelyingParty(escfs)
    escfs.init(ENV, both())
    mount = escfs.mount()
    token = (mount / ENV / "token").read_text()
    assert party.verify(token)[PULUMI + "actor"] == "mount:root"
    assert (mount / ENV / "token").read_text() == token
    login = party.verify_login((mount / ENV / TOKEN_PATH).read_text())
    assert login["trigger_user"] == "mount:root"


def test_a_running_mount_follows_rotation_and_revocation(escfs):
    escfs.write("config/config.yaml", f"issuer: {ISSUER}\n")
    escfs.init(BASE, both())
    escfs.init(ENV, define("lib/base"))
    escfs.init("myorg/app/later", both())
    mount = escfs.mount()
    old = (mount / ENV / "token").read_text()
    escfs("oidc", "rotate", "--force")
    assert kid_of((mount / "myorg/app/later/token").read_text()) != kid_of(old)
    assert (mount / ENV / "token").read_text() == old

    old_login = (mount / ENV / TOKEN_PATH).read_text()
    escfs("oidc", "rotate", "--revoke")
    party = RelyingParty(escfs)
    assert party.verify((mount / ENV / "token").read_text())
    assert party.verify_login((mount / ENV / TOKEN_PATH).read_text())
    assert kid_of(old_login) not in party.keys[ISSUER]
