"""Tokens with few scopes, and services that keep to no more than their documents promise."""

import errno
import gzip
import json
import time

import pytest
from cloud_mock import error, json_reply
from escfs_harness import ALICE, ENV, can_read, define, errno_of, eventually, read_tree, tool, user
from mock_server import Reply

FORBIDDEN = error(403, "You do not have permission to perform this operation.")
VERSIONS = [r"/versions\?", "/versions"]


@pytest.fixture(autouse=True)
def prod(cloud):
    for number in 2, 3, 4, 5:
        cloud.put(ENV, define(a=number))
    cloud.tag(ENV, "stable", 2)
    cloud.label(ENV, "team", "web")
    return cloud.environments[ENV]


def history(esc):
    done = esc("env", "version", "history", ENV, "--output", "json")
    return {it["number"]: it["tags"] for it in json.loads(done.stdout)["revisions"]}


WHOLE = {5: ["latest"], 4: None, 3: None, 2: ["stable"], 1: None}


@pytest.mark.parametrize("status", [403, 404])
def test_settings_are_not_needed_for_the_rest(esc, cloud, status):
    cloud.inject(error(status, "no"), "/settings")
    assert history(esc) == WHOLE
    assert "web" in esc("env", "tag", "ls", ENV).stdout
    assert "stable" in esc("env", "version", "tag", "ls", ENV).stdout


@pytest.mark.parametrize(
    "route, command",
    [
        ("/settings", "settings get"),
        ("prod/tags", "tag ls"),
        ("/versions/tags", "version tag ls"),
    ],
)
def test_what_is_withheld_is_not_made_up(esc, cloud, route, command):
    cloud.inject(FORBIDDEN, route)
    assert "does not show this token" in esc.fails("env", *command.split(), ENV)
    assert history(esc) == WHOLE


@pytest.mark.parametrize("route", VERSIONS)
def test_commands_need_no_versions(esc, cloud, prod, route):
    cloud.inject(FORBIDDEN, route)
    esc("env", "set", ENV, "b", "new")
    esc("env", "set", ENV, "c", "--secret", "-f", "-", stdin="hidden")
    assert "new" in esc("env", "get", ENV).stdout
    assert esc.values(ENV) == {"a": 5, "b": "new", "c": "hidden"}
    assert "web" in esc("env", "tag", "ls", ENV).stdout
    assert "does not show this token" in esc.fails("env", "version", "history", ENV)


def test_polling_invalidates_no_attributes_that_the_kernel_lacks(esc, cloud, prod):
    """That would make it drop a reply in flight, and judge a reader by the mode before setfacl."""
    mount = esc.mount("-o", "ttl=0,debug")
    assert (mount / ENV / "a").read_text() == "5"
    tool("setfacl", "-m", f"u:{ALICE}:rx", mount / ENV)
    assert can_read(mount / ENV / "a", user(ALICE))
    tool("setfacl", "-x", f"u:{ALICE}", mount / ENV)
    assert not can_read(mount / ENV / "a", user(ALICE))
    time.sleep(0.5)  # for the main thread to hear of both
    after = mount.log().rpartition("SETXATTR")[2]
    assert f"invalidate attributes /{ENV}/a\n" not in after


@pytest.mark.parametrize("route", VERSIONS)
def test_a_mount_needs_no_versions(esc, cloud, prod, route):
    cloud.inject(FORBIDDEN, route)
    path = esc.mount("-o", "ttl=0") / ENV
    assert (path / "a").read_text() == "5"
    (path / ".esc/definition.yaml").write_text(define(a=6))
    assert (path / "a").read_text() == "6"

    tool("setfacl", "-m", f"u:{ALICE}:rx", path)
    assert can_read(path / "a", user(ALICE))
    del cloud.environments[ENV]
    cloud.put(ENV, define(a="namesake"))
    assert (path / "a").read_text() == "namesake"
    assert not can_read(path / "a", user(ALICE))


def test_an_earlier_revision_is_not_answered_with_the_latest(esc, cloud):
    cloud.inject(FORBIDDEN, "/versions")
    assert "denies permission" in esc.fails("open", f"{ENV}@3")
    assert errno_of((esc.mount() / ENV / "@3/a").read_text) == errno.EIO


@pytest.mark.parametrize("unlisted", [(3,), (1, 4)])
def test_revisions_may_have_gaps(esc, cloud, prod, unlisted):
    prod.unlisted = unlisted
    assert history(esc) == {number: WHOLE[number] for number in WHOLE if number not in unlisted}
    assert "no revision" in esc.fails("env", "version", f"{ENV}@{unlisted[0]}")
    esc("env", "set", ENV, "a", "6")
    tree = {"a": b"6", "@latest": {"a": b"6"}, "@stable": {"a": b"2"}}
    assert read_tree(esc.mount() / ENV) == tree


def test_the_stored_text_cut_in_a_line_is_not_sent(esc, cloud):
    cloud.put(ENV, "values:\n  a: whole\n")
    assert "middle of a line" in esc.edit(ENV, "values:\n  a: who", status=1).stderr
    assert not cloud.count("PATCH")


def test_an_open_is_not_repeated(esc, cloud):
    cloud.inject(Reply(504), "POST .*/open")
    assert "may or may not" not in esc.fails("open", ENV)
    assert cloud.count("POST .*/open") == 1


def test_a_diagnostic_keeps_its_path_and_detail(esc, cloud):
    diagnostic = {"summary": "it is wrong", "path": "values.a", "detail": "because of this"}
    cloud.inject(json_reply({"diagnostics": [diagnostic]}, 400), "POST .*/open")
    assert "it is wrong (at values.a)\n  because of this\n" in esc.fails("open", ENV)


def test_a_mount_asks_for_no_longer_a_session_than_it_uses(esc, cloud):
    assert (esc.mount() / ENV / "a").read_text() == "5"
    assert {it.query["duration"] for it in cloud.matching("POST .*/open")} == {"0h12m0s"}


def test_replies_may_be_compressed(esc, cloud):
    def compress(reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        return Reply(200, gzip.compress(body), {**reply.headers, "Content-Encoding": "gzip"})

    cloud.inject(compress, "GET .*/open/")
    assert esc.values(ENV) == {"a": 5}
    assert cloud.matching("GET .*/open/")[0].headers["Accept-Encoding"] == "gzip"


@pytest.mark.parametrize("listing", ["closed", "names only"])
def test_a_mount_shows_no_environment_that_it_cannot_identify(esc, cloud, listing):
    org, project, name = ENV.split("/")
    item = {"organization": org, "project": project, "name": name}
    reply = FORBIDDEN if listing == "closed" else json_reply({"environments": [item]})
    mount = esc.mount("-o", "ttl=0")
    assert (mount / ENV / "a").read_text() == "5"
    cloud.inject(FORBIDDEN, "/versions")
    cloud.inject(reply, rf"environments/{org}(\?|$)")
    eventually(lambda: errno_of((mount / ENV / "a").read_text) in (errno.ENOENT, errno.EACCES))
