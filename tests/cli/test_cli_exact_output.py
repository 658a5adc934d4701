"""`open`, `env get`, `env diff` and `eval` print the value that was asked for, or fail."""

import errno

import pytest
import yaml
from escfs_harness import BASE, ENV, define, errno_of, secret

BINARY = {"fn::fromBase64": secret("aHVudGVyMv8=")}


@pytest.mark.parametrize(
    "command",
    [
        *(("open", ENV, "-f", form) for form in ("json", "string", "dotenv", "k8s-secret")),
        ("env", "get", ENV),
        ("env", "get", ENV, "--value", "string"),
        ("env", "get", ENV, "--definition"),
        ("env", "diff", f"{ENV}@1", "--path"),
        ("env", "diff", f"{ENV}@1", "--definition", "--path"),
    ],
    ids=" ".join,
)
def test_a_missing_key_fails_with_the_near_one(escfs, command):
    escfs.init(ENV, define(db={"password": secret("hunter2"), "hosts": ["a"]}))
    message = escfs.fails(*command, "db.pasword")
    assert '"db.pasword"; did you mean "password"?' in message
    assert 'did you mean "hosts"?' in escfs.fails(*command, "db.host[0]")
    assert '"db.hosts[1]"' in escfs.fails(*command, "db.hosts[1]")


def test_a_null_is_there_and_a_secret_offers_no_key(escfs):
    escfs.init(ENV, define(none=None, a={"fn::fromJSON": secret('{"hunter2": 1}')}))
    assert escfs("open", ENV, "none").stdout == "null\n"
    assert '"none" is null' in escfs.fails("open", ENV, "none.a")
    assert "hunter2" not in escfs.fails("env", "get", ENV, "a.hunter")


def test_json_refuses_bytes_that_it_cannot_carry(escfs):
    escfs.init(ENV, define(tls={"keys": [BINARY]}, other=1))
    file = escfs.write("a.yaml", define(tls={"keys": [BINARY]}))
    for command in (
        *(("open", ENV, "-f", form) for form in ("json", "detailed", "flat-json")),
        ("open", ENV, "tls.keys[0]"),
        ("env", "get", ENV, "--show-secrets"),
        ("env", "diff", f"{ENV}@1", "--show-secrets"),
        ("eval", file),
    ):
        message = escfs.fails(*command)
        assert '"tls.keys[0]"' in message and "fn::toBase64" in message and "hunter2" not in message
    assert yaml.safe_load(escfs("open", ENV, "tls.keys", "-f", "yaml").stdout) == [b"hunter2\xff"]
    assert escfs.values(ENV, "other") == 1 and "[secret]" in escfs("env", "get", ENV).stdout
    escfs.edit(ENV, define(text={"fn::toJSON": BINARY}))
    assert escfs.values(ENV, "text") == '"hunter2\\ufffd"'


def test_a_mount_refuses_them_in_json_alone(escfs, mount):
    escfs.init(ENV, define(tls={"key": BINARY}, db={"port": 1}))
    top = mount / ENV
    for path in top / ".esc/values.json", top / "tls/.esc/values.json":
        assert path.is_file() and errno_of(path.read_text) == errno.EIO
    errors = (top / ".esc/errors").read_text()
    assert '"tls.key"' in errors and "fn::toBase64" in errors and "hunter2" not in errors
    assert "port" in (top / "db/.esc/values.json").read_text()
    assert yaml.safe_load((top / ".esc/values.yaml").read_text())["tls"]["key"] == b"hunter2\xff"


@pytest.mark.parametrize("form", ["json", "yaml", "string", "detailed", "flat-json", "shell"])
def test_a_check_hides_a_secret_that_is_written_in_clear(escfs, form):
    text = define(a=secret("hunter2"), environmentVariables={"URL": "pg://${a}@db"})
    shown = escfs("eval", "-", "--check", "-f", form, stdin=text).stdout
    assert "[secret]" in shown and "hunter2" not in shown


def test_an_import_at_a_tag_falls_back_to_the_plain_file(escfs):
    def check(name, status=0):
        file = escfs.write("envs/apps/prod.yaml", define(name))
        return escfs("eval", file, "--dir", "envs", "--check", "-f", "yaml", status=status)

    escfs.write("envs/aws/prod.yaml", define(a="plain"))
    escfs.write("envs/default/bare.yaml", define(a="bare"))
    assert check("aws/prod@stable").stdout == "a: plain\n"
    assert check("bare@stable").stdout == "a: bare\n"
    escfs.write("envs/aws/prod@stable.yaml", define(a="pinned"))
    assert check("aws/prod@stable").stdout == "a: pinned\n"
    assert "aws/prod@3.yaml" in check("aws/prod@3", status=1).stderr


def test_ciphertext_from_elsewhere_points_to_migrate(escfs):
    escfs.init(BASE, define(a=secret("hunter2")))
    text = escfs("env", "get", BASE, "--definition").stdout
    assert "escfs migrate" in escfs.init(ENV, text, status=1).stderr


def test_a_path_gives_the_scalars_of_an_object_as_variables(escfs):
    escfs.init(ENV, define(db={"port": 1, "password": secret("p"), "hosts": ["a"]}))
    assert escfs("open", ENV, "db", "-f", "dotenv").stdout == 'password="p"\nport="1"\n'
    shown = escfs("env", "get", ENV, "db", "--value", "shell").stdout
    assert shown == 'export password="[secret]"\nexport port="1"\n'
    assert "an object, not a number" in escfs.fails("open", ENV, "db.port", "-f", "dotenv")


@pytest.mark.parametrize(
    "command",
    [
        ("open", "--env", ENV, "--env", BASE),
        ("open", ENV, "-f", "json", "--format=yaml"),
        ("env", "ls", "--store", "a", "--store", "b"),
    ],
)
def test_a_flag_with_one_value_is_refused_twice(escfs, command):
    assert "given twice" in escfs.fails(*command, status=2)
