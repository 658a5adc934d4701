"""A client of the REST API that checks the shape of every reply."""

import copy

import shapes

from escfs_harness import BASE, ENV

ALL = "/api/esc/environments"
ORG = ALL + "/myorg"
PROD = f"{ALL}/{ENV}"
LIB = f"{ALL}/{BASE}"
AUDIT = "/api/orgs/myorg/auditlogs/v2"
PASSWORD = {"fn::rotate::password": {"inputs": {"length": 20}}}
YEARLY = {"scheduleCron": "0 0 1 1 *", "secretRotationRequest": {"environmentPath": ""}}


def plain(value):
    """A Value without its envelopes."""
    content = value["value"]
    if isinstance(content, dict):
        return {key: plain(each) for key, each in content.items()}
    return [plain(each) for each in content] if isinstance(content, list) else content


def values(environment):
    return plain({"value": environment.get("properties", {})})


class Client:
    def __init__(self, server):
        self.server, self.token, self.headers = server, server.token, {}

    def as_user(self, uid, *groups):
        other = copy.copy(self)
        other.token = self.server.new_token(uid, *groups)
        return other

    def as_agent(self, agent, **headers):
        other = copy.copy(self)
        other.headers = {"User-Agent": agent, **headers}
        return other

    def __call__(self, method, target, body=None, status=None, headers=None):
        """With no status, it must succeed. A status of ... accepts any."""
        headers = {**self.headers, **(headers or {})}
        answer = self.server.request(method, target, body, token=self.token, headers=headers)
        assert status in (..., answer.status) if status else answer.status < 300, answer.text
        shapes.check_answer(method, target, answer)
        return answer

    def get(self, target):
        return self("GET", target).json()

    def refusal(self, method, target, body=None, status=400, **options):
        return self(method, target, body, status, **options).json()["message"]

    def diagnostics(self, method, target, body=None):
        return self(method, target, body, 400).json()["diagnostics"]

    def create(self, path, *definitions):
        org, project, name = path.removeprefix(ALL + "/").split("/")
        self("POST", f"{ALL}/{org}", {"project": project, "name": name})
        for definition in definitions:
            self("PATCH", path, definition)

    def open(self, path, query="", body=None):
        """The target at which the session is read."""
        session = self("POST", f"{path}/open{query}", body).json()["id"]
        return f"{path.partition('/versions/')[0]}/open/{session}"

    def values(self, path, query="", body=None):
        return values(self.get(self.open(path, query, body)))

    def check(self, definition, query=""):
        return self("POST", f"{ORG}/yaml/check{query}", definition).json()

    def share(self, path, entry):
        name = path.removeprefix(ALL + "/")
        self.server.escfs("env", "access", name + "/" * (name.count("/") < 2), "-m", entry)
