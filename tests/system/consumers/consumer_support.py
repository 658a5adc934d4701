"""The real readers of each dialect. Each takes a file, and gives the variables that it found."""

import base64
import ctypes
import glob
import json
import os
import shutil
import subprocess

import dotenv
from escfs_harness import COMMAND_SECONDS, TOOL_ENVIRONMENT, tool
from mock_server import MockServer, Reply


def exactly(data):
    """An expression for this text or these bytes, whatever they hold."""
    data = data.encode() if isinstance(data, str) else data
    return {"fn::fromBase64": base64.b64encode(data).decode()}


def split(assignments):
    return dict(each.split("=", 1) for each in assignments)


def sourced_by(shell):
    def read(escfs, path):
        command = [shell, "-ec", '. "$1"; env -0', "-", path]
        options = {"cwd": escfs.directory, "env": {}, "timeout": COMMAND_SECONDS}
        found = split(subprocess.check_output(command, **options).decode().split("\0")[:-1])
        return {name: found[name] for name in found.keys() - {"PWD", "SHLVL", "_"}}

    return read


def python_dotenv(escfs, path):
    return dict(dotenv.dotenv_values(path))


def node_dotenv_of_each(*paths):
    assert "NODE_PATH" in os.environ, "scripts/test --all installs dotenv, and sets NODE_PATH"
    script = """
        const read = path => require("dotenv").parse(require("fs").readFileSync(path));
        console.log(JSON.stringify(process.argv.slice(1).map(read)));
    """
    variables = {**TOOL_ENVIRONMENT, "NODE_PATH": os.environ["NODE_PATH"]}
    return json.loads(tool("node", "-e", script, *paths, env=variables, encoding="utf-8").stdout)


def node_dotenv(escfs, path):
    return node_dotenv_of_each(path)[0]


def direnv(escfs, path):
    """None if it refuses the file."""
    assert shutil.which("direnv"), "direnv is not on the PATH; scripts/test --all installs it"
    variables = {**TOOL_ENVIRONMENT, "HOME": escfs.directory}
    done = tool("direnv", "dotenv", "json", path, env=variables, encoding="utf-8", check=False)
    return json.loads(done.stdout) if done.returncode == 0 else None


def escfs_import(escfs, path):
    name = f"myorg/imported/env{next(escfs.numbers)}"
    escfs("env", "import", name, path, "--format", "dotenv")
    return escfs.values(name, "environmentVariables")


def systemd(escfs, path):
    """The two calls that the manager makes for EnvironmentFile=."""
    found = glob.glob("/usr/lib/*/systemd/libsystemd-shared-*.so")
    assert found, "libsystemd-shared is not installed"
    library = ctypes.CDLL(found[0])
    strings = ctypes.POINTER(ctypes.c_char_p)()
    assert library.load_env_file(None, bytes(path), ctypes.byref(strings)) == 0
    library.strv_env_clean_with_callback(strings, None, None)
    assignments = []
    while strings and (each := strings[len(assignments)]):
        assignments.append(each.decode())
    return split(assignments)


def docker(escfs, path):
    """What the client asks of an engine, which is a mock."""
    assert shutil.which("docker"), "docker is not on the PATH; scripts/test --all installs it"
    engine = MockServer(Reply(201, {"Id": "0" * 64}))
    escfs.cleanup.callback(engine.close)
    variables = {
        **TOOL_ENVIRONMENT,
        "DOCKER_HOST": f"tcp://127.0.0.1:{engine.server_port}",
        "DOCKER_CONFIG": escfs.new_directory(),
        "DOCKER_API_VERSION": "1.44",
    }
    tool("docker", "create", "--env-file", path, "image", env=variables)
    return split(engine.requests[-1].json["Env"])
