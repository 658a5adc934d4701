"""Runs each fuzz target on its seeds and on every input that once broke it. It needs no clang."""

import os
from pathlib import Path

import pytest
from escfs_harness import BUILD, check_sanitizers, tool

FUZZ = BUILD / "tests" / "fuzz" / "fuzz"
INPUTS = Path(__file__).resolve().parent / "inputs"
TARGETS = sorted(folder.name for folder in INPUTS.iterdir())


def test_every_target_has_inputs():
    assert sorted(tool(FUZZ).stdout.split()) == TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_inputs(target, tmp_path):
    files = sorted((INPUTS / target).iterdir())
    variables = {**os.environ, "ESCFS_FUZZ_TARGET": target, "TMPDIR": tmp_path}
    done = tool(FUZZ, *files, env=variables)
    check_sanitizers(done.stderr)
    assert done.stderr.count("Running: ") == len(files)
