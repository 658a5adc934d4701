"""The examples that need nothing but escfs, run as they are written."""

import json
import os
import re
import shlex

import pytest
import yaml
from escfs_harness import BASE, ENV, define, eventually, secret
from manual_pages import example

pytestmark = pytest.mark.embedded
PROD = f"/esc/{ENV}"


def values(host, reference):
    return json.loads(host(f"escfs open {reference}"))


def test_the_readme(host):
    host.session(example("README", "escfs env init"))
    assert (host / "/var/lib/escfs/store.db").exists()
    assert (host / "/etc/escfs/master.key").exists()
    assert not host.reads(f"{PROD}/db/password", "www-data")
    host.session(example("README", "setfacl"))
    assert host.reads(f"{PROD}/db/password", "www-data")
    assert host.read(f"{PROD}/db/password") == "hunter3"


def test_the_overview(host):
    host.write("prod.yaml", define(db={"password": secret("first")}))
    assert host(example("escfs", "escfs env init")).endswith("first")
    host.release()
    assert host(example("escfs", "@stable @2")).endswith("first\n")


def test_completion_is_loaded(host):
    bash, zsh, fish = example("escfs", "escfs completion").splitlines()
    assert "escfs" in host(f"{bash}\ncomplete -p escfs")
    script = f"autoload compinit; compinit -u -D\n{zsh}\necho $_comps[escfs]"
    assert "escfs" in host(f"zsh -f -c {shlex.quote(script)}")
    assert "unmount" in host(
        "fish --no-config -c " + shlex.quote(f"{fish}; complete -C 'escfs un'")
    )


def test_editing(host):
    host.save(BASE, define(inherited=True))
    host.write(".env", "MODE=fast\n")
    host.write("app.p12", b"\0\xff")
    host.write("prod.yaml", "values:\n")
    script = example("escfs-edit", "env init") + example("escfs-edit", "env import")
    for line in (script + example("escfs-edit", "env encrypt")).splitlines():
        host(line, stdin="typed\n")
    found = yaml.safe_load(host(f"escfs open {ENV} -f yaml"))
    assert found.pop("tls") == {"keystore": b"\0\xff"}
    assert found == {
        "db": {"host": "db1", "password": "typed"},
        "environmentVariables": {"MODE": "fast"},
        "inherited": True,
    }
    host.save(ENV, host.read("prod.yaml"))
    assert values(host, ENV) == {"token": "typed"}


def test_sharing_auditing_and_retracting(host):
    host.release()
    host.mount()
    host(example("escfs-access", "g:payments:rx"))
    host(example("escfs-security", "g:checkout:rx"))
    host.save("myorg/app/new", define(a=1))
    assert host.reads("/esc/myorg/app/new/a", "app", "payments")
    assert not host.reads(f"{PROD}/db/password", "app")
    assert host.reads(f"{PROD}/db/password", "app", "payments")
    assert host.reads(f"{PROD}/db/password", "ci", "checkout")
    host("sync /esc")
    assert re.findall(r"uid=(\d+)", host(example("escfs-audit", "--since"))) == ["1000", "1001"]
    assert "intact" in host(example("escfs-audit", "audit verify"))
    host(example("escfs-version", "--reason leaked"), stdin="new\n")
    assert host.read(f"{PROD}/@stable/db/password") == "new"
    host(f"escfs open {ENV}@2", status=1)


def test_inspecting_releasing_and_rolling_back(host):
    host.release(port=1)
    host(f"escfs env set {ENV} port 2")
    shown = host(example("escfs-open", "env diff"))
    assert "[secret]" in shown and "Defined at" in shown and "hunter2" not in shown
    assert '"port": 2' in host(example("escfs-version", "env diff"))
    assert values(host, f"{ENV}@stable")["port"] == 2
    assert "revision 3" in host(example("escfs-version", "version rollback"))
    assert values(host, f"{ENV}@stable")["port"] == values(host, ENV)["port"] == 1


def test_managing_environments_and_grants(host):
    host.save(BASE, define(a=1))
    host.save(ENV, define("lib/base"))
    assert host(example("escfs-manage", "env clone")).split()[-2:] == [ENV, "myorg/app/staging"]
    host(f"escfs env rm {ENV} -y", status=1)
    assert "app/staging" in host(example("escfs-manage", "env referrer"))
    grants, revoke, regrant = example("escfs-access", "access revoke").splitlines()
    assert ENV in host(grants)
    host(revoke)
    host(f"escfs open {ENV}", status=1)
    host(regrant)
    assert values(host, ENV) == {"a": 1}


def test_a_watched_command_is_restarted(host):
    host.release(environmentVariables={"A": "old"})
    host.stand_in("worker", 'trap "exit 0" TERM; echo "$A"; sleep 60 & wait')
    running = host.in_background(example("escfs-run", "./worker"))
    assert running.stdout.readline() == b"old\n"
    host.release(environmentVariables={"A": "new"})
    assert running.stdout.readline() == b"new\n"


def test_mounts(host):
    host.release(db={"pgpass": "x"})
    host.save("myorg/db/prod", define(password="p"))
    host("escfs env version tag myorg/db/prod@stable; mkdir /esc /run/db-secrets /run/app-db")
    assert int(host(example("escfs-mount", "ttl=5m"))) > 0
    assert host.reads("/run/db-secrets/password", "postgres")
    assert not host.reads("/run/db-secrets/password", "app")
    host.stand_in("/opt/bin/psql", 'stat -c "%U %a" "$PGPASSFILE"')
    assert host(example("escfs-recipes", "PGPASSFILE", {"db.example": "127.0.0.1"})) == "app 400\n"


def test_opening_and_running(host):
    host.save("myorg/app/dev", define(environmentVariables={"STAGE": "dev"}))
    host.release(http={"port": 8080}, environmentVariables={"A": "b"})
    host.stand_in("server", 'echo "$STAGE $A $*"')
    host.stand_in("/opt/bin/kubectl", "(cat; echo END) >>applied")
    host.stand_in("/opt/bin/pulumi", 'echo "$A $*"')
    assert host(example("escfs-open", "kubectl apply") + 'echo "$STAGE"') == "hunter2\ndev\n"
    assert host(example("escfs-run", "./server")) == " b --port 8080\n"
    host(example("escfs-recipes", "kubectl apply"))
    manifests = [yaml.safe_load(each) for each in host.read("applied").split("END\n")[:-1]]
    assert [each["data"] for each in manifests] == [{"A": "Yg=="}] * 2
    assert host(example("escfs-recipes", "pulumi up")) == "b up\n"


def test_terraform_is_given_what_it_asks_for(host):
    host.release()
    host.mount()
    password, everything = re.findall(r'file\("(.*?)"', example("escfs-recipes", "sensitive("))
    assert host.read(password) == json.loads(host.read(everything))["db"]["password"] == "hunter2"
    program = json.loads(re.search(r"\[.*\]", example("escfs-recipes", '"external"'))[0])
    assert json.loads(host(shlex.join(program))) == {"db.password": "hunter2"}


def test_applying_a_folder(host):
    host.write("envs/lib/base.yaml", define(a=1))
    host.write("envs/app/prod.yaml", define("lib/base", b="${a}"))
    host(example("escfs-apply", "escfs apply"))
    assert values(host, f"{ENV}@stable") == {"a": 1, "b": 1}


def test_the_language(host):
    host.save("myorg/infra/db", define(db={"host": "127.0.0.1"}))
    host("escfs env version tag myorg/infra/db@stable")
    host.save(ENV, example("escfs-language", "checkout service"))
    url = values(host, ENV)["environmentVariables"]["DATABASE_URL"]
    assert url == "postgres://app:correct horse@127.0.0.1/shop"

    shown = example("escfs-language", "did you mean")
    host.write("prod.yaml", "values:\n  db:\n    host: a\n\n\n\n  url: ${db.hots}\n")
    host("escfs eval prod.yaml", status=1)
    assert host.errors.startswith(shown)


def test_the_layout(host):
    host.release(hosts=["a", "b"])
    for number in range(3, 13):
        host(f"escfs env set {ENV} n {number}")
    host.mount()
    sketch = example("escfs-tree", "ORG/PROJECT/ENV/", {"ORG/PROJECT/ENV": ENV, "NAME": "stable"})
    folders = {0: "/esc", 4: PROD, 8: f"{PROD}/.esc"}
    named = set()
    for indent, names in re.findall(r"^( *)((?:\S+  (?=[@eh]\S*[/.]))?\S+)", sketch, re.M):
        for name in names.split():
            assert (host / folders[len(indent)] / name).exists(), name
            named.add(name.partition("/")[0])
    assert set(os.listdir(host / f"{PROD}/.esc")) <= named


def test_writing_and_moving_values(host):
    host.release()
    host.mount()
    host.stand_in("/opt/bin/generate", "echo 'values: {db: {host: db1}}'")
    host(example("escfs-tree", "generate >"))
    host(f"escfs env version tag {ENV}@stable")
    host.write("db.yaml", define(db={"host": "db1"}))
    path = host / f"{PROD}/@stable/db/host"
    before = path.stat().st_mtime
    for line in example("escfs-tree", "db.yaml").splitlines():
        assert host(line) == "" or "diff" not in line
    assert (path.read_text(), path.stat().st_mtime) == ("db1", before)
    host(f"escfs open {ENV}@3", status=1)


def test_exporting_and_watching(host):
    export, watch = example("escfs-watch", "escfs export"), example("escfs-watch", "escfs watch")
    host.release()
    host.save("myorg/web/prod", define(tls={"key": "old"}))
    host("escfs env version tag myorg/web/prod@stable")
    host.mount()
    host.stand_in("/opt/bin/nginx", 'echo "$*"')
    host.in_background(export)
    eventually((host / "/run/app/db/password").exists)
    assert host.reads("/run/app/db/password", "app")
    watching = host.in_background(watch)
    assert watching.stderr.readline().startswith(b"Watching")
    host("escfs env set myorg/web/prod tls.key new; escfs env version tag myorg/web/prod@stable")
    assert watching.stdout.readline() == b"-s reload\n"


def test_a_plug_in(host):
    host.write("/etc/escfs/providers/db-token", example("escfs-plugins", "#!/bin/sh"), 0o755)
    host.write("/etc/escfs/config.yaml", example("escfs-plugins", "timeout:"))
    host("mount -t tmpfs tmpfs /usr/local")
    host.stand_in("/usr/local/bin/issue-token", 'echo "$*"; env >/run/variables')
    definition = example("escfs-plugins", "fn::open::db-token")
    host.save("myorg/db/prod", definition)
    host.save(ENV, definition)
    host.mount()
    assert host.read("/esc/myorg/db/prod/db/token") == "--minutes 15 --role=reporting"
    variables = set(host.read("/run/variables").splitlines()) - {"PWD=/"}
    assert variables == set(example("escfs-plugins", "LANG=").splitlines())
    host(f"escfs open {ENV}", status=1)
