"""One tour of the commands, which uses every operation: as it is, and with its messages spoilt."""

import random
import re
import shlex
import urllib.request
from pathlib import Path

import pytest
from escfs_harness import ALICE, BASE, ENV, TEAM, Sandbox, define, eventually, secret
from rpc_support import PREFIX, Relay, ask, encode, impostor, post, through
from rotation_support import rotator

FILES = {
    "base.yaml": define(n=1.5, flags=[True, None, {}], key=secret("hunter2"), empty=""),
    "env.yaml": define("lib/base", url="db://${key}", pw=rotator("password")),
    "broken.yaml": "values:\n  a: ${nowhere}\n",
    "late.yaml": define(a={"fn::open::aws-login": {"static": {}}}),
    "git/app/new.yaml": define("lib/base", a=1),
}

TOUR = f"""
env init {BASE} -f base.yaml
env init {BASE}
env init {ENV} -f env.yaml
env edit {ENV} -f broken.yaml
env edit {ENV} -f late.yaml
env ls
env get {ENV} pw
env get {BASE} --definition --show-secrets
open {BASE} --format detailed
open {ENV} flags[0] --lifetime 1h
open {ENV}@nope
env set {BASE} --secret other s3cret
env rm {BASE} empty
env encrypt {BASE}
env rotate {ENV} pw
env rotate {BASE}
env version tag {BASE}@stable @2
env version rollback {BASE}@stable
env version retract {BASE}@3 --reason leaked --replace-with @4
env version history {BASE}
env version tag rm {BASE}@stable
env referrer list {BASE}
env tag {ENV} team payments
env settings set {ENV} history-readable true
env settings set {ENV} deletion-protected true
env rm {ENV} --yes
env clone {BASE} copy --preserve-history
env rm myorg/lib/copy --yes
env flush {ENV}
apply git myorg --tag stable
env schedule new {ENV} --cron "0 3 1 1 *"
env schedule list {ENV} --output json
env access myorg/lib/ -m d:u:{ALICE}:rx,g:daemon:r --group {TEAM} --output json
env access grants {BASE} --output json
env access regrant {BASE} {ENV}
env access revoke {BASE} {ENV}
open {ENV}
token new ci --user {ALICE} --group {TEAM} --expires 1h
token rm ci --user {ALICE}
token rm ci
audit --event create,tag,retract,access,revoke,rotate,delete
oidc ls
oidc rotate
""".strip().splitlines()

# Times, random names and ciphertext, and who it was that asked.
VARYING = re.compile(
    r"\d{4}-\d\d-\d\d[T ][\d:.]+|ZXNjeA[\w+/=]+|[\da-f]{8}-[\da-f-]{27}|^\S{40,}$"
    r'| pid=\d+ exe=("[^"]*"|\S+)',
    re.MULTILINE,
)

ODD = [
    None,
    True,
    1.5,
    str(2**63),
    0,
    1,
    -1,
    2**31,
    2**63,
    2**64 - 1,
    "",
    "\0",
    "\udcff",
    "myorg",
    "x" * 300,
    [],
    [0],
    [{}],
    {},
]


def furnish(escfs):
    for name, text in FILES.items():
        escfs.write(name, text)


def step(escfs, line, **options):
    done = escfs(*shlex.split(line), stdin="text", status=None, **options)
    return line, done.returncode, VARYING.sub("?", done.stdout), done.stderr


@pytest.fixture
def relay(escfs, api, serve):
    furnish(escfs)
    return Relay(serve, api)


def spoilings(value):
    """The value with each part in turn left out, or replaced by `...`, which stands for any."""
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    for key, part in parts:
        for other in (None, ..., *(spoilings(part) if isinstance(part, (dict, list)) else ())):
            copy = value.copy()
            copy[key] = other
            if other is None:
                del copy[key]
            yield copy


def filled(value, odd):
    if isinstance(value, dict):
        return {key: filled(part, odd) for key, part in value.items()}
    if isinstance(value, list):
        return [filled(part, odd) for part in value]
    return odd if value is ... else value


def test_a_server_gives_what_a_directory_gives_for_every_operation(escfs, relay, binary):
    direct = Sandbox(binary)
    escfs.cleanup.enter_context(direct.cleanup)
    furnish(direct)
    direct("env", "init", ENV, "-f", "-", stdin="values: [", status=1)  # makes the store
    statuses = []
    for line in TOUR:
        expected = step(direct, line)
        assert step(escfs, line, **relay.options) == expected
        statuses.append(expected[1])
    assert (statuses.count(0), statuses.count(1)) == (len(TOUR) - 9, 9)

    for line in ("token ls", "audit verify", "oidc pem"):
        assert escfs(*line.split(), **relay.options).stdout == escfs(*line.split()).stdout != ""
    mount = escfs.mount(**relay.options)
    (mount / "myorg/app/blank").mkdir()
    (mount / "myorg/app/blank").rmdir()
    assert (mount / BASE / "key").read_text() == "hunter2"
    escfs("env", "set", BASE, "key", "changed", "--plaintext")
    eventually(lambda: (mount / BASE / "key").read_text() == "changed")

    # No command pauses a schedule.
    (schedule,) = {reply["id"] for name, _, reply in relay.heard if name == "change-schedule"}
    pause = encode({"name": ENV, "id": schedule, "pause": True})
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        relay.server.url + PREFIX + "pause-schedule", pause
    ).close()
    assert ("pause-schedule", {"outcome": "ok"}) in [
        (name, reply) for name, _, reply in relay.heard
    ]

    table = (Path(__file__).parents[3] / "core/service/ops.c").read_text()
    operations = {name.replace("_", "-") for name in re.findall(r"&esc_(\w+)_op,", table)}
    assert {operation for operation, *_ in relay.heard} == operations


def test_a_server_survives_spoilt_requests(escfs, api, relay):
    for line in TOUR:
        step(escfs, line, **relay.options)
    rng, statuses = random.Random(1), set()
    for operation, request in {heard[0]: heard[1] for heard in relay.heard}.items():
        for spoilt in spoilings(request):
            for odd in rng.sample(ODD, 3):
                statuses.add(post(api, operation, filled(spoilt, odd)).status)
    assert statuses == {200, 400}
    assert ask(api, "verify-audit")["verified"] > len(TOUR)


def test_a_client_survives_spoilt_replies(escfs, relay, serve):
    rng, replies = random.Random(2), {}
    operations = set()
    scripts = []
    for line in TOUR:
        relay.heard.clear()
        step(escfs, line, **relay.options)
        scripts.append((line, {name.replace("-", "_"): reply for name, _, reply in relay.heard}))
        operations.update(scripts[-1][1])

    def replay(name):
        return lambda request: replies.get(name, {"outcome": "EIO", "message": "unscripted"})

    server = impostor(serve, **{name: replay(name) for name in operations})
    statuses = set()
    for line, script in scripts:
        name = max(script, key=lambda name: len(str(script[name])))
        spoilt = list(spoilings(script[name]))
        for each in rng.sample(spoilt, len(spoilt) // 25 + (len(spoilt) > 4)):
            replies.clear()
            replies.update(script, **{name: filled(each, rng.choice(ODD))})
            statuses.add(step(escfs, line, **through(server))[1])
    assert statuses == {0, 1}
