"""escfs migrate, from the mock of Pulumi Cloud, from escfs serve and from a directory."""

import json

import pytest
from cloud_mock import STALL, error, start_cloud
from escfs_harness import BASE, ENV, define, eventually, secret
from transfer_world import new_store


@pytest.fixture
def cloud(escfs):
    return start_cloud(escfs)


@pytest.fixture
def migrate(escfs, cloud):
    def run(*flags, status=0):
        token = {"PULUMI_ACCESS_TOKEN": cloud.token}
        done = escfs("migrate", cloud.url, "myorg", *flags, env=token, status=status)
        assert "hunter2" not in done.stdout + done.stderr
        assert cloud.count("^GET |^POST .*/decrypt-secrets$") == cloud.count()
        return done

    return run


def listed(done):
    """The lines under each heading."""
    sections = (part.splitlines() for part in done.stdout.split("\n\n")[1:])
    return {lines[0].rstrip(":"): "\n".join(lines[1:]) for lines in sections}


def shown(escfs, *command, **options):
    """Without people's full names, which a store does not keep."""
    text = escfs("env", *command, "--output", "json", **options).stdout
    return json.loads(text, object_hook=lambda it: {k: it[k] for k in it if not k.endswith("Name")})


@pytest.mark.parametrize("engine", ["embedded", "etcd"])
def test_an_org_is_copied_with_its_history(escfs, engine, cloud, migrate):
    cloud.put(ENV, define("lib/old", a=secret("hunter2")))
    cloud.put(ENV, define(a="leaked"))
    cloud.login = "someone-else"
    cloud.put(ENV, define("lib/base@stable", a="${environments.lib.other.c}")).protected = True
    cloud.put("myorg/lib/old", define(old=1))
    cloud.put("myorg/lib/other", define(c=3))
    cloud.put(BASE, define(b=secret("pa$$word")))
    cloud.put(BASE, define(b=2))
    cloud.put("elsewhere/app/prod", define(a=1))
    cloud.tag(BASE, "stable", 2)
    cloud.tag(ENV, "first", 2)
    cloud.label(ENV, "team", "red")
    cloud.retract(ENV, 3, 2, "a leak")

    done = migrate()
    assert done.stdout.startswith("Copied 11 revisions; 4 of 4 environments are up to date.\n")
    assert f"] {ENV}: revision 4 of 4\n" in done.stderr
    assert list(listed(done)) == ["Access"]
    assert len(escfs.names()) == 4
    assert escfs.values(ENV) == {"a": 3, "b": "pa$$word"}
    assert escfs.values(f"{ENV}@first") == {"a": "hunter2", "old": 1}
    assert "retracted" in escfs.fails("open", f"{ENV}@3")
    assert "hunter2" not in escfs("env", "get", f"{ENV}@2", "--definition").stdout
    assert b"hunter2" not in escfs.stored_bytes()
    for command in ("version", "history", ENV), ("tag", "ls", ENV), ("settings", "get", ENV):
        assert shown(escfs, *command) == shown(escfs, *command, env=cloud.variables)
    assert escfs.events(ENV, event="migrate")
    escfs("audit", "verify")


def test_a_dry_run_writes_nothing(escfs, cloud, migrate):
    cloud.put(ENV, define(a={"fn::open::pulumi-stacks": {}}))
    dry = migrate("--dry-run")
    assert dry.stdout.startswith("Would copy 2 revisions")
    assert not escfs.store.exists() and not escfs.config.exists()
    assert listed(migrate()) == listed(dry)
    cloud.put(ENV, define(a=1))
    before = escfs.sql("SELECT * FROM item")
    assert migrate("--dry-run").stdout.startswith("Would copy 1 revision;")
    assert escfs.sql("SELECT * FROM item") == before


def test_it_lists_what_needs_a_person(escfs, cloud, migrate):
    login = {"fn::open::aws-login": {"oidc": {"roleArn": "arn:aws:iam::1:role/r"}}}
    cloud.put("myorg/a/login", define(aws=login))
    cloud.put("myorg/a/stacks", define(s={"fn::open": {"provider": "pulumi-stacks", "inputs": {}}}))
    cloud.tag("myorg/a/stacks", "stable", 2)
    cloud.put("myorg/a/stacks", define(a=1))
    rotated = cloud.put("myorg/a/rotated", define(r={"fn::rotate::mysql": {"inputs": {}}}))
    cloud.set_schedule(rotated, "1", {"scheduleCron": "0 3 * * *"})
    cloud.put("myorg/a/orphan", define("a/missing"))
    cloud.put("myorg/a/wrong", define(a="${nothing}"))
    cloud.put("myorg/a/closed", define(a=1)).level = "read"

    lists = listed(migrate(status=1))
    unsupported = lists["Unsupported providers and rotators"]
    assert '@stable uses the provider "pulumi-stacks"' in unsupported
    assert 'myorg/a/rotated: it uses the rotator "mysql"' in unsupported
    assert 'myorg/a/login: "aws-login"' in lists["OIDC trusts"]
    assert '"0 3 * * *", is not copied' in lists["Schedules and rotators"]
    assert 'myorg/a/orphan: it imports "a/missing"' in lists["Imports and errors"]
    assert "myorg/a/wrong: it has errors" in lists["Imports and errors"]
    assert "myorg/a/closed: " in lists["Not copied"] and "403" in lists["Not copied"]
    assert len(escfs.names()) == 5
    assert shown(escfs, "schedule", "list", "myorg/a/rotated") == {"schedules": []}


def test_bad_old_revisions_keep_their_places(escfs, cloud, migrate):
    for text in define(a="${nothing}"), define(a=2), define(a=3), define(a=4), define(a=5):
        cloud.put(ENV, text)
    cloud.inject(error(404, "Not Found"), "versions/3/decrypt")
    broken = "values:\n  a: {fn::secret: hunter2\n"
    cloud.inject(lambda reply: type(reply)(200, broken, reply.headers), "versions/4/decrypt")
    for _ in range(2):
        lost = listed(migrate())["Copied in part"]
        assert "revision 3 is retracted here" in lost and "revision 4 is retracted" in lost
    assert "nothing" in escfs.fails("open", f"{ENV}@2")
    assert "retracted" in escfs.fails("open", f"{ENV}@4")
    assert escfs.values(f"{ENV}@5") == {"a": 4}


def test_the_tag_of_a_lost_revision_stays_until_it_is_removed(escfs, cloud, migrate):
    for number in range(2, 6):
        cloud.put(ENV, define(a=number))
    cloud.tag(ENV, "stable", 2)
    cloud.inject(error(404, "Not Found"), "versions/2/decrypt")
    migrate()
    escfs("env", "version", "retract", f"{ENV}@4")
    assert "revision 2 of" in escfs.fails("open", f"{ENV}@stable")
    escfs("env", "version", "tag", "rm", f"{ENV}@stable")
    assert "has no tag" in escfs.fails("open", f"{ENV}@stable")


def test_rmdir_spares_content_in_a_first_revision(escfs, cloud, migrate):
    cloud.put(ENV).texts[0] = define(a=1)
    migrate()
    remote = {"ESCFS_STORE": cloud.url, "PULUMI_ACCESS_TOKEN": cloud.token}
    for mount in escfs.mount(), escfs.mount(env=remote):
        with pytest.raises(OSError, match="not empty"):
            (mount / ENV).rmdir()
        assert (mount / ENV / "a").read_text() == "1"


@pytest.mark.parametrize("engine", ["embedded", "etcd"])
def test_it_continues_after_a_kill(escfs, engine, cloud, migrate):
    cloud.page = 100
    for number in range(2, 31):
        cloud.put(ENV, define("lib/base", a=number))
    cloud.put(BASE, define(b=1))
    cloud.inject(STALL, "versions/28/decrypt", times=1)
    process = escfs.start("migrate", cloud.url, "myorg", env={"PULUMI_ACCESS_TOKEN": cloud.token})
    escfs.cleanup.callback(process.kill)
    eventually(lambda: cloud.count("versions/28/decrypt"))
    process.kill()
    assert "revision 25 of 30" in escfs.finish(process, status=None).stderr

    assert migrate().stdout.startswith("Copied 7 revisions")
    assert cloud.count("prod/versions/7/decrypt") == 1
    assert escfs.values(f"{ENV}@28") == {"a": 28, "b": 1}


def test_an_outage_loses_no_revision(escfs, cloud, migrate):
    for name in ENV, BASE:
        cloud.put(name, define(a=1))
        cloud.put(name, define(a=2))
    cloud.inject(error(503, "Unavailable"), "prod/versions/2/decrypt")
    assert "cannot read revision 2" in listed(migrate(status=1))["Not copied"]
    assert escfs.names() == [BASE]
    cloud.heal()
    migrate()
    assert escfs.values(f"{ENV}@2") == {"a": 1}


def test_a_refused_token_stops_it(escfs, cloud, migrate):
    cloud.put(ENV, define(a=1))
    cloud.put(BASE, define(a=1))
    cloud.inject(error(401, "Unauthorized"), "/decrypt")
    assert "run it again to continue" in migrate(status=1).stderr
    assert cloud.count("/decrypt") == 1


def test_a_second_run_follows_the_source(escfs, cloud, migrate):
    cloud.put(BASE, define(b=1))
    source = cloud.put(ENV, define("lib/base", a=2))
    cloud.tag(ENV, "old", 2)
    cloud.tag(ENV, "stable", 2)
    migrate()
    before = escfs.contents()
    assert migrate().stdout.startswith("Copied 0 revisions")
    assert escfs.contents() == before

    escfs("env", "access", ENV, "-m", "u:61001:rx")
    escfs("env", "access", "revoke", BASE, ENV)
    cloud.put(ENV, define(a=3))
    cloud.put(ENV, define("lib/base", a=4))
    cloud.retract(ENV, 2, 3)
    del source.tags["old"]
    migrate()
    assert escfs.values(f"{ENV}@stable") == {"a": 3}
    assert "no tag" in escfs.fails("open", f"{ENV}@old")
    assert "retracted" in escfs.fails("open", f"{ENV}@2")
    assert "no grant" in escfs.fails("open", ENV)
    assert "61001" in escfs("env", "access", ENV).stdout


def test_it_overwrites_nothing_but_its_own_unedited_copy(escfs, cloud, migrate):
    names = [f"myorg/a/{name}" for name in ("saved", "tagged", "replaced")]
    escfs.init(BASE, define(mine=secret("hunter2")))
    for name in BASE, *names:
        cloud.put(name, define(a=1))
    cloud.put(ENV, define("lib/base"))
    assert f"{BASE}, which is not a copy" in listed(migrate(status=1))["Imports and errors"]
    assert "no grant" in escfs.fails("open", ENV)

    escfs.edit(names[0], define(a="mine"))
    escfs.tag(f"{names[1]}@mine")
    del cloud.environments[names[2]]
    for name in BASE, *names, *names:
        cloud.put(name, define(a=2))
    before = escfs.contents()
    alone = listed(migrate(status=1))["Left alone"]
    assert escfs.contents() == before
    assert f"{BASE}: it exists here" in alone and alone.count("edited here") == 2
    assert f"{names[2]}: the source has another" in alone
    escfs.remove(names[0])
    migrate(status=1)
    assert escfs.values(names[0]) == {"a": 2}


def test_a_wrong_org_or_source_is_refused(escfs, cloud, migrate):
    assert "no environment in the org myorg" in migrate(status=1).stderr
    assert "cannot find a store" in escfs.fails("migrate", "nowhere", "myorg")
    assert "the store itself" in escfs.fails("migrate", escfs.store, "myorg")
    assert "org" in escfs.fails("migrate", cloud.url, "my/org")


@pytest.mark.parametrize("way", ["embedded", "etcd", "socket"])
def test_the_source_may_be_an_escfs(escfs, way, request):
    source = new_store(escfs, way, request)
    source.init(BASE, define(password=secret("hunter2")))
    source.init(ENV, define("lib/base"))
    source.tag(f"{ENV}@stable")
    source.edit(ENV, define(a=1))
    sealed = source("env", "encrypt", ENV, stdin=b"\xff\x00").stdout
    source.edit(ENV, f"values:\n  a: 2\n  binary: {sealed.strip()}\n")
    address = source.store
    if way == "socket":
        address = f"unix:{escfs.directory}/socket"
        server = source.start("serve", "--listen", address)
        escfs.cleanup.callback(escfs.finish, server)
        escfs.cleanup.callback(server.terminate)
        eventually(lambda: escfs("--store", address, "env", "ls", status=None).returncode == 0)

    lists = listed(escfs("migrate", address, "myorg"))
    assert "revision 4 has a secret that the source did not decrypt" in lists["Copied in part"]
    assert escfs.values(f"{ENV}@stable") == {"password": "hunter2"}
    assert shown(escfs, "version", "history", ENV) == shown(source, "version", "history", ENV)
