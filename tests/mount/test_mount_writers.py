"""Saving .esc/definition.yaml with the programs that people use."""

import errno
import mmap
import os
import pty
import select
import shlex
import subprocess

import pytest
from escfs_harness import (
    ALICE,
    BOB,
    ENV,
    MIB,
    TOOL_ENVIRONMENT,
    errno_of,
    eventually,
    tool,
    user,
)

BEFORE = "# kept\nvalues:\n  key: old\n"
VALID = "{fn::secret: canary-new}"
INVALID = "${canary-missing}"

# Each puts $TEXT in place of `old`. $NEW is the whole result, in a file outside the mount.
VIM = 'vim -Nu NONE -i NONE -es -c "set updatecount=1 {}" -c "%s/old/$TEXT/" -c wq -c cq "$F"'
WRITERS = {
    "vim": VIM.format("writebackup backupcopy=auto backupskip="),
    "vim in place": VIM.format("writebackup backupcopy=yes backupskip="),
    "vim by renaming": VIM.format("writebackup backupcopy=no backupskip="),
    "sed -i": 'sed -i "s/old/$TEXT/" "$F"',
    "cp": 'cp "$NEW" "$F"',
    "mv from outside": 'mv -f "$NEW" "$F"',
    "mv inside": 'cp "$NEW" "$F.new" && mv -f "$F.new" "$F"',
    "install": 'install "$NEW" "$F"',
    "rsync": 'rsync -I "$NEW" "$F"',
    "tee": 'tee "$F" < "$NEW"',
    "cat": 'cat "$NEW" > "$F"',
    "cat under dash": """dash -c 'cat "$NEW" > "$F"'""",
    "in two parts": '{ head -n 2 "$NEW" 2>&-; tail -n +3 "$NEW"; } > "$F"',
}


class Prod:
    def __init__(self, escfs, mount):
        escfs.init(ENV, BEFORE)
        self.escfs = escfs
        self.mount = mount
        self.path = mount / ENV
        self.file = self.path / ".esc" / "definition.yaml"

    @property
    def revision(self):
        return int((self.path / ".esc" / "revision").read_text())

    @property
    def errors(self):
        return (self.path / ".esc" / "errors").read_text()

    def shell(self, script, text=VALID, **options):
        folder = self.escfs.new_directory()
        folder.chmod(0o777)
        new = folder / "new.yaml"
        new.write_text(BEFORE.replace("old", text))
        new.chmod(0o666)
        variables = {"F": str(self.file), "NEW": str(new), "TEXT": text, "HOME": str(folder)}
        return tool("bash", "-c", script, check=False, env=TOOL_ENVIRONMENT | variables, **options)

    def nano(self, text):
        """Replaces the last line by typing, and returns the screen once it tells the outcome."""
        master, terminal = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        command = ["nano", "--ignorercfiles", "--locking", "+3", self.file]
        process = subprocess.Popen(command, env=TOOL_ENVIRONMENT | {"TERM": "vt100"}, **streams)
        screen = bytearray()

        def shows(*words):
            while select.select([master], [], [], 0)[0]:
                screen.extend(os.read(master, 4096))
            return any(word in screen for word in words)

        try:
            eventually(lambda: shows(b"Read 3 lines"))
            os.write(master, f"\x0b  key: {text}\x13".encode())
            eventually(lambda: shows(b"Wrote", b"Error"))
            os.write(master, b"\x18n")
            eventually(lambda: shows() or process.poll() is not None)
        finally:
            process.kill()
            process.wait()
            os.close(master)
            os.close(terminal)
        return bytes(screen)

    def assert_saved(self):
        assert (self.revision, self.errors) == (3, "")
        assert (self.path / "key").read_text() == "canary-new"
        stored = self.file.read_text()
        assert stored.startswith("# kept\n") and "ciphertext" in stored and "canary" not in stored
        assert self.path.stat().st_mode & 0o707 == 0o700

    def assert_refused(self, reason):
        assert reason in self.errors
        assert "canary" not in self.errors + self.mount.log()
        assert (self.revision, self.file.read_text()) == (2, BEFORE)
        assert (self.path / "key").read_text() == "old"


@pytest.fixture
def prod(escfs, mount):
    return Prod(escfs, mount)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_save_makes_one_revision(prod, writer):
    names = sorted(os.listdir(prod.file.parent))
    done = prod.shell(WRITERS[writer])
    assert (done.returncode, done.stderr) == (0, "")
    prod.assert_saved()
    assert sorted(os.listdir(prod.file.parent)) == names
    prod.mount.unmount()
    assert len(prod.escfs.events(event="save")) == 1


@pytest.mark.parametrize("writer", WRITERS)
def test_a_colleague_saves_under_their_own_name(prod, writer):
    os.chown(prod.path, ALICE, ALICE)
    tool("setfacl", "-m", f"u:{BOB}:rwx", prod.path)
    policy = tool("getfacl", "-n", prod.path).stdout
    done = prod.shell(WRITERS[writer], **user(BOB))
    assert done.returncode == 0, done.stderr
    prod.assert_saved()
    assert [event["uid"] for event in prod.escfs.events(event="save")] == [BOB]
    assert tool("getfacl", "-n", prod.path).stdout == policy


@pytest.mark.parametrize("writer", WRITERS)
def test_an_invalid_save_fails_and_makes_none(prod, writer):
    assert prod.shell(WRITERS[writer], INVALID).returncode != 0
    prod.assert_refused("definition.yaml:3:8: error: unknown key")


@pytest.mark.parametrize("writer", WRITERS)
def test_a_reader_cannot_save(prod, writer):
    tool("setfacl", "-m", f"u:{BOB}:rx", prod.path)
    assert prod.shell(WRITERS[writer], **user(BOB)).returncode != 0
    assert (prod.revision, prod.file.read_text()) == (2, BEFORE)


def test_nano_saves(prod):
    assert b"Wrote" in prod.nano(VALID)
    prod.assert_saved()


def test_nano_hears_of_an_error(prod):
    assert b"Error writing" in prod.nano(INVALID)
    prod.assert_refused("definition.yaml:3:8: error: unknown key")


def test_a_good_save_clears_the_error(prod):
    prod.shell(WRITERS["cp"], INVALID)
    prod.shell(WRITERS["cp"])
    prod.assert_saved()


@pytest.mark.parametrize(
    "script",
    ['cp /dev/null "$F"', 'cat /dev/null > "$F"', 'truncate -s 0 "$F"', 'install /dev/null "$F"'],
)
def test_an_empty_write_fails(prod, script):
    assert prod.shell(script).returncode != 0
    prod.assert_refused("nothing was written")


def test_an_empty_file_cannot_be_moved_there(prod):
    assert prod.shell(': > "$F.new" && mv "$F.new" "$F"').returncode != 0
    prod.assert_refused("is empty")


@pytest.mark.parametrize("script", ['cat "$F" > "$NEW"; cp "$NEW" "$F"', 'touch "$F"', 'rm "$F"'])
def test_no_change_makes_no_revision(prod, script):
    assert prod.shell(script).returncode == 0
    assert (prod.revision, prod.errors, prod.file.read_text()) == (2, "", BEFORE)


def test_appending_adds_to_the_definition(prod):
    assert prod.shell('echo "  more: 1" >> "$F"').returncode == 0
    assert (prod.revision, prod.file.read_text()) == (3, BEFORE + "  more: 1\n")


def test_valid_parts_are_not_saved_one_by_one(prod):
    script = 'exec 3> "$F"; cat "$NEW" >&3; /bin/echo "  more: 1" >&3; exec 3>&-'
    assert prod.shell(script).returncode == 0
    prod.assert_saved()
    assert (prod.path / "more").read_text() == "1"


def test_a_child_may_finish_what_its_parent_opened(prod):
    with prod.file.open("w") as file:
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file)
    child.communicate(BEFORE.replace("old", VALID).encode())
    eventually(lambda: prod.revision == 3)
    prod.assert_saved()


@pytest.mark.parametrize("shell", ["bash", "dash"])
@pytest.mark.parametrize("signal", ["KILL", "TERM"])
def test_a_killed_writer_saves_nothing(prod, shell, signal):
    writer = shlex.quote(f'cat "$NEW"; kill -{signal} $$')
    prod.shell(f"""{shell} -c {shlex.quote(f'sh -c {writer} > "$F"; true')}""")
    prod.assert_refused("interrupted")


def test_no_one_else_sees_a_write_before_it_ends(prod):
    with prod.file.open("rb") as early, prod.file.open("w") as writer:
        writer.write("values: {a: 1}\n")
        writer.flush()
        assert prod.file.read_text() == early.read().decode() == BEFORE
        assert prod.file.stat().st_size == len(BEFORE)
    assert prod.file.read_text() == "values: {a: 1}\n"


def test_each_sync_saves(prod):
    with prod.file.open("w") as writer:
        for revision, line in enumerate(["values:\n  a: 1\n", "  b: 2\n"], 3):
            writer.write(line)
            writer.flush()
            os.fsync(writer.fileno())
            assert prod.revision == revision
    assert prod.revision == 4


def test_a_write_loses_to_a_save_made_since_its_open(prod):
    writer = prod.file.open("w")
    writer.write("values: {mine: 1}\n")
    prod.escfs.edit(ENV, "values: {theirs: 1}\n")
    assert errno_of(writer.close) == errno.ESTALE
    assert prod.file.read_text() == "values: {theirs: 1}\n"
    assert "was changed after it was read" in prod.errors


def test_so_does_a_scratch_file_and_it_is_kept(prod):
    scratch = prod.file.with_name("new")
    scratch.write_text("values: {mine: 1}\n")
    prod.escfs.edit(ENV, "values: {theirs: 1}\n")
    assert errno_of(scratch.rename, prod.file) == errno.ESTALE
    assert (prod.revision, scratch.read_text()) == (3, "values: {mine: 1}\n")


def test_a_write_does_not_reach_a_namesake(prod):
    writer = prod.file.open("w")
    writer.write("values: {mine: 1}\n")
    prod.escfs.remove(ENV)
    prod.escfs.init(ENV, BEFORE)
    assert errno_of(writer.close) == errno.ESTALE
    assert prod.file.read_text() == BEFORE


def test_a_write_is_authorised_when_it_commits(prod):
    tool("setfacl", "-m", f"u:{BOB}:rwx", prod.path)
    writer = prod.escfs.spawn("bash", "-c", 'exec 3> "$0"; echo; cat >&3', prod.file, **user(BOB))
    writer.stdout.readline()
    tool("setfacl", "-m", f"u:{BOB}:rx", prod.path)
    writer.communicate("values: {}\n")
    assert writer.returncode != 0
    prod.assert_refused("closed to that user")


def test_a_definition_past_the_limit_is_not_saved_in_part(prod):
    writer = os.open(prod.file, os.O_WRONLY | os.O_TRUNC)
    os.write(writer, b"values: {}\n")
    errors = [errno_of(os.write, writer, b"#" * MIB) for _ in range(17)]
    assert errors[-1] == errno.EFBIG and errno_of(os.close, writer) == errno.EBADMSG
    prod.assert_refused("16 MiB")


def test_a_removed_name_comes_back(prod):
    prod.file.unlink()
    assert not prod.file.exists()
    assert tool("cat", prod.file).stdout == BEFORE
    eventually(prod.file.exists)


def test_a_bound_definition_can_be_saved(prod):
    bound = prod.escfs.bind(prod.file)
    for revision in (3, 4):
        bound.write_text(f"values: {{a: {revision}}}\n")
        assert (prod.revision, bound.read_text()) == (revision, f"values: {{a: {revision}}}\n")


@pytest.mark.parametrize("name", ["@latest/.esc/definition.yaml", ".esc/revision", "key"])
def test_nothing_else_can_be_written(prod, name):
    assert errno_of((prod.path / name).write_text, "values: {}\n") == errno.EROFS


@pytest.mark.parametrize("script", [WRITERS["cp"], WRITERS["sed -i"], 'mkdir "${F%/*/*/*}/new"'])
def test_another_pid_namespace_changes_nothing(prod, script):
    done = prod.shell(f"unshare --pid --fork bash -c {shlex.quote(script)}")
    assert done.returncode != 0 and "Operation not permitted" in done.stderr
    assert (prod.revision, prod.escfs.names()) == (2, [ENV])


def test_a_scratch_file_is_its_makers_alone(prod):
    tool("setfacl", "-m", f"u:{ALICE}:rwx,u:{BOB}:rwx", prod.path)
    assert prod.shell('cp "$NEW" "$F.swp" && chmod 666 "$F.swp"', **user(ALICE)).returncode == 0
    scratch = prod.file.with_name("definition.yaml.swp")
    assert (scratch.stat().st_uid, scratch.stat().st_mode & 0o777) == (ALICE, 0o600)
    assert scratch.name in os.listdir(scratch.parent)
    for script in [
        'cat "$F.swp"',
        'mv -f "$F.swp" "$F"',
        'mv -f "$F.swp" "$F.mine"',
        'rm -f "$F.swp"',
        ': > "$F.mine" && mv -f "$F.mine" "$F.swp"',
    ]:
        done = prod.shell(script, **user(BOB))
        assert done.returncode != 0 and "canary" not in done.stdout
    assert errno_of(scratch.rename, prod.file) == errno.EPERM
    assert prod.revision == 2 and "canary" in scratch.read_text()
    assert b"canary" not in prod.escfs.stored_bytes()
    scratch.unlink()
    assert not scratch.exists()


def test_scratch_files_have_a_quota_that_comes_back(prod):
    files = [prod.file.with_name(f"large{number}") for number in range(4)]
    assert [errno_of(file.write_bytes, bytes(32 * MIB)) for file in files][2:] == [0, errno.EDQUOT]
    for file in files:
        file.unlink()
    eventually(lambda: errno_of(files[0].write_bytes, bytes(32 * MIB)) == 0)


@pytest.mark.parametrize(
    "name, texts",
    [("definition.yaml", [f"values: {{a: {a}}}\n" for a in (1, 1000)]), ("tags/t", ["1\n", "2\n"])],
)
def test_a_reader_never_sees_a_writer_at_work(prod, name, texts):
    file = prod.path / ".esc" / name
    file.write_text(texts[0])
    script = 'for _ in {1..75}; do printf %s "$1" > "$0"; printf %s "$2" > "$0"; done'
    writer = prod.escfs.spawn("bash", "-c", script, file, *texts)
    seen = set()
    while writer.poll() is None:
        seen.add(file.read_text())
    assert seen == set(texts)


def test_a_writers_mapping_reaches_no_reader(prod):
    with prod.file.open("rb") as reader:
        writer = os.open(prod.file, os.O_RDWR)
        os.write(writer, b"[[ canary")
        with mmap.mmap(writer, 9, mmap.MAP_PRIVATE) as pages:
            assert pages[:] == b"[[ canary"
        assert errno_of(os.close, writer) == errno.EBADMSG
        assert reader.read().decode() == BEFORE


def test_every_sed_that_succeeds_is_kept(prod):
    script = 'for n in {1..25}; do sed -i "\\$a\\  $1$n: 1" "$0" 2>&- && echo $1$n; done'
    writers = [prod.escfs.spawn("bash", "-c", script, prod.file, name) for name in "abc"]
    saved = [key for writer in writers for key in writer.communicate()[0].split()]
    assert saved and sorted(prod.escfs.values(ENV)) == sorted([*saved, "key"])


def test_a_scratch_file_that_is_written_anew_follows_the_latest(prod):
    script = 'cat "$NEW" > "$F.new" && mv "$F.new" "$F"'
    assert prod.shell(script, INVALID).returncode != 0
    prod.escfs.edit(ENV, BEFORE)
    assert (prod.shell(script).returncode, prod.revision) == (0, 4)


def test_what_is_written_after_a_rename_is_saved_too(prod):
    with prod.file.with_name("new").open("w") as scratch:
        scratch.write("values:\n  a: 1\n")
        scratch.flush()
        scratch.write("  b: 2\n")
        os.replace(scratch.name, prod.file)
    assert prod.escfs.values(ENV) == {"a": 1, "b": 2}


def test_what_a_killed_writer_left_cannot_be_moved_there(prod):
    script = """sh -c 'cat "$NEW"; kill -KILL $$' > "$F.new"; mv "$F.new" "$F" """
    assert prod.shell(script).returncode != 0
    prod.assert_refused("had been lost")


def test_a_broken_pipe_elsewhere_interrupts_nothing(prod):
    assert prod.shell('exec 3> "$F"; yes | head -c 1; cat "$NEW" >&3; exec 3>&-').returncode == 0
    prod.assert_saved()


@pytest.mark.slow
def test_finished_writes_use_up_no_quota(prod):
    for number in range(1100):
        (prod.path / ".esc/tags" / f"t{number}").write_text("2")
    assert prod.shell(WRITERS["cp"]).returncode == 0


def test_scratch_files_end_with_their_environment(prod):
    prod.file.with_name("swap").write_text("canary")
    prod.escfs.remove(ENV)
    prod.escfs.init(ENV, BEFORE)
    assert "swap" not in os.listdir(prod.file.parent)
