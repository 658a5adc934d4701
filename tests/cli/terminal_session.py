"""Runs escfs with a terminal for some of its streams."""

import contextlib
import os
import pty
import select

from escfs_harness import COMMAND_SECONDS, check_sanitizers


def read_screen(terminal, until=None):
    """All that is shown until the other side closes, or until that text has appeared."""
    shown = b""
    with contextlib.suppress(OSError):
        while until is None or until not in shown:
            assert select.select([terminal], [], [], COMMAND_SECONDS)[0], shown
            shown += os.read(terminal, 65536)
    return shown.decode().replace("\r\n", "\n")


def on_terminal(escfs, *arguments, streams=("stdout", "stderr"), status=0, **options):
    """Returns what the terminal showed."""
    ours, theirs = pty.openpty()
    process = escfs.start(*arguments, **dict.fromkeys(streams, theirs), **options)
    os.close(theirs)
    try:
        shown = read_screen(ours)
    finally:
        os.close(ours)
    check_sanitizers(shown)
    escfs.finish(process, status=status)
    return shown
