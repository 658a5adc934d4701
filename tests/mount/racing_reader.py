"""Opens a file over and over until it holds the last version, and prints the versions seen.

Usage: racing_reader.py read|mmap PATH LAST. A torn, failed or backwards read ends it with an error.
"""

import mmap
import os
import sys


def content(version):
    """Neighbouring versions differ in every record, and in length by pages either way."""
    return f"{version:07};" * (1 + version * 7919 % 2500)


def fetch(method, path):
    with open(path, "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        if method == "read":
            return file.read(size)
        with mmap.mmap(file.fileno(), size, prot=mmap.PROT_READ) as mapping:
            return mapping[:]


def main(method, path, last):
    seen = []
    while seen[-1:] != [int(last)]:
        data = fetch(method, path).decode()
        version = int(data[:7])
        if data != content(version):
            sys.exit(f"torn: version {version} with {len(data)} bytes, ending {data[-8:]!r}")
        if seen and version < seen[-1]:
            sys.exit(f"backwards: version {version} after {seen[-1]}")
        if not seen:
            print("ready", flush=True)
        if seen[-1:] != [version]:
            seen.append(version)
    print(*seen)


if __name__ == "__main__":
    main(*sys.argv[1:])
