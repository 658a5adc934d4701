"""What a save may not do by the way: give access back, or hand out or expose a secret."""

import os

import pytest
import store_kinds
from api_server import Server
from cloud_mock import start_cloud
from escfs_harness import ALICE, BASE, BOB, ENV, define, eventually, secret, tool, user
from plugins import Upstream
from store_kinds import on

pytestmark = pytest.mark.embedded
escfs, kind = store_kinds.escfs, store_kinds.kind

OTHER, OUTER = "myorg/lib/other", "myorg/app/outer"
FLAG = "--allow-foreign-owner"
SAVE = "import sys; file = open(sys.argv[1], 'w'); file.write(sys.stdin.read()); file.close()"


def save(mount, name, text, uid=0):
    """Whether a write through the mount was accepted."""
    path = mount / name / ".esc/definition.yaml"
    command = "/usr/bin/python3", "-IS", "-c", SAVE, path
    return tool(*command, input=text, check=False, **user(uid)).returncode == 0


def read(path, uid=ALICE):
    return tool("cat", path, check=False, **user(uid)).stdout


def allow(mount, name, rights, uid=ALICE):
    tool("setfacl", "-m", f"u:{uid}:{rights}", mount / name)


@pytest.fixture
def squatted(escfs):
    """A mount, on which Alice has made ENV in a project of root's."""
    escfs.init(BASE, define(pw=secret("first")))
    escfs.init(OUTER, define())
    mount = escfs.mount()
    allow(mount, "myorg/app", "rwx")
    tool("mkdir", mount / ENV, **user(ALICE))
    return mount


@pytest.fixture
def imported(squatted):
    """Alice has also imported BASE."""
    allow(squatted, BASE, "rx")
    assert save(squatted, ENV, define("lib/base"), ALICE)
    assert read(squatted / ENV / "pw") == "first"
    return squatted


def test_a_save_by_root_does_not_keep_a_users_import_alive(escfs, imported):
    escfs.init(OTHER, define(more="1"))
    escfs.edit(OUTER, define("app/prod"))
    allow(imported, OTHER, "rx")
    escfs("env", "set", ENV, "colour", "red")
    assert save(imported, ENV, define("lib/base@latest", "lib/other"))
    assert read(imported / OUTER / "pw", 0) == "first"
    allow(imported, BASE, "-")
    escfs.edit(BASE, define(pw=secret("second")))
    assert read(imported / ENV / "pw") == read(imported / OUTER / "pw", 0) == ""
    errors = read(imported / ENV / ".esc/errors")
    assert f"user {ALICE}, can no longer open {BASE}, whose owner, root, can allow" in errors
    assert BASE not in read(imported / OUTER / ".esc/errors", 0)

    assert save(imported, ENV, define("lib/base", colour="blue"))
    assert read(imported / ENV / "pw") == ""
    assert not save(imported, ENV, define("lib/base", colour="green"), ALICE)
    assert f"user {ALICE} needs rx on {BASE}" in read(imported / ENV / ".esc/errors")
    assert save(imported, ENV, define(colour="green"), ALICE)
    assert not save(imported, ENV, define("lib/base"), ALICE)
    assert read(imported / ENV / "@2/pw") == ""
    allow(imported, BASE, "rx")
    assert read(imported / ENV / "@2/pw") == "second"


def test_only_regrant_undoes_a_revocation(escfs):
    text = define("lib/base", a="1")
    escfs.init(BASE, define(pw=secret("first")))
    escfs.init(ENV, text)
    escfs.write("envs/app/prod.yaml", text)
    escfs("env", "access", "revoke", BASE, ENV)
    done = escfs("apply", "envs", "myorg")
    assert done.stdout == f"unchanged {ENV}@2\n" and f"regrant {BASE} {ENV}" in done.stderr
    for command in (
        ("env", "set", ENV, "a", "2"),
        ("env", "version", "rollback", f"{ENV}@2"),
        ("env", "set", ENV, "imports[0]", "lib/base@2"),
        ("apply", "envs", "myorg"),
    ):
        assert "does not open" in escfs(*command).stderr
        assert "no grant" in escfs.fails("open", ENV)
    escfs("env", "access", "regrant", BASE, ENV)
    assert escfs.values(ENV, "pw") == "first"


@on("directory", "service")
def test_a_new_pin_to_an_old_revision_takes_rwx(escfs, imported):
    assert save(imported, ENV, define("lib/base@2"), ALICE)
    escfs.edit(BASE, define(pw=secret("second")))
    assert save(imported, ENV, define("lib/base@2", a="1"), ALICE)
    assert read(imported / ENV / "pw") == "first"
    assert save(imported, ENV, define("lib/base"), ALICE)
    assert not save(imported, ENV, define("lib/base@2"), ALICE)
    assert "needs rwx" in read(imported / ENV / ".esc/errors")


def test_a_mount_hands_nothing_to_who_made_the_name(escfs, squatted):
    assert not save(squatted, ENV, define(pw=secret("canary")))
    assert FLAG in read(squatted / ENV / ".esc/errors")
    assert not save(squatted, ENV, define("lib/base"))
    assert save(squatted, ENV, define(own=secret("hers")), ALICE)
    stored = (squatted / ENV / ".esc/definition.yaml").read_text()
    assert save(squatted, ENV, stored + "# a note\n")
    assert not save(squatted, ENV, define(own="canary"))
    # Root has given this one away.
    os.chown(squatted / OUTER, BOB, -1)
    assert save(squatted, OUTER, define("lib/base", own=secret("given")))
    assert read(squatted / OUTER / "pw", BOB) == "first"


@pytest.fixture
def foreign(escfs):
    """Alice has made ENV on the server, in a project of root's."""
    escfs.init(BASE, define(pw=secret("first")))
    escfs.init(OUTER, define())
    escfs("env", "access", "myorg/app/", "--mode", "777")
    escfs("env", "init", ENV, **user(ALICE))
    escfs.write("vars.env", "DB_PASSWORD=canary\n")
    escfs.write("secret.yaml", define(pw=secret("canary")))
    escfs.write("import.yaml", define("lib/base"))


@on("service")
@pytest.mark.parametrize(
    "command",
    [
        ("set", ENV, "pw", "--secret", "canary"),
        ("import", ENV, "vars.env"),
        ("edit", ENV, "-f", "secret.yaml"),
        ("edit", ENV, "-f", "import.yaml"),
    ],
    ids=["set", "import", "edit", "edit an import"],
)
def test_a_command_needs_the_flag_for_a_foreign_owner(escfs, foreign, command):
    for way in {}, {"ESCFS_STORE": escfs.store}:
        assert FLAG in escfs.fails("env", *command, env=way)
    assert escfs.values(ENV) == {}
    escfs("env", *command, FLAG)
    assert escfs.values(ENV, **user(ALICE)) != {}


@on("service")
def test_rest_hands_nothing_to_who_made_the_name(escfs, foreign):
    path = f"/api/esc/environments/{ENV}"
    answer = escfs.server.request("PATCH", path, define(pw=secret("canary")))
    assert answer.status == 403 and FLAG in answer.text
    assert escfs.server.request("PATCH", path, define(colour="red")).status == 200


@on("service")
def test_a_rollback_gives_a_foreign_owner_no_import(escfs, foreign):
    escfs("env", "access", BASE, "--mode", "755")
    escfs.edit(ENV, define("lib/base"), **user(ALICE))
    escfs("env", "access", BASE, "--mode", "700")
    escfs.edit(ENV, define(), **user(ALICE))
    assert "does not open" in escfs("env", "version", "rollback", f"{ENV}@2").stderr
    assert "can no longer open" in escfs.fails("open", ENV, **user(ALICE))


def shown(escfs, name=ENV):
    """The definition as it is stored, and the values with their secrets hidden."""
    return escfs("env", "get", name).stdout


def test_a_secret_stays_one_by_every_way_in(escfs, kind):
    escfs.init(ENV, define(db={"pw": secret("first")}))
    mount = escfs.mount()
    api = escfs.server if kind == "service" else Server(escfs)
    ways = [
        lambda text: escfs.edit(ENV, text),
        lambda text: save(mount, ENV, text),
        lambda text: api.request("PATCH", f"/api/esc/environments/{ENV}", text),
    ]
    for number, way in enumerate(ways):
        way(define(db={"pw": f"canary{number}", "host": "plain"}))
        assert escfs.values(ENV, "db.pw") == f"canary{number}"
        assert "canary" not in shown(escfs) and "plain" in shown(escfs)
    escfs("env", "set", ENV, "db.pw", "visible", "--plaintext")
    eventually(lambda: "visible" in (mount / ENV / ".esc/definition.yaml").read_text())
    plain = (mount / ENV / ".esc/revision").read_text().strip()
    escfs("env", "set", ENV, "db.pw", "canary", "--secret")
    escfs("env", "version", "rollback", f"{ENV}@{plain}")
    assert "visible" in shown(escfs)


SECRET = "{fn::secret: first}"


@on("directory")
@pytest.mark.parametrize(
    "before, after, value",
    [
        (SECRET, "canary$$x # a note", "canary$x"),
        (SECRET, "|\n    canary\n    two", "canary\ntwo\n"),
        (SECRET, "0123450", "0123450"),
        (SECRET, "{fn::fromBase64: Y2FuYXJ5}", "canary"),
        (SECRET, "{user: canary, pin: 123450}", {"user": "canary", "pin": 123450}),
        ("{fn::fromJSON: {fn::secret: '1'}}", "123450", 123450),
        (f"{{fn::join: ['', [a, {SECRET}]]}}", "canary", "canary"),
        (f"[a, {SECRET}]", "\n  - a\n  - canary\n  - b", ["a", "canary", "b"]),
        (
            f"[{{name: a, pw: {SECRET}}}]",
            "[{name: a, pw: canary}]",
            [{"name": "a", "pw": "canary"}],
        ),
    ],
)
def test_each_form_of_plain_text_stays_secret(escfs, before, after, value):
    escfs.init(ENV, f"values:\n  k: {before}\n")
    done = escfs.edit(ENV, f"values:\n  k: {after}\n")
    assert "stays one" in done.stderr and escfs.values(ENV, "k") == value
    for text in shown(escfs), done.stderr:
        assert not any(part in text for part in ("canary", "123450", "Y2FuYXJ5"))


@on("directory")
def test_what_is_no_secret_stays_plain(escfs):
    escfs.init(ENV, define(ref=secret("a"), gone=secret("b"), list=[secret("c"), "last"]))
    text = define(ref="${other}", other="o", gone=None, list=["new", secret("c"), "last"])
    assert escfs.edit(ENV, text).stderr == ""
    assert escfs("env", "get", ENV, "--definition").stdout.count("ciphertext") == 1


@on("directory")
def test_an_inherited_secret_stays_one(escfs):
    escfs.init(BASE, define(db={"pw": secret("first"), "host": "a"}))
    escfs.init(ENV, define("lib/base"))
    escfs.edit(ENV, define("lib/base", db={"pw": "canary", "host": "plain"}))
    assert escfs.values(ENV, "db.pw") == "canary"
    assert "canary" not in shown(escfs) and "plain" in shown(escfs)


@on("directory")
@pytest.mark.parametrize("text", ["top #canary", "!canary", "&canary x"])
def test_a_secret_that_yaml_would_cut_is_refused(escfs, text):
    escfs.init(ENV, define(k=secret("first")))
    message = escfs.fails("env", "edit", ENV, "-f", "-", stdin=f"values:\n  k: {text}\n")
    assert "in quotes" in message and "canary" not in message
    assert escfs.values(ENV, "k") == "first"


def test_apply_refuses_plain_text_over_a_secret(escfs):
    escfs.init(ENV, define(pw=secret("first")))
    escfs.write("envs/app/prod.yaml", define(pw="canary"))
    for flags in (), ("--dry-run",):
        assert "--allow-plaintext" in escfs.fails("apply", "envs", "myorg", *flags)
    command = "apply", "envs", "myorg", "--allow-plaintext"
    done = escfs(*command, "--dry-run")
    assert "would update" in done.stdout and "canary" not in done.stdout + done.stderr
    assert escfs(*command).stdout == f"updated {ENV}@3\n"
    assert escfs(*command).stdout == f"unchanged {ENV}@3\n"
    assert escfs.values(ENV, "pw") == "canary" and "canary" not in shown(escfs)


@on("directory")
def test_a_save_replaces_a_damaged_revision(escfs):
    escfs.init(ENV, define(pw=secret("first")))
    escfs.sql("UPDATE item SET value = 'x' WHERE CAST(key AS TEXT) LIKE '%/chunk/%'")
    assert "damaged" in escfs.fails("open", ENV)
    escfs.edit(ENV, define(pw=secret("second")))
    assert escfs.values(ENV) == {"pw": "second"}


@on("service")
def test_a_user_of_the_host_does_not_borrow_the_mounts_token(escfs, squatted):
    plugin = Upstream(escfs, "own", "as root")
    for call in plugin(), {"fn::open": {"provider": "external", "inputs": {"url": "https://a"}}}:
        assert not save(squatted, ENV, define(k=call), ALICE)
        assert "would act with the mount's token" in read(squatted / ENV / ".esc/errors")
    assert save(squatted, ENV, define(k=plugin()))
    assert save(squatted, ENV, define(k=plugin(), a="1"), ALICE)
    allow(squatted, OUTER, "rwx")
    assert not save(squatted, OUTER, define(k={"fn::open::pulumi-stacks": {}}), ALICE)
    assert "would act with the mount's token" in read(squatted / OUTER / ".esc/errors")
    assert save(squatted, OUTER, define(k=plugin()), ALICE)


@on("service")
def test_a_user_of_the_host_cannot_change_or_repeat_a_call(escfs, squatted):
    def text(*imports, url="https://a", request="x", **more):
        inputs = {"url": "${to.url}", "request": {"a": request}}
        call = {"fn::open::external": inputs}
        return define(*imports, k=call, to={"url": url}, **{key: call for key in more})

    assert save(squatted, ENV, text())
    allow(squatted, BASE, "rx")
    for changed in text(url="https://b"), text(request="y"), text(again=1), text("lib/base"):
        assert not save(squatted, ENV, changed, ALICE)
        assert "would act with the mount's token" in read(squatted / ENV / ".esc/errors")
    assert save(squatted, ENV, text().replace("k", "moved"), ALICE)


def test_a_user_cannot_make_a_deleted_name_again(escfs, squatted):
    escfs.remove(OUTER)
    assert "not permitted" in tool("mkdir", squatted / OUTER, check=False, **user(ALICE)).stderr
    (squatted / OUTER).mkdir()


@on("directory")
def test_a_rest_client_can_roll_back_to_what_a_save_would_now_refuse(escfs):
    stored = "values:\n  zip: 01234\n"
    cloud = start_cloud(escfs)
    cloud.put(ENV, stored)
    escfs("migrate", cloud.url, "myorg", env={"PULUMI_ACCESS_TOKEN": cloud.token})
    escfs.edit(ENV, define())
    api, path = Server(escfs), f"/api/esc/environments/{ENV}"
    assert api.request("PATCH", path, stored + "  a: 1\n").status == 400
    assert api.request("PATCH", path, api.get(f"{path}/versions/2").text).status == 200
    assert escfs.values(ENV) == {"zip": 668}
