"""What the API's replies must look like to the strictest of its clients, which are in Go.

A shape is a type, a pattern for a string, a list of one shape, a function, or a dictionary of
members. No other member is allowed, and one whose name ends in `?` may be absent.
"""

import re

RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z")
SECONDS = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
MILLISECONDS = re.compile(SECONDS.pattern + r"\.\d{3}")
MAYBE_MILLISECONDS = re.compile(f"({MILLISECONDS.pattern})?")
WORD = re.compile(r".+")
STATUS = re.compile("succeeded|failed")


def check(data, shape, path="$"):
    if isinstance(shape, type):
        assert type(data) is shape, f"{path} is {data!r}"
    elif isinstance(shape, re.Pattern):
        assert isinstance(data, str) and shape.fullmatch(data), f"{path} is {data!r}"
    elif isinstance(shape, list):
        check(data, list, path)
        for index, item in enumerate(data):
            check(item, shape[0], f"{path}[{index}]")
    elif isinstance(shape, dict):
        check(data, dict, path)
        members = {name.rstrip("?"): each for name, each in shape.items()}
        assert data.keys() <= members.keys(), f"{path} has {data.keys() - members.keys()}"
        missing = {name for name in shape if not name.endswith("?")} - data.keys()
        assert not missing, f"{path} lacks {missing}"
        for name, each in data.items():
            check(each, members[name], f"{path}.{name}")
    else:
        shape(data, path)


def map_of(shape):
    return lambda data, path: check(data, dict.fromkeys(data, shape), path)


def some(shape):
    def check_list(data, path):
        assert data, f"{path} is empty"
        check(data, [shape], path)

    return check_list


def true(data, path):
    assert data is True, f"{path} is {data!r}"


def positive(data, path):
    assert type(data) is int and data > 0, f"{path} is {data!r}"


def content(data, path):
    if isinstance(data, (list, dict)):
        check(data, [VALUE] if isinstance(data, list) else map_of(VALUE), path)


def scalar(data, path):
    assert isinstance(data, (str, int, float)), f"{path} is {data!r}"


def expr(data, path):
    builtin = {"name": WORD, "nameRange": RANGE, "argSchema": true, "arg": expr}
    kinds = {"literal?": scalar, "list?": [expr], "object?": map_of(expr), "builtin?": builtin}
    check(data, {"range": RANGE, **kinds}, path)
    assert len(data) <= 2, f"{path} is of several kinds"


def outcome(shape):
    def check_outcome(data, path):
        failure = {"errorMessage": WORD} if data["status"] == "failed" else {}
        check(data, {**shape, "status": STATUS, **failure}, path)

    return check_outcome


POSITION = {"line": positive, "column": positive, "byte": int}
RANGE = {"environment": WORD, "begin": POSITION, "end": POSITION}
VALUE = {"value": content, "secret?": true, "unknown?": true, "trace": {"def": RANGE}}
OPENED = {"properties?": map_of(VALUE)}
CHECKED = {**OPENED, "exprs?": map_of(expr)}
DIAGNOSTICS = some(
    {"summary": WORD, "detail?": WORD, "severity": re.compile("error|warning"), "range?": RANGE}
)
ERROR = {"code": int, "message": WORD}
NAMED = {"project": WORD, "name": WORD}
LISTED = {"organization": WORD, **NAMED, "created": SECONDS, "modified": SECONDS}
EDITED = {"created": RFC_3339, "modified": RFC_3339, "editorLogin": WORD, "editorName": WORD}
REVISION_TAG = {"name": WORD, "revision": positive, **EDITED}
TAG = {"name": WORD, "value": WORD, **EDITED}
RETRACTED = {"replacement": positive, "at": RFC_3339, "byLogin": WORD, "byName": WORD}
REVISION = {
    **{"number": positive, "created": RFC_3339, "creatorLogin": WORD, "creatorName": WORD},
    **{"tags": [WORD], "retracted?": {**RETRACTED, "reason?": WORD}},
}
REFERRERS = map_of(some({"environment": {**NAMED, "revision": positive}}))
ROTATION = outcome(
    {
        **dict.fromkeys(("id", "environmentId", "userID"), WORD),
        **{"created": RFC_3339, "completed": RFC_3339},
        **{"preRotationRevision": positive, "postRotationRevision?": positive},
        "rotations": some(outcome({"id": WORD, "environmentPath": WORD})),
    }
)
SCHEDULE = {
    **{"id": WORD, "orgID": WORD, "kind": re.compile("environment_rotation"), "paused": bool},
    **{"created": MILLISECONDS, "modified": MILLISECONDS},
    **{"lastExecuted": MAYBE_MILLISECONDS, "nextExecution": MAYBE_MILLISECONDS},
    **{"scheduleCron?": WORD, "scheduleOnce?": MILLISECONDS, "definition": dict},
}
RUN = {"id": WORD, "scheduledActionID": WORD, "executed": MILLISECONDS}
EVENT = {
    **{"timestamp": positive, "event": WORD, "description": WORD, "sourceIP": str},
    **{"user": {"name": WORD, "githubLogin": WORD, "avatarUrl": str}},
    **{"tokenName?": WORD, "authFailure?": true},
}

YAML, NOTHING = "application/x-yaml", None
ORG = "esc/environments/[^/]+"
ENV = ORG + "/[^/]+/[^/]+"
VERSION = ENV + "(/versions/[^/]+)?"

# The successes of each route: methods, path, statuses and shape. The first that fits is taken.
ROUTES = [
    ("GET", "user(/organizations/default)?", {200}, dict),
    ("GET", f"esc/environments|{ORG}", {200}, {"environments": [LISTED], "nextToken?": WORD}),
    ("POST", ORG, {200, 204}, NOTHING),
    ("POST", f"({ORG}/yaml|{VERSION})/open", {200}, {"id": WORD}),
    ("GET", rf"({ORG}/yaml|{ENV})/open/\w+\?property", {200}, VALUE),
    ("GET", rf"({ORG}/yaml|{ENV})/open/\w+", {200}, OPENED),
    ("POST", f"({ORG}/yaml|{VERSION})/check", {200}, CHECKED),
    ("GET", ENV + "/versions", {200}, [REVISION]),
    ("GET", ENV + "/versions/tags/[^/]+", {200}, REVISION_TAG),
    ("GET", ENV + "/versions(/[^/]+)?/tags", {200}, {"tags": [REVISION_TAG], "nextToken": str}),
    ("POST PATCH DELETE", ENV + "/versions/tags(/[^/]+)?", {204}, NOTHING),
    ("GET", VERSION + "(/decrypt)?", {200}, YAML),
    ("HEAD", ENV, {200}, NOTHING),
    ("PATCH", ENV, {200}, {"diagnostics?": DIAGNOSTICS}),
    ("DELETE", ENV, {200, 204}, NOTHING),
    ("POST", f"{ENV}/clone|{VERSION}/retract", {204}, NOTHING),
    ("GET", ENV + "/tags", {200}, {"tags": map_of(TAG), "nextToken": WORD}),
    ("GET POST PATCH", ENV + "/tags(/[^/]+)?", {200}, TAG),
    ("DELETE", ENV + "/tags/[^/]+", {204}, NOTHING),
    ("GET", ENV + "/settings", {200}, {"deletionProtected": bool}),
    ("PATCH", ENV + "/settings", {200}, NOTHING),
    ("GET", VERSION + "/referrers", {200}, {"referrers": REFERRERS, "continuationToken?": WORD}),
    (
        "POST",
        ENV + "/rotate",
        {200},
        {"id": WORD, "diagnostics?": DIAGNOSTICS, "secretRotationEvent": ROTATION},
    ),
    ("GET", ENV + "/rotate/history", {200}, {"events": [ROTATION]}),
    ("GET", ENV + "/schedules", {200}, {"schedules": [SCHEDULE]}),
    ("GET POST PATCH", ENV + "/schedules(/[^/]+)?", {200}, SCHEDULE),
    ("POST DELETE", ENV + "/schedules/[^/]+(/pause|/resume)?", {200}, NOTHING),
    (
        "GET",
        ENV + "/schedules/[^/]+/history",
        {200},
        {"scheduleHistoryEvents": [{**RUN, "version": int, "result": WORD}]},
    ),
    (
        "GET",
        "orgs/[^/]+/auditlogs/v2",
        {200},
        {"auditLogEvents": [EVENT], "continuationToken?": WORD},
    ),
]


def route_of(method, target):
    path, _, query = re.sub("/+", "/", target).removeprefix("/api/").partition("?")
    path += "?property" if query.startswith("property=") else ""
    return next(it for it in ROUTES if method in it[0].split() and re.fullmatch(it[1], path))


def check_answer(method, target, answer):
    if answer.status < 300:
        _, _, statuses, shape = route_of(method, target)
        assert answer.status in statuses
    elif method == "HEAD":
        shape = NOTHING
    elif answer.status == 400 and "diagnostics" in answer.json():
        shape = {"diagnostics": DIAGNOSTICS}
    else:
        shape = ERROR
        assert answer.json()["code"] == answer.status

    if shape is NOTHING:
        assert answer.body == b""
    elif shape is YAML:
        assert answer.headers["Content-Type"] == YAML
    else:
        assert answer.headers["Content-Type"] == "application/json"
        check(answer.json(), shape)
