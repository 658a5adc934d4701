"""`export`: the tree on a tmpfs, how it is swapped, and what --watch follows."""

import hashlib
import os
import signal
import stat

import pytest
from escfs_harness import ALICE, BASE, BOB, ENV, MIB, TEAM, can_read, define, eventually
from escfs_harness import need_namespaces, need_root, read_tree, secret, tool, user
from follow_support import Staying, holds, memory, values_in
from plugins import Upstream

layouts = pytest.mark.parametrize("layout", [(), ("--links",)], ids=["exchange", "links"])


@pytest.fixture
def out(escfs):
    return memory(escfs) / "out"


def small_tmpfs(escfs, options):
    need_namespaces()
    path = escfs.new_directory()
    tool("mount", "-t", "tmpfs", "-o", options, "tmpfs", path)
    return path


def copies(out):
    return [*out.parent.glob("..escfs-*"), *out.glob("..escfs-*")]


@layouts
def test_it_is_the_tree_of_a_mount(escfs, mount, out, layout):
    odd = {"": 1, ".": 2, "..": 3, ".esc": 4, "@x": {"@y": 5}, "a/b\n%": 6, "k" * 300: 7}
    upstream = Upstream(escfs, "up", {"token": "t", "none": None})
    values = {"db": {"password": secret("a\0b\n"), "gone": None}, "list": [1.50, None, [], True]}
    escfs.init(ENV, define(**odd, **values, empty="", login=upstream()))
    escfs("export", ENV, out, *layout)
    assert upstream.calls == 1
    assert values_in(out) == read_tree(mount / ENV / "@latest")
    if not layout:
        tool("diff", "-r", out, mount / ENV / "@latest")
        assert os.listdir(out.parent) == ["out"]
        modes = {stat.filemode(path.lstat().st_mode) for path in [out, *out.rglob("*")]}
        assert modes == {"dr-x------", "-r--------"}


def test_it_is_audited_and_needs_access(escfs, out):
    escfs.init(ENV, define(a=1))
    escfs.tag(f"{ENV}@stable")
    escfs("export", f"{ENV}@stable", out)
    (event,) = escfs.events(ENV, event="open")
    assert (event["path"], event["revision"]) == (f"{ENV}/@stable", 2)
    assert "nope" in escfs.fails("export", f"{ENV}@nope", out)
    assert values_in(out) == {"a": b"1"}


@layouts
def test_only_what_changed_is_new(escfs, out, layout):
    def stamps(*names):
        return [((out / name).stat().st_ino, (out / name).stat().st_mtime_ns) for name in names]

    escfs.init(ENV, define(db={"user": "u", "password": "0"}, same={"x": 1}, gone=1))
    escfs("export", ENV, out, *layout)
    kept, everything = stamps("db/user", "same/x"), stamps(".", "db", "db/password")
    directory = (out / "same").stat().st_mtime_ns
    escfs("export", ENV, out, *layout)
    assert stamps(".", "db", "db/password") == everything
    for password in "12":
        before = (out / "db/password").stat().st_mtime
        escfs.edit(ENV, define(db={"user": "u", "password": password}, same={"x": 1}))
        escfs("export", ENV, out, *layout)
        assert (out / "db/password").stat().st_mtime >= int(before) + 1
    assert (stamps("db/user", "same/x"), (out / "same").stat().st_mtime_ns) == (kept, directory)
    assert values_in(out) == {"db": {"user": b"u", "password": b"2"}, "same": {"x": b"1"}}
    assert len(copies(out)) == len(layout)


@layouts
def test_a_service_user_reads_it_and_cannot_misdirect_it(escfs, out, layout):
    need_root()
    escfs.init(ENV, define(db={"password": "p"}))
    flags = ("--uid", str(ALICE), "--gid", str(TEAM), *layout)
    escfs("export", ENV, out, *flags)
    assert can_read(out / "db/password", user(ALICE))
    assert not can_read(out / "db/password", user(BOB, TEAM))
    assert (out / "db/password").stat().st_gid == TEAM
    other = escfs.write("other/password", "mine")
    tool("sh", "-c", f"cd {out}/db && chmod 700 . && ln -s {other.parent} link", **user(ALICE))
    escfs("export", ENV, out, *flags)
    assert (values_in(out), other.read_text()) == ({"db": {"password": b"p"}}, "mine")


@layouts
def test_a_user_who_is_not_root_exports_again(escfs, out, layout):
    home = escfs.new_directory()
    who = {**user(ALICE), "env": {"ESCFS_STORE": home / "s", "ESCFS_CONFIG_DIR": home / "c"}}
    for path in home, out.parent:
        os.chown(path, ALICE, ALICE)
    for save, value in (escfs.init, "1"), (escfs.edit, "2"):
        save(ENV, define(a={"b": {"c": value}}, d=1), **who)
        assert escfs("export", ENV, out, *layout, umask=0o777, **who).stderr == ""
    assert values_in(out) == {"a": {"b": {"c": b"2"}}, "d": b"1"}
    assert "not permitted" in escfs.fails("export", ENV, out, "--uid", "0", *layout, **who)
    assert len(copies(out)) == len(layout)


@layouts
def test_what_is_not_its_own_is_refused_and_left(escfs, out, layout):
    escfs.init(ENV, define(a=1))
    elsewhere = memory(escfs)
    out.symlink_to(elsewhere)
    assert "symbolic link" in escfs.fails("export", ENV, f"{out}/", *layout)
    assert not os.listdir(elsewhere)
    (elsewhere / "mine").write_text("x")
    assert "neither empty" in escfs.fails("export", ENV, elsewhere, *layout)
    assert read_tree(elsewhere) == {"mine": b"x"}
    assert "cannot open" in escfs.fails("export", ENV, elsewhere / "no/such", *layout)
    assert "own name" in escfs.fails("export", ENV, f"{elsewhere}/..", *layout)
    out.unlink()
    out.mkdir()
    escfs("export", ENV, out, *layout)
    out.chmod(0o700)
    (out / "mine").write_text("x")
    for flags in (), ("--links",):
        assert "neither empty" in escfs.fails("export", ENV, out, *flags)
    assert values_in(out) == {"a": b"1", "mine": b"x"}


def test_a_disk_is_refused_before_anything_is_opened(escfs):
    if tool("stat", "-fc%T", escfs.directory).stdout.strip() in ("tmpfs", "ramfs"):
        pytest.skip("needs a temporary directory on a disk")
    escfs.init(ENV, define(a=1))
    assert "not on a tmpfs" in escfs.fails("export", ENV, "out")
    assert not (escfs.directory / "out").exists() and not escfs.events(ENV, event="open")


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--ttl", "5s"], "--ttl needs --watch"),
        (["--watch", "--ttl", "soon"], "invalid --ttl"),
        (["--watch", "--stale", "1,ttl=2"], "invalid --stale"),
        (["--uid", "no such user"], "invalid --uid"),
    ],
)
def test_bad_flags(escfs, out, flags, message):
    assert message in escfs.fails("export", ENV, out, *flags, status=2)


def test_links_keep_a_mount_point_and_a_bind_mount_working(escfs):
    out = small_tmpfs(escfs, "mode=755")
    escfs.init(ENV, define(a=1, b=2))
    assert "--links" in escfs.fails("export", ENV, out)
    escfs("export", ENV, out, "--links")
    bound = escfs.bind(out)
    escfs.edit(ENV, define(a=3, c=4))
    escfs("export", ENV, out, "--links")
    assert values_in(bound) == {"a": b"3", "c": b"4"}
    escfs.edit(ENV, define(**{"..data": 1}))
    assert "top-level key" in escfs.fails("export", ENV, out, "--links")


@layouts
def test_a_full_tmpfs_keeps_the_last_values_until_there_is_room(escfs, layout):
    out = small_tmpfs(escfs, "size=1m") / "out"
    ballast = out.with_name("ballast")
    ballast.write_bytes(bytes(MIB * 3 // 4))
    escfs.init(ENV, define(a=1))
    export = Staying(escfs, "export", ENV, out, "--watch", *layout)
    holds(out, {"a": b"1"})
    escfs.edit(ENV, define(a=2, big="x" * (MIB // 2)))
    export.says("No space left")
    assert values_in(out) == {"a": b"1"}
    eventually(lambda: len(copies(out)) == 1)
    ballast.unlink()
    holds(out, {"a": b"2", "big": b"x" * (MIB // 2)})
    assert export.errors.count("No space left") == 1


@layouts
def test_the_next_export_clears_up_after_a_kill(escfs, out, layout):
    escfs.init(ENV, define(a=0))
    escfs("export", ENV, out, *layout)

    def kill_one_halfway():
        escfs.edit(ENV, define(a=next(escfs.numbers) + 1))
        with escfs.start("export", ENV, out, *layout) as export:
            eventually(lambda: len(copies(out)) > len(layout) or export.poll() is not None)
            export.kill()
        return len(copies(out)) > len(layout)

    eventually(kill_one_halfway)
    assert list(values_in(out)) == ["a"]
    escfs("export", ENV, out, *layout)
    assert len(copies(out)) == len(layout)


def test_a_directory_that_was_only_named_like_a_copy_is_left(escfs, out):
    escfs.init(ENV, define(a=0))
    escfs("export", ENV, out)
    decoy = out.with_name(f"..escfs-{hashlib.sha256(b'out').hexdigest()[:12]}{'0' * 12}")
    (decoy / "mine").mkdir(parents=True)
    escfs("export", ENV, out)
    assert (decoy / "mine").exists()
    decoy.chmod(0o1700)  # as a copy is while it is being written
    escfs("export", ENV, out)
    assert not copies(out)


@layouts
def test_a_deletion_takes_the_values_even_with_no_room_for_a_swap(escfs, layout):
    out = small_tmpfs(escfs, "nr_inodes=16") / "out"
    escfs.init(ENV, define(a=1, b=2))
    export = Staying(escfs, "export", ENV, out, "--watch", *layout)
    holds(out, {"a": b"1", "b": b"2"})
    for number in range(os.statvfs(out).f_ffree):
        out.with_name(str(number)).touch()
    escfs.remove(ENV)
    export.says("No space left")
    assert not (out / "a").exists()
    export.says("is empty until")


@layouts
def test_exports_at_once_take_turns(escfs, out, layout):
    escfs.init(ENV, define(a=0))
    escfs.edit(ENV, define(a=1))
    for each in [escfs.start("export", f"{ENV}@{2 + n % 2}", out, *layout) for n in range(4)]:
        assert escfs.finish(each).stderr == ""
    assert values_in(out) in ({"a": b"0"}, {"a": b"1"})
    assert len(copies(out)) == len(layout)


READER = """
import os, select, sys
seen = set()
while not select.select([0], [], [], 0)[0]:
    directory = os.open(sys.argv[1], os.O_RDONLY)
    pair = {os.fdopen(os.open(name, 0, dir_fd=directory)).read() for name in ("key", "tls/cert")}
    os.close(directory)
    assert len(pair) == 1, pair
    if not pair <= seen:
        seen |= pair
        print(*pair, flush=True)
"""


@layouts
def test_a_reader_sees_one_whole_set_and_a_watch_keeps_others_out(escfs, out, layout):
    escfs.init(ENV, define(key=0, tls={"cert": 0}))
    Staying(escfs, "export", ENV, out, "--watch", *layout)
    holds(out, {"key": b"0", "tls": {"cert": b"0"}})
    other = escfs.start("export", ENV, out, *layout)
    reader = escfs.spawn("python3", "-c", READER, out / "..data")
    for number in range(1, 6):
        assert reader.stdout.readline() == f"{number - 1}\n"
        escfs.edit(ENV, define(key=number, tls={"cert": number}))
    reader.stdin.close()
    assert reader.wait() == 0
    assert "another export" in escfs.finish(other, status=1).stderr


def test_watch_follows_saves_imports_and_tags_and_outlasts_a_broken_one(escfs, out):
    escfs.init(BASE, define(host="a"))
    escfs.init(ENV, define("lib/base", url="${host}:1"))
    escfs.tag(f"{ENV}@stable")
    export = Staying(escfs, "export", f"{ENV}@stable", out, "--watch")
    holds(out, {"host": b"a", "url": b"a:1"})
    escfs.edit(ENV, define("lib/base", url="${host}:2"))
    escfs.edit(BASE, define(host="b"))
    holds(out, {"host": b"b", "url": b"b:1"})
    escfs.tag(f"{ENV}@stable", "@3")
    holds(out, {"host": b"b", "url": b"b:2"})
    escfs.edit(BASE, define(renamed="c"))
    export.says("keeping the last values")
    escfs.init("myorg/app/other", define())
    export.rests()
    assert values_in(out) == {"host": b"b", "url": b"b:2"}
    escfs.edit(BASE, define(host="d"))
    holds(out, {"host": b"d", "url": b"d:2"})
    assert export.errors.count("warning:") == 1
    assert len(escfs.events(ENV, event="open")) == 5
    assert export.stop() == 0 and values_in(out)


@pytest.mark.parametrize(
    "loss",
    [
        f"env rm {ENV} --yes",
        f"env access revoke {BASE} app/prod",
        f"env version tag rm {ENV}@stable",
    ],
)
def test_watch_empties_the_directory_when_the_right_is_lost(escfs, out, loss):
    escfs.init(BASE, define(password=secret("p")))
    escfs.init(ENV, define("lib/base"))
    escfs.tag(f"{ENV}@stable")
    export = Staying(escfs, "export", f"{ENV}@stable", out, "--watch")
    holds(out, {"password": b"p"})
    escfs(*loss.split())
    export.says("is empty until")
    assert values_in(out) == {} and [read_tree(each) for each in copies(out)] == [{}]
    export.rests()


def test_watch_obeys_a_revocation_and_its_end(escfs, out):
    escfs.init(ENV, define(a=1))
    escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")
    escfs.hand_to(ALICE)
    tool("chown", "-R", str(ALICE), out.parent)
    export = Staying(escfs, "export", ENV, out, "--watch", "--links", **user(ALICE))
    holds(out, {"a": b"1"})
    escfs("env", "access", ENV, "-b")
    export.says("permission denied")
    holds(out, {})
    escfs("env", "access", ENV, "-m", f"u:{ALICE}:rx")
    holds(out, {"a": b"1"})


def test_watch_keeps_its_leases_until_they_end(escfs, out):
    upstream = Upstream(escfs, "up", "token-CALL")
    escfs.init(ENV, define(token=upstream(), a=1))
    export = Staying(escfs, "export", ENV, out, "--watch", "--ttl", "1h")
    holds(out, {"token": b"token-1", "a": b"1"})
    escfs.edit(ENV, define(token=upstream(), a=2))
    holds(out, {"token": b"token-1", "a": b"2"})
    export.rests()
    escfs("env", "flush", ENV)
    holds(out, {"token": b"token-2", "a": b"2"})


def test_watch_rests_between_calls_with_no_ttl_and_outlasts_an_outage(escfs, out):
    upstream = Upstream(escfs, "up", "old")
    escfs.init(ENV, define(token=upstream()))
    export = Staying(escfs, "export", ENV, out, "--watch", "--ttl", "0")
    holds(out, {"token": b"old"})
    export.rests()
    upstream.fail(75)
    export.says("exited with status 75")
    calls = upstream.calls
    eventually(lambda: upstream.calls > calls)
    assert values_in(out) == {"token": b"old"}
    upstream.reply("new")
    holds(out, {"token": b"new"})
    assert export.errors.count("warning:") == 1


def test_with_stale_a_save_goes_through_an_outage(escfs, out):
    upstream = Upstream(escfs, "up", "old")
    escfs.init(ENV, define(token=upstream(), a=1))
    export = Staying(escfs, "export", ENV, out, "--watch", "--ttl", "200ms", "--stale", "1h")
    holds(out, {"token": b"old", "a": b"1"})
    upstream.fail(75)
    export.says("is down")
    escfs.edit(ENV, define(token=upstream(), a=2))
    holds(out, {"token": b"old", "a": b"2"})
    assert export.errors.count("warning:") == 1


def test_what_a_provider_refuses_goes_in_spite_of_stale(escfs, out):
    upstream = Upstream(escfs, "up", "k")
    escfs.init(ENV, define(key=upstream(), a="1"))
    export = Staying(escfs, "export", ENV, out, "--watch", "--ttl", "0", "--stale", "1h")
    holds(out, {"key": b"k", "a": b"1"})
    upstream.fail(77)
    export.says("been refused")
    assert values_in(out) == {"a": b"1"}
    upstream.reply("k")
    holds(out, {"key": b"k", "a": b"1"})


def test_an_expired_credential_goes_even_while_its_provider_hangs(escfs, out):
    upstream = Upstream(escfs, "up", {"key": "k"}, ttl=2)
    other = Upstream(escfs, "other", "1")
    escfs.init(ENV, define(login=upstream(), url="x${login.key}", a=other(), b=other(c="${url}")))
    export = Staying(escfs, "export", ENV, out, "--watch")
    whole = {"login": {"key": b"k"}, "url": b"xk", "a": b"1", "b": b"1"}
    holds(out, whole)
    upstream.hold()
    export.says("has expired")
    assert values_in(out) == {"a": b"1"}
    upstream.release()
    holds(out, whole)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_stops_while_a_provider_hangs(escfs, out, number):
    upstream = Upstream(escfs, "up", "t")
    escfs.init(ENV, define(a=1))
    handles = {"preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    export = Staying(escfs, "export", ENV, out, "--watch", **handles)
    holds(out, {"a": b"1"})
    upstream.hold()
    escfs.edit(ENV, define(a=upstream()))
    first = Staying(escfs, "export", ENV, out.with_name("first"), **handles)
    eventually(lambda: upstream.calls == 2)
    assert (export.stop(number), first.stop(number)) == (0, 1)
    assert os.listdir(out.parent) == ["out"] and values_in(out) == {"a": b"1"}


@pytest.mark.parametrize("before", ["nothing", "an empty directory", "an export"])
def test_a_bind_of_a_watched_directory_follows(escfs, out, before):
    need_namespaces()
    escfs.init(ENV, define(a=1, gone={"b": 2}, same={"c": 3}))
    if before == "an export":
        escfs("export", ENV, out)
    elif before == "an empty directory":
        out.mkdir(0o755)
    early = escfs.bind(out) if out.exists() else None
    escfs.edit(ENV, define(a=2, same={"c": 3}))
    export = Staying(escfs, "export", ENV, out, "--watch", "--uid", str(ALICE))
    holds(out, {"a": b"2", "same": {"c": b"3"}})
    bound = early or escfs.bind(out)
    escfs.edit(ENV, define(a=3, new=4))
    holds(bound, {"a": b"3", "new": b"4"})
    assert can_read(bound / "a", user(ALICE)) and not can_read(bound, user(BOB), "ls")
    assert export.stop() == 0
    escfs.edit(ENV, define(a=4))
    escfs("export", ENV, out)
    assert values_in(bound) == {"a": b"4"} and len(copies(out)) == 1


@pytest.mark.parametrize("uid", [0, ALICE])
def test_a_bind_in_another_namespace_follows_the_next_export(escfs, uid):
    need_namespaces()
    out, target = memory(escfs) / "o u t", escfs.new_directory()
    home = escfs.new_directory()
    who = {**user(uid), "env": {"ESCFS_STORE": home / "s", "ESCFS_CONFIG_DIR": home / "c"}}
    for path in home, out.parent:
        os.chown(path, uid, uid)
    escfs.init(ENV, define(a=1), **who)
    escfs("export", ENV, out, **who)
    script = 'mount --bind "$1" "$2" && echo bound && read -r _ && cat "$2/a"'
    reader = escfs.spawn("unshare", "--mount", "sh", "-c", script, "-", out, target)
    assert reader.stdout.readline() == "bound\n"
    escfs.edit(ENV, define(a=2), **who)
    escfs("export", ENV, out, **who)
    assert reader.communicate("\n")[0] == "2"
