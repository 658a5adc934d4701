"""The part of a definition that `env get` shows is the one that gives the value."""

import pytest
from cloud_mock import start_cloud
from escfs_harness import ENV


@pytest.mark.parametrize(
    "text, path",
    [
        ("values: {a: {x$$y: meant}}\n", "a.x$y"),
        ("values: {a: {x$$y: other, x$$$$y: meant}}\n", "a.x$$y"),
        ("values: {x$$y: meant}\n", "x$$y"),
        ("Values: {a: meant}\n", "a"),
    ],
)
def test_a_path_leads_to_the_definition_of_its_value(escfs, text, path):
    escfs.init(ENV, text)
    assert escfs("env", "get", ENV, path, "--value", "string").stdout == "meant\n"
    assert escfs("env", "get", ENV, path, "--definition").stdout == "meant\n"


def test_of_repeated_sections_the_last_is_shown(escfs):
    """A save refuses to add one, so it comes from another service."""
    cloud = start_cloud(escfs)
    cloud.put(ENV, "values: {a: ignored}\nvalues: {a: meant}\n")
    escfs("migrate", cloud.url, "myorg", env={"PULUMI_ACCESS_TOKEN": cloud.token})
    assert escfs("env", "get", ENV, "a", "--value", "string").stdout == "meant\n"
    assert escfs("env", "get", ENV, "a", "--definition").stdout == "meant\n"
