"""Damage to the audit log hides no other record, and a repair lets the log verify again."""

import pytest
from escfs_harness import ENV, define
from test_cli_audit_log import ENTRIES, TAMPERING, tamper


@pytest.fixture
def logged(escfs):
    escfs.init(ENV, define(a=1))
    for _ in range(4):
        escfs.values(ENV)
    return escfs


def flip(escfs, index, offset):
    key, value = escfs.sql(f"SELECT key, value FROM item WHERE {ENTRIES} ORDER BY key")[index]
    flipped = value[:offset] + bytes([value[offset] ^ 1]) + value[offset + 1 :]
    escfs.sql("UPDATE item SET value = ? WHERE key = ?", flipped, key)


def assert_repairs(escfs):
    escfs("check", status=1)
    escfs("check", "--repair", status=None)
    escfs("check")
    escfs.values(ENV)
    escfs("audit", "verify")
    assert any("repair" in gap["detail"] for gap in escfs.events(event="gap"))


def test_a_record_that_cannot_be_read_is_shown_as_a_gap(logged):
    before = logged.events()
    flip(logged, -2, 64)
    after = logged.events()
    assert after.pop(-2)["event"] == "gap" and after == before[:-2] + before[-1:]


@pytest.mark.parametrize("index", [0, -2, -1])
@pytest.mark.parametrize("offset", [3, 80], ids=["signature", "text"])
def test_a_flipped_bit_costs_one_record(logged, index, offset):
    kept = logged.events()
    del kept[index]
    flip(logged, index, offset)
    assert_repairs(logged)
    assert logged.events()[: len(kept)] == kept
    logged.write("config/config.yaml", "audit_retention: 1ns\n")
    assert logged.events() == []


@pytest.mark.parametrize("goes_on", [False, True])
@pytest.mark.parametrize("how", TAMPERING)
def test_any_tampering_can_be_repaired_and_later_tampering_still_shows(logged, how, goes_on):
    tamper(logged, how)
    if goes_on:
        logged.values(ENV)
    assert_repairs(logged)
    tamper(logged, "tail cut")
    assert "tampered" in logged.fails("audit", "verify")
