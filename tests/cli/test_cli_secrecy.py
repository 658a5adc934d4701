"""What env set and env import take for a secret, and how a secret is given."""

import base64
import json

import pytest
from edit_support import definition, has_revision, is_secret
from escfs_harness import ALICE, BASE, ENV, define, secret

# Built from parts, so that no scanner takes this file for a leak.
VENDOR_TOKEN = "sk_" + "live_" + "abc123def456"
PRIVATE_KEY = "-----BEGIN " + "PRIVATE KEY-----\nMC4CAQAw\n-----END PRIVATE KEY-----\n"
CERTIFICATE = "-----BEGIN CERTIFICATE-----\nMIIBkTCB+wIJAKHHIgX7aQ3qMA0G\nCSqGSIb3\n-----END\n"

SECRET = {
    "db.password": "Summer2024!",
    "api_key": "abc",
    "secrets.stripe": "word",
    "secrets.region": "north",
    "URL": "postgres://app:PW@db/x",
    "cache": "redis://:p/w@cache:6379",
    "mysql": "app:pw@tcp(db:3306)/x",
    "PGPASSWORD": "Pa$$w0rd #1",
    "db_pass": "!abc",
    "clientSecret": "*abc",
    "APP_KEY": "word",
    "STRIPE_KEY": "abc123def",
    "SECRET_KEY_BASE": "0123",
    "pin": "1234",
    "pw": "{abc}",
    "SECRET_ID": "9f86d081-884c-7d65-9a2f-eaa0c55ad015",
    "PASSWORD_BACKEND": "Summer2024",
    "stripe": VENDOR_TOKEN,
    "hook": "https://example.com/T0/4eC39HqLyjWDarjtT1zdp7dc",
    "slashed": "postgres://app:/Xk3pq@db/x",
    "SMTPPASS": "letmein",
    "MYSQLPASS": "12345678",
    "REDIS_AUTH": "sunshine",
    "command": "mysql --password hunter2",
    "oracle": "jdbc:oracle:thin:scott/tiger@db:1521:x",
    "a.password": "[abc]",
    "b.password": "abc: def",
    "odbc": "Server=db;Uid=app;Pwd=word",
}
PLAIN = {
    "sortKey": "name",
    "tokenTTL": "30",
    "max_tokens": "100",
    "passwordPolicy.minLength": "12",
    "secretName": "db-creds",
    "keyboard": "us",
    "bypass": "cache",
    "compass": "north",
    "SMTP_AUTH": "true",
    "DEBUG": "true",
    "MODE": "local",
    "region": "us-east-1",
    "title": "My App",
    "host": "db.c9akciq32.rds.example.com",
    "peer": "10.0.0.1:6379",
}
UNCERTAIN = {
    "site": "https://example.com:8080/@me",
    "TOKEN_URL": "https://example.com/oauth2/token",
    "PASSWORD_FILE": "/run/secrets/db",
    "commit": "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
    "note": "hunter2",
}


def env_set(escfs, *arguments, **options):
    return escfs("env", "set", ENV, *arguments, **options)


def load(escfs, text, *flags, **options):
    return escfs("env", "import", ENV, "-", *flags, stdin=text, **options)


def secret_paths(escfs):
    def walk(node, path):
        if node.get("secret"):
            yield path
        elif isinstance(node.get("value"), (dict, list)):
            inner = node["value"]
            for key, child in inner.items() if isinstance(inner, dict) else enumerate(inner):
                yield from walk(child, f"{path}.{key}" if path else key)

    return set(walk(escfs.values(ENV, "-f", "detailed"), ""))


def nested(flat):
    data = {}
    for path, value in flat.items():
        *outer, key = path.split(".")
        (data.setdefault(outer[0], {}) if outer else data)[key] = value
    return data


def test_set_stores_what_looks_like_a_secret_as_one_and_says_so(escfs):
    escfs("env", "init", ENV)
    for path, value in SECRET.items():
        done = env_set(escfs, path, value)
        assert f'"{path}" looks like a secret' in done.stderr and done.stdout == ""
    assert escfs.values(ENV) == nested(SECRET) and secret_paths(escfs) == set(SECRET)
    assert b"Summer2024" not in escfs.stored_bytes()
    assert env_set(escfs, "other.password", "Summer2024!", "--plaintext").stderr == ""
    assert not is_secret(escfs, "other.password")


def test_set_spares_what_only_resembles_a_secret(escfs):
    escfs.init(ENV, define(x=1))
    pairs = {**PLAIN, **UNCERTAIN, "token": "${x}", "dsn": "pg://app:${x}@db", "pwd": "null"}
    assert env_set(escfs, *(word for pair in pairs.items() for word in pair)).stderr == ""
    assert secret_paths(escfs) == set() and escfs.values(ENV, "tokenTTL") == 30


def test_import_decides_as_set_does_and_hides_what_is_uncertain(escfs):
    done = load(escfs, json.dumps(nested({**SECRET, **PLAIN, **UNCERTAIN})))
    assert secret_paths(escfs) == {*SECRET, *UNCERTAIN}
    listed = dict(line.split(": ") for line in done.stderr.splitlines()[-2:])
    assert set(listed["Secret"].split(", ")) == {*SECRET, *UNCERTAIN}
    assert set(listed["Plain"].split(", ")) == set(PLAIN)


def test_set_finds_secrets_inside_a_value(escfs):
    escfs.init(ENV, define(port=5))
    env_set(escfs, "db", "{host: h, password: word, pin: 12, tokens: [a]}")
    env_set(escfs, "url", "pg://app:canary@db:${port}/x")
    assert escfs.values(ENV, "db") == {"host": "h", "password": "word", "pin": 12, "tokens": ["a"]}
    assert escfs.values(ENV, "url") == "pg://app:canary@db:5/x"
    assert secret_paths(escfs) == {"db.password", "db.pin", "db.tokens.0", "url"}
    assert b"canary" not in definition(escfs)


def test_setting_a_secret_twice_gives_the_same_value(escfs):
    escfs("env", "init", ENV)
    for path, typed, value in [("a.password", '"007"', "007"), ("b.password", "a$$b", "a$$b")] * 2:
        env_set(escfs, path, typed)
        assert escfs.values(ENV, path) == value and is_secret(escfs, path)


@pytest.mark.parametrize(
    "words",
    [
        "a --secret correct horse battery",
        "old correct horse battery",
        "inherited correct horse battery",
        "password correct horse battery",
        "host h old correct horse battery",
    ],
)
def test_a_secret_takes_one_path_and_one_value(escfs, words):
    escfs.init(BASE, define(inherited=secret("x")))
    escfs.init(ENV, define("lib/base", old=secret("x")))
    done = env_set(escfs, *words.split(), status=None)
    assert done.returncode and "--secret-file" in done.stderr and "horse" not in done.stderr
    assert not has_revision(escfs, 3)


def test_several_secrets_land_in_one_revision(escfs):
    escfs("env", "init", ENV)
    escfs.write("x=y", "correct horse\n")
    flags = ["--secret-file", 'a["k=v"]=x=y', "--secret-file", "b=-"]
    env_set(escfs, "host", "h", *flags, stdin="$$")
    assert escfs.values(ENV) == {"host": "h", "a": {"k=v": "correct horse\n"}, "b": "$$"}
    assert secret_paths(escfs) == {"a.k=v", "b"} and not has_revision(escfs, 3)
    for pairs, status in [(["c=x=y", "d=canary"], 1), (["c=-", "d=-"], 2), (["c"], 2)]:
        flags = [f"--secret-file={pair}" for pair in pairs]
        assert "canary" not in escfs.fails("env", "set", ENV, *flags, stdin="x", status=status)
    assert not has_revision(escfs, 3)


@pytest.mark.parametrize(
    "arguments, stdin",
    [
        (["set", ENV, "a", "--secret", "-f", "-"], ""),
        (["set", ENV, "a", "--secret", "-f", "-"], "\n"),
        (["set", ENV, "a", "--secret", ""], ""),
        (["set", ENV, "a", ""], ""),
        (["set", ENV, "a", "-f", "-"], ""),
        (["set", ENV, "password", ""], ""),
        (["set", ENV, "--secret-file", "a=/dev/null"], ""),
        (["import", ENV, "-"], "a: ''"),
        (["encrypt", ENV, "-f", "-"], ""),
    ],
)
def test_an_empty_secret_needs_a_flag(escfs, arguments, stdin):
    escfs.init(ENV, define(a=secret("live")))
    assert "--allow-empty" in escfs.fails("env", *arguments, stdin=stdin)
    assert not has_revision(escfs, 3)
    escfs("env", *arguments, "--allow-empty", stdin=stdin)
    assert has_revision(escfs, 3) == (arguments[0] != "encrypt")


def test_a_path_spelt_as_in_the_mount_is_refused(escfs):
    escfs.init(ENV, define(db={"password": secret("old"), "hosts": ["a"]}))
    for arguments, meant in [
        (["set", ENV, "db/password", "new"], "db.password"),
        (["set", ENV, "/db/hosts/0", "new"], "db.hosts[0]"),
        (["set", ENV, "--secret-file", "db/password=-"], "db.password"),
        (["rm", ENV, "db/password"], "db.password"),
        (["import", ENV, "-", "--path", "db/more"], "db.more"),
    ]:
        assert f"write {meant} " in escfs.fails("env", *arguments, stdin="A=1")
    assert not has_revision(escfs, 3)
    env_set(escfs, '["db/host"]', "h")
    assert escfs.values(ENV)["db/host"] == "h"
    escfs("env", "rm", ENV, "db/host")
    assert list(escfs.values(ENV)) == ["db"]


def test_set_keeps_a_number_that_yaml_would_change_as_a_string(escfs):
    escfs("env", "init", ENV)
    texts = ["1.10", "01234", "012345678901", "1234e56", "0x1F", "1.0"]
    pairs = [word for i, text in enumerate(texts) for word in (f"a[{i}]", text)]
    assert "as a string" in env_set(escfs, *pairs, "b", "{zip: 007, n: 7}").stderr
    assert escfs.values(ENV) == {"a": texts, "b": {"zip": "007", "n": 7}}


@pytest.mark.parametrize(
    "content, is_hidden",
    [
        (b'{"kind":"robot"}', False),
        (b"hello\n", False),
        (b"a$$b ${x} $ # c\r\n", False),
        (b"\xef\xbb\xbf007", False),
        (CERTIFICATE.encode(), False),
        (PRIVATE_KEY.encode(), True),
        (b'{"user": "a", "password": "b"}', True),
        (bytes(range(256)), True),
    ],
)
def test_a_file_is_stored_byte_for_byte(escfs, content, is_hidden):
    escfs.init(ENV, define(a="", encoded={"fn::toBase64": "${a}"}))
    for flags in [[], ["--plaintext"]]:
        env_set(escfs, "a", "-f", escfs.write("file", content), *flags)
        assert base64.b64decode(escfs.values(ENV, "encoded")) == content
        assert is_secret(escfs, "encoded") == (is_hidden and not flags)


def test_a_file_is_parsed_on_request(escfs):
    escfs("env", "init", ENV)
    env_set(escfs, "a", "-f", "-", "--yaml", stdin='{"kind":"robot"}')
    assert escfs.values(ENV, "a") == {"kind": "robot"}
    for _ in range(2):
        env_set(escfs, "password", "-f", "-", "--yaml", stdin="word\n")
        assert escfs.values(ENV, "password") == "word" and is_secret(escfs, "password")
    for text in ["", '```\n{"password": "b"}\n```']:
        assert "YAML" in escfs.fails("env", "set", ENV, "a", "-f", "-", "--yaml", stdin=text)


def test_plain_words_of_an_import_are_not_masked(escfs):
    load(escfs, "DEBUG=true\nMODE=local\nDRIVER=log\nDB_PASSWORD=canary\n")
    line = '{"login":true,"host":"localhost"}'
    assert escfs("run", ENV, "--", "echo", line, "canary").stdout == line + " [secret]\n"


def test_globs_decide_otherwise(escfs):
    text = "db: {host: h, port: 1, url: 'pg://x/y'}\nsite_url: http://a/b\nmode: x\n"
    flags = ["--secret-keys=db.[hp]*", "--plain-keys=*url", "--plain-keys=host", "--secret-keys=no"]
    assert 'no key matches "no"' in load(escfs, text, *flags).stderr
    assert secret_paths(escfs) == {"db.host", "db.port"} and escfs.values(ENV, "db.port") == 1


def test_a_plaintext_import_warns_of_what_looks_secret(escfs):
    stderr = load(escfs, "MODE=a\nTOKEN=canary\n", "--plaintext").stderr
    assert "leaves them in clear: TOKEN\n" in stderr and "canary" not in stderr
    assert secret_paths(escfs) == set()


def test_a_plain_word_over_a_secret_stays_secret(escfs):
    escfs.init(BASE, define(a=secret("x"), b=secret("x"), n=secret("x")))
    escfs.init(ENV, define("lib/base", own=secret("x")))
    load(escfs, "a: word\nown: word\nn: 1\nnew: word\n")
    env_set(escfs, "b", "word")
    assert secret_paths(escfs) == {"a", "b", "n", "own"}


def test_secrets_go_to_another_users_environment_only_with_a_flag(escfs):
    escfs.init(ENV, define(a=1))
    escfs("env", "access", ENV, "--owner", str(ALICE))
    for arguments, stdin in [
        (["set", ENV, "b", "--secret"], "x"),
        (["set", ENV, "password", "x"], ""),
        (["import", ENV, "-"], "TOKEN=x"),
        (["edit", ENV, "-f", "-"], define(c=secret("x"))),
    ]:
        assert "--allow-foreign-owner" in escfs.fails("env", *arguments, stdin=stdin)
        escfs("env", *arguments, "--allow-foreign-owner", stdin=stdin)
    assert escfs.values(ENV) == {"c": "x"}


def test_a_value_is_named_by_its_neighbour(escfs):
    pairs = "[{name: DB_PASSWORD, value: canary}, {name: MODE, value: local}]"
    escfs("env", "import", ENV, escfs.write("a.yaml", f"a: {pairs}\n"))
    escfs("env", "set", ENV, "b", pairs)
    escfs("env", "set", ENV, "c", "{name: API_TOKEN}")
    escfs("env", "set", ENV, "c.value", "canary")
    assert b"canary" not in definition(escfs) and definition(escfs).count(b"local") == 2


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.env", "DB_URL=postgres://${U}:${PP}@db/x\nPP=${Q}\nQ=canary\nU=local\n"),
        ("a.yaml", "h: &p canary\npassword: *p\nu: local\n"),
        ("a.yaml", "password: &p canary\nh: *p\nu: local\n"),
    ],
)
def test_import_follows_a_secret_to_its_other_names(escfs, name, text):
    escfs("env", "import", ENV, escfs.write(name, text))
    assert b"canary" not in definition(escfs) and b"local" in definition(escfs)


def test_collections_of_secrets_stay_collections(escfs):
    escfs.init(ENV, define())
    escfs("env", "set", ENV, "credentials", "{user: a, password: b}")
    escfs("env", "set", ENV, "api_keys", "[a, b]")
    escfs("env", "set", ENV, "password", "fn::secret: c")
    expected = {"credentials": {"user": "a", "password": "b"}, "api_keys": ["a", "b"]}
    assert escfs.values(ENV) == {**expected, "password": "c"}


@pytest.mark.parametrize("password", ["canary${z}9", "canary${z"])
def test_a_password_that_looks_like_a_reference_is_not_echoed(escfs, password):
    escfs.init(ENV, define())
    stderr = escfs("env", "set", ENV, "password", password, status=1).stderr
    assert "--secret" in stderr and "canary" not in stderr


def test_a_path_does_not_repeat_values(escfs):
    escfs.init(ENV, define())
    assert 'write "db.user"' in escfs("env", "set", ENV, "values.db.user", "x", status=1).stderr
    escfs("env", "set", ENV, '["values"].a', "x")
    escfs("env", "set", ENV, "values.b", "y")
    assert escfs.values(ENV) == {"values": {"a": "x", "b": "y"}}
