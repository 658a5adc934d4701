"""The examples of escfs-recipes(7), taken from the page itself."""

import datetime
import shlex
import signal
import sys

import yaml
from escfs_harness import ENV, TOOL_ENVIRONMENT, define, secret, tool, user
from mock_server import Reply
from opening import configure
from system_support import PASSWORD, recipe, release
from providers.test_aws import session
from system.consumers.test_nginx import Nginx, new_pair

BOTOCORE = """
import botocore.session
session = botocore.session.Session(profile="app")
for _ in range(2):
    print(*session.get_credentials().get_frozen_credentials()[:3])
"""


def words_of(example):
    return shlex.split(example.replace("\\\n", ""))


def test_aws_asks_again_when_a_login_is_about_to_expire(escfs, serve):
    def login(request):
        assert request.form["DurationSeconds"] == "3600"
        minutes, number = lives.pop(0), len(sts.requests)
        end = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(minutes=minutes)
        return Reply(200, session(f"{end:%FT%TZ}").body.replace("ASIA1", f"ASIA{number}"))

    lives, sts = [60, 5, 5], serve(login)
    configure(escfs, endpoints={"aws": sts.url}, issuer="https://issuer.example")
    escfs.init(ENV, recipe("aws-login"))
    escfs.tag(f"{ENV}@stable")
    mount = escfs.mount()
    variables = {
        **TOOL_ENVIRONMENT,
        "HOME": escfs.directory,
        "AWS_CONFIG_FILE": escfs.write("aws", recipe("credential_process", mount.path)),
        "AWS_EC2_METADATA_DISABLED": "true",
    }

    def credentials_and_opens():
        before = mount.status()["counters"]["opens"]
        lines = tool(sys.executable, "-c", BOTOCORE, env=variables).stdout.splitlines()
        return set(lines), mount.status()["counters"]["opens"] - before

    assert credentials_and_opens() == ({"ASIA1 s t&"}, 1)
    escfs("env", "flush", ENV)
    credentials, opens = credentials_and_opens()
    assert credentials == {"ASIA2 s t&"} and opens > 1


def test_watch_reloads_nginx(escfs, mount):
    first, second = new_pair(escfs), new_pair(escfs)
    escfs.init(ENV, define())
    release(escfs, tls=first)
    nginx = Nginx(escfs, mount / ENV / "@stable/tls")
    config = (nginx.home / "config").read_text()
    assert " ".join(recipe("ssl_certificate", mount.path).split()) in " ".join(config.split())
    nginx.comes_to_serve(first)
    ours = "-p", nginx.home, "-c", "config", "-e", "log"
    watch = escfs.start(*words_of(recipe("nginx -s", mount.path))[1:], *ours)
    escfs.cleanup.enter_context(watch)
    escfs.cleanup.callback(watch.send_signal, signal.SIGTERM)
    assert watch.stderr.readline().startswith(b"Watching")
    release(escfs, tls=second)
    nginx.comes_to_serve(second)


def test_a_container_user_is_let_in(escfs, mount):
    escfs.init(ENV, define(a=secret(PASSWORD)))
    escfs.tag(f"{ENV}@stable")
    bound = escfs.bind(mount / ENV / "@stable")
    assert "Permission denied" in tool("cat", bound / "a", check=False, **user(999)).stderr
    tool(*words_of(recipe("setfacl", mount.path)))
    assert tool("cat", bound / "a", **user(999)).stdout == PASSWORD


def test_propagation_outlives_a_mount(escfs, machine):
    """HostToContainer is rslave."""
    host, pod = escfs.new_directory(), escfs.new_directory()
    machine.point = host / "values"
    machine.point.mkdir()
    line = recipe("none /srv").replace("/srv/app", str(host))
    machine.fstab.write_text(line.replace(" 0 0", f",config={escfs.config} 0 0"))
    machine("mount", "--bind", "--make-shared", host, host)
    machine.mount("-a")
    script = 'mount --rbind -o ro "$1" "$2"; while read -r _; do echo "$(cat "$2/$3")"; done'
    container = escfs.spawn(
        *("nsenter", f"--mount={machine.namespace}", "unshare", "--mount", "--propagation=slave"),
        *("sh", "-c", script, "-", host, pod, "values/db/password"),
    )

    def read():
        print(file=container.stdin, flush=True)
        return container.stdout.readline().strip()

    assert read() == PASSWORD
    machine.close()
    assert read() == ""
    machine.mount("-a")
    assert read() == PASSWORD


def test_the_pod_binds_a_tag_read_only():
    pod = yaml.safe_load(recipe("kind: Pod"))["spec"]
    [volume], [use] = pod["volumes"], pod["containers"][0]["volumeMounts"]
    assert volume["hostPath"] == {"path": f"/esc/{ENV}/@stable", "type": "Directory"}
    assert (use["name"], use["readOnly"]) == (volume["name"], True)
