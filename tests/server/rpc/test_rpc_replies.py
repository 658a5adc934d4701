"""A client, before a server that is newer, broken or gone."""

import json

from escfs_harness import ENV, define
from mock_server import HANG_UP, Reply
from rpc_support import decode, encode, impostor, through

TEXT = {"kind": "string", "text": "x"}


def result(*nodes):
    return {"outcome": "ok", "values": [*nodes, {"kind": "object", "members": [["a", len(nodes)]]}]}


def arrays(count, width):
    return [TEXT, *({"kind": "array", "items": [at + 1] * width} for at in range(count))]


def sent(server, operation):
    return [request for request in server.requests if request.path.endswith("/" + operation)]


def test_members_of_a_later_version_are_passed_over(escfs, serve):
    reply = {"new": [{"deep": [1]}], **result({"colour": "red", **TEXT})}
    assert escfs.values(ENV, **through(impostor(serve, open=reply))) == {"a": "x"}


def test_a_result_that_no_evaluation_gives_is_refused(escfs, serve):
    cases = [
        (b"<html>", "not JSON"),
        (encode(result(TEXT))[:-1], "not JSON"),
        ({}, '"outcome" is missing'),
        ({"outcome": "ok", "values": [TEXT]}, "does not end with an object"),
        (result({"kind": "array", "items": [1]}), "does not come before it"),
        (result({"kind": "number", "text": '1,"b":2'}), "a number or a boolean"),
        (result({"kind": "boolean", "text": "1"}), "a number or a boolean"),
        (result(TEXT, {"kind": "object", "members": [["b", 1], ["a", 1]]}), "out of order"),
        (result(TEXT, {"kind": "object", "rest": 1}), "not unknown"),
        ({**result(TEXT), "places": "1 x,"}, "a malformed place"),
        (result(*arrays(600, 1)), "deeper or larger"),
        (result(*arrays(60, 2)), "deeper or larger"),
    ]
    for reply, cause in cases:
        message = escfs.fails("open", ENV, **through(impostor(serve, open=reply)))
        assert "cannot read the reply" in message and cause in message


def test_a_history_with_a_revision_missing_is_refused(escfs, serve):
    reply = {
        "outcome": "ok",
        "outline": {"id": "i" * 16, "latest": 2},
        "details": {"user": "root", "group": "root"},
        "history": [{"revision": 1, "made": {"user": "root"}}],
    }
    options = through(impostor(serve, history=reply))
    assert "each revision" in escfs.fails("env", "version", "history", ENV, **options)


def test_a_message_cannot_drive_the_terminal(escfs, serve):
    reply = {"outcome": "ENEW", "message": "one\x1b[2J\ntwo" + "é" * 2000}
    message = escfs.fails("open", ENV, **through(impostor(serve, open=reply)))
    assert message.startswith("Error: one?[2J?twoéé") and message.endswith("é\n")


def test_an_older_server_is_named_as_such(escfs, serve):
    options = through(impostor(serve, flush=Reply(404)))
    assert 'lacks the operation "flush"' in escfs.fails("env", "flush", ENV, **options)


def test_a_read_is_tried_again(escfs, serve):
    replies = [HANG_UP, result(TEXT)]
    server = impostor(serve, open=lambda request: replies.pop(0))
    assert escfs.values(ENV, **through(server)) == {"a": "x"}


def test_a_change_is_sent_once_and_says_when_its_outcome_is_unknown(escfs, serve):
    refusal = Reply(400, {"message": "no"})
    for reply in (HANG_UP, Reply(502), b"garbled", refusal):
        server = impostor(serve, save=reply)
        arguments = ("env", "edit", ENV, "-f", "-")
        message = escfs.fails(*arguments, stdin=define(a=1), **through(server))
        assert ("not known whether the change was made" in message) == (reply is not refusal)
        assert len(sent(server, "save")) == 1


def test_a_change_that_was_never_sent_is_not_in_doubt(escfs, serve):
    def stop_listening(request):
        server.close()
        return greet(request)

    server = impostor(serve)
    greet, server.answers[0] = server.answers[0], stop_listening
    message = escfs.fails("token", "rm", "any", **through(server))
    assert "cannot reach" in message and "not known" not in message
    assert len(server.requests) == 1


def test_a_change_of_access_sends_none_of_the_servers_accounts_back(escfs, serve):
    """This host calls 1 `daemon`, and has no `far-away`."""
    entries = [{"user": "1", "rights": 5}, {"group": "far-away", "rights": 4}]
    permissions = {"mode": 0o750, "acl": {"entries": entries}}
    record = {
        "outcome": "ok",
        "outline": {"id": "i" * 16},
        "details": {"user": "remote-owner", "group": "root", "permissions": permissions},
    }
    done = {"outcome": "ok"}
    server = impostor(serve, grants=done, change_access=done, describe=record)
    arguments = ("env", "access", ENV, "-m", "u:root:r", "--output", "json")
    shown = json.loads(escfs(*arguments, **through(server)).stdout)
    assert shown["owner"] == "remote-owner"
    (request,) = sent(server, "change-access")
    change = decode(request.body)
    assert [step["entry"] for step in change["steps"]] == [{"user": "root", "rights": 4}]
    assert "permissions" not in change
