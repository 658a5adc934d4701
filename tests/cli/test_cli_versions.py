"""History, retraction, rollback, tags, settings, referrers and clones."""

import json
import os
import pwd
import re

import pytest
from escfs_harness import BASE, ENV, TEAM, define, secret

ME = pwd.getpwuid(os.geteuid())
WHO = f"{ME.pw_gecos.split(',')[0] or ME.pw_name} <{ME.pw_name}>"
TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d*[1-9])? [-+]\d{4} [A-Z]+")
COPY = "myorg/app/copy"


def text(escfs, *arguments, **options):
    return TIME.sub("TIME", escfs("env", *arguments, **options).stdout).replace(WHO, "WHO")


def data(escfs, *arguments):
    printed = escfs("env", *arguments, "--output", "json").stdout
    assert printed == json.dumps(json.loads(printed), indent=2, ensure_ascii=False) + "\n"
    return json.loads(printed)


def retracted(escfs, name=ENV):
    revisions = data(escfs, "version", "history", name)["revisions"]
    return {r["number"]: r["retracted"]["replacement"] for r in revisions if "retracted" in r}


@pytest.fixture
def four(escfs):
    """Revision N has a = N, and `stable` is 3."""
    escfs.init(ENV, define(a=2, s=secret("hush")))
    for number in (3, 4):
        escfs.edit(ENV, define(a=number, s=secret("hush")))
    escfs.tag(f"{ENV}@stable", "@3")
    return escfs


def test_history_as_text(four):
    four.tag(f"{ENV}@next")
    four("env", "version", "retract", f"{ENV}@2", "--reason", "it leaked")
    block = "Author: WHO\nDate:   TIME\n\n"
    older = (
        f"revision 2 (retracted)\n{block}"
        "    Retracted by WHO at TIME and replaced with revision 1.\n\n    it leaked\n\n"
        f"revision 1\n{block}"
    )
    newer = f"revision 4 (tags: latest, next)\n{block}revision 3 (tag: stable)\n{block}"
    assert text(four, "version", "history", ENV) == newer + older
    assert text(four, "version", "history", f"{ENV}@2") == older


def test_history_as_json(four):
    four("env", "version", "retract", f"{ENV}@2", "--reason", 'a "leak"')
    newest, _, second, first = data(four, "version", "history", ENV)["revisions"]
    assert list(first) == ["number", "created", "creatorLogin", "creatorName", "tags"]
    assert first["tags"] is None
    assert (newest["number"], newest["tags"], newest["creatorLogin"]) == (4, ["latest"], ME.pw_name)
    assert list(second["retracted"]) == ["replacement", "at", "byLogin", "byName", "reason"]
    assert second["retracted"]["reason"] == 'a "leak"'
    assert data(four, "version", f"{ENV}@2") == second


def test_one_version(four):
    assert text(four, "version", f"{ENV}@1") == "revision 1\nAuthor: WHO\nDate:   TIME\n"
    for tag, number in (("stable", 3), ("latest", 4)):
        shown = text(four, "version", f"{ENV}@{tag}")
        assert shown == f"{tag}\nRevision {number}\nLast updated at TIME by WHO\n"
    assert "please specify a version" in four.fails("env", "version", ENV, status=2)
    assert "5" in four.fails("env", "version", f"{ENV}@5")
    assert "stable" in four.fails("env", "version", f"{ENV}@stabel")


def test_times_are_local_unless_utc_is_asked_for(four):
    zone = {"TZ": "NPT-5:45"}
    assert four("env", "version", f"{ENV}@1", env=zone).stdout.endswith(" +0545 NPT\n")
    shown = four("env", "version", f"{ENV}@1", "--utc", env=zone).stdout
    created = data(four, "version", f"{ENV}@1")["created"]
    assert created[:19].replace("T", " ") in shown and shown.endswith(" +0000 UTC\n")


def test_listing_and_removing_revision_tags(four):
    lines = four("env", "version", "tag", "ls", ENV).stdout.splitlines()
    assert len({len(line) for line in lines}) == 1
    starts = ["┌────────┬──────────┬", "│ NAME   │ REVISION │", "├────────┼──────────┼"]
    starts += ["│ latest │        4 │", "│ stable │        3 │", "└────────┴──────────┴"]
    assert [line[:21] for line in lines] == starts
    assert four("env", "version", "tag", "rm", f"{ENV}@stable").stdout == ""
    (tag,) = data(four, "version", "tag", "ls", ENV)["tags"]
    assert list(tag) == ["name", "revision", "modified", "editorLogin", "editorName"]
    for gone in ("stable", "latest", "3"):
        four.fails("env", "version", "tag", "rm", f"{ENV}@{gone}")


@pytest.mark.parametrize(
    "flags, replacement", [(("--replace-with", "@2"), 2), (("--replace-with", "@latest"), 4)]
)
def test_retracting_moves_the_tags(four, flags, replacement):
    assert four("env", "version", "retract", f"{ENV}@3", *flags).stdout == ""
    assert "retracted" in four.fails("open", f"{ENV}@3")
    assert four.values(f"{ENV}@stable", "a") == replacement


def test_retracting_all_earlier_revisions(four):
    four.tag(f"{ENV}@old", "@2")
    four("env", "version", "retract", ENV, "--before", "@stable", "--replace-with", "@3")
    assert retracted(four) == {1: 3, 2: 3}
    assert four.values(f"{ENV}@old", "a") == 3
    four("env", "version", "retract", ENV, "--before", "4", "--replace-with", "@4")
    assert set(retracted(four)) == {1, 2, 3}
    assert four.values(f"{ENV}@old", "a") == 4


@pytest.mark.parametrize(
    "arguments, status",
    [
        ([ENV], 2),
        ([ENV, "--before", "@"], 2),
        ([ENV, "--before", ""], 2),
        ([f"{ENV}@2", "--before", "@3"], 2),
        ([ENV, "--before", "@9"], 1),
        ([f"{ENV}@latest"], 1),
        ([f"{ENV}@2", "--replace-with", "@2"], 1),
        ([f"{ENV}@2", "--reason", "\x1b[2J"], 1),
    ],
)
def test_a_doubtful_retraction_retracts_nothing(four, arguments, status):
    four.fails("env", "version", "retract", *arguments, status=status)
    assert retracted(four) == {}


def test_rollback(four):
    assert text(four, "version", "rollback", f"{ENV}@2") == "Environment updated.\n"
    assert four.values(f"{ENV}@5") == {"a": 2, "s": "hush"}
    assert four.values(f"{ENV}@stable", "a") == 3
    four("env", "version", "retract", f"{ENV}@2")
    assert "retracted" in four.fails("env", "version", "rollback", f"{ENV}@2")
    four.fails("env", "version", "rollback", ENV, status=2)


def test_a_rollback_is_checked_like_any_save(escfs):
    escfs.init(BASE, define(a=1))
    escfs.init(ENV, define("lib/base"))
    escfs.edit(ENV, define(a=2))
    escfs.remove(BASE)
    message = escfs.fails("env", "version", "rollback", f"{ENV}@2")
    assert "lib/base" in message and "could not roll back" in message
    assert escfs.values(ENV) == {"a": 2}


def test_environment_tags(escfs):
    def block(name, value):
        return f"Name: {name}\nValue: {value}\nLast updated at TIME by WHO\n"

    escfs("env", "init", ENV)
    assert (text(escfs, "tag", "ls", ENV), data(escfs, "tag", "ls", ENV)) == ("", {"tags": []})
    for name, value in (("Zone", "eu"), ("team", "old"), ("team", "é 100%s")):
        assert text(escfs, "tag", ENV, name, value) == block(name, value)
    assert text(escfs, "tag", "ls", ENV) == block("team", "é 100%s") + block("Zone", "eu")
    assert "already" in escfs.fails("env", "tag", "mv", ENV, "Zone", "team")
    assert text(escfs, "tag", "mv", ENV, "Zone", "area") == block("area", "eu")
    assert text(escfs, "tag", "rm", ENV, "team") == "Successfully deleted environment tag: team\n"
    assert data(escfs, "tag", "ls", ENV) == {"tags": [data(escfs, "tag", "get", ENV, "area")]}
    assert 'did you mean "area"' in escfs.fails("env", "tag", "get", ENV, "aera")
    assert "printable" in escfs.fails("env", "tag", ENV, "a", "b\nName: c")
    assert "does not accept versions" in escfs.fails("env", "tag", f"{ENV}@1", "a", "b")


def test_deletion_protection(escfs):
    escfs("env", "init", ENV)
    assert text(escfs, "settings", "get", ENV) == "deletion-protected false\n"
    assert text(escfs, "settings", "set", ENV, "deletion-protected", "true") == "true\n"
    assert text(escfs, "settings", "get", ENV, "deletion-protected") == "true\n"
    for bad in (["set", ENV, "deletion-protected", "no"], ["set", ENV, "x", "false"]):
        escfs.fails("env", "settings", *bad, status=2)
    assert data(escfs, "settings", "get", ENV) == {"deletion-protected": True}
    advice = re.search("'escfs (.*)'", escfs.fails("env", "rm", ENV, "-y"))[1]
    escfs(*advice.split())
    escfs.remove(ENV)
    assert escfs.names() == []


def test_referrers(escfs):
    escfs.init(BASE, define(a=1))
    escfs.tag(f"{BASE}@stable")
    assert text(escfs, "referrer", "ls", BASE) == ""
    assert data(escfs, "referrer", "ls", BASE) == {"referrers": {}}
    for name, pin in (("a", "@stable"), ("b", "@2"), ("c", ""), ("d", "")):
        escfs.init(f"myorg/app/{name}", define(f"lib/base{pin}"))
    escfs.edit("myorg/app/d", define(a=1))
    assert text(escfs, "referrer", "list", BASE).splitlines()[1:-1] == [
        "│ REVISION │ KIND        │ REFERRER │",
        "├──────────┼─────────────┼──────────┤",
        "│ latest   │ environment │ app/c@2  │",
        "│ 2        │ environment │ app/b@2  │",
        "│ stable   │ environment │ app/a@2  │",
    ]
    found = data(escfs, "referrer", "ls", BASE, "--all-revisions", "--count", "2")
    both = [{"environment": {"project": "app", "name": name, "revision": 2}} for name in "cd"]
    assert found == {"referrers": {"latest": both}}
    for flags in (["--count", "0"], ["--count", "501"], ["--count", "1", "--all"]):
        escfs.fails("env", "referrer", "ls", BASE, *flags, status=2)


@pytest.mark.parametrize(
    "kept", ["", "history", "history rev-tags", "env-tags", "access"], ids=lambda kept: kept or "-"
)
def test_a_clone_keeps_only_what_is_asked_for(four, kept):
    four("env", "tag", ENV, "team", "pay")
    four("env", "access", ENV, "-m", f"g:{TEAM}:rx")
    shown = text(four, "clone", ENV, "copy", *(f"--preserve-{each}" for each in kept.split()))
    assert shown == f"Environment {ENV} cloned into {COPY}.\n"
    assert four.values(COPY) == {"a": 4, "s": "hush"}
    tags = {
        tag["name"]: tag["revision"] for tag in data(four, "version", "tag", "ls", COPY)["tags"]
    }
    assert tags["latest"] == (4 if "history" in kept else 2)
    assert ("stable" in tags) == ("rev-tags" in kept)
    assert bool(text(four, "tag", "ls", COPY)) == ("env-tags" in kept)
    assert (str(TEAM) in text(four, "access", COPY)) == ("access" in kept)


def test_the_target_of_a_clone(four):
    four("env", "clone", ENV, "other/copy")
    for target in ("prod", "else/app/prod", "copy@2", "a/b/c/d", ""):
        four.fails("env", "clone", ENV, target)
    assert "history" in four.fails("env", "clone", ENV, "copy", "--preserve-rev-tags")
    assert four.names() == [ENV, "myorg/other/copy"]
