"""These tests borrow from those of the mount, the providers, rotation and the consumers."""

import json
import sys
from pathlib import Path

import pytest
from escfs_harness import BUILD, tool

FOLDERS = "mount", "providers", "rotation", "consumers"
sys.path += [str(Path(__file__).parents[1] / folder) for folder in FOLDERS]
pytest.register_assert_rewrite("system_support")

from system_support import Installation, Machine  # noqa: E402


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    root = tmp_path_factory.mktemp("destdir")
    tool("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    return Installation(root, next(it["value"] for it in options if it["name"] == "prefix"))


@pytest.fixture
def machine(escfs, installation):
    return Machine(escfs, installation)
