"""A service that refuses, fails, stalls or lies."""

import json
import re
import shutil

import pytest
from cloud_mock import STALL, cut_short, error, json_reply
from escfs_harness import ENV, define, secret
from mock_server import HANG_UP, Reply


def unfinished(reply):
    """Half of the body, with nothing to tell that there should be more."""
    return Reply(reply.status, cut_short(reply).body, {**reply.headers, "Content-Length": None})


@pytest.fixture
def env(cloud):
    return cloud.put(ENV, "values:\n  a: 1\n")


@pytest.mark.parametrize(
    "fault, requests, cause",
    [
        (error(401, "Unauthorized"), 1, "does not accept the access token"),
        (error(403, "No."), 1, "denies permission (403): No."),
        (error(404, "Not Found"), 1, "lost the session"),
        (error(429, "Slow down"), 3, "limiting the rate of requests (429)"),
        (Reply(502, "<html>", {"X-Pulumi-Request-ID": "r1"}), 3, 'failed (502); request "r1"'),
        (HANG_UP, 3, "no whole reply"),
        (cut_short, 3, "no whole reply"),
        (unfinished, 1, "cut short"),
        (json_reply([]), 1, "no valid values"),
        (json_reply({"properties": {"a": 1}}), 1, "no valid values"),
        (json_reply({"properties": {"a": {"unknown": True}}}), 1, "unknown"),
    ],
)
def test_a_failed_read_says_why(esc, cloud, env, fault, requests, cause):
    cloud.inject(fault, "GET .*/open/")
    assert cause in esc.fails("open", ENV)
    assert cloud.count("GET .*/open/") == requests


def test_a_passing_failure_is_ridden_out(esc, cloud, env):
    cloud.inject(error(503, "Unavailable"), "POST", times=1)
    cloud.inject(error(429, "Slow down"), "PATCH", times=1)
    esc("env", "set", ENV, "a", "2")
    assert env.texts[2:] == ["values:\n  a: 2\n"]


def test_a_service_that_stalls_is_given_up(esc, cloud):
    cloud.inject(STALL, "/environments")
    assert "did not answer in time" in esc.fails("env", "ls")


def test_what_is_missing(esc, cloud):
    assert f"environment {ENV} does not exist" in esc.fails("open", ENV)
    cloud.inject(Reply(404, "<html>"))
    assert "is it an ESC service?" in esc.fails("open", ENV)


def test_a_definition_that_is_cut_short_is_not_edited(esc, cloud, env):
    cloud.inject(cut_short, f"GET .*{ENV}$")
    assert "no whole reply" in esc.fails("env", "set", ENV, "b", "2")
    assert cloud.count("PATCH") == 0


def test_no_edit_is_made_blind_to_inherited_secrets(esc, cloud, env):
    cloud.inject(error(503, "Unavailable"), "/check")
    assert "nothing was saved" in esc.fails("env", "set", ENV, "a", "2")
    assert cloud.count("PATCH") == 0


def test_a_save_of_unknown_outcome_is_not_repeated(esc, cloud, env):
    cloud.inject(lambda reply: error(500, "Internal"), "PATCH")
    assert "may or may not have been made" in esc.fails("env", "set", ENV, "a", "2")
    assert len(env.texts) == 3


def test_a_change_that_was_never_sent_is_not_in_doubt(esc, cloud, env):
    def stop_listening(reply):
        cloud.close()
        return reply

    cloud.inject(stop_listening, f"GET .*{ENV}$")
    message = esc.fails("env", "edit", ENV, "-f", "-", stdin=define(a=2))
    assert "cannot reach" in message and "may not have been made" not in message


def test_a_refusal_that_repeats_the_definition_is_not_quoted(esc, cloud, env):
    text = define(a=secret("hunter2"))
    cloud.inject(error(403, f"Blocked: {text}"), "PATCH")
    message = esc.fails("env", "edit", ENV, "-f", "-", stdin=text)
    assert "denies permission (403)" in message and "hunter2" not in message


def test_an_edit_that_loses_a_race_is_made_again(esc, cloud, env):
    def save_first(reply):
        cloud.put(ENV, "values:\n  a: 1\n  theirs: 2\n")
        return reply

    # The second read of the definition is the one whose ETag the save carries.
    cloud.inject(lambda reply: reply, f"GET .*{ENV}$", times=1)
    cloud.inject(save_first, f"GET .*{ENV}$", times=1)
    esc("env", "set", ENV, "mine", "3")
    assert cloud.count("PATCH") == 2
    assert env.text() == "values:\n  a: 1\n  theirs: 2\n  mine: 3\n"


def test_a_lasting_conflict_ends(esc, cloud, env):
    cloud.inject(error(409, "Changes need approval"), "PATCH")
    assert "(409): Changes need approval" in esc.fails("env", "set", ENV, "a", "2")
    assert cloud.count("PATCH") == 2


@pytest.mark.parametrize("is_made_again", [False, True])
def test_an_editor_overwrites_nothing_newer(esc, cloud, env, is_made_again):
    def replace(reply):
        if is_made_again:
            del cloud.environments[ENV]
        cloud.put(ENV, define(theirs=1))
        return reply

    cloud.inject(replace, f"GET .*{ENV}$", times=1)
    message = esc.fails("env", "edit", ENV, "--editor", "sed -i s/1/2/")
    shutil.rmtree(re.search(r'kept in "(.*/escfs-\w+)/definition.yaml"', message)[1])
    assert "nothing was saved" in message
    assert cloud.count("PATCH") == 0


def test_no_save_without_a_precondition(esc, cloud, env):
    cloud.inject(Reply(200, env.text(), {"Pulumi-ESC-Revision": 2}), f"GET .*{ENV}$")
    assert "no valid ETag" in esc.fails("env", "set", ENV, "a", "2")


def test_messages_are_made_safe(esc, cloud, env):
    cloud.inject(error(400, f"bad\r\n\x1b]0;x\x07 {cloud.token} " + "y" * 5000), "POST")
    message = esc.fails("open", ENV)
    assert "bad  ?]0;x? ****" in message and message.count("\n") == 1
    cloud.heal()
    cloud.login, cloud.full_name = "eve\x1b[2J", "Eve\nrevision 9"
    cloud.put(ENV, "{}")
    assert "Author: Eve revision 9 <eve?[2J>\n" in esc("env", "version", f"{ENV}@3").stdout


def test_names_that_are_not_valid_are_left_out(esc, cloud, env):
    for name in ("myorg/../x", "myorg/app/a b", "myorg/app/" + "x" * 500):
        cloud.put(name)
    for tag in ("../x", "9", "ok"):
        cloud.tag(ENV, tag, 1)
    assert esc.names() == [ENV]
    tags = json.loads(esc("env", "version", "tag", "ls", ENV, "--output", "json").stdout)["tags"]
    assert [it["name"] for it in tags] == ["latest", "ok"]


@pytest.mark.parametrize(
    "command, pattern, page, cause",
    [
        ("ls", "/environments", {"environments": [], "nextToken": "a"}, "never end"),
        (f"tag ls {ENV}", "versions/tags", {"tags": [{"name": "a", "revision": 1}]}, "never end"),
        (f"tag ls {ENV}", r"versions\?", [{"number": 4000000000}], "sequence of revisions"),
        (f"tag ls {ENV}", r"versions\?", [], "list of revisions"),
    ],
)
def test_paging_ends(esc, cloud, env, command, pattern, page, cause):
    cloud.inject(json_reply(page), pattern)
    assert cause in esc.fails("env", *command.split())
    assert cloud.count(pattern) <= 2


def test_a_renewed_token_is_picked_up(esc, cloud, env):
    def renew(reply):
        cloud.token = "the-renewed-token"
        esc.write(
            ".pulumi/credentials.json", json.dumps({"accessTokens": {cloud.url: cloud.token}})
        )
        return reply

    esc.write(".pulumi/credentials.json", json.dumps({"accessTokens": {cloud.url: cloud.token}}))
    cloud.inject(renew, "/organizations/default", times=1)
    assert esc.values(ENV, env={"PULUMI_ACCESS_TOKEN": None}) == {"a": 1}
    assert (cloud.count("POST .*/open"), cloud.count("GET .*/open/")) == (2, 1)
