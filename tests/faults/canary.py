"""A secret to plant, and the forms in which to look for it."""

import base64
import contextlib
import os
from pathlib import Path

from escfs_harness import mount_points


class Canary:
    def __init__(self):
        self.text = f"canary{os.urandom(12).hex()}"
        self.forms = []
        self.add(self.text.encode())

    def add(self, plain):
        """Another secret, which is looked for with it."""
        self.forms += [plain, plain.hex().encode(), plain.hex().upper().encode()]
        # What is left of its base64 at each alignment, whatever surrounds it.
        self.forms += [base64.b64encode(bytes(shift) + plain)[4:-4] for shift in range(3)]

    def is_in(self, data):
        data = os.fsencode(data).rstrip(b"\0")  # etcd pads its files
        return any(form in data for form in self.forms)

    def files_in(self, directory):
        """Those that hold it, by name or in content. What is mounted there is passed over."""
        mounts, found = mount_points(), []
        for folder, folders, names in os.walk(directory):
            folders[:] = [name for name in folders if Path(folder, name) not in mounts]
            for path in (Path(folder, name) for name in folders + names):
                with contextlib.suppress(FileNotFoundError):
                    if self.is_in(path) or path.is_file() and self.is_in(path.read_bytes()):
                        found.append(path)
        return found
