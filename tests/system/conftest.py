import json

import pytest
from escfs_harness import BUILD, tool


from system_support import Installation, Machine


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    root = tmp_path_factory.mktemp("destdir")
    tool("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    return Installation(root, next(it["value"] for it in options if it["name"] == "prefix"))


@pytest.fixture
def machine(escfs, installation):
    return Machine(escfs, installation)
