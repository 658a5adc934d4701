"""No editor gets a token with the subject of an environment that they cannot open."""

import errno

import pytest

from escfs_harness import ALICE, BASE, ENV, can_read, define, errno_of, tool, user
from relying_party import (
    CURRENT,
    ROOT,
    TOKEN_PATH,
    both,
    claims_of,
    login_call,
    login_token,
    token_call,
)

PREFIX = "pulumi:environments:pulumi.organization.login:myorg:"
USER = "pulumi.user.login"


def subjects(escfs, name):
    values = escfs.values(name)
    return claims_of(login_token(values))["sub"], claims_of(values["token"])["sub"]


def save_as_alice(directory, definition):
    path = directory / ".esc/definition.yaml"
    return tool("tee", path, input=definition, check=False, **user(ALICE)).returncode == 0


def test_an_imports_spelling_does_not_change_its_subject(escfs):
    escfs.init("myorg/default/base", both(attributes=[CURRENT]))
    escfs.tag("myorg/default/base@stable")
    own = subjects(escfs, "myorg/default/base")
    assert own[0] == PREFIX + f"{CURRENT}:base"
    escfs("env", "init", ENV)
    for spelling in "base", "default/base", "base@2", "default/base@stable", "base@latest":
        escfs.edit(ENV, define(spelling))
        assert subjects(escfs, ENV) == own
    reference = "${environments.default.base.%s}"
    escfs.edit(ENV, define(login=reference % "login", token=reference % "token"))
    assert subjects(escfs, ENV) == own


def test_being_imported_lends_no_subject(escfs):
    escfs.init(BASE, both(attributes=[ROOT, CURRENT]))
    escfs.init(ENV, define("lib/base"))
    alone, imported = subjects(escfs, BASE), subjects(escfs, ENV)
    assert imported == (PREFIX + f"{ROOT}:app/prod:{CURRENT}:lib/base", alone[1])


def test_the_same_call_in_two_environments_has_two_subjects(escfs):
    escfs.init(BASE, define(login=login_call(), token=token_call(), a="${login}", b="${token}"))
    escfs.init(ENV, both("lib/base"))
    mount = escfs.mount()
    for own, imported in (TOKEN_PATH, "a/oidc/token"), ("token", "b"):
        mine, theirs, base = (
            claims_of(path.read_text())["sub"]
            for path in (mount / ENV / own, mount / ENV / imported, mount / BASE / own)
        )
        assert mine != theirs == base


def test_an_importer_cannot_choose_the_audience(escfs):
    escfs.init(BASE, define(audience="theirs", token=token_call("${audience}")))
    escfs.init(ENV, define("lib/base", audience="mine"))
    assert claims_of(escfs.values(ENV)["token"])["aud"] == "theirs"


@pytest.mark.parametrize(
    "attributes, complaint",
    [
        ([ROOT], "must include " + CURRENT),
        ([USER, "pulumi.organization.login"], "must include " + CURRENT),
        ([CURRENT, ROOT, CURRENT], "twice"),
        ([CURRENT, f"{CURRENT}:app/other"], "not in enum"),
        ([CURRENT, "pulumi.openDuration"], "not in enum"),
        ("${list}", "must include " + CURRENT),
    ],
)
def test_bad_attributes_are_refused_at_save(escfs, attributes, complaint):
    definition = define(list=[ROOT], login=login_call(attributes))
    assert complaint in escfs.init(ENV, definition, status=1).stderr


def test_attributes_that_a_save_cannot_see_are_refused_at_open(escfs):
    plugin = escfs.write("config/providers/list", f'#!/bin/sh\necho \'{{"value":["{ROOT}"]}}\'\n')
    plugin.chmod(0o755)
    escfs.init(ENV, define(list={"fn::open::list": {}}, login=login_call("${list}")))
    assert "must include " + CURRENT in escfs.fails("open", ENV)


def test_the_context_cannot_be_overridden(escfs):
    context = {"currentEnvironment": {"name": "app/other"}, "pulumi": {"user": {"login": "ana"}}}
    definition = define(context=context, login=login_call([CURRENT, USER]))
    assert "context" in escfs.init(ENV, definition, status=1).stderr


def test_only_the_command_names_the_user(escfs):
    escfs.init(ENV, both(attributes=[USER, CURRENT]))
    assert subjects(escfs, ENV)[0].endswith(f":{CURRENT}:app/prod")
    mount = escfs.mount()
    assert subjects(escfs, ENV)[0] == PREFIX + f"{USER}:root:{CURRENT}:app/prod"
    assert errno_of((mount / ENV / TOKEN_PATH).read_text) == errno.EIO
    assert "refused through a mount" in mount.log()


def test_there_is_no_access_token_to_name(escfs):
    escfs.init(ENV, both(attributes=[CURRENT, "pulumi.token.team"]))
    assert "pulumi.token.team has no value" in escfs.fails("open", ENV)


def test_a_clone_and_a_recreated_name_are_other_environments(escfs):
    escfs.init(ENV, both())
    by_name, by_id = subjects(escfs, ENV)
    escfs("env", "clone", ENV, "app/copy", "--preserve-history")
    assert not {by_name, by_id} & set(subjects(escfs, "myorg/app/copy"))
    escfs.remove(ENV)
    escfs.init(ENV, both())
    again = subjects(escfs, ENV)
    assert again[0] == by_name and again[1] != by_id


def test_an_editor_reaches_no_subject_but_their_own(escfs):
    escfs.init(ENV, both())
    mount = escfs.mount()
    (mount / "myorg/app").chmod(0o777)
    mine = mount / "myorg/app/mine"
    tool("mkdir", mine, **user(ALICE))
    assert not can_read(mount / ENV / "token", user(ALICE))
    assert not save_as_alice(mine, define("app/prod"))
    assert not save_as_alice(mine, define(token="${environments.app.prod.token}"))
    assert save_as_alice(mine, both())
    token = tool("cat", mine / TOKEN_PATH, **user(ALICE)).stdout
    assert claims_of(token)["sub"] == "pulumi:environments:org:myorg:env:app/mine"

    escfs.remove(ENV)
    assert "not permitted" in tool("mkdir", mount / ENV, check=False, **user(ALICE)).stderr


def test_an_unsaved_definition_gets_no_token(escfs):
    escfs.init(ENV, both())
    escfs.write("app/prod.yaml", both())
    escfs.write("importer.yaml", define("app/prod"))
    for file in "app/prod.yaml", "importer.yaml":
        assert escfs.fails("eval", file).count("only a saved environment") == 2


def test_checks_sign_nothing(escfs):
    escfs.init(ENV, both())
    escfs.write("tree/app/prod.yaml", both(attributes=[CURRENT]))
    escfs("apply", "tree", "myorg", "--dry-run")
    escfs("eval", "tree/app/prod.yaml", "--check")
    shown = escfs("env", "get", ENV, "token", "--value", "json", "--show-secrets").stdout
    assert shown == '"[unknown]"\n'
    assert not [key for key in escfs.contents() if key.startswith(b"note/")]
