"""The tests in ALSO_SERVED run again through `escfs serve`: on its socket, and with tokens.

With ESCFS_VIA=socket or ESCFS_VIA=port, all the tests here run that way instead, but for those in
NEVER_SERVED. Both lists hold patterns for FILE::TEST.
"""

import fnmatch
import os

import pytest
from served import Served

ALSO_SERVED = (
    "*_access.py::test_a_change_warns_of_the_importers_that_it_breaks",
    "*_access.py::test_only_the_admin_changes_access_or_sees_grants",
    "*_access.py::test_regrant_takes_over_the_void_grants",
    "*_access.py::test_revoking",
    "*_audit_log.py::test_who_read_this_last_week_includes_importers",
    "*_foreign_variables.py::test_no_command_hands_one_on",
    "*_run_inputs.py::test_watch_follows_each_of_several",
)

NEVER_SERVED = (
    # The server makes the store, and it is root's.
    "*makes_no_store*",
    "*::test_a_filter_that_makes_no_sense_is_refused",
    "*::test_by_user",
    "*::test_each_command_has_help",
    "*::test_verify_does_not_vouch_for_a_store_that_is_not_there",
    "*::test_what_is_missing_at_the_start_is_an_error",
    "*::test_what_is_not_supported_says_so",
    # The settings are the server's, which reads them once.
    "*_settings.py::*",
    "*::test_a_bad_retention",
    "*::test_expiry_*",
    # So are the leases, and a client sees an environment's providers as one.
    "*::test_*_while_a_provider_hangs",
    "*::test_watch_rests_between_calls_with_no_ttl_and_outlasts_an_outage",
    "*::test_what_a_provider_refuses_goes_in_spite_of_stale",
    "*::test_with_stale_a_save_goes_through_an_outage",
    # To follow a server, a client opens revisions by number, and checks them first.
    "*_export.py::test_it_is_audited_and_needs_access",
    "*::test_watch_follows_saves_imports_and_tags_and_outlasts_a_broken_one",
    # A client sees what is inherited only in a revision that opens, and else wants a flag.
    "*::test_an_inherited_secret_stays_secret_when_the_save_renews_the_grant",
    # To a client that follows it, a closed environment does not exist.
    "*::test_watch_obeys_a_revocation_and_its_end",
)


@pytest.fixture
def way():
    return None


@pytest.fixture
def escfs(escfs, way):
    if way:
        Served(escfs, way)
    return escfs


def is_among(test, patterns):
    return any(fnmatch.fnmatch(f"{test.path.name}::{test.name}", each) for each in patterns)


def pytest_generate_tests(metafunc):
    chosen, test = os.environ.get("ESCFS_VIA"), metafunc.definition
    if "way" not in metafunc.fixturenames:
        return
    if chosen and not is_among(test, NEVER_SERVED):
        metafunc.parametrize("way", [chosen])
    elif is_among(test, ALSO_SERVED):
        # How a client reaches a server has nothing to do with the engine behind it.
        once = pytest.mark.embedded
        ways = [pytest.param(way, marks=once) for way in ("socket", "port")]
        metafunc.parametrize("way", [pytest.param(None, id="direct"), *ways])
