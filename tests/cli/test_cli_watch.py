"""`watch`, on ordinary directories, exports and mounts."""

import os
import signal

import pytest
from escfs_harness import BASE, ENV, define, eventually
from follow_support import Staying, memory
from plugins import Upstream


def watching(escfs, *arguments, **options):
    watch = Staying(escfs, "watch", *arguments, **options)
    watch.says("Watching")
    return watch


def replace(escfs, name, content):
    escfs.write("staged", content).rename(escfs.directory / name)


def test_it_prints_the_names_whose_bytes_changed(escfs):
    escfs.write("d/sub/a", bytes(200_000))
    escfs.write("d/b", "1")
    top = escfs.directory / "d"
    os.mkfifo(top / "fifo")
    (top / "sub/loop").symlink_to("..")
    watch = watching(escfs, "d")
    replace(escfs, "d/b", "1")
    (top / "sub/a").touch()
    watch.rests()
    with (top / "sub/a").open("r+b") as file:
        file.write(b"x")
    watch.prints("d/sub/a")
    escfs.write("new/line\nbreak", "").parent.rename(top / "new")
    watch.prints("d/sub/a", "d/new/", "d/new/line%0Abreak")
    (top / "new/line\nbreak").unlink()
    watch.prints("d/sub/a", "d/new/", *["d/new/line%0Abreak"] * 2)
    assert watch.stop() == 0


def test_a_file_is_followed_when_it_is_replaced_goes_and_returns(escfs):
    path = escfs.write("d/f", "0")
    watch = watching(escfs, "d/f")
    replace(escfs, "d/f", "1")
    watch.prints("d/f")
    path.unlink()
    path.parent.rmdir()
    watch.prints("d/f", "d/f")
    escfs.write("again/f", "2").parent.rename(path.parent)
    watch.prints("d/f", "d/f", "d/f")


@pytest.mark.parametrize("layout", [(), ("--links",)], ids=["exchange", "links"])
def test_it_follows_an_export(escfs, layout):
    out = memory(escfs) / "out"
    escfs.init(ENV, define(db={"password": 0}, same=1))
    escfs("export", ENV, out, *layout)
    watches = [watching(escfs, out / below) for below in ("", "db", "db/password")]
    for number in 1, 2:
        escfs.edit(ENV, define(db={"password": number}, same=1))
        escfs("export", ENV, out, *layout)
        for watch in watches:
            watch.prints(*[f"{out}/db/password"] * number)


def test_commands_run_one_at_a_time_miss_nothing_and_may_fail(escfs):
    escfs.write("f", "0")
    script = 'echo "$1 $(cat f)"; until rm go 2>/dev/null; do sleep 0.02; done; echo end; exit 3'
    watch = watching(escfs, "f", "--", "sh", "-c", script, "sh", "$x ${y}")
    replace(escfs, "f", "1")
    watch.prints("$x ${y} 1")
    for content in "21":
        replace(escfs, "f", content)
        watch.rests()
    escfs.write("go", "")
    watch.prints("$x ${y} 1", "end", "$x ${y} 1")
    watch.says("failed with status 3")
    escfs.write("go", "")
    watch.rests()
    watch.prints(*["$x ${y} 1", "end"] * 2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_is_passed_on_and_waited_for(escfs, number):
    escfs.write("f", "0")
    script = 'trap "sleep 0.1; echo end; exit" INT TERM HUP; echo up; while :; do sleep 0.02; done'
    handles = {"preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    watch = watching(escfs, "f", "--", "sh", "-c", script, **handles)
    replace(escfs, "f", "1")
    watch.prints("up")
    assert (watch.stop(number), watch.lines) == (0, ["up", "end"])


def test_what_is_missing_at_the_start_is_an_error(escfs):
    assert "No such file" in escfs.fails("watch", "nowhere")
    assert "no program" in escfs.fails("watch", ".", "--", "no-such-program")
    assert not escfs.store.exists()


def test_it_outlasts_an_unmount(escfs):
    escfs.init(ENV, define(a=1))
    top = escfs.new_directory()
    escfs.mount_in_background(top)
    path = top / ENV / "a"
    watch = watching(escfs, path)
    escfs("unmount", top)
    watch.prints(str(path))
    escfs.mount_in_background(top)
    watch.prints(str(path), str(path))


def test_it_reopens_a_dynamic_value_and_outlasts_an_outage(escfs):
    upstream = Upstream(escfs, "up", "old")
    escfs.init(ENV, define(token=upstream()))
    path = escfs.mount("-o", "ttl=200ms") / ENV / "@latest"
    watch = watching(escfs, path)
    eventually(lambda: upstream.calls > 2)
    upstream.fail()
    watch.says("Input/output error")
    upstream.reply("new")
    watch.prints(f"{path}/token")
    assert watch.errors.count("warning:") == 1


def test_it_rests_with_no_ttl_and_stops_while_a_provider_hangs(escfs):
    upstream = Upstream(escfs, "up", "token-CALL")
    escfs.init(ENV, define(token=upstream()))
    watch = watching(escfs, escfs.mount("-o", "ttl=0") / ENV / "token")
    eventually(lambda: watch.lines)
    watch.rests()
    upstream.hold()
    calls = upstream.calls
    eventually(lambda: upstream.calls > calls)
    assert watch.stop() == 0


def test_it_hears_of_saves_imports_and_tags_in_a_mount(escfs, mount):
    escfs.init(BASE, define(host="a"))
    escfs.init(ENV, define("lib/base", db={"url": "${host}", "user": "u"}))
    escfs.tag(f"{ENV}@stable")
    path = mount / ENV / "@stable"
    watch = watching(escfs, path)
    escfs.edit(BASE, define(host="b"))
    lines = [f"{path}/db/url", f"{path}/host"]
    watch.prints(*lines)
    escfs.edit(ENV, define("lib/base", db={"url": "${host}"}))
    watch.rests()
    escfs.tag(f"{ENV}@stable", "@3")
    watch.prints(*lines, f"{path}/db/user")


@pytest.mark.parametrize("bound", ["db", "db/password"])
def test_it_follows_a_bind_mount_with_no_store(escfs, mount, bound):
    escfs.init(ENV, define(db={"password": 0}))
    path = escfs.bind(mount / ENV / "@latest" / bound)
    nothing = dict.fromkeys(("ESCFS_STORE", "ESCFS_CONFIG_DIR"), escfs.directory / "none")
    watch = watching(escfs, path, env=nothing, prefix=("unshare", "--mount"))
    for number in 1, 2:
        escfs.edit(ENV, define(db={"password": number}))
        watch.prints(*[str(path / "password" if bound == "db" else path)] * number)
