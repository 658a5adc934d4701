"""The kernel's inotify, with nothing in between."""

import ctypes
import os
import select
import struct

from escfs_harness import EVENTUALLY_SECONDS

MODIFY, ATTRIB, DELETE_SELF = 0x2, 0x4, 0x400
CHANGES = 0xFCE  # all but opening and reading

libc = ctypes.CDLL(None, use_errno=True)


class Watch:
    def __init__(self, escfs, path):
        self.fd = libc.inotify_init1(os.O_CLOEXEC)
        escfs.cleanup.callback(os.close, self.fd)
        assert libc.inotify_add_watch(self.fd, os.fsencode(path), CHANGES) > 0

    def events(self, seconds=0):
        """The masks and names that have come, or that come first within that time."""
        found = []
        while select.select([self.fd], [], [], 0 if found else seconds)[0]:
            data = os.read(self.fd, 65536)
            while data:
                _, mask, _, size = struct.unpack_from("iIII", data)
                found.append((mask, data[16 : 16 + size].rstrip(b"\0").decode()))
                data = data[16 + size :]
        return found

    def names_until(self, last):
        """The names that are heard of, up to that one and any that come with it."""
        names = []
        while last not in names:
            events = self.events(EVENTUALLY_SECONDS)
            assert events, f"heard only of {names}"
            names += [name for _, name in events]
        return names
