"""`open` for Kubernetes and for Terraform."""

import base64
import json

import pytest
import yaml
from consumer_support import exactly
from escfs_harness import ENV, MIB, define, secret

TREE = {
    "db": {"port": 5432, "tls": True, "none": None},
    "hosts": ["a", {"b": secret("c")}],
    "e": {},
}
FLAT = {"db.port": "5432", "db.tls": "true", "hosts.0": "a", "hosts.1.b": "c"}


def read_secret(escfs, *arguments):
    """Its name and its data."""
    manifest = yaml.safe_load(escfs("open", *arguments, "-f", "k8s-secret").stdout)
    data = {
        key: base64.b64decode(text, validate=True) for key, text in manifest.pop("data").items()
    }
    name = manifest["metadata"].pop("name")
    assert manifest == {"apiVersion": "v1", "kind": "Secret", "metadata": {}, "type": "Opaque"}
    return name, data


def test_a_secret_holds_variables_and_the_contents_of_files(escfs):
    every_byte, digits = bytes(range(256)), base64.b64decode("1234")
    variables = {"no": exactly(digits), "1": 1, "NULL": None, "k" * 253: "long"}
    escfs.init(ENV, define(environmentVariables=variables, files={".a": exactly(every_byte)}, b=1))
    data = {"no": digits, "1": b"1", "NULL": b"", "k" * 253: b"long", ".a": every_byte}
    assert read_secret(escfs, ENV) == ("app-prod", data)


def test_a_secret_of_a_path_is_flattened(escfs):
    escfs.init(ENV, define(tree=TREE))
    assert read_secret(escfs, ENV, "tree")[1] == {key: text.encode() for key, text in FLAT.items()}
    assert read_secret(escfs, ENV, "tree.e")[1] == {}
    assert "give the path" in escfs.fails("open", ENV, "-f", "k8s-secret")


def test_the_name_of_a_secret(escfs):
    for name in "myorg/My_App/_eu..West-1_", "myorg/_/_":
        escfs.init(name, define(environmentVariables={"A": 1}))
    assert read_secret(escfs, "myorg/My_App/_eu..West-1_@2")[0] == "my-app-eu-west-1"
    assert "give --name" in escfs.fails("open", "myorg/_/_", "-f", "k8s-secret", status=2)
    for good in "123", "a.b-c", "a" * 253:
        assert read_secret(escfs, "myorg/_/_", "--name", good)[0] == good
    for bad in "", "A", "a_b", "-a", "a-", "a..b", "a.", "a.-b", 'a"\nkind: Pod', "a" * 254:
        message = escfs.fails("open", "myorg/_/_", "-f", "k8s-secret", f"--name={bad}", status=2)
        assert "a Secret cannot be named" in message
    assert "goes only with" in escfs.fails("open", "myorg/_/_", "--name", "a", status=2)


@pytest.mark.parametrize("key", ["", "a b", "a/b", "é", 'a": "b', ".", "..", "..data", "k" * 254])
def test_a_key_that_kubernetes_refuses(escfs, key):
    escfs.init(ENV, define(environmentVariables={"OK": 1, key: "hunter2"}))
    message = escfs.fails("open", ENV, "-f", "k8s-secret")
    assert f"cannot carry {json.dumps(key, ensure_ascii=False)[:40]}" in message
    assert "hunter2" not in message


def test_a_secret_holds_one_mebibyte(escfs):
    escfs.init(ENV, define(fits={"a": "x" * MIB}, over={"a": "${fits.a}", "b": "x"}))
    assert len(read_secret(escfs, ENV, "fits")[1]["a"]) == MIB
    assert 'cannot carry "b"' in escfs.fails("open", ENV, "over", "-f", "k8s-secret")


def test_no_secret_is_made_of_placeholders(escfs):
    escfs.init(ENV, define(environmentVariables={"A": secret("hunter2")}))
    assert "only `escfs open`" in escfs.fails("env", "get", ENV, "--value", "k8s-secret", status=2)


def test_flat_json_is_one_object_of_strings(escfs):
    text = '"\\\0\n${a} é🔑'
    escfs.init(ENV, define(**TREE, **{"": {"": exactly(text)}}))
    assert escfs.values(ENV, "-f", "flat-json") == {**FLAT, ".": text}
    assert escfs.values(ENV, "hosts", "-f", "flat-json") == {"0": "a", "1.b": "c"}
    assert escfs.values(ENV, "e", "-f", "flat-json") == {}
    shown = escfs("env", "get", ENV, "hosts", "--value", "flat-json").stdout
    assert json.loads(shown) == {"0": "a", "1.b": "[secret]"}


def test_flat_json_refuses_other_bytes(escfs):
    escfs.init(ENV, define(a={"b": exactly(b"hunter2\xff")}))
    message = escfs.fails("open", ENV, "-f", "flat-json")
    assert '"a.b" is not UTF-8' in message and "hunter2" not in message


@pytest.mark.parametrize("form", ["flat-json", "k8s-secret"])
@pytest.mark.parametrize(
    "path, message",
    [
        ("a", 'two values would have the key "b.0"'),
        ("a.z", "not a number"),
        ("none", "no value at"),
    ],
)
def test_what_cannot_be_flattened(escfs, form, path, message):
    escfs.init(ENV, define(a={"b": ["same"], "b-": 1, "b.0": "same", "z": 1}))
    assert message in escfs.fails("open", ENV, path, "-f", form)
