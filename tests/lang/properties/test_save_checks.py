"""Text that would not mean what it seems to is refused, by whichever way it is saved."""

import base64
import itertools
import json
import zlib

import pytest
from api_server import Server
from cloud_mock import start_cloud
from escfs_harness import BASE, ENV, define, secret

V = "values:\n  "
MISTAKES = [
    (V + "v: 1.10", "will not read back as typed"),
    (V + "zip: [01234]", "will not read back as typed"),
    (V + "account: 012345678901", "will not read back as typed"),
    (V + "sha: 1234e56", "will not read back as typed"),
    ("value:\n  a: 1", 'did you mean "values"'),
    ("import: [lib/base]\nvalues: {a: 1}", 'did you mean "imports"'),
    ("values: {a: 1}\nenvironmentVariables: {A: b}", 'under "values"'),
    ("db: {host: h}", 'under "values"'),
    ("values: {a: 1}\nvalues: {b: 1}", "given again"),
    ("values: {a: 1}\n---\nvalues: {b: 1}", "first YAML document"),
    (V + "k: !secret canary", "YAML tag"),
    (V + "k: !!secret canary", "YAML tag"),
    (V + "k: !secret {a: canary}", "YAML tag"),
    (V + "k:\n    fn::secret: &canary x", "YAML anchor"),
    (V + "k:\n    fn::secret: top #canary", "ends this secret at the #"),
    (V + "k: {fn:secret: canary}", "two colons"),
    (V + "k: fn::secret:canary", "makes no secret"),
    (V + "k: -----BEGIN X-----\n    abc", "joins the lines"),
]
FINE = V + "a: 1.0\n  b: '01234'\n  c:\n    fn::secret: top # a comment\nnotes: x\n"


class Command:
    variables = None

    def __init__(self, escfs):
        self.escfs = escfs
        self.run("env", "init", ENV)

    def run(self, *arguments, **options):
        return self.escfs(*arguments, env=self.variables, **options)

    def save(self, text):
        """The message, or None if it was saved."""
        done = self.run("env", "edit", ENV, "-f", "-", stdin=text, status=None)
        return done.stderr if done.returncode else None


class Cloud(Command):
    def __init__(self, escfs):
        self.variables = start_cloud(escfs).variables
        super().__init__(escfs)


class Apply(Command):
    def save(self, text):
        path = self.escfs.write("envs/app/prod.yaml", text)
        done = self.run("apply", path.parents[1], "myorg", "--allow-plaintext", status=None)
        return done.stderr if done.returncode else None


class Mount(Command):
    def __init__(self, escfs):
        super().__init__(escfs)
        self.folder = escfs.mount() / ENV / ".esc"

    def save(self, text):
        try:
            (self.folder / "definition.yaml").write_text(text)
        except OSError:
            return (self.folder / "errors").read_text()
        return None


class Rest(Command):
    def __init__(self, escfs):
        super().__init__(escfs)
        self.server = Server(escfs)

    def save(self, text):
        answer = self.server.request("PATCH", f"/api/esc/environments/{ENV}", text.encode())
        return None if answer.status == 200 else answer.text.replace('\\"', '"')


class Rpc(Command):
    def __init__(self, escfs):
        super().__init__(escfs)
        self.variables = {"ESCFS_STORE": Server(escfs).socket_url}


WAYS = [Command, Apply, Mount, Rest, Rpc, Cloud]


@pytest.mark.parametrize("way", WAYS)
def test_mistakes_are_refused_with_their_cause(escfs, way):
    way = way(escfs)
    for text, cause in MISTAKES:
        message = way.save(text + "\n")
        assert message and cause in message and "canary" not in message, text
        assert "is ignored" not in message, text
    assert way.run("open", f"{ENV}@2", status=None).returncode != 0
    assert way.save(FINE) is None
    assert json.loads(way.run("open", ENV).stdout) == {"a": 1, "b": "01234", "c": "top"}


def secrets_of(run):
    tree = json.loads(run("open", ENV, "-f", "detailed").stdout)["value"]
    return {key for key, node in tree.items() if node.get("secret")}


# The mock of Pulumi Cloud has no fn::join.
@pytest.mark.parametrize("way", [way for way in WAYS if way is not Cloud])
def test_text_around_references_stays_secret(escfs, way):
    way = way(escfs)
    assert (
        way.save(define(host="db", url=secret("a"), password=secret("b"), site=secret("c"))) is None
    )
    new = {"url": "postgres://app:canary12@${host}/$$x", "password": "canary${host}"}
    assert way.save(define(host="db", site="https://${host}/", **new)) is None
    assert "canary" not in way.run("env", "get", ENV).stdout
    assert secrets_of(way.run) == {"url", "password"}
    assert json.loads(way.run("open", ENV).stdout)["url"] == "postgres://app:canary12@db/$x"


def test_apply_refuses_text_around_references_in_place_of_a_secret(escfs):
    escfs.init(ENV, define(x="a", password=secret("b")))
    path = escfs.write("envs/app/prod.yaml", define(x="a", password="canary${x}"))
    assert "--allow-plaintext" in escfs("apply", path.parents[1], "myorg", status=1).stderr


@pytest.mark.parametrize("way", WAYS)
def test_a_secret_that_was_inherited_or_referred_to_stays_one(escfs, way):
    way = way(escfs)
    way.run("env", "init", BASE, "-f", "-", stdin=define(motto=secret("a"), host="a"))
    imports = f"imports: [{BASE.split('/', 1)[1]}]\n"
    assert way.save(imports + "values:\n  copy: ${motto}\n  peer: ${host}\n") is None
    assert way.save(imports + "values: {motto: word, copy: word, host: b, peer: b}\n") is None
    assert secrets_of(way.run) == {"motto", "copy"}


def test_a_password_in_place_of_a_provider_s_output_is_a_secret(escfs):
    opened = {"fn::open::external": {"url": "https://localhost/", "request": {}}}
    escfs.init(
        ENV, define(pw=opened, out=opened, token="${out.response.a}", region="${out.response.b}")
    )
    escfs.edit(ENV, define(pw="hunter2", token="word", region="north"))
    assert secrets_of(escfs) == {"pw", "token"}


@pytest.mark.parametrize("order", ["lib/kept, lib/gone", "lib/gone, lib/kept"])
def test_the_save_that_repairs_a_definition_keeps_inherited_secrets(escfs, order):
    escfs.init("myorg/lib/kept", define(motto=secret("a")))
    escfs.init("myorg/lib/gone", define(pw=secret("a")))
    escfs.init(ENV, f"imports: [{order}]\n")
    escfs("env", "rm", "myorg/lib/gone", "-y")
    escfs.edit(ENV, "imports: [lib/kept]\nvalues: {motto: word, pw: word, host: db}\n")
    assert secrets_of(escfs) == {"motto", "pw"}


@pytest.mark.parametrize("way", WAYS)
def test_a_save_does_not_empty_a_secret(escfs, way):
    way = way(escfs)
    assert way.save(define(pw=secret("a"))) is None
    for blank in ('""', '{fn::secret: ""}', ""):
        assert "env set --secret --allow-empty" in way.save(f"{V}pw: {blank}\n")
    way.run("env", "set", ENV, "pw", "--secret", "--allow-empty", "")
    assert way.save(define(pw=secret(""), other=1)) is None


def test_a_failed_read_is_not_taken_for_damage(escfs):
    """Each read of the store fails in turn. The save then fails, or keeps the secret."""
    escfs.init(ENV, define(motto=secret("a"), filler="x" * 20000))
    path = escfs.write("new.yaml", define(motto="canary", filler="x" * 20000))
    trace = escfs.directory / "trace"
    for number in itertools.count(1):
        strace = ("strace", "-f", "-o", trace, "-P", escfs.store / "store.db", "-e", "pread64")
        strace += ("-e", f"inject=pread64:error=EIO:when={number}")
        env = {"ASAN_OPTIONS": "detect_leaks=0"}
        escfs("env", "edit", ENV, "-f", path, prefix=strace, env=env, status=None)
        assert secrets_of(escfs) == {"motto"}
        if "INJECTED" not in trace.read_text():
            break
    assert number > 3


def test_a_fraction_that_keeps_its_digits_is_a_number(escfs):
    assert "warning" in escfs.init(ENV, V + "lr: 0.00001\n  j: 1234567.5\n").stderr
    assert "exponent" in escfs("env", "set", ENV, "k", "--", "-0.00002").stderr
    assert escfs.values(ENV) == {"lr": 0.00001, "j": 1234567.5, "k": -0.00002}
    for number in ("0.000010", "00.00001", "0.12345678901234567890123"):
        assert "read back" in escfs.edit(ENV, f"{V}n: {number}\n", status=1).stderr


def test_both_ways_to_write_a_number_are_given(escfs):
    stderr = escfs.init(ENV, V + "zip: 01234\n", status=1).stderr
    assert '"01234" or 668' in stderr and "warning" not in stderr and escfs.names() == []
    assert escfs("eval", escfs.write("a.yaml", V + "zip: 01234\n")).stdout.split()[2] == "668"


def test_what_is_already_stored_can_be_edited_cloned_and_rolled_back(escfs):
    stored = "value: 1\n" + V + "zip: [01234]\n  k: !secret x\n"
    cloud = start_cloud(escfs)
    cloud.put(ENV, stored)
    escfs("env", "set", ENV, "a", "1", env=cloud.variables)
    escfs("env", "edit", ENV, "-f", "-", stdin=define(), env=cloud.variables)
    escfs("env", "version", "rollback", f"{ENV}@2", env=cloud.variables)
    escfs("migrate", cloud.url, "myorg", env={"PULUMI_ACCESS_TOKEN": cloud.token})

    escfs("env", "set", ENV, "a", "1")
    escfs.edit(ENV, stored.replace("[", "[1, "))
    assert "read back" in escfs.edit(ENV, stored + "  other: 01234\n", status=1).stderr
    escfs("env", "clone", ENV, "app/copy")
    escfs.edit(ENV, define())
    escfs("env", "version", "rollback", f"{ENV}@2")
    assert escfs.values(ENV) == {"zip": [668], "k": "x"}
    assert escfs.values("myorg/app/copy") == {"zip": [1, 668], "k": "x"}


def test_a_variable_that_would_be_dropped_is_named(escfs):
    variables = {"LIST": [1], "REF": "${db}", "JSON": {"fn::toJSON": "${db}"}}
    text = define(db={"a": 1}, environmentVariables=variables, files={"CONF": {"a": 1}})
    warnings = [line for line in escfs.init(ENV, text).stderr.splitlines() if "warning:" in line]
    assert [line.split('"')[1] for line in warnings] == ["LIST", "REF", "CONF"]
    assert escfs("env", "set", ENV, "environmentVariables.A", "1").stderr == ""
    assert "only a mapping" in escfs("env", "set", ENV, "files", "[A=1]").stderr


def test_surrogate_pairs_are_read(escfs):
    escfs.init(ENV, json.dumps({"values": {"🙂": "é🙂x", "s": {"fn::secret": "🔑"}, "n": 1}}))
    escfs("env", "set", ENV, "n", "2")
    assert escfs.values(ENV) == {"🙂": "é🙂x", "s": "🔑", "n": 2}
    pair = r"\ud83d\ude42"
    escfs.edit(ENV, f"{V}a: {pair}\n  b: '{pair}'\n  c: |-\n    {pair}\n  d: \"\\\\{pair}\"\n")
    assert escfs.values(ENV) == {"a": pair, "b": pair, "c": pair, "d": "\\🙂"}
    assert "invalid YAML" in escfs.edit(ENV, V + r'a: "\ud83d"', status=1).stderr


def test_ciphertext_from_elsewhere_points_to_migrate(escfs):
    envelope = b"escx\0\0\0\1" + bytes(40)
    text = base64.b64encode(envelope + zlib.crc32(envelope).to_bytes(4, "big")).decode()
    done = escfs.init(ENV, define(a={"fn::secret": {"ciphertext": text}}), status=1)
    assert "escfs migrate" in done.stderr
