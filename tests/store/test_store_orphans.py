"""A large save that is interrupted leaves chunks, until the next large one."""

from escfs_harness import ENV, MIB, define


def blobs(escfs):
    return {key.split(b"/")[3] for key in escfs.contents() if b"/chunk/" in key}


def test_a_large_save_removes_the_chunks_that_no_revision_has(escfs):
    escfs.init(ENV, define(a="first"))
    used = blobs(escfs)
    prefix = next(key for key in escfs.contents() if b"/chunk/" in key).split(b"/chunk/")[0]
    for blob in b"0" * 32, b"f" * 32:
        escfs.sql("INSERT INTO item VALUES (?, 1, ?)", prefix + b"/chunk/" + blob + b"/0000", b"x")
    escfs.edit(ENV, define(a="x" * 2 * MIB))
    assert used < blobs(escfs) and len(blobs(escfs)) == len(used) + 1
    assert escfs.values(f"{ENV}@2") == {"a": "first"}
    assert escfs.values(ENV) == {"a": "x" * 2 * MIB}
