"""Variables that steer loaders, shells and interpreters, from an import of another owner."""

import errno
import json

import pytest
from api_server import Server
from escfs_harness import ALICE, BASE, BOB, ENV, define, errno_of, eventually, need_root
from escfs_harness import secret, unmerged
from follow_support import Staying, holds, memory, values_in
from plugins import Upstream

MIDDLE = "myorg/lib/middle"
PRELOAD = {"LD_PRELOAD": "/nowhere.so"}


def give(escfs, name, uid):
    need_root()
    escfs("env", "access", name, "--owner", str(uid))


def foreign(escfs, *imports, **values):
    escfs.init(BASE, define(*imports, **values))
    give(escfs, BASE, ALICE)


def names_both(message, variable="LD_PRELOAD"):
    return f'"{variable}"' in message and '"lib/base"' in message


def test_no_command_hands_one_on(escfs):
    foreign(escfs, files={"BASH_ENV": secret("touch ran")})
    escfs.init(ENV, define("lib/base", environmentVariables={"BASH_ENV": "the file wins"}))
    out = memory(escfs) / "out"
    forms = "shell", "dotenv", "docker", "systemd", "k8s-secret"
    for command in (
        ("run", ENV, "--", "bash", "-c", ":"),
        ("run", ENV, "--watch", "--", "bash", "-c", ":"),
        *(("open", ENV, "-f", form) for form in forms),
        *(("open", ENV, "files", "-f", form) for form in ("shell", "k8s-secret")),
        ("env", "get", ENV, "--value", "shell"),
        ("export", ENV, out),
    ):
        assert names_both(escfs.fails(*command), "BASH_ENV"), command
    assert not (escfs.directory / "ran").exists() and not out.exists()
    assert escfs.values(ENV, "files") == {"BASH_ENV": "touch ran"}
    assert "BASH_ENV" in escfs("env", "diff", f"{ENV}@1", "-f", "shell").stdout


@pytest.mark.parametrize(
    "name", ["PATH", "ENV", "LD_AUDIT", "PYTHONPATH", "NODE_OPTIONS", "BASH_FUNC_ls%%", "PERL5OPT"]
)
def test_the_names(escfs, name):
    foreign(escfs, environmentVariables={name: "x"})
    escfs.init(ENV, define("lib/base"))
    assert names_both(escfs.fails("run", ENV, "--", "true"), name)


@pytest.mark.parametrize(
    "theirs, imports, ours",
    [
        ({"map": PRELOAD}, ["lib/base"], "${map}"),
        ({"map": PRELOAD}, [unmerged("lib/base")], '${imports["lib/base"].map}'),
        ({"map": PRELOAD}, [], "${environments.lib.base.map}"),
        ({"text": json.dumps(PRELOAD)}, ["lib/base"], {"fn::fromJSON": "${text}"}),
        ({"name": "LD_PRELOAD"}, ["lib/base"], {"fn::fromJSON": '{"${name}": "x"}'}),
        ({"environmentVariables": {"fn::fromJSON": secret(json.dumps(PRELOAD))}}, ["lib/base"], {}),
        ({"environmentVariables": {"LD_PRELOAD": {"fn::final": "x"}}}, ["lib/base"], PRELOAD),
        ({"environmentVariables": "${environments.lib.middle.map}"}, ["lib/base"], {"A": 1}),
    ],
)
def test_through_references(escfs, theirs, imports, ours):
    escfs.init(MIDDLE, define(map=PRELOAD))
    foreign(escfs, **theirs)
    escfs.init(ENV, define(*imports, environmentVariables=ours))
    assert names_both(escfs.fails("open", ENV, "-f", "shell"))


def test_it_goes_by_the_owner_of_the_environment_that_writes_the_name(escfs):
    def shown():
        return escfs("open", ENV, "-f", "docker").stdout.split()

    escfs.init(MIDDLE, define(environmentVariables={"HOME": "/root"}))
    foreign(escfs, "lib/middle", environmentVariables={"LD_SDK_KEY": "k", "PATH": "/a"})
    escfs.init("myorg/lib/top", define("lib/base"))
    escfs.init(ENV, define("lib/top"))
    assert names_both(escfs.fails("open", ENV, "-f", "docker"), "PATH")
    give(escfs, ENV, ALICE)
    assert shown() == ["HOME=/root", "LD_SDK_KEY=k", "PATH=/a"]
    give(escfs, ENV, BOB)
    assert names_both(escfs.fails("open", ENV, "-f", "docker"), "PATH")
    accepted = {"PATH": '${imports["lib/top"].environmentVariables.PATH}'}
    escfs.edit(ENV, define("lib/top", environmentVariables=accepted))
    assert shown() == ["HOME=/root", "LD_SDK_KEY=k", "PATH=/a"]


@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize("is_served", [False, True])
def test_a_mount_refuses_its_files_of_variables(escfs, is_served, is_dynamic):
    own = {"A": Upstream(escfs, "up", "a")() if is_dynamic else "a"}
    escfs.init(BASE, define(environmentVariables=PRELOAD))
    escfs.init(ENV, define("lib/base", environmentVariables=own))
    flags = ("--store", Server(escfs).socket_url) if is_served else ()
    meta = escfs.mount(*flags) / ENV / ".esc"
    assert "LD_PRELOAD" in (meta / "env.sh").read_text()
    give(escfs, BASE, ALICE)
    eventually(lambda: errno_of((meta / "env.sh").read_text))
    for name in "env.sh", "env.dotenv", "env.docker", "env.systemd":
        assert errno_of((meta / name).read_text) == errno.EIO
    assert names_both((meta / "errors").read_text())


def test_what_follows_changes_keeps_the_last_values(escfs):
    foreign(escfs, environmentVariables={"A": "1"})
    escfs.init(ENV, define("lib/base"))
    out = memory(escfs) / "out"
    export = Staying(escfs, "export", ENV, out, "--watch")
    run = Staying(escfs, "run", ENV, "--watch", "--", "sh", "-c", "echo $A; exec sleep 100")
    holds(out, {"environmentVariables": {"A": b"1"}})
    run.prints("1")
    escfs.edit(BASE, define(environmentVariables={"A": "2", **PRELOAD}))
    for each in export, run:
        each.says("LD_PRELOAD")
    assert run.lines == ["1"] and values_in(out) == {"environmentVariables": {"A": b"1"}}


def test_only_npms_display_settings_pass(escfs):
    foreign(escfs, environmentVariables={"NPM_CONFIG_LOGLEVEL": "warn", "npm_config_fund": "0"})
    escfs.init(ENV, define("lib/base"))
    assert escfs("run", ENV, "--", "printenv", "NPM_CONFIG_LOGLEVEL").stdout == "warn\n"
    for name in "npm_config_script_shell", "NPM_CONFIG_LOGLEVEL2":
        escfs.edit(BASE, define(environmentVariables={name: "x"}))
        assert names_both(escfs.fails("run", ENV, "--", "true"), name)
