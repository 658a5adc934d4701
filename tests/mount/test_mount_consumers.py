"""Bob reads a composed URL through the mount, and cannot reach the password that it leaves out."""

import errno
import os

import pytest
from escfs_harness import (
    ALICE,
    BASE,
    BOB,
    ENV,
    TEAM,
    can_read,
    define,
    errno_of,
    secret,
    tool,
    unmerged,
    user,
)

IMPORT = unmerged("lib/base")
COMPOSED = define(IMPORT, url='pg://${imports["lib/base"].host}')
LEAK = define(IMPORT, url='${imports["lib/base"].admin}')
MINE = "myorg/app/mine"


class Team:
    def __init__(self, escfs, mount):
        self.mount = mount
        escfs.init(BASE, define(host="db.test", admin=secret("canary")))
        escfs.init(ENV, COMPOSED)
        for name in (BASE, ENV):
            os.chown(mount / name, ALICE, ALICE)
        (mount / ENV).parent.chmod(0o777)
        self.allow(ENV, f"u:{BOB}:rx")
        tool("mkdir", mount / MINE, **user(BOB))

    def allow(self, name, entry):
        tool("setfacl", "-m", entry, self.mount / name, **user(ALICE))

    def saves(self, name, text, *who):
        file = self.mount / name / ".esc/definition.yaml"
        return tool("tee", file, input=text, check=False, **user(*who)).returncode == 0

    def all_that_bob_sees(self):
        """Every file that he can read, under .esc and at old revisions too."""
        places = [
            self.mount / name / revision / part
            for name in (BASE, ENV, MINE)
            for revision in ("", "@1", "@2", "@3", "@4")
            for part in ("", ".esc")
        ]
        return tool("grep", "-rsa", "", *places, check=False, **user(BOB)).stdout


@pytest.fixture
def team(escfs, mount):
    team = Team(escfs, mount)
    yield team
    seen = team.all_that_bob_sees()
    assert "pg://db.test" in seen and "canary" not in seen


@pytest.mark.parametrize("text", [LEAK, define("lib/base"), define(a="${environments.lib.base}")])
@pytest.mark.parametrize("name", [MINE, ENV])
def test_by_no_definition(team, name, text):
    team.allow(ENV, f"u:{BOB}:rwx")
    assert not team.saves(name, text, BOB)
    assert team.saves(MINE, define("app/prod", everything="${imports}"), BOB)


def test_nor_by_pasting_ciphertext(team):
    assert not team.saves(MINE, (team.mount / BASE / ".esc/definition.yaml").read_text(), BOB)


def test_nor_by_a_swap_file_or_a_rejected_text(team):
    folder = team.mount / ENV / ".esc"
    tool("tee", folder / ".definition.yaml.swp", input="canary", **user(ALICE))
    assert not team.saves(ENV, define(canary="${canary2}"), ALICE)
    assert not team.saves(ENV, "values: {canary: [canary\n", ALICE)
    assert "refused" in tool("cat", folder / "errors", **user(BOB)).stdout


def test_nor_by_a_retracted_revision(escfs, team):
    assert team.saves(ENV, LEAK, ALICE) and team.saves(ENV, COMPOSED, ALICE)
    escfs("env", "settings", "set", ENV, "history-readable", "true")
    assert team.saves(MINE, define("app/prod@3"), BOB)
    bound = escfs.bind(team.mount / ENV / "@3")
    assert "canary" in team.all_that_bob_sees() and can_read(bound / "url", user(BOB))
    escfs("env", "version", "retract", f"{ENV}@3")
    assert errno_of((bound / "url").read_text) == errno.ENOENT


def test_nor_through_a_grant_once_his_own_access_is_gone(team):
    team.allow(BASE, f"g:{TEAM}:rx")
    assert team.saves(MINE, LEAK, BOB, TEAM)
    assert "canary" in team.all_that_bob_sees()
    team.allow(BASE, f"g:{TEAM}:-")
    assert errno_of((team.mount / MINE / "url").read_text) == errno.EIO
    assert "regrant" in (team.mount / MINE / ".esc/errors").read_text()


def test_nor_once_the_project_above_is_closed_to_him(team):
    team.allow(BASE, f"u:{BOB}:rx")
    assert team.saves(MINE, LEAK, BOB) and can_read(team.mount / MINE / "url", user(BOB))
    (team.mount / BASE).parent.chmod(0o700)


def test_nor_by_making_a_name_again(escfs, team):
    escfs.init("myorg/app/gone", LEAK)
    escfs.remove("myorg/app/gone")
    project = (team.mount / ENV).parent
    assert tool("mkdir", project / "gone", check=False, **user(BOB)).returncode != 0
    os.chown(project, BOB, BOB)
    tool("mkdir", project / "gone", **user(BOB))
    assert not team.saves("myorg/app/gone", LEAK, BOB)


@pytest.mark.embedded  # in etcd, a number that gains a name is another user
def test_nor_once_the_user_database_drops_him_from_the_group(escfs, team):
    """The mount gets a private /etc, in which Bob has an account."""
    passwd = escfs.write("passwd", f"bob:x:{BOB}:{BOB}::/:/bin/sh\n")
    group = escfs.write("group", f"team:x:{TEAM}:bob\n")
    team.allow(BASE, f"g:{TEAM}:rx")
    place = escfs.new_directory()
    script = f"""
        mount --bind {passwd} /etc/passwd && mount --bind {group} /etc/group || exit
        "$0" mount {place} || exit
        trap '"$0" unmount {place}' EXIT
        bob() {{ setpriv --reuid {BOB} --regid {BOB} --groups {TEAM} "$@"; }}
        bob tee {place}/{MINE}/.esc/definition.yaml > /dev/null && cat {place}/{MINE}/url || exit
        echo team:x:{TEAM}: > {group}
        while cat {place}/{MINE}/url > /dev/null; do sleep 0.2; done
    """
    done = escfs(prefix=["timeout", "60", "unshare", "--mount", "bash", "-c", script], stdin=LEAK)
    assert done.stdout == "canary" and "Input/output error" in done.stderr


def test_a_refused_save_shows_in_the_log_of_what_it_read(escfs, team):
    team.allow(BASE, f"u:{BOB}:rx")
    assert not team.saves(MINE, define(IMPORT, a="${missing}"), BOB)
    tool("sync", team.mount.path)
    assert escfs.events(BASE, event="check", outcome="error", uid=BOB, path=MINE)
    team.allow(BASE, f"u:{BOB}:-")


def test_only_regrant_renews_a_dead_grant(escfs, team):
    escfs.remove(BASE)
    escfs.init(BASE, define(host="db.test"))
    assert errno_of((team.mount / ENV / "url").read_text) == errno.EIO
    assert not team.saves(ENV, COMPOSED, ALICE) and team.saves(ENV, COMPOSED, 0)
    assert errno_of((team.mount / ENV / "url").read_text) == errno.EIO
    escfs("env", "access", "regrant", BASE, ENV)
    assert (team.mount / ENV / ".esc/revision").read_text() == "2\n"
