"""The manual leaves out no command or flag, and the tests leave out none of its examples."""

import ast
import re

import pytest
from manual_pages import HOST, PAGES, SOURCES, TOP, block, blocks, example

NO_SYSTEMD = "no systemd runs here; tests/system verifies the units, and runs their commands"
NO_ENGINE = "needs a container engine; tests/mount makes the same bind by hand"
NOT_RUN = {
    ("README", "scripts/demo"): ".ci/run runs both, and this test is inside the second",
    ("escfs-recipes", "systemctl enable"): NO_SYSTEMD,
    ("escfs-serve", "systemctl enable"): NO_SYSTEMD,
    ("escfs-recipes", "docker run"): NO_ENGINE,
    ("escfs-recipes", "podman run"): NO_ENGINE,
    ("escfs-recipes", "create_host_path"): NO_ENGINE,
    ("escfs-recipes", "spring.config"): "needs Spring Boot",
    ("escfs-oidc", "aws iam"): "needs the aws command, which no other test does",
    ("escfs-oidc", "az ad app"): "needs an account at Azure",
    ("escfs-oidc", "gcloud iam"): "needs gcloud, which Debian lacks",
}


def calls(folder, function):
    """The leading string arguments of each call of it in those tests."""
    for path in TOP.glob(f"tests/{folder}/test_*.py"):
        if path.name != "test_manual_coverage.py":
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Call) and getattr(node.func, "id", None) == function:
                    yield tuple(each.value for each in node.args if isinstance(each, ast.Constant))


def test_every_example_is_run_or_excused():
    named = [*calls("manual", "example")]
    named += [("escfs-recipes", words) for words, *_ in calls("system", "recipe")]
    run = {(page, block(page, words)) for page, words in named}
    excused = {(page, block(page, words)) for page, words in NOT_RUN}
    assert not run & excused
    assert {(page, each) for page in SOURCES for each in blocks(page)} == run | excused


@pytest.mark.parametrize(
    "page, words",
    [
        ("escfs-cloud", "escfs login"),
        ("escfs-backup", "restore -"),
        ("escfs-recipes", "PGPASSFILE"),
        ("escfs-rotation", "fn::rotate::postgres"),
    ],
)
def test_an_example_that_still_names_a_host_is_not_given_out(page, words):
    assert HOST.search(block(page, words))
    with pytest.raises(AssertionError):
        example(page, words)


def plain(page):
    """Without scdoc's marks, on one line."""
    return " ".join(re.sub(r"[*\\]", "", PAGES[page].read_text()).split())


def test_every_command_and_flag_is_described_on_the_page_that_its_help_names(escfs):
    texts = {page: plain(page) for page in PAGES}
    commands = re.findall(
        r"^  ((?:[a-z][a-z-]* )*[a-z][a-z-]*)(?= |$)", escfs("--help").stdout, re.M
    )
    assert len(commands) > 70
    missing = []
    for command in commands:
        words = command.split()
        # A page may list last words together, as in "env tag get|rm", or drop the first ones.
        start = " ".join(words[-2:-1])
        pattern = rf"\b{start} ?(\w+\|)*{words[-1]}\b"
        usage = escfs(*words, "--help").stdout
        page, section = re.search(r"\nSee ([\w-]+)\((\d)\)\.\n\Z", usage).groups()
        assert PAGES[page].name == f"{page}.{section}.scd"
        own = [texts[page]] if re.search(pattern, texts[page]) else []
        assert "(null)" not in usage
        flags = re.findall(r"^ +(?:(-\w), )?(--[a-z0-9-]+)", usage, re.M)
        assert ("-h", "--help") in flags
        described = " ".join([*own, texts["escfs"]])
        missing += [] if own else [command]
        missing += [
            f"{command} {flag}"
            for pair in flags
            for flag in pair
            if flag and not re.search(rf"(?<![\w-]){flag}(?![\w-])", described)
        ]
    assert not missing, ", ".join(missing)


def test_every_page_that_is_named_exists():
    readme = SOURCES["README"].read_text()
    assert set(re.findall(r"\]\(man/(.*?)\)", readme)) == {path.name for path in PAGES.values()}
    for path in PAGES.values():
        for name, section in re.findall(r"\*(escfs[\w-]*)\*\((\d)\)", path.read_text()):
            assert PAGES[name].name == f"{name}.{section}.scd", path


def test_every_kind_of_event_is_described(escfs):
    kinds = escfs.fails("audit", "--event", "?", status=2).partition("use ")[2].split()[0]
    listed = re.search(r"Events of (.*?) A _provider_", plain("escfs-security"))[1]
    assert set(kinds.split("|")) <= set(re.findall(r"[\w-]+", listed))
