"""What the tests of the editing commands share."""

from escfs_harness import ENV


def definition(escfs, name=ENV):
    """The latest definition's bytes, as an editor is given them."""
    copy = escfs.directory / "copy"
    escfs("env", "edit", name, "--editor", f'sh -c "cat $0 > {copy}"')
    return copy.read_bytes()


def has_revision(escfs, number):
    return escfs("open", f"{ENV}@{number}", status=None).returncode == 0


def is_secret(escfs, path):
    return '"secret": true' in escfs("open", ENV, path, "-f", "detailed").stdout
