"""Making and removing names: orgs, projects, environments and tags."""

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
    eventually,
    read_tree,
    tool,
    user,
)


@pytest.fixture
def prod(escfs, mount):
    escfs.init(ENV, define(a=2))
    escfs.edit(ENV, define(a=3))
    return mount / ENV


def mode(path):
    return path.stat().st_mode & 0o7777


def test_mkdir_makes_each_level(escfs, mount):
    tool("mkdir", "-p", mount / ENV)
    assert [mode(mount / name) for name in ("myorg", "myorg/app", ENV)] == [0o755, 0o755, 0o700]
    assert (escfs.names(), escfs.values(ENV)) == ([ENV], {})
    (mount / ENV / ".esc/definition.yaml").write_text(define(a=1))
    assert (mount / ENV / "a").read_text() == "1"
    assert len(escfs.events(event="create", exe=os.path.realpath("/bin/mkdir"))) == 3


@pytest.mark.parametrize("name", ["prod/@stable", "prod@stable", "prod/key", "prod/.esc/tags/new"])
def test_mkdir_makes_nothing_else(escfs, prod, name):
    before = escfs.contents()
    assert errno_of((prod.parent / name).mkdir) == errno.EPERM
    assert escfs.contents().keys() == before.keys()


def test_mkdir_logs_the_rule_that_a_name_breaks(mount):
    assert errno_of((mount / "a b").mkdir) == errno.EINVAL
    assert "invalid org name" in mount.log()


def test_rmdir_removes_only_what_never_had_content(escfs, mount, prod):
    escfs.edit(ENV, define())
    for path in (prod, prod.parent, prod.parent.parent):
        assert errno_of(path.rmdir) == errno.ENOTEMPTY
    assert errno_of((prod / "@latest").rmdir) == errno.EPERM
    for _ in range(2):
        (mount / "other/p/e").mkdir(parents=True)
        assert os.listdir(mount / "other/p/e") == ["@latest"]
        for name in ("other/p/e", "other/p", "other"):
            (mount / name).rmdir()
        assert os.listdir(mount.path) == ["myorg"]


def test_no_directory_is_renamed(escfs, prod):
    for path in (prod, prod.parent, prod.parent.parent, prod / "@latest"):
        assert errno_of(path.rename, path.with_name("other")) == errno.EPERM
    assert escfs.names() == [ENV]


def test_rm_rf_destroys_nothing(escfs, mount, prod):
    escfs.tag(f"{ENV}@stable", "@2")
    escfs.init(BASE, define(db={"hosts": ["a"], "none": {}}))
    escfs("env", "init", "myorg/app/empty")
    before = read_tree(mount.path), read_tree(prod / ".esc")
    assert tool("rm", "-rf", mount / "myorg", check=False).returncode != 0
    assert (read_tree(mount.path), read_tree(prod / ".esc")) == before


def test_writing_a_tag_makes_and_moves_it(prod):
    tag = prod / ".esc/tags/stable"
    for script, revision in [
        ('echo 2 > "$0"', "2"),
        ('echo @latest | tee "$0"', "3"),
        ('sed -i s/3/2/ "$0"', "2"),
        ('cp "${0%/*}/latest" "$0"', "3"),
        (r'printf "\xef\xbb\xbf2\r\n" > "${0%/*}/../new" && mv "${0%/*}/../new" "$0"', "2"),
    ]:
        tool("bash", "-c", script, tag)
        assert (prod / "@stable/a").read_text() == revision
        assert read_tree(tag.parent) == {"latest": b"3\n", "stable": f"{revision}\n".encode()}
    tag.unlink()
    assert os.listdir(tag.parent) == ["latest"]
    assert errno_of((prod / "@stable/a").read_text) == errno.ENOENT


@pytest.mark.parametrize("text", ["4", "0", "canary", "2 3", "\n", ""])
def test_a_bad_revision_makes_no_tag(prod, text):
    assert errno_of((prod / ".esc/tags/stable").write_text, text) == errno.EBADMSG
    assert os.listdir(prod / ".esc/tags") == ["latest"]
    errors = (prod / ".esc/errors").read_text()
    assert "tags/stable" in errors and "canary" not in errors
    (prod / ".esc/tags/stable").write_text("2")
    assert (prod / ".esc/errors").read_text() == ""


@pytest.mark.parametrize("name", ["latest", "7up", ".stable.swp", "../../@2/.esc/tags/stable"])
def test_some_tags_cannot_be_written(prod, name):
    assert errno_of((prod / ".esc/tags" / name).write_text, "2") in (errno.EPERM, errno.EROFS)
    assert read_tree(prod / ".esc/tags") == {"latest": b"3\n"}


def test_history_lists_revisions_newest_first(escfs, prod):
    def history(path):
        rows = (line.split("\t") for line in (path / ".esc/history").read_text().splitlines())
        return [[number, *rest] for number, _, *rest in rows]

    escfs.tag(f"{ENV}@stable", "@2")
    assert history(prod) == [["3", "root", "@latest"], ["2", "root", "@stable"], ["1", "root"]]
    assert history(prod / "@stable") == history(prod)[1:]


def test_referrers_follows_the_importers(escfs, prod):
    referrers = prod / ".esc/referrers"
    assert referrers.read_text() == ""
    escfs.init(BASE, define("app/prod", "app/prod@2"))
    assert referrers.read_text() == "latest\tlib/base@2\n2\tlib/base@2\n"
    escfs.edit(BASE, define(a="${environments.app.prod.a}"))
    assert referrers.read_text() == "latest\tlib/base@3\n"
    escfs.edit(BASE, define())
    eventually(lambda: referrers.stat().st_size == 0)


def test_a_new_environment_takes_only_the_named_default_entries(escfs, mount, prod):
    project = prod.parent
    tool("setfacl", "-m", f"u:{ALICE}:rwx,d:g:{TEAM}:rx,d:g::rwx,d:o::rx", project)
    assert f"default:group:{TEAM}:r-x" in tool("getfacl", "-n", project).stdout
    tool("mkdir", project / "new", **user(ALICE))
    assert tool("getfacl", "-nc", project / "new").stdout.split() == [
        "user::rwx",
        "group::---",
        f"group:{TEAM}:r-x",
        "mask::r-x",
        "other::---",
    ]
    assert (project / "new").stat().st_uid == ALICE
    assert can_read(project / "new/.esc/revision", user(BOB, TEAM))
    assert not can_read(project / "new/.esc/revision", user(BOB, ALICE))
    assert not can_read(prod / "a", user(BOB, TEAM))

    tool("setfacl", "-k", project)
    escfs("env", "init", "myorg/app/later")
    assert mode(project / "later") == 0o700


def test_an_orgs_default_acl_reaches_environments_of_new_projects(escfs, mount, prod):
    tool("setfacl", "-d", "-m", f"u:{BOB}:rx", mount / "myorg")
    escfs.init(BASE, define(a=1))
    assert can_read(mount / BASE / "a", user(BOB))
    assert tool("setfacl", "-d", "-m", f"u:{BOB}:rx", prod, check=False).returncode != 0


def test_creating_takes_w_and_a_deleted_name_takes_the_admin(escfs, prod):
    def mkdir(name):
        return tool("mkdir", prod.parent / name, check=False, **user(BOB)).stderr

    assert "Permission denied" in mkdir("new")
    prod.parent.chmod(0o777)
    assert mkdir("new") == ""
    (prod.parent / "roots").mkdir()
    assert tool("rmdir", prod.parent / "roots", check=False, **user(BOB)).returncode != 0
    (prod.parent / "roots").rmdir()
    assert "Operation not permitted" in mkdir("roots")
