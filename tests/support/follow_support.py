"""Commands that stay, for the tests of export, watch and run --watch."""

import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from escfs_harness import COMMAND_SECONDS, check_sanitizers, eventually, read_tree, tool


class Staying:
    """An escfs command whose output can be read while it runs."""

    def __init__(self, escfs, *arguments, **options):
        self.logs = [escfs.write(f"log{next(escfs.numbers)}", "") for _ in range(2)]
        with self.logs[0].open("ab") as out, self.logs[1].open("ab") as error:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": error}
            self.process = escfs.start(*arguments, **streams, **options)
        escfs.cleanup.callback(self.close)

    @property
    def lines(self):
        return self.logs[0].read_text().splitlines()

    @property
    def errors(self):
        return self.logs[1].read_text()

    def prints(self, *lines):
        """Waits until that is all it has printed."""
        eventually(lambda: len(self.lines) >= len(lines))
        assert self.lines == list(lines), self.errors

    def says(self, text):
        eventually(lambda: text in self.errors)

    def wakeups(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return sum(int(line.split()[1]) for line in status.splitlines() if "ctxt_switches" in line)

    def rests(self):
        """Waits for a stretch in which it is not run once."""

        def is_still():
            before = self.wakeups()
            time.sleep(0.3)
            state = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[0]
            return state == "S" and self.wakeups() == before

        eventually(is_still)

    def wait(self):
        return self.process.wait(COMMAND_SECONDS)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.wait()

    def close(self):
        try:
            self.stop()
        finally:
            self.process.kill()
            self.process.wait()
            print(self.errors, end="")
        check_sanitizers(self.errors)


def memory(escfs):
    """A new directory on a tmpfs."""
    path = Path(tempfile.mkdtemp(prefix="escfs-test-", dir="/dev/shm"))
    path.chmod(0o755)
    escfs.cleanup.callback(shutil.rmtree, path)
    escfs.cleanup.callback(tool, "chmod", "-R", "u+rwx", path)
    return path


def values_in(path):
    """What an export holds, or None while that is changing."""
    try:
        return {name: each for name, each in read_tree(path).items() if not name.startswith("..")}
    except (FileNotFoundError, IsADirectoryError):
        return None


def holds(path, expected):
    eventually(lambda: values_in(path) == expected)
