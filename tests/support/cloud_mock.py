"""A strict, stateful mock of Pulumi Cloud's ESC API, with the replies that its documents give.

A request that they do not describe fails the test. Listings come in pages of `page` entries.

    cloud = start_cloud(escfs)
    cloud.put("myorg/app/prod", define(a=1))
    cloud.inject(Reply(503), "GET .*/open/", times=3)
    escfs("open", "myorg/app/prod", env=cloud.variables, status=1)
    assert cloud.count("GET .*/open/") == 3
"""

import copy
import dataclasses
import datetime
import math
import os
import re
import threading
import uuid
from urllib.parse import unquote

import cloud_definitions as language
from mock_server import Handler, MockServer, Reply

TOKEN = "pul-0123456789abcdef0123456789abcdef01234567"
LEVELS = ["none", "read", "open", "write", "admin"]
ORG = r"/api/esc/environments/(?P<org>[^/]+)"
ENV = ORG + r"/(?P<name>(?!yaml/)[^/]+/[^/]+)"
VERSION = ENV + r"(/versions/(?!tags\b)(?P<version>[^/]+))?"
ROUTES = []

# Faults, beside a Reply, HANG_UP, and a function from the true Reply to another.
STALL = object()


def cut_short(reply):
    """Promises the whole body, and sends half."""
    half = reply.body[: len(reply.body) // 2]
    return Reply(reply.status, half, {**reply.headers, "Content-Length": len(reply.body)})


def json_reply(data, status=200, headers=None):
    headers = {"Content-Type": "application/json", **(headers or {})}
    return Reply(status, language.to_json(data), headers)


def error(status, message):
    return json_reply({"code": status, "message": message}, status)


class Refusal(Exception):
    pass


def require(condition, status, message):
    if not condition:
        raise Refusal(status, message)


def route(method, pattern, level=None, query=(), members=None):
    """`members` are those that a JSON body may have; "yaml" stands for a definition."""

    def register(function):
        ROUTES.append((method, re.compile(pattern), level, set(query), members, function))
        return function

    return register


@dataclasses.dataclass
class Environment:
    name: str
    key: bytes = dataclasses.field(default_factory=lambda: os.urandom(8))
    revisions: list = dataclasses.field(default_factory=list)  # as they are listed
    texts: list = dataclasses.field(default_factory=list)
    tags: dict = dataclasses.field(default_factory=dict)
    labels: dict = dataclasses.field(default_factory=dict)
    schedules: dict = dataclasses.field(default_factory=dict)
    runs: list = dataclasses.field(default_factory=list)
    protected: bool = False
    unlisted: tuple = ()  # revision numbers that the service skips
    level: str = "admin"  # of the token; with "none" it is not listed

    @property
    def headers(self):
        etag = f'W/"{self.key.hex()}.{len(self.texts)}"'
        return {"ETag": etag, "Pulumi-ESC-Revision": len(self.texts)}

    def number(self, version=None):
        version = str(version or "latest")
        if not version.isdigit():
            require(version in self.tags, 404, f"Not Found: tag '{version}' not found")
            return self.tags[version]["revision"]
        require(1 <= int(version) <= len(self.texts), 404, "Not Found: revision not found")
        require("retracted" not in self.revisions[int(version) - 1], 404, "Not Found: retracted")
        return int(version)

    def text(self, version=None):
        return self.texts[self.number(version) - 1]


class CloudHandler(Handler):
    do_PATCH = Handler.answer


class Cloud(MockServer):
    def __init__(self, authority=None):
        super().__init__(self.answer, authority=authority)
        self.RequestHandlerClass = CloudHandler
        self.state = threading.RLock()
        self.token, self.login, self.full_name = TOKEN, "alice", "Alice Liddell"
        self.orgs, self.default_org = {"alice", "myorg"}, None
        self.page = 2
        self.refresh_token = ""  # if there is one, each use of it replaces both tokens
        self.environments, self.sessions, self.faults, self.audit = {}, {}, [], []
        self.failing_rotators = {}  # path: message
        self.clock = datetime.datetime(2024, 4, 18, 12, 0, 0, 250000)

    # For tests.

    @property
    def variables(self):
        return {"ESCFS_STORE": self.url, "PULUMI_ACCESS_TOKEN": self.token}

    def put(self, name, text=None):
        """Makes the environment if need be, saves the text unchecked, and returns the former."""
        with self.state:
            if name not in self.environments:
                self.orgs.add(name.partition("/")[0])
                self.environments[name] = Environment(name)
                self.commit(self.environments[name], "")
            if text is not None:
                self.commit(self.environments[name], text)
            return self.environments[name]

    def tag(self, name, tag, revision):
        with self.state:
            self.environments[name].tags[tag] = self.edited(name=tag, revision=revision)

    def label(self, name, label, value):
        with self.state:
            made = self.environments[name].labels[label] = self.edited(name=label, value=value)
            return made

    def retract(self, name, revision, replacement, reason=None):
        with self.state:
            env = self.environments[name]
            env.revisions[revision - 1]["retracted"] = {
                "replacement": replacement,
                "at": self.now(),
                "byLogin": self.login,
                "byName": self.full_name,
                **({"reason": reason} if reason else {}),
            }
            for tag in [tag for tag, it in env.tags.items() if it["revision"] == revision]:
                self.tag(name, tag, replacement)

    def inject(self, fault, pattern="", times=math.inf):
        """For requests whose "METHOD TARGET" matches. Only a function lets the request act."""
        with self.state:
            self.faults.append([fault, pattern, times])

    def heal(self):
        with self.state:
            self.faults.clear()

    def matching(self, pattern=""):
        return [it for it in list(self.requests) if re.search(pattern, f"{it.method} {it.target}")]

    def count(self, pattern=""):
        return len(self.matching(pattern))

    # Plumbing.

    def now(self):
        self.clock += datetime.timedelta(seconds=1)
        return self.clock.isoformat(timespec="milliseconds") + "Z"

    def edited(self, **members):
        now = self.now()
        editor = {"editorLogin": self.login, "editorName": self.full_name}
        return {**members, "created": now, "modified": now, **editor}

    def commit(self, env, text):
        env.texts.append(language.seal(env.key, text))
        author = {"creatorLogin": self.login, "creatorName": self.full_name}
        env.revisions.append({"number": len(env.texts), "created": self.now(), **author})
        self.tag(env.name, "latest", len(env.texts))

    def record(self, event, description):
        self.now()
        time = int(self.clock.replace(tzinfo=datetime.timezone.utc).timestamp())
        user = {"githubLogin": self.login, "name": self.full_name}
        self.audit.append(
            dict(timestamp=time, event=event, description=description, user=user, sourceIP="::1")
        )

    def take_fault(self, request):
        for entry in self.faults:
            if entry[2] > 0 and re.search(entry[1], f"{request.method} {request.target}"):
                entry[2] -= 1
                return entry[0]

    def answer(self, request):
        with self.state:
            fault = self.take_fault(request)
            reply = fault if fault and not callable(fault) else self.dispatch(request)
        if fault is STALL:
            self.closing.wait()
            return Reply(504)
        return fault(reply) if callable(fault) else reply

    def dispatch(self, request):
        for method, pattern, level, query, members, function in ROUTES:
            if method == request.method and (match := pattern.fullmatch(request.path)):
                break
        else:
            raise AssertionError(f"undocumented: {request.method} {request.target}")
        assert set(request.query) <= query, request.target
        if members == "yaml":
            assert request.headers["Content-Type"] in ("application/x-yaml", "application/json")
        elif members is None:
            assert not request.body, request.target
        else:
            assert request.headers["Content-Type"] == "application/json"
            assert set(request.json) <= set(members.split()), request.body
        try:
            result = function(self, request, **self.admit(request, match.groupdict(), level))
        except Refusal as refusal:
            return error(*refusal.args)
        except language.Invalid as invalid:
            return json_reply({"diagnostics": [invalid.diagnostic]}, 400)  # with no `code`
        return result if isinstance(result, Reply) else json_reply(result)

    def admit(self, request, arguments, level):
        is_known = request.headers["Authorization"] == f"token {self.token}"
        require(is_known or request.path == "/api/oauth/token", 401, "Unauthorized")
        require(arguments.get("org", self.login) in self.orgs | {self.login}, 404, "Not Found")
        if level:
            env = self.environments.get(f"{arguments.pop('org')}/{arguments.pop('name')}")
            require(env, 404, "Not Found: environment not found")
            may = LEVELS.index(env.level) >= LEVELS.index(level)
            require(may, 403, "You do not have permission to perform this operation.")
            arguments["env"] = env
        return arguments

    def paged(self, items, cursor, count=None):
        """A page, and the opaque token of the next or None."""
        start = int(cursor.removeprefix("at +/&")) if cursor else 0
        end = start + min(self.page, int(count or self.page))
        return items[start:end], f"at +/&{end}" if end < len(items) else None

    def evaluate(self, name, text, key, opens=False, reveals=False):
        def load(imported, version):
            env = self.environments.get(f"{name.partition('/')[0]}/{imported}")
            try:
                require(env, 404, "")
                return self.evaluate(env.name, env.text(version), env.key, opens, reveals)
            except Refusal:
                raise language.Invalid(f"environment {imported} not found") from None

        short = name.partition("/")[2]
        return language.Evaluation(short, text, key if reveals else None, load, opens).properties

    # The account.

    @route("GET", "/api/user")
    def user(self, request):
        orgs = [{"githubLogin": org, "name": org} for org in sorted(self.orgs)]
        return {"githubLogin": self.login, "name": self.full_name, "organizations": orgs}

    @route("GET", "/api/user/organizations/default")
    def suggested_org(self, request):
        require(self.default_org, 404, "Not Found")
        return {"GitHubLogin": self.default_org, "Messages": []}

    EXCHANGE = "grant_type subject_token subject_token_type audience requested_token_type"

    @route("POST", "/api/oauth/token", members=f"{EXCHANGE} scope expiration refresh_token")
    def exchange(self, request):
        asked = request.json
        assert "Authorization" not in request.headers
        if asked["grant_type"] == "refresh_token":
            require(asked["refresh_token"] == self.refresh_token, 400, "invalid_grant")
            self.token, self.refresh_token = f"pul-{uuid.uuid4().hex}", f"ref-{uuid.uuid4().hex}"
            return {"access_token": self.token, "refresh_token": self.refresh_token}
        assert asked["grant_type"] == "urn:ietf:params:oauth:grant-type:token-exchange"
        assert asked["subject_token_type"] == "urn:ietf:params:oauth:token-type:id_token"
        require(asked["subject_token"].startswith("trusted."), 400, f"bad {asked['subject_token']}")
        return {
            "access_token": self.token,
            "issued_token_type": asked["requested_token_type"],
            "token_type": "token",
            "expires_in": asked.get("expiration", 7200),
            "scope": asked["scope"],
            "refresh_token": self.refresh_token,
        }

    @route("GET", "/api/orgs/(?P<org>[^/]+)/auditlogs/v2", query=["startTime", "continuationToken"])
    def audit_log(self, request, org):
        start = int(request.query.get("startTime", 0))
        events = [it for it in reversed(self.audit) if it["timestamp"] >= start]
        page, token = self.paged(events, request.query.get("continuationToken"))
        return {"auditLogEvents": page, **({"continuationToken": token} if token else {})}

    # Environments.

    @route("GET", "/api/esc/environments", query=["continuationToken", "maxResults"])
    @route("GET", ORG, query=["continuationToken", "maxResults"])
    def listing(self, request, org=None):
        items = [
            {
                **dict(zip(("organization", "project", "name"), name.split("/"))),
                **dict.fromkeys(("created", "modified"), "2023-10-10 11:28:01"),
                "id": env.key.hex(),
            }
            for name, env in self.environments.items()
            if env.level != "none" and org in (None, name.partition("/")[0])
        ]
        query = request.query
        page, token = self.paged(items, query.get("continuationToken"), query.get("maxResults"))
        return {"environments": page, "nextToken": token}

    @route("POST", ORG, members="project name")
    def create(self, request, org):
        name = "{}/{project}/{name}".format(org, **request.json)
        require(name not in self.environments, 409, "Conflict: environment already exists")
        self.put(name)
        self.record("environment-created", f"Created environment {name}.")
        return Reply(200)

    @route("GET", VERSION + "(?P<clear>/decrypt)", "open")
    @route("GET", VERSION, "read")
    def definition(self, request, env, version, clear=None):
        text = language.unseal(env.key, env.text(version)) if clear else env.text(version)
        headers = {"Content-Type": "application/x-yaml", "Pulumi-ESC-Revision": env.number(version)}
        return Reply(200, text, {**env.headers, **headers})

    @route("PATCH", ENV, "write", members="yaml")
    def save(self, request, env):
        expected = request.headers["If-Match"]
        assert expected == request.headers["ETag"], "a client should send both"
        require(expected in (None, env.headers["ETag"]), 409, "Conflict: the environment changed")
        self.evaluate(env.name, request.body.decode(), env.key, reveals=True)
        self.commit(env, request.body.decode())
        self.record("environment-updated", f"Updated environment {env.name}.")
        return json_reply({}, headers=env.headers)

    @route("DELETE", ENV, "admin")
    def delete(self, request, env):
        require(not env.protected, 409, "Conflict: the environment is protected from deletion")
        del self.environments[env.name]
        return Reply(200)

    PRESERVED = "preserveHistory preserveAccess preserveEnvironmentTags preserveRevisionTags"

    @route("POST", ENV + "/clone", "open", members=f"project name version {PRESERVED}")
    def clone(self, request, env):
        asked = request.json
        name = "{}/{project}/{name}".format(env.name.partition("/")[0], **asked)
        require(name not in self.environments, 409, "Conflict: environment already exists")
        made = self.put(name)
        for text in env.texts[1:] if asked.get("preserveHistory") else env.texts[-1:]:
            self.commit(made, language.unseal(env.key, text))
        if asked.get("preserveRevisionTags"):
            made.tags = {**copy.deepcopy(env.tags), **made.tags}
        if asked.get("preserveEnvironmentTags"):
            made.labels = copy.deepcopy(env.labels)
        return Reply(204)

    @route("GET", ENV + "/settings", "read")
    def settings(self, request, env):
        return {"deletionProtected": env.protected}

    @route("PATCH", ENV + "/settings", "admin", members="deletionProtected")
    def change_settings(self, request, env):
        env.protected = request.json["deletionProtected"]
        return Reply(200)

    @route("POST", ENV + "/encrypt-secrets", "write", members="plaintexts")
    def encrypt(self, request, env):
        return {"ciphertexts": [language.encrypt(env.key, it) for it in request.json["plaintexts"]]}

    @route("POST", ENV + "/decrypt-secrets", "open", members="ciphertexts")
    def decrypt(self, request, env):
        return {"plaintexts": [language.decrypt(env.key, it) for it in request.json["ciphertexts"]]}

    @route("GET", ENV + "/referrers", "read", ["count", "allRevisions", "continuationToken"])
    def referrers(self, request, env):
        found = [("latest", {"stack": {"project": "infra", "stack": "prod", "version": 7}})]
        for other in self.environments.values():
            org, project, name = other.name.split("/")
            texts = list(enumerate(other.texts, 1))
            for revision, text in texts if request.query["allRevisions"] == "true" else texts[-1:]:
                found += [
                    (version, {"environment": dict(project=project, name=name, revision=revision)})
                    for imported, version in language.imports_of(text)
                    if f"{org}/{imported}" == env.name
                ]
        page, token = self.paged(found, request.query.get("continuationToken"))
        grouped = {version: [it for key, it in page if key == version] for version, _ in page}
        return {"referrers": grouped, **({"continuationToken": token} if token else {})}

    # Evaluation.

    @route("POST", VERSION + "/open", "open", ["duration"])
    def open(self, request, env, version):
        assert re.fullmatch(r"(\d+(h|m|s))+", request.query.get("duration", "1h"))
        properties = self.evaluate(env.name, env.text(version), env.key, True, True)
        self.sessions[env.name, (session := str(uuid.uuid4()))] = properties
        self.record("environment-open", f"Opened environment {env.name.partition('/')[2]}")
        return {"id": session}

    @route("GET", ENV + "/open/(?P<session>[^/]+)", "open")
    def read_session(self, request, env, session):
        require((env.name, session) in self.sessions, 404, "Not Found")
        properties = self.sessions[env.name, session]
        return {"properties": properties} if properties else {}

    @route("POST", VERSION + "/check", "open", ["showSecrets"])
    def check(self, request, env, version):
        reveals = request.query.get("showSecrets") == "true"
        return {"properties": self.evaluate(env.name, env.text(version), env.key, False, reveals)}

    @route("POST", ORG + "/yaml/check", members="yaml")
    def check_text(self, request, org):
        return {"properties": self.evaluate(f"{org}/<yaml>", request.body.decode(), None)}

    # Revisions and their tags.

    @route("GET", ENV + "/versions", "read", ["before", "count"])
    def revisions(self, request, env):
        before = int(request.query.get("before", 0)) or math.inf
        older = [it for it in reversed(env.revisions) if it["number"] < before]
        older = [it for it in older if it["number"] not in env.unlisted]
        page = copy.deepcopy(self.paged(older, None, request.query.get("count"))[0])
        for it in page:
            if tags := [name for name, tag in env.tags.items() if tag["revision"] == it["number"]]:
                it["tags"] = tags
        return page

    @route("POST", ENV + r"/versions/(?P<version>\d+)/retract", "write", (), "replacement reason")
    def retract_revision(self, request, env, version):
        number = env.number(version)
        require(number < len(env.texts), 400, "Bad Request: cannot retract the latest revision")
        earlier = [it["number"] for it in env.revisions[: number - 1] if "retracted" not in it]
        replacement = request.json.get("replacement") or max(earlier, default=None)
        require(replacement, 400, "Bad Request: no replacement")
        self.retract(env.name, number, env.number(replacement), request.json.get("reason"))
        return Reply(204)

    @route("GET", ENV + "/versions/tags", "read", ["after", "count"])
    def tags(self, request, env):
        later = [it for name, it in sorted(env.tags.items()) if name > request.query["after"]]
        return {"tags": later[: self.page], "nextToken": "of no use"}

    @route("POST", ENV + "/versions/tags", "write", members="name revision")
    def make_tag(self, request, env):
        require(request.json["name"] not in env.tags, 409, "Conflict: tag already exists")
        self.tag(env.name, request.json["name"], env.number(request.json.get("revision")))
        return Reply(204)

    @route("GET", ENV + "/versions/tags/(?P<tag>[^/]+)", "read")
    @route("PATCH", ENV + "/versions/tags/(?P<tag>[^/]+)", "write", members="revision")
    @route("DELETE", ENV + "/versions/tags/(?P<tag>[^/]+)", "write")
    def one_tag(self, request, env, tag):
        require(tag in env.tags, 404, "Not Found: tag not found")
        if request.method == "GET":
            return env.tags[tag]
        require(tag != "latest", 400, "Bad Request: the latest tag is built in")
        if request.method == "PATCH":
            self.tag(env.name, tag, env.number(request.json["revision"]))
        else:
            del env.tags[tag]
        return Reply(204)

    # Environment tags.

    @route("GET", ENV + "/tags", "read", ["after", "count"])
    def labels(self, request, env):
        assert request.query["after"] != "0", "that is the end"
        page, token = self.paged(list(env.labels.items()), request.query["after"])
        return {"tags": dict(page), "nextToken": token or "0"}

    @route("POST", ENV + "/tags", "write", members="name value")
    def make_label(self, request, env):
        require(request.json["name"] not in env.labels, 409, "Conflict: tag already exists")
        return self.label(env.name, request.json["name"], request.json["value"])

    @route("GET", ENV + "/tags/(?P<label>[^/]+)", "read")
    @route("PATCH", ENV + "/tags/(?P<label>[^/]+)", "write", members="currentTag newTag")
    @route("DELETE", ENV + "/tags/(?P<label>[^/]+)", "write")
    def one_label(self, request, env, label):
        label = unquote(label)
        require(label in env.labels, 404, "Not Found: tag not found")
        if request.method == "GET":
            return env.labels[label]
        if request.method == "DELETE":
            del env.labels[label]
            return Reply(204)
        assert request.json["currentTag"] == {"value": env.labels[label]["value"]}
        new = request.json["newTag"]
        require(new["name"] == label or new["name"] not in env.labels, 409, "Conflict: it exists")
        del env.labels[label]
        return self.label(env.name, new["name"], new["value"])

    # Rotation.

    @route("POST", ENV + "/rotate", "write", members="paths")
    def rotate(self, request, env):
        values = language.members(language.members(language.compose(env.text())).get("values"))
        paths = [
            key for key, node in values.items() if "fn::rotate::echo" in language.members(node)
        ]
        for path in set(request.json["paths"]) - set(paths):
            raise language.Invalid(f"no rotator at {path}")
        rotations = [
            {"id": path, "environmentPath": path, "status": "succeeded"}
            for path in request.json["paths"] or paths
        ]
        for it in rotations:
            if message := self.failing_rotators.get(it["id"]):
                it.update(status="failed", errorMessage=message)
        statuses = {it["status"] for it in rotations}
        event = {
            "id": "1",
            "created": self.now(),
            "preRotationRevision": len(env.texts),
            "status": "failed" if "failed" in statuses else "succeeded",
            "rotations": rotations,
        }
        if "succeeded" in statuses:
            self.commit(env, env.text())
            event["postRotationRevision"] = len(env.texts)
        return {"id": "1", "secretRotationEvent": event}

    @route("GET", ENV + "/schedules", "read")
    def schedules(self, request, env):
        return {"schedules": list(env.schedules.values())}

    TIMING = "scheduleCron scheduleOnce secretRotationRequest"

    @route("POST", ENV + "/schedules", "write", members=TIMING)
    def make_schedule(self, request, env):
        assert request.json["secretRotationRequest"] == {"environmentPath": ""}
        require(not env.schedules, 409, "Conflict: the environment has a schedule")
        return self.set_schedule(env, str(uuid.uuid4()), request.json)

    def set_schedule(self, env, schedule, asked):
        (key,) = {"scheduleCron", "scheduleOnce"} & set(asked)
        timing = asked[key].replace("T", " ").replace("Z", ".000")
        env.schedules[schedule] = {
            "id": schedule,
            "kind": "environment_rotation",
            "paused": False,
            **dict.fromkeys(("created", "modified"), "2024-04-18 12:00:00.000"),
            "lastExecuted": None,
            "nextExecution": timing if key == "scheduleOnce" else "2031-01-02 03:00:00.000",
            key: timing,
        }
        return env.schedules[schedule]

    @route("GET", ENV + "/schedules/(?P<schedule>[^/]+)(?P<history>/history)?", "read")
    @route("PATCH", ENV + "/schedules/(?P<schedule>[^/]+)", "write", members=TIMING)
    @route("DELETE", ENV + "/schedules/(?P<schedule>[^/]+)", "write")
    def one_schedule(self, request, env, schedule, history=None):
        require(schedule in env.schedules, 404, "Not Found: schedule not found")
        if request.method == "GET":
            return {"scheduleHistoryEvents": env.runs} if history else env.schedules[schedule]
        if request.method == "PATCH":
            return self.set_schedule(env, schedule, request.json)
        del env.schedules[schedule]
        return Reply(200)


def start_cloud(escfs, authority=None):
    """One that ends with the sandbox, and fails the test then if it was misused."""
    cloud = Cloud(authority)
    escfs.cleanup.callback(cloud.close)
    return cloud
