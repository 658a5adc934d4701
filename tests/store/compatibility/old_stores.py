"""What the maker of a kept store and its test share: a host, and how the store is looked at.

Each folder in stores/ was written by make_store.py, with the commit that ends its name. Add
folders, and never change one. Their keys are public, and only for tests.
"""

import base64
import hashlib
import json
import os
from pathlib import Path

from escfs_harness import ALICE, BOB, CAROL, TEAM, eventually
from transfer_world import Host

STORES = Path(__file__).parent / "stores"
ACCOUNTS = {"alice": ALICE, "bob": BOB, "carol": CAROL, "team": TEAM}
PASSWORD, BINARY = "correct horse", bytes(range(256))


class Machine(Host):
    """It has the same users wherever the test runs. `variables` go to every command."""

    def __init__(self, escfs, variables=None):
        super().__init__(escfs, **ACCOUNTS)
        self.variables = {"TZ": "UTC", **(variables or {})}

    def __call__(self, line, *more, **options):
        return self.escfs(*line.split(), *more, env=self.variables, **options).stdout

    def mount(self):
        path = self.escfs.new_directory()
        daemon = self.escfs.start("mount", "-f", path, env=self.variables)
        self.escfs.cleanup.callback(self.escfs.finish, daemon)
        self.escfs.cleanup.callback(daemon.terminate)
        inside = Path(f"/proc/{self.prefix[-1]}/root{path}")
        eventually((inside / "myorg").exists)
        return path, inside

    def answer(self, line):
        """What is recorded of a command."""
        done = self.escfs(*line.split(), env=self.variables, status=None)
        is_json = line.endswith("json") and done.returncode == 0
        return {
            "status": done.returncode,
            "output": json.loads(done.stdout) if is_json else done.stdout,
        }


def summary(data):
    if len(data) > 4096:
        return "sha256:" + hashlib.sha256(data).hexdigest()
    try:
        return data.decode()
    except UnicodeDecodeError:
        return "base64:" + base64.b64encode(data).decode()


def describe(path):
    """The permissions of a path in a mount, and its names or its bytes."""
    try:
        status = path.stat()
        content = sorted(os.listdir(path)) if path.is_dir() else summary(path.read_bytes())
    except OSError as error:
        return {"errno": error.errno}
    names = (name for name in os.listxattr(path) if name.startswith("system.posix_acl"))
    return {
        "owner": f"{status.st_mode:o} {status.st_uid}:{status.st_gid}",
        "acls": " ".join(os.getxattr(path, name).hex() for name in sorted(names)),
        "content": content,
    }
