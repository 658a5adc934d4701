"""The part of a definition that `env get` shows is the one that gives the value."""

import pytest
from escfs_harness import ENV


@pytest.mark.parametrize(
    "text, path",
    [
        ("values: {a: {x$$y: meant}}\n", "a.x$y"),
        ("values: {a: {x$$y: other, x$$$$y: meant}}\n", "a.x$$y"),
        ("values: {x$$y: meant}\n", "x$$y"),
        ("Values: {a: meant}\n", "a"),
        ("values: {a: ignored}\nvalues: {a: meant}\n", "a"),
    ],
)
def test_a_path_leads_to_the_definition_of_its_value(escfs, text, path):
    escfs.init(ENV, text)
    assert escfs("env", "get", ENV, path, "--value", "string").stdout == "meant\n"
    assert escfs("env", "get", ENV, path, "--definition").stdout == "meant\n"
