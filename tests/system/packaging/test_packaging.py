"""Builds from a clone and from a release archive, and uses the results outside the checkout."""

import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from escfs_harness import ENV, TOOL_ENVIRONMENT, define, need_fuse, need_namespaces, secret, tool

pytestmark = pytest.mark.slow

SOURCE = Path(__file__).parents[3]
PARTS = (
    "bin/escfs",
    "sbin/mount.escfs",
    "lib/systemd/system/escfs.service",
    "share/bash-completion/completions/escfs",
    "share/fish/vendor_completions.d/escfs.fish",
)

# The system is the real one, but all that is written to it goes to a tmpfs.
TRY_PACKAGE = """
umount --all --lazy --no-canonicalize --internal-only --types fuse.escfs || true
mount -t tmpfs tmpfs layers
mount -t tmpfs tmpfs /run
for each in usr etc var; do
    mkdir -p layers/$each layers/work-$each
    mount -t overlay overlay /$each \
        -o "lowerdir=/$each,upperdir=$PWD/layers/$each,workdir=$PWD/layers/work-$each"
done
rm -rf /etc/escfs /var/lib/escfs /etc/dpkg/dpkg.cfg.d/* /var/lib/man-db/auto-update
dpkg --install "$1" >&2
dpkg --verify escfs
escfs env init myorg/app/prod -f prod.yaml >&2
mount -t escfs none esc
timeout 60 cat esc/myorg/app/prod/password
escfs unmount esc
echo
man -w escfs-tree
zsh -fc 'autoload compinit; compinit -u -D; autoload +X $_comps[escfs] && echo $_comps[escfs]'
dpkg --purge escfs >&2
find layers/usr layers/etc layers/var -path '*escfs*' ! -type d ! -name 'store.*' | sort
"""


def build(*command, cwd):
    kept = {name: value for name, value in os.environ.items() if re.match("HOME$|CCACHE_", name)}
    variables = {**TOOL_ENVIRONMENT, **kept, "ESCFS_MESON_OPTIONS": "-Dwerror=true"}
    return tool(*command, cwd=cwd, env=variables, timeout=1200).stdout


@pytest.fixture
def clone(tmp_path):
    """Of the files as they stand, whether or not they are committed."""
    origin = tmp_path / "origin"
    shutil.copytree(SOURCE, origin, ignore=shutil.ignore_patterns(".git", "build", "build-*"))
    who = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in ("init", "-q"), ("add", "."), (*who, "commit", "-qm", "all"):
        build("git", *step, cwd=origin)
    build("git", "clone", "-q", origin, "clone", cwd=tmp_path)
    return tmp_path / "clone"


def check_parts(prefix, suffix=""):
    pages = [path.stem for path in (SOURCE / "man").glob("*.scd")]
    wanted = [*PARTS, *(f"share/man/man{page[-1]}/{page}{suffix}" for page in pages)]
    assert [part for part in wanted if not os.path.lexists(prefix / part)] == []


def test_a_clone_installs_with_clang_and_no_optional_feature(escfs, clone):
    prefix = escfs.directory / "prefix"
    options = "--auto-features=disabled", "-Dwerror=true", "-Doptimization=0", "-Ddebug=false"
    build("env", "CC=clang", "meson", "setup", "out", f"--prefix={prefix}", *options, cwd=clone)
    build("meson", "install", "-C", "out", cwd=clone)
    shutil.rmtree(clone)
    check_parts(prefix)
    check_hardening(prefix / "bin/escfs", is_optimized=False)
    assert (prefix / "share/zsh/site-functions/_escfs").exists()
    assert (prefix / "sbin/mount.escfs").resolve() == prefix / "bin/escfs"
    assert f"{prefix}/bin/escfs" in (prefix / "lib/systemd/system/escfs.service").read_text()

    escfs.binary = prefix / "bin/escfs"
    escfs.init(ENV, define(password=secret("hunter2")))
    assert (escfs.mount() / ENV / "password").read_text() == "hunter2"
    assert "libevent" in escfs.fails("serve", "--listen", "127.0.0.1:0")


def check_hardening(binary, is_optimized=True):
    headers = tool("readelf", "--wide", "--program-headers", "--dynamic", binary).stdout
    symbols = tool("readelf", "--wide", "--dyn-syms", binary).stdout
    assert "GNU_RELRO" in headers
    assert re.search(r"Flags: NOW PIE", headers)
    assert re.search(r"GNU_STACK.* RW ", headers)
    assert "__stack_chk_fail" in symbols
    if is_optimized:  # fortification needs the optimizer
        assert re.search(r"__\w*printf_chk", symbols)


def test_a_release_archive_makes_a_package_that_installs_mounts_and_purges(escfs, clone):
    need_fuse()
    need_namespaces()
    build("meson", "setup", "out", cwd=clone)
    build("meson", "dist", "-C", "out", "--no-tests", "--formats=gztar", cwd=clone)
    [archive] = (clone / "out/meson-dist").glob("*.tar.gz")
    with tarfile.open(archive) as opened:
        opened.extractall(clone.parent / "release")
    [release] = (clone.parent / "release").iterdir()
    package = build(release / "scripts/package", escfs.directory, cwd="/").strip()
    shutil.rmtree(clone.parent)

    tool("dpkg-deb", "--extract", package, escfs.directory / "files")
    check_parts(escfs.directory / "files/usr", ".gz")
    check_hardening(escfs.directory / "files/usr/bin/escfs")
    assert "libcurl" in tool("dpkg-deb", "--field", package, "Depends").stdout

    escfs.write("prod.yaml", define(password=secret("hunter2")))
    for name in "layers", "esc":
        (escfs.directory / name).mkdir()
    private = "unshare", "--mount", "--propagation", "private"
    done = tool(*private, "sh", "-ec", TRY_PACKAGE, "-", package, cwd=escfs.directory)
    value, page, completer, *left = done.stdout.splitlines()
    assert (value, page) == ("hunter2", "/usr/share/man/man5/escfs-tree.5.gz")
    assert completer == "_escfs"
    assert "layers/etc/escfs/master.key" in left
    assert [it for it in left if not re.match("layers/(etc|var/lib)/escfs(-remote)?/", it)] == []
