"""A writer that fails after a valid start saves nothing, and a tag is replaced with no gap."""

import gzip
import sys

import pytest
from escfs_harness import BOB, ENV, TOOL_ENVIRONMENT, define, eventually, tool, user

STORED = "values:\n  first: 1\n  last: whole\n"
START = r"printf 'values:\n  a: 1\n'"
CAUGHT = """
import os, signal, sys
try:
    print("values: {a: 1}", flush=True)
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    sys.exit(130)
"""
FAILING = {
    "exit": f"{START}; exit 1",
    "a child wrote": f"{START} | cat; exit 3",
    "Ctrl-C": f"exec {sys.executable} -c '{CAUGHT}'",
    "zcat": "exec zcat cut.gz",
}


class Folder:
    """ENV/.esc"""

    def __init__(self, escfs, mount):
        escfs.init(ENV, STORED)
        self.escfs = escfs
        self.path = mount / ENV / ".esc"
        self.outside = escfs.new_directory()
        self.outside.chmod(0o777)

    def run(self, script, *arguments, shell="bash", **options):
        variables = TOOL_ENVIRONMENT | {"ESC": str(self.path)}
        command = shell, "-c", script, shell, *arguments
        return tool(*command, check=False, cwd=self.outside, env=variables, **options)

    def read(self, name):
        return (self.path / name).read_text()


@pytest.fixture
def folder(escfs, mount):
    folder = Folder(escfs, mount)
    lines = "".join(f"  key{number}: value {number * 7919}\n" for number in range(20000))
    packed = gzip.compress(f"values:\n{lines}".encode())
    (folder.outside / "cut.gz").write_bytes(packed[: len(packed) // 8])
    return folder


@pytest.mark.parametrize("shell", ["bash", "dash"])
@pytest.mark.parametrize("writer", FAILING)
def test_a_failed_writer_makes_no_revision(folder, shell, writer):
    done = folder.run('sh -c "$1" > "$ESC/definition.yaml"; exit', FAILING[writer], shell=shell)
    assert done.returncode != 0
    assert (folder.read("revision"), folder.read("definition.yaml")) == ("2\n", STORED)
    assert "exited with an error" in folder.read("errors")


def test_nor_does_one_in_the_middle_of_a_group(folder):
    script = '{ sh -c "$1"; echo "  b: 2"; } > "$ESC/definition.yaml"'
    folder.run(script, FAILING["exit"])
    assert folder.read("revision") == "2\n"


def test_what_it_left_cannot_be_moved_there(folder):
    script = 'sh -c "$1" > "$ESC/new"; mv "$ESC/new" "$ESC/definition.yaml"'
    assert folder.run(script, FAILING["exit"]).returncode != 0
    assert folder.read("revision") == "2\n"


def test_it_moves_no_tag(folder):
    folder.escfs.tag(f"{ENV}@stable")
    folder.run("""sh -c 'printf 1; exit 1' > "$ESC/tags/stable" """)
    assert folder.read("tags/stable") == "2\n"


def test_a_command_that_wrote_nothing_may_fail(folder):
    script = f"""{{ {START}; sh -c 'exit 1'; echo "  b: 2"; }} > "$ESC/definition.yaml" """
    folder.run(script)
    assert folder.escfs.values(ENV) == {"a": 1, "b": 2}


def test_a_part_may_be_invalid_by_itself(folder):
    parts = "printf 'values: {a' | cat >&3; echo ': 1}' >&3"
    folder.run(f'exec 3> "$ESC/definition.yaml"; {parts}; exec 3>&-')
    assert folder.escfs.values(ENV) == {"a": 1}


def test_the_stored_text_cut_in_a_line_is_refused(folder):
    (folder.outside / "cut").write_text(STORED[:-3])
    for script in "cp cut", "install cut", "cat cut | tee":
        assert folder.run(f'{script} "$ESC/definition.yaml"').returncode != 0
    assert "middle of a line" in folder.read("errors")
    assert "middle of a line" in folder.escfs.edit(ENV, STORED[:-3], status=1).stderr
    assert folder.read("revision") == "2\n"


def test_so_is_that_text_with_its_secrets_in_clear(folder):
    text = "values:\n  password:\n    fn::secret: hunter2hunter2\n"
    folder.escfs.edit(ENV, text)
    assert "middle of a line" in folder.escfs.edit(ENV, text[:-5], status=1).stderr
    folder.escfs.edit(ENV, text[:-1])


def test_a_shorter_text_can_still_be_meant(folder):
    for text in STORED[:-3] + "\n", "values:\n  first: 1", "values:\n  first: 12":
        (folder.path / "definition.yaml").write_text(text)
        assert folder.read("definition.yaml") == text
    folder.escfs("env", "set", ENV, "first", "1")
    assert folder.escfs.values(ENV) == {"first": 1}


REPLACERS = ["mv -f", "install", "cp --remove-destination"]


@pytest.fixture
def tagged(folder):
    folder.escfs.tag(f"{ENV}@stable")
    folder.escfs.edit(ENV, define(first=3))
    return folder


@pytest.mark.parametrize("program", REPLACERS)
def test_a_tag_is_replaced_with_no_gap(tagged, program):
    tool("setfacl", "-m", f"u:{BOB}:rwx", tagged.path.parent)
    done = tagged.run(f'echo 3 > new && {program} new "$ESC/tags/stable"', **user(BOB))
    assert (done.returncode, done.stderr) == (0, "")
    assert tagged.read("tags/stable") == "3\n"
    assert [event["event"] for event in tagged.escfs.events(uid=BOB)] == ["tag"]


@pytest.mark.parametrize("program", REPLACERS)
def test_a_bad_number_leaves_the_tag(tagged, program):
    assert tagged.run(f'echo 99 > new && {program} new "$ESC/tags/stable"').returncode != 0
    assert tagged.read("tags/stable") == "2\n"
    assert tagged.escfs.values(f"{ENV}@stable")["first"] == 1


def test_a_watching_consumer_goes_on(tagged):
    escfs = tagged.escfs
    for number in 4, 5:
        escfs.edit(ENV, define(environmentVariables={"N": number}))
    (tagged.path / "tags/stable").write_text("4")
    script = 'echo "$N" >> seen; exec sleep 600'
    consumer = escfs.start("run", "--watch", f"{ENV}@stable", "--", "sh", "-c", script)
    seen = escfs.directory / "seen"
    try:
        eventually(seen.exists)
        assert tagged.run('echo 5 > new && install new "$ESC/tags/stable"').returncode == 0
        eventually(lambda: seen.read_text() == "4\n5\n")
    finally:
        consumer.terminate()
        escfs.finish(consumer, status=None)


@pytest.mark.parametrize("script", ['rm "$ESC/tags/stable"', 'mv "$ESC/tags/stable" .'])
def test_a_tag_can_still_be_removed(tagged, script):
    assert tagged.run(script).returncode == 0
    tagged.escfs.fails("open", f"{ENV}@stable")
