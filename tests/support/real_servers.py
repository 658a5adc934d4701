"""Starts Vault and moto, which must be on the PATH, and talks to them."""

import contextlib
import json
import re
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request

from escfs_harness import COMMAND_SECONDS, TOOL_ENVIRONMENT

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


def element(xml, name):
    return re.search(f"<{name}>(.*?)</{name}>", xml)[1]


class Server:
    def __enter__(self):
        program = shutil.which(self.program)
        assert program, f"{self.program} is not on the PATH; scripts/test --all installs it"
        with contextlib.ExitStack() as cleanup:
            home = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="escfs-server-"))
            log = cleanup.enter_context(open(f"{home}/log", "w+"))
            port = free_port()
            self.url = f"http://127.0.0.1:{port}"
            process = subprocess.Popen(
                [program, *self.arguments(port)],
                env={**TOOL_ENVIRONMENT, "HOME": home, "AWS_EC2_METADATA_DISABLED": "true"},
                **{"cwd": home, "stdin": subprocess.DEVNULL, "stdout": log, "stderr": log},
            )
            cleanup.callback(process.wait)
            cleanup.callback(process.kill)
            deadline = time.monotonic() + COMMAND_SECONDS
            while not self.is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise AssertionError(f"{self.program} did not start: {log.read()}")
                time.sleep(0.05)
            self.prepare()
            self.cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *failure):
        self.cleanup.close()

    def is_ready(self):
        try:
            self.probe()
        except (OSError, AssertionError):
            return False
        return True

    def prepare(self):
        pass

    def send(self, path, body=None, headers=None, method=None):
        data = None if body is None else body.encode()
        request = urllib.request.Request(self.url + path, data, headers or {}, method=method)
        try:
            with DIRECT.open(request, timeout=COMMAND_SECONDS) as reply:
                return reply.read().decode()
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{path}: {error.code} {error.read()}") from None


class Vault(Server):
    """Calling it makes a request as root: a POST if there are keywords."""

    program = "vault"
    token = "the-root-token"

    def arguments(self, port):
        listen = f"-dev-listen-address=127.0.0.1:{port}"
        return ["server", "-dev", listen, f"-dev-root-token-id={self.token}", "-dev-no-store-token"]

    def probe(self):
        self("secret/config")

    def __call__(self, path, method=None, /, **body):
        headers = {"X-Vault-Token": self.token}
        text = self.send(f"/v1/{path}", json.dumps(body) if body else None, headers, method)
        return json.loads(text) if text else None


class Moto(Server):
    """Its own calls go unchecked; every other must be signed."""

    program = "moto_server"

    def arguments(self, port):
        return ["-H", "127.0.0.1", "-p", str(port)]

    def probe(self):
        self.send("/moto-api/data.json")

    def prepare(self):
        self.environment = {"AWS_ENDPOINT_URL": self.url}
        self.iam("CreateUser", UserName="admin")
        everything = policy(Action="*", Resource="*")
        self.iam("PutUserPolicy", UserName="admin", PolicyName="all", PolicyDocument=everything)
        key = self.iam("CreateAccessKey", UserName="admin")
        self.login = {
            "accessKeyId": element(key, "AccessKeyId"),
            "secretAccessKey": element(key, "SecretAccessKey"),
        }

    def let_through(self, count):
        """So many calls go unchecked. moto fails on an unsigned one otherwise."""
        self.send("/moto-api/reset-auth", str(count), {"Content-Type": "text/plain"})

    def post(self, service, body, headers, region="us-east-1"):
        scope = f"test/20240101/{region}/{service}/aws4_request"
        signature = f"AWS4-HMAC-SHA256 Credential={scope}, SignedHeaders=host, Signature=0"
        self.let_through("inf")
        try:
            return self.send("/", body, {"Authorization": signature, **headers})
        finally:
            self.let_through(0)

    def iam(self, action, **parameters):
        """The XML of the reply."""
        form = urllib.parse.urlencode({"Action": action, "Version": "2010-05-08", **parameters})
        return self.post("iam", form, {})

    def call(self, service, target, **parameters):
        headers = {"X-Amz-Target": target, "Content-Type": "application/x-amz-json-1.1"}
        return json.loads(self.post(service, json.dumps(parameters), headers))
