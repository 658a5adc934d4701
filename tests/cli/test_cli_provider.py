"""escfs env provider."""

import re

import pytest
import yaml

from escfs_harness import ENV

ROLE = "arn:aws:iam::123456789012:role/app"
CURRENT = "currentEnvironment.name"
ACCOUNT = "app@p.iam.gserviceaccount.com"
GCP_OIDC = f"--workload-pool-id pool --provider-id escfs --service-account {ACCOUNT}"
AZURE = {"clientId": "client", "tenantId": "tenant", "subscriptionId": "sub"}


def provider(escfs, name, method, *arguments, **options):
    return escfs("env", "provider", name, method, ENV, *arguments, **options)


def definition(escfs, *flags):
    return escfs("env", "get", ENV, "--definition", *flags).stdout


@pytest.mark.parametrize(
    "line, inputs",
    [
        (
            "aws-login static 1234 hunter2 --session-token hunter3",
            {
                "static": {
                    "accessKeyId": "1234",
                    "secretAccessKey": {"fn::secret": "hunter2"},
                    "sessionToken": {"fn::secret": "hunter3"},
                }
            },
        ),
        (f"aws-login oidc {ROLE} null", {"oidc": {"roleArn": ROLE, "sessionName": "null"}}),
        (
            f"aws-login oidc {ROLE} app --duration 1h --policy-arn {ROLE}1 --policy-arn {ROLE}2"
            f" --subject-attribute {CURRENT}",
            {
                "oidc": {
                    "roleArn": ROLE,
                    "sessionName": "app",
                    "duration": "1h",
                    "policyArns": [ROLE + "1", ROLE + "2"],
                    "subjectAttributes": [CURRENT],
                }
            },
        ),
        (
            "azure-login static tenant sub client hunter2",
            {**AZURE, "clientSecret": {"fn::secret": "hunter2"}},
        ),
        (
            f"azure-login oidc tenant sub client --subject-attribute {CURRENT}",
            {**AZURE, "oidc": True, "subjectAttributes": [CURRENT]},
        ),
        (
            f"gcp-login static 12345678901 hunter2 --service-account {ACCOUNT} --token-lifetime 9m",
            {
                "project": 12345678901,
                "accessToken": {
                    "accessToken": {"fn::secret": "hunter2"},
                    "serviceAccount": ACCOUNT,
                    "tokenLifetime": "9m",
                },
            },
        ),
        (
            f"gcp-login oidc 42 {GCP_OIDC} --region global",
            {
                "project": 42,
                "oidc": {
                    "workloadPoolId": "pool",
                    "providerId": "escfs",
                    "serviceAccount": ACCOUNT,
                    "region": "global",
                },
            },
        ),
    ],
)
def test_each_command_writes_its_inputs(escfs, line, inputs):
    name = line.split()[0]
    done = provider(escfs, *line.split(), "--create")
    assert done.stdout == f"Environment created: {ENV}\nProvider updated.\n"
    assert "hunter" not in definition(escfs)
    expected = {"values": {name.split("-")[0]: {"login": {f"fn::open::{name}": inputs}}}}
    assert yaml.safe_load(definition(escfs, "--show-secrets")) == expected


@pytest.mark.parametrize("flags", [(), ("--create",)])
def test_it_replaces_the_old_value_and_nothing_else(escfs, flags):
    before = "# top\nvalues:\n    a:   'x'   # kept\n    cloud:\n        region: eu\n"
    after = "\n    z: [1,   2]\n"
    escfs.init(ENV, before + "        in:\n            old: 1\n" + after)
    provider(escfs, "aws-login", "static", "KEY", "hunter2", "--path", "cloud.in", *flags)
    text = definition(escfs)
    assert text.startswith(before) and text.endswith(after) and "old:" not in text
    assert escfs.values(ENV)["cloud"]["in"]["secretAccessKey"] == "hunter2"


@pytest.mark.parametrize("text", ["${a}", "$$ $${b} $", "a: [b] # 'c\"", "-x\n y ", "true"])
def test_text_stays_text(escfs, text):
    provider(escfs, "aws-login", "static", "--create", "--", text, text)
    login = escfs.values(ENV)["aws"]["login"]
    assert (login["accessKeyId"], login["secretAccessKey"]) == (text, text)


def test_secrets_come_from_standard_input(escfs):
    provider(escfs, "aws-login", "static", "KEY", "-", "--create", stdin="one\n")
    assert escfs.values(ENV)["aws"]["login"]["secretAccessKey"] == "one"
    both = ("aws-login", "static", "KEY", "-", "--session-token", "-")
    provider(escfs, *both, stdin="two\r\nthree\r\n")
    login = escfs.values(ENV)["aws"]["login"]
    assert (login["secretAccessKey"], login["sessionToken"]) == ("two", "three")
    for stdin in "two\n", "1\n2\n3\n":
        assert "a line for each" in provider(escfs, *both, stdin=stdin, status=1).stderr


@pytest.mark.parametrize(
    "line, status, complaint",
    [
        ("aws-login static KEY hunter2", 1, "provider update failed"),
        ("aws-login static KEY --hunter2 --create", 2, "put -- before"),
        ("aws-login static KEY hunter2 more --create", 2, "accepts 3 arg"),
        ("aws-login static KEY hunter2 --path= --create", 2, "--path needs a value"),
        ("aws-login static KEY hunter2 --path imports --create", 1, "provider update failed"),
        ("aws-login static KEY hunter2 --draft --create", 1, "drafts are not supported"),
        ("gcp-login static my-project hunter2 --create", 2, "project must be a number"),
        ("gcp-login static 010 hunter2 --create", 2, "project must be a number"),
        ("gcp-login oidc 42 --workload-pool-id p --create", 2, "--provider-id is required"),
        ("azure-login oidc t s c --subject-attribute pulumi.user.login --create", 1, CURRENT),
    ],
)
def test_a_refusal_leaves_nothing(escfs, line, status, complaint):
    done = provider(escfs, *line.split(), status=status)
    assert complaint in done.stderr and "hunter2" not in done.stderr
    assert (done.stdout, escfs.names()) == ("", [])


def test_a_diagnostic_quotes_no_secret(escfs):
    escfs.init(ENV, '{"values": {"a": 1}}')
    done = provider(escfs, "gcp-login", "static", "1", "hunter2", "--token-lifetime=x", status=1)
    assert "schema violation" in done.stderr and "hunter2" not in done.stderr


def test_help_and_completion_know_the_commands(escfs):
    assert len(re.findall(r"\n  env provider ", escfs("env", "provider", "--help").stdout)) == 6
    assert "--policy-arn" in escfs("env", "provider", "aws-login", "oidc", "--help").stdout

    def offered(*words):
        return [line.split("\t")[0] for line in escfs("__complete", *words).stdout.splitlines()[1:]]

    assert offered("env", "provider", "") == ["aws-login", "azure-login", "gcp-login"]
    assert offered("env", "provider", "aws-login", "oidc", "--subject-attribute", "c") == [CURRENT]
    assert offered("oidc", "p") == ["publish", "pem"]
