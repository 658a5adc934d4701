"""Compares with the results of the reference implementation, pulumi/esc v0.25.0.

Its own cases, `upstream/`, are not in this repository. They are run if they are found beside it.
"""

import json
from pathlib import Path

import pytest
from language_driver import ROOT, lines, read_json, run_in

CORPORA = {
    "extra/": Path(__file__).parent / "cases",
    "upstream/": ROOT.parent / "shared/conformance",
}
MODES = {"open": "expected.json", "check": "expected-check.json", "rotate": "expected-rotate.json"}


def collect():
    for prefix, corpus in CORPORA.items():
        if prefix == "upstream/" and not (corpus / prefix).is_dir():
            continue
        for case in json.loads((corpus / "index.json").read_text()):
            if not case["case"].startswith(prefix):
                continue
            directory = corpus / case["case"]
            for mode, name in MODES.items():
                if prefix == "upstream/" and mode == "check" and not (directory / name).exists():
                    name = MODES["open"]
                if (directory / name).exists():
                    yield pytest.param(case, directory / name, mode, id=f"{case['case']}:{mode}")


def compare_errors(case, actual, expected):
    ours, theirs = lines(actual["errors"]), lines(expected["errors"])
    theirs |= {("env.yaml", n) for n in case.get("differs", {}).get("extraErrorLines", [])}
    ours = {(file, 0) if (file, 0) in theirs else (file, line) for file, line in ours}
    if case["case"].startswith("extra/"):
        assert ours == theirs, actual["text"]
    else:
        assert ours and ours <= theirs, actual["text"]


def compare_values(case, actual, expected):
    skipped = case.get("differs", {}).get("skipValues", [])
    for result in actual, expected:
        for pointer in skipped:
            del result["values"][pointer.removeprefix("/")]
    assert actual["errors"] == [], actual["text"]
    assert actual["values"] == expected["values"]
    assert sorted(actual["secrets"]) == sorted(expected["secrets"])
    assert sorted(actual["unknowns"]) == sorted(expected.get("unknowns", []))
    assert lines(actual["warnings"]) == lines(expected["warnings"])


def rotations(result):
    return {
        each["path"]: (each["status"], each.get("state")) for each in result.get("rotations", [])
    }


@pytest.mark.parametrize("case, expectation, mode", list(collect()))
def test_case(case, expectation, mode):
    options = [
        f"--root={case['root']}",
        *(f"--path={path}" for path in case.get("rotatePaths", [])),
    ]
    if case.get("checkShowsSecrets"):
        options.append("--show-secrets")
    actual = read_json(run_in(expectation.parent, mode, *options))
    expected = read_json(expectation.read_bytes())

    if expected["errors"]:
        compare_errors(case, actual, expected)
    else:
        compare_values(case, actual, expected)
    assert rotations(actual) == rotations(expected)
