"""Runs the C driver of the definition language; driver.c lists its commands."""

import json
import os
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DRIVER = ROOT / os.environ.get("ESCFS_BUILD", "build") / "tests/lang/driver"


@dataclass(frozen=True)
class Number:
    """A number is its text."""

    text: str


class Refused(Exception):
    """The driver's command failed, with this message."""


def read_json(text):
    return json.loads(text, parse_int=Number, parse_float=Number)


def run_in(directory, command, *options):
    done = subprocess.run([DRIVER, command, directory, *options], capture_output=True, timeout=120)
    # A sanitizer exits with 1 too, but says more.
    if (
        done.returncode == 1
        and done.stderr.startswith(b"failed: ")
        and done.stderr.count(b"\n") == 1
    ):
        raise Refused(done.stderr.decode())
    assert (done.returncode, done.stderr) == (0, b""), done.stderr.decode(errors="replace")
    return done.stdout


def run(command, definition, *options, imports=None):
    """Text is dedented; bytes are written as they are."""
    with tempfile.TemporaryDirectory() as directory:
        for name, text in {"env": definition, **(imports or {})}.items():
            path = Path(directory, name + ".yaml")
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(text, str):
                text = textwrap.dedent(text).removeprefix("\n").encode()
            path.write_bytes(text)
        return run_in(directory, command, *options)


def report(definition, *options, mode="open", imports=None):
    return read_json(run(mode, definition, *options, imports=imports))


def succeed(definition, *options, **keywords):
    result = report(definition, *options, **keywords)
    assert result["errors"] == [], result["text"]
    return result


def values(definition, *options, **keywords):
    return succeed(definition, *options, **keywords)["values"]


def error(definition, *options, **keywords):
    """The message of the one error."""
    result = report(definition, *options, **keywords)
    assert len(result["errors"]) == 1, result["text"]
    return result["errors"][0]["summary"]


def lines(diagnostics):
    return {(each["file"], int(each["line"].text)) for each in diagnostics}


def define(**members):
    """A definition whose values are these, as JSON: one to a line, from line 2."""
    entries = (
        f"  {key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in members.items()
    )
    return ("values:\n" + "".join(entries)).encode()
