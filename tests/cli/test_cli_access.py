"""`escfs env access`, held against setfacl, getfacl and chmod."""

import json
import os
import random

import pytest
from escfs_harness import ALICE, BASE, BOB, ENV, TEAM, can_read, define, eventually, tool, user

PROJECT = "myorg/app/"


def access(escfs, *arguments, **options):
    return escfs("env", "access", *arguments, **options)


def getfacl(directory, name):
    return tool("getfacl", name.rstrip("/"), cwd=directory).stdout


def random_flags(rng, defaults):
    def entry(removing):
        subjects = [f"u:{ALICE}", f"user:{BOB}", "daemon", f"g:{TEAM}", "group:daemon", "m:"]
        subject = rng.choice(subjects + ([] if removing else ["u:", "g:", "o:", "other", "mask"]))
        rights = rng.choice(["r", "rx", "xwr", "r-X", "-", "0", "05", "6"])
        prefix = rng.choice(["", "", "d:", "default:"]) if defaults else ""
        return prefix + subject + ("" if removing else f":{rights}")

    flags = ["-n"] if rng.random() < 0.2 else []
    for flag in rng.choices(["-m", "-x", "-b", "-k"], [12, 6, 1, 1], k=rng.randint(1, 3)):
        flags.append(flag)
        if flag in ("-m", "-x"):
            flags.append(",".join(entry(flag == "-x") for _ in range(rng.randint(1, 3))))
    return flags


@pytest.mark.parametrize("name", [ENV, PROJECT])
@pytest.mark.slow
def test_it_does_what_setfacl_and_chmod_do_to_a_directory(escfs, name):
    escfs("env", "init", ENV)
    model = escfs.new_directory()
    (model / name).mkdir(parents=True)
    (model / name).chmod(0o700 if name == ENV else 0o755)
    rng = random.Random(name)
    for _ in range(50):
        if rng.random() < 0.15:
            mode = rng.choice(["750", "0701", "g+rx", "go=", "a+X,o-rwx", "u=rwx,g=r+w-r"])
            flags, command = ["--mode", mode], ["chmod", mode]
        else:
            flags = random_flags(rng, defaults=name == PROJECT)
            command = ["setfacl", *flags]
        refused = tool(*command, model / name, check=False).returncode != 0
        assert access(escfs, name, *flags, status=int(refused)).stdout == "", flags
        assert access(escfs, name).stdout == getfacl(model, name), flags


@pytest.mark.parametrize("name", [ENV, PROJECT, "myorg/"])
def test_the_mount_and_the_command_share_one_policy(escfs, mount, name):
    def agreed():
        return eventually(lambda: getfacl(mount.path, name) == access(escfs, name).stdout)

    escfs("env", "init", ENV)
    spec = f"u:{ALICE}:rwx,m::rx" + ("" if name == ENV else f",d:g:{TEAM}:rx")
    tool("setfacl", "-m", spec, mount / name)
    shown = access(escfs, name).stdout
    assert f"user:{ALICE}:rwx\t#effective:r-x\n" in shown and agreed()
    assert (f"default:group:{TEAM}:r-x\n" in shown) == (name != ENV)
    tool("setfacl", "-b", mount / name)
    assert "mask" not in access(escfs, name).stdout
    access(escfs, name, "-m", spec)
    assert agreed() and getfacl(mount.path, name) == shown
    access(escfs, name, "-b", "--owner", "daemon", "--group", str(TEAM), "--mode", "751")
    status = agreed() and (mount / name).stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1, TEAM, 0o751)


def test_a_default_entry_lets_a_group_into_new_environments(escfs, mount):
    escfs("env", "init", "myorg/app/older")
    access(escfs, PROJECT, "-d", "-m", f"g:{TEAM}:rx")
    escfs.init(ENV, define(a=1))
    assert can_read(mount / ENV / "a", user(BOB, TEAM))
    access(escfs, ENV, "-x", f"g:{TEAM}")
    assert not can_read(mount / ENV / "a", user(BOB, TEAM))


def test_json(escfs):
    escfs("env", "init", ENV)
    flags = ["-m", "g:daemon:rwx", "--mode", "750", "--output", "json"]
    shown = json.loads(access(escfs, ENV, *flags).stdout)
    assert (shown["name"], shown["uid"], shown["mode"]) == (ENV, os.geteuid(), "0750")
    entry = {"type": "group", "name": "daemon", "id": 1, "rights": "rwx", "effective": "r-x"}
    assert (shown["entries"][2], shown["defaults"]) == (entry, [])
    assert "group:1:rwx" in access(escfs, ENV, "--numeric").stdout


def test_a_bad_change_changes_nothing(escfs):
    escfs("env", "init", ENV)
    before = escfs.contents()
    specs = ["", ",", "u:1", "u:1:", "u:1:rq", "u:1:8", "u:1:rr", "u:nobody-here:r", "o:1:r"]
    usage = [("-m", spec) for spec in [*specs, "u:4294967295:r", "u:-1:r", "u:1:r,,o::r"]]
    usage += [("--mode", mode) for mode in ("", "1777", "8", "+r", "u+s", "u+r,", "9" * 30)]
    usage += [("-x", "u:1:r"), ("--owner", ""), ("--group", "nobody-here")]
    for flags in usage:
        escfs.fails("env", "access", ENV, "--mode", "777", *flags, status=2)
    many = ",".join(f"u:{uid}:r" for uid in range(129))
    for flag, spec, cause in (
        ("-m", many, "128"),
        ("-x", "u::", "---"),
        ("-m", "d:o::r", "project"),
    ):
        assert cause in escfs.fails("env", "access", ENV, "--mode", "777", flag, spec)
    for name in ("myorg/none/", "/", "myorg//"):
        escfs.fails("env", "access", name, "--mode", "777")
    assert escfs.contents() == before


@pytest.fixture
def imported(escfs, way):
    """Alice's ENV imports BASE, which root shares with her."""
    alice = user(ALICE)
    if way:  # only the owner of the store makes orgs
        escfs("env", "init", "myorg/first/env")
        access(escfs, "myorg/", "--owner", str(ALICE))
    else:
        os.chown(escfs.directory, ALICE, ALICE)
    escfs("env", "init", ENV, **alice)
    escfs.init(BASE, define(a=1))
    access(escfs, BASE, "-m", f"u:{ALICE}:rx")
    escfs.edit(ENV, define("lib/base"), **alice)
    return escfs


def grants(escfs):
    listed = json.loads(access(escfs, "grants", BASE, "--output", "json").stdout)["grants"]
    return [(grant["importer"], grant["void"], grant["creatorLogin"]) for grant in listed]


@pytest.mark.parametrize(
    "change", [f"{BASE} -x u:{ALICE}", "myorg/lib/ --mode 700", "myorg/ --owner root --mode 700"]
)
def test_a_change_warns_of_the_importers_that_it_breaks(imported, change):
    assert access(imported, BASE, "-m", f"u:{BOB}:r").stderr == ""
    (warning,) = access(imported, *change.split()).stderr.splitlines()
    assert warning.startswith(f"warning: {ENV} can no longer import {BASE}")
    imported.fails("open", ENV)
    assert grants(imported) == [(ENV, True, str(ALICE))]
    assert f"│ {ENV} │ void  │" in access(imported, "grants", BASE).stdout
    assert access(imported, BASE, "-x", f"u:{BOB}").stderr == ""
    imported(*warning.split("`")[1].split()[1:])
    assert imported.values(ENV) == {"a": 1}


def test_regrant_takes_over_the_void_grants(imported):
    assert access(imported, "regrant", BASE).stdout == f"No grant on {BASE} is void.\n"
    assert grants(imported) == [(ENV, False, str(ALICE))]
    access(imported, BASE, "-b")
    assert access(imported, "regrant", BASE).stdout == f"{ENV} may import {BASE}.\n"
    assert grants(imported) == [(ENV, False, "root")]


def test_revoking(imported):
    access(imported, "revoke", BASE, "app/prod")
    assert grants(imported) == []
    assert "no grant" in imported.fails("open", ENV)
    assert "no grant" in imported.fails("env", "access", "revoke", BASE, ENV)
    assert "does not import" in imported.fails("env", "access", "regrant", ENV, BASE)
    assert "No grant" in access(imported, "regrant", BASE).stdout
    access(imported, "regrant", BASE, ENV)
    assert grants(imported) == [(ENV, False, "root")]


def test_set_names_the_grant_that_is_missing(imported):
    access(imported, "revoke", BASE, ENV)
    access(imported, BASE, "-b")
    stderr = imported("env", "set", ENV, "k", "v", status=1, **user(ALICE)).stderr
    assert "does not open" in stderr and "no grant" in stderr and "regrant" in stderr


def test_only_the_admin_changes_access_or_sees_grants(imported):
    alice = user(ALICE)
    assert f"user:{ALICE}:r-x" in access(imported, BASE, **alice).stdout
    for arguments in ([BASE, "-b"], ["grants", BASE], ["revoke", BASE, ENV], [ENV, "--owner", "0"]):
        assert "only root" in imported.fails("env", "access", *arguments, **alice)
    assert "cannot tell" in access(imported, "myorg/", "--mode", "750", **alice).stderr
