"""What is larger than one of etcd's requests, transactions or pages."""

import os

import pytest
from escfs_harness import ENV, MIB, define
from etcd_server import Etcd, encode
from tcp_proxy import proxy_to

pytestmark = pytest.mark.slow


def write_tree(escfs, count, **values):
    for n in range(count):
        escfs.write(f"tree/app/e{n:03}.yaml", define(n=n, **values))


def test_the_largest_definition(escfs):
    escfs.write("config/config.yaml", "etcd: {timeout: 2m}")
    text = "x" * (16 * MIB - 100)
    escfs.init(ENV, define(a=text))
    assert escfs.values(ENV, "a") == text
    escfs.remove(ENV)
    assert not [key for key in escfs.contents() if key.startswith(b"env/")]


def test_an_apply_of_hundreds_is_one_transaction(escfs):
    write_tree(escfs, 300, bulk="x" * 8000)
    escfs("apply", "tree", "myorg", "--tag", "stable")
    versions = [version for key, version, _ in escfs.store.rows() if key.startswith(b"record/3")]
    assert len(versions) == 300 and len(set(versions)) == 1
    assert escfs.values("myorg/app/e299@stable", "n") == 299
    assert "intact" in escfs("audit", "verify").stdout


def test_a_save_that_slips_in_before_a_large_apply_is_kept(escfs, proxy):
    write_tree(escfs, 100, round=1)
    escfs("apply", "tree", "myorg")
    write_tree(escfs, 100, round=2)
    rivals = [lambda: escfs.edit("myorg/app/e050", define(round="rival"))]

    def interfere(link, data):
        if b'{"compare":[{' in data and rivals:
            rivals.pop()()
        return data

    proxy.on_request = interfere
    escfs("apply", "tree", "myorg", *proxy.flags)
    assert [escfs.values(f"myorg/app/e050@{n}", "round") for n in (2, 3, 4)] == [1, "rival", 2]


def test_a_change_past_the_limit_is_refused_whole(escfs):
    etcd = escfs.cleanup.enter_context(Etcd("--max-request-bytes", str(MIB // 16)))
    escfs.store = etcd.new_store()
    escfs("env", "init", ENV)
    before = escfs.contents()
    write_tree(escfs, 100)
    assert "--max-request-bytes" in escfs.fails("apply", "tree", "myorg")
    assert escfs.contents() == before


def test_a_full_etcd_says_so_and_loses_no_save(escfs):
    etcd = escfs.cleanup.enter_context(Etcd("--quota-backend-bytes", str(MIB)))
    escfs.store = etcd.new_store()
    escfs("env", "init", ENV)
    for revision in range(2, 50):
        done = escfs.edit(ENV, define(a="x" * (MIB // 4), n=revision), status=None)
        if done.returncode:
            break
    assert "database space exceeded" in done.stderr and "compact" in done.stderr
    assert sum(b"/revision/" in key for key in escfs.contents()) == revision - 1


def test_a_clone_with_a_long_history(escfs, mount):
    escfs("env", "init", ENV)
    for n in range(2, 141):
        (mount / ENV / ".esc/definition.yaml").write_text(define(n=n))
    escfs("env", "clone", ENV, "app/copy", "--preserve-history")
    assert [escfs.values(f"myorg/app/copy@{n}", "n") for n in (2, 140)] == [2, 140]


@pytest.mark.parametrize("compacts", [False, True])
def test_the_pages_of_a_list_are_of_one_revision(escfs, compacts):
    etcd = escfs.cleanup.enter_context(Etcd())
    escfs.store = etcd.new_store()
    escfs("env", "init", ENV)
    proxy = proxy_to(escfs)
    mount = escfs.mount(*proxy.flags)
    record = escfs.contents()[f"record/3/{ENV}".encode()]
    names = [f"e{n:04}" for n in range(1100)]
    prefix = f"{escfs.store.prefix}:item/record/3/myorg/app/"
    for at in range(0, len(names), 100):
        puts = [
            {"key": encode(prefix + name), "value": encode(record)} for name in names[at:][:100]
        ]
        etcd("kv/txn", success=[{"request_put": put} for put in puts])
    second_pages = [encode(f"{prefix}e1023\0").encode()]

    def interfere(link, data):
        if second_pages and second_pages[0] in data:
            second_pages.clear()
            for name in "e0000", "e1099":
                etcd("kv/deleterange", key=encode(prefix + name))
            if compacts:
                etcd.compact()
        return data

    proxy.on_request = interfere
    listed = sorted(os.listdir(mount / "myorg/app"))
    assert not second_pages
    assert listed == [*(names[1:-1] if compacts else names), "prod"]
