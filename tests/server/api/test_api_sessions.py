"""Whose a session is, and how long it can be read."""

import re

import pytest
from rest_support import LIB, ORG, PROD, values

from escfs_harness import ALICE, BASE, BOB, ENV, TEAM, define, eventually, secret

# A server on etcd hears of the command's changes a moment after they are made.
pytestmark = pytest.mark.embedded

UNSAVED = ORG + "/yaml"


@pytest.fixture(params=["shared", "personal"])
def alice(request, rest):
    """She may open app/prod, whose result is everyone's or only hers, and not its import."""
    more = {"who": "${context.pulumi.user.login}"} if request.param == "personal" else {}
    rest.create(LIB, define(a=1))
    rest.create(PROD, define("lib/base", **more))
    rest.share(PROD, f"u:{ALICE}:rx")
    return rest.as_user(ALICE)


def has_ended(client, session):
    return client("GET", session, status=...).status == 404


def test_it_is_its_openers_and_its_environments(rest, alice):
    rest.share(PROD, f"u:{BOB}:rx")
    session = alice.open(PROD)
    assert len(session.split("/")[-1]) == 32 and session != alice.open(PROD)
    assert has_ended(rest, session) and has_ended(rest.as_user(BOB), session)
    assert has_ended(alice, session.replace(PROD, LIB))
    assert has_ended(alice, session.replace(PROD, UNSAVED))
    assert values(rest.as_user(ALICE).get(session))["a"] == 1


def test_it_keeps_what_it_opened_and_the_next_sees_a_save(rest, alice, escfs):
    session = alice.open(PROD)
    escfs.edit(BASE, define(a=2))
    assert alice.values(PROD)["a"] == 2
    rest("PATCH", PROD, define(a=3))
    assert (values(alice.get(session))["a"], alice.values(PROD)["a"]) == (1, 3)


def test_a_revocation_holds_for_the_next_read(rest, alice, escfs):
    session = alice.open(PROD)
    for path, closed, opened in ((PROD, "r", "rx"), (ORG + "/app", "-", "x")):
        rest.share(path, f"u:{ALICE}:{closed}")
        alice("GET", session, status=403)
        rest.share(path, f"u:{ALICE}:{opened}")
        alice.get(session)
    escfs("env", "access", "revoke", BASE, ENV)
    assert "lib/base" not in alice.refusal("GET", session, status=403)
    rest.server.stop()
    assert sum(it["count"] for it in escfs.events(BASE, event="read", outcome="denied")) == 3


@pytest.mark.parametrize("path", [PROD, LIB], ids=["itself", "import"])
def test_it_ends_with_a_revision_or_an_environment(rest, alice, path):
    session = alice.open(PROD)
    rest("PATCH", path, rest("GET", path).text)
    rest("POST", path + "/versions/2/retract")
    assert has_ended(alice, session)

    session = rest.open(PROD)
    rest("DELETE", path)
    rest.create(path, define(a=1), define(a=1))
    assert has_ended(rest, session)


def test_an_unsaved_one_is_checked_against_the_readers_token(rest):
    rest.create(LIB, define(a=1))
    rest.share(LIB, f"g:{TEAM}:rx")
    alice = rest.as_user(ALICE, TEAM)
    session = alice.open(UNSAVED, body=define("lib/base"))
    rest.as_user(ALICE)("GET", session, status=403)
    assert values(alice.get(session)) == {"a": 1}
    rest.share(LIB, f"g:{TEAM}:r")
    alice("GET", session, status=403)


def test_no_one_is_given_anothers_context(rest):
    rest.create(LIB, define(all="${context}"))
    rest.create(PROD, define("lib/base"))
    rest.share(PROD, "o::rx")
    for uid, query, duration in ((ALICE, "", "1h0m0s"), (BOB, "?duration=1000h", "24h0m0s")):
        context = rest.as_user(uid).values(PROD, query)["all"]["pulumi"]
        assert (context["user"]["login"], context["openDuration"]) == (str(uid), duration)


def test_it_ends_with_its_duration(rest):
    rest.create(PROD)
    lasting, brief = rest.open(PROD), rest.open(PROD, "?duration=50ms")
    eventually(lambda: has_ended(rest, brief))
    assert not has_ended(rest, lasting)


def test_it_ends_with_a_credential(rest, plugin):
    plugin("""echo '{"value": {"key": "x"}, "ttl": 2}'""")
    rest.create(PROD, define(login={"fn::open::plug": {}}))
    session = rest.open(PROD, "?duration=1h")
    eventually(lambda: has_ended(rest, session))


def test_opening_without_end_drops_only_ones_own_oldest(rest):
    rest.create(PROD)
    rest.share(PROD, f"u:{ALICE}:rx")
    alice = rest.as_user(ALICE)
    hers, first, second = alice.open(PROD), rest.open(PROD), rest.open(PROD)
    connection = rest.server.connect()
    for _ in range(4095):
        assert rest.server.request("POST", PROD + "/open", connection=connection).status == 200
    connection.close()
    assert has_ended(rest, first)
    assert not has_ended(rest, second) and not has_ended(alice, hers)


def test_a_warm_static_environment_is_not_read_from_etcd(escfs, etcd, request):
    def reads():
        member = etcd.members[0]
        with member.opener.open(member.url + "/metrics") as reply:
            return float(re.search(rb"^etcd_mvcc_range_total (.+)", reply.read(), re.MULTILINE)[1])

    escfs.store = etcd.new_store()
    rest = request.getfixturevalue("rest")
    rest.create(LIB, define(a=secret("x")))
    rest.create(PROD, define("lib/base", name="${context.currentEnvironment.name}"))
    before, pairs = reads(), 200
    for _ in range(pairs):
        assert rest.values(PROD) == {"a": "x", "name": "app/prod"}
    # The first open reads a little, and so does each write of the audit log.
    assert 0 < reads() - before < pairs
