"""Bad input gets a message with the cause and the place, exit status 1, and nothing stored."""

import json

import pytest
from escfs_harness import BASE, ENV, MIB, define


@pytest.fixture
def refused(escfs):
    """Runs a command that must fail and leave the store as it was; gives its message."""
    escfs.init(ENV, define(a=1))

    def run(*arguments, **options):
        before = escfs.contents()
        message = escfs.fails(*arguments, **options)
        assert escfs.contents() == before
        return message

    return run


def doubling(first, pattern):
    steps = {f"k{n + 1}": json.loads(pattern.replace("@", f"${{k{n}}}")) for n in range(64)}
    return define(k0=first, **steps)


DEFINITIONS = {
    "broken YAML": ("values:\n  a: b: c\n", "bad.yaml:2:7:", "invalid YAML"),
    "not a mapping": ("- a\n", "bad.yaml:1:1:", "mapping"),
    "invalid UTF-8": (b"values:\n  a: \xff\n", "bad.yaml:2:", "UTF-8"),
    "raw NUL": (b"values:\n  a: \0\n", "bad.yaml:2:", "control"),
    "unknown key": ("values:\n  a: ${b}\n", "bad.yaml:2:6:", '"b"'),
    "reference cycle": ("values:\n  a: ${a}\n", "bad.yaml:2:", "cycl"),
    "missing import": ("imports:\n  - lib/none\n", "bad.yaml:2:5:", "lib/none does not exist"),
    "unknown provider": ("values:\n  a:\n    fn::open::none: {}\n", "bad.yaml:3:", "none"),
    "YAML nesting": ("values:\n  a: " + "[" * 300 + "]" * 300, "bad.yaml:2:", "256"),
    "JSON nesting": (define(a={"fn::fromJSON": "[" * 257 + "]" * 257}), "bad.yaml:1:", "256"),
    "doubling arrays": (doubling("x", '["@", "@"]'), "bad.yaml:1:", "512 MiB"),
    "doubling strings": (doubling("x", '"@@"'), "bad.yaml", "512 MiB"),
}


@pytest.mark.parametrize("command", [f"edit {ENV}", "init neworg/new/new"], ids=["edit", "init"])
@pytest.mark.parametrize("case", DEFINITIONS)
def test_a_bad_definition(escfs, refused, command, case):
    definition, place, cause = DEFINITIONS[case]
    escfs.write("bad.yaml", definition)
    message = refused("env", *command.split(), "-f", "bad.yaml")
    assert place in message and cause in message


def test_a_missing_file(refused):
    message = refused("env", "init", BASE, "-f", "none.yaml")
    assert "none.yaml" in message and "No such file" in message


@pytest.mark.parametrize("pin, cause", [("nope", 'no tag "nope"'), ("9", "no revision 9")])
def test_an_import_of_a_missing_version(refused, pin, cause):
    assert cause in refused("env", "init", BASE, "-f", "-", stdin=define(f"app/prod@{pin}"))


def test_an_import_of_itself(refused):
    assert "import cycle" in refused("env", "edit", ENV, "-f", "-", stdin=define("app/prod"))


def test_a_cycle_made_by_a_later_edit(escfs, refused):
    escfs.init(BASE, define("app/prod"))
    escfs.init("myorg/lib/top", define("lib/base"))
    message = refused("env", "edit", ENV, "-f", "-", stdin=define("lib/top"))
    assert "lib/base:1:14: error: import cycle" in message
    assert escfs.values("myorg/lib/top") == {"a": 1}


def test_a_definition_may_have_16_mib_and_no_more(escfs, refused):
    largest = (define(a=2) + ("#" * 1023 + "\n") * (16 * 1024))[: 16 * MIB]
    path = escfs.write("big.yaml", largest + "\n")
    assert "16 MiB" in refused("env", "edit", ENV, "-f", path)
    assert "16 MiB" in refused("env", "edit", ENV, "-f", "-", stdin=largest + "\n")
    assert "16 MiB" in refused("env", "edit", ENV, "-f", "/dev/zero")
    escfs.edit(ENV, largest)
    assert escfs.values(ENV) == {"a": 2}


@pytest.mark.slow
def test_imports_may_be_256_deep_and_no_more(escfs, refused):
    previous = "app/prod"
    for depth in range(1, 257):
        escfs.init(f"myorg/chain/e{depth}", define(previous))
        previous = f"chain/e{depth}"
    assert escfs.values(f"myorg/{previous}") == {"a": 1}
    message = refused("env", "init", BASE, "-f", "-", stdin=define(previous))
    assert "too deep" in message and "256" in message


def test_a_long_chain_of_references_is_no_error(escfs):
    chain = {f"k{n}": f"${{k{n + 1}}}" for n in range(50_000)}
    escfs.init(ENV, define(**chain, k50000="end"))
    assert escfs.values(ENV, "k0") == "end"


@pytest.mark.parametrize(
    "name, part",
    [
        ("ab/app/x", "org"),
        ("-ab/app/x", "org"),
        ("a.b/app/x", "org"),
        ("o" * 41 + "/app/x", "org"),
        ("myorg//x", "project"),
        ("myorg/../x", "project"),
        ("myorg/a b/x", "project"),
        ("myorg/" + "p" * 101 + "/x", "project"),
        ("myorg/app/", "environment"),
        ("myorg/app/.esc", "environment"),
        ("myorg/app/open", "environment"),
        ("myorg/app/é", "environment"),
        ("myorg/app/a\nb", "environment"),
        ("myorg/app/x/y", "environment"),
        ("myorg/app/" + "e" * 101, "environment"),
    ],
)
def test_a_bad_name(refused, name, part):
    message = refused("env", "init", "--", name)
    assert f"invalid {part} name" in message
    assert message.count("\n") == 1


def test_the_longest_names_are_accepted(escfs):
    name = f"{'o' * 40}/{'p' * 100}/{'e' * 100}"
    escfs.init(name, define(a=1))
    escfs.tag(f"{name}@{'t' * 128}")
    assert escfs.values(f"{name}@{'t' * 128}") == {"a": 1}


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ([ENV], "please specify a name for the tagged version"),
        ([f"{ENV}@2"], "please specify a name for the tagged version"),
        ([f"{ENV}@latest", "@1"], "cannot be moved"),
        ([f"{ENV}@a/b"], "invalid tag name"),
        ([f"{ENV}@{'t' * 129}"], "invalid tag name"),
        ([f"{ENV}@stable", "@9"], "no revision 9"),
        ([f"{ENV}@stable", "@nope"], 'no tag "nope"'),
    ],
)
def test_a_bad_tag(refused, arguments, cause):
    assert cause in refused("env", "version", "tag", *arguments)
