"""`escfs eval`, which needs no store."""

import json

import pytest
from escfs_harness import ENV, define, secret


def evaluate(escfs, *arguments, **options):
    return json.loads(escfs("eval", *arguments, **options).stdout)


def test_it_makes_no_store_or_key(escfs):
    assert evaluate(escfs, "-", stdin=define(a=1, b="${a}")) == {"a": 1, "b": 1}
    assert list(escfs.directory.iterdir()) == []


@pytest.mark.parametrize("form", ["json", "yaml", "string"])
def test_it_prints_as_open_does(escfs, form):
    definition = define(a=[1, {"b": secret("c")}], d="<e>\n")
    escfs.init(ENV, definition)
    printed = escfs("eval", escfs.write("env.yaml", definition), "--format", form).stdout
    assert printed == escfs("open", ENV, "--format", form).stdout


def test_imports_are_beside_the_file_or_under_dir(escfs):
    escfs.write("here/env.yaml", define("lib/base"))
    escfs.write("here/lib/base.yaml", define(where="beside"))
    escfs.write("there/lib/base.yaml", define(where="dir"))
    assert evaluate(escfs, "here/env.yaml") == {"where": "beside"}
    assert evaluate(escfs, "here/env.yaml", "--dir", "there") == {"where": "dir"}
    assert evaluate(escfs, "-", "--dir", "there", stdin=define("lib/base")) == {"where": "dir"}


def test_check_needs_no_key_for_a_ciphertext(escfs, mount):
    escfs.init(ENV, define(a=secret("hunter2"), b=1))
    escfs.write("env.yaml", (mount / ENV / ".esc/definition.yaml").read_bytes())
    assert evaluate(escfs, "--check", "env.yaml")["b"] == 1
    assert escfs.fails("eval", "env.yaml").startswith("env.yaml:1:")


@pytest.mark.parametrize("flags", [[], ["--check"]])
def test_a_diagnostic_gives_the_place_the_line_and_the_near_key(escfs, flags):
    escfs.write("env.yaml", "values:\n  hostname: db\n  url: ${hostnme}\n")
    first, source, caret = escfs.fails("eval", "env.yaml", *flags).splitlines()[:3]
    assert first.startswith("env.yaml:3:8: error: ")
    assert '"hostnme"' in first and 'did you mean "hostname"' in first
    assert source.endswith("  url: ${hostnme}")
    assert caret.index("^") == source.index("$")


def test_a_diagnostic_in_an_import_names_its_file(escfs):
    escfs.write("lib/base.yaml", "values:\n  a: ${nothing}\n")
    escfs.write("env.yaml", define("lib/base"))
    assert "lib/base.yaml:2:6: error: " in escfs.fails("eval", "env.yaml")


def test_missing_and_cyclic_imports(escfs):
    escfs.write("env.yaml", define("lib/a"))
    assert "lib/a.yaml" in escfs.fails("eval", "env.yaml")
    escfs.write("lib/a.yaml", define("lib/b"))
    escfs.write("lib/b.yaml", define("lib/a"))
    assert "import cycle" in escfs.fails("eval", "env.yaml")


def test_an_import_cannot_leave_the_directory(escfs):
    escfs.write("outside.yaml", define(a=1))
    escfs.write("in/env.yaml", define("../outside"))
    assert escfs.fails("eval", "in/env.yaml").startswith("in/env.yaml:1:")


@pytest.mark.parametrize("name, cause", [("none.yaml", "No such file"), (".", "Is a directory")])
def test_an_unreadable_file(escfs, name, cause):
    message = escfs.fails("eval", name)
    assert f'"{name}"' in message and cause in message
