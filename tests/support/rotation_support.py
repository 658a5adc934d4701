"""Rotators for the tests, and ways to stop a rotation at a chosen step."""

import glob
import json
import os
import re
import time

import pytest

from escfs_harness import ENV, eventually


def rotator(name, state=None, /, **inputs):
    return {f"fn::rotate::{name}": {"inputs": inputs, **({"state": state} if state else {})}}


def rotate(escfs, *arguments, name=ENV, **options):
    return escfs("env", "rotate", name, *arguments, **options).stdout


def stored(escfs, name=ENV):
    return escfs("env", "get", name, "--definition").stdout


def revision(escfs, name=ENV):
    return int(re.search(r"Revision (\d+)", escfs("env", "version", name + "@latest").stdout)[1])


def kill(escfs, process):
    process.kill()
    escfs.finish(process, status=-9)


def schedule(escfs, *timing, name=ENV, **options):
    return escfs("env", "schedule", "new", name, *timing, **options).stdout.split()[2]


def soon():
    return "--once", time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 2.5))


def runs(escfs, identifier, name=ENV, **options):
    done = escfs("env", "schedule", "history", name, identifier, "--output", "json", **options)
    return json.loads(done.stdout)["events"]


COUNTER = """#!/usr/bin/python3 -IS
import json, os, sys, time
request = json.load(sys.stdin)
name, folder = request["inputs"]["name"], request["inputs"]["folder"]
old = (request.get("state") or {}).get("current", 0)
parent = os.getppid()
with open(f"{folder}/{name}.calls", "a") as calls:
    print(old, file=calls)
while os.path.exists(f"{folder}/{name}.hold") and os.getppid() == parent:
    time.sleep(0.005)
if os.path.exists(f"{folder}/{name}.fail"):
    sys.exit("told to fail")
print(json.dumps({"value": {"current": old + 1}}))
"""


class Counter:
    """A plug-in rotator whose state counts its rotations, and which can be held in mid-call."""

    def __init__(self, escfs, name):
        self.name, self.folder = name, escfs.directory
        path = escfs.write("config/providers/counter", COUNTER)
        for each in (path, path.parent, escfs.config):
            os.chmod(each, 0o755)

    def __call__(self, **inputs):
        return rotator("counter", name=self.name, folder=str(self.folder), **inputs)

    def file(self, suffix):
        return self.folder / f"{self.name}.{suffix}"

    def calls(self):
        """The state that each was given."""
        path = self.file("calls")
        return [int(line) for line in path.read_text().split()] if path.exists() else []

    def hold(self):
        self.file("hold").touch()

    def wait_for_call(self, count=1):
        eventually(lambda: len(self.calls()) >= count)

    def release(self):
        self.file("hold").unlink()


def faked_clock(setting):
    """Keywords for a command whose clocks are wrong, as libfaketime spells that."""
    libraries = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    if not libraries:
        pytest.skip("needs libfaketime")
    variables = {"LD_PRELOAD": libraries[0], "FAKETIME": setting, "TZ": "UTC"}
    return {"env": {**variables, "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}}
