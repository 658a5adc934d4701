"""Many hosts, and many processes on each, write one audit log."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from escfs_harness import ENV, define, need_namespaces


def on_host(name):
    need_namespaces()
    return {"prefix": ("unshare", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"', name)}


def test_each_host_has_a_chain_that_verifies(escfs):
    escfs("env", "init", ENV)
    hosts = [f"host{n}" for n in range(4)]

    def work(n):
        escfs.edit(ENV, define(n=n), **on_host(hosts[n % 4]))
        escfs("audit", "verify")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(16)))
    saves = escfs.events(ENV, event="save")
    assert sorted(event["revision"] for event in saves) == list(range(2, 18))
    assert sorted(event["host"] for event in saves) == sorted(4 * hosts)
    assert sum(key.startswith(b"chain/") for key, _, _ in escfs.store.rows()) == 5


@pytest.mark.slow
def test_an_entry_that_lands_behind_a_verification_is_not_taken_for_missing(escfs, proxy):
    escfs.init(ENV, define(a=1))
    escfs("open", ENV, **on_host("slow"))
    late = max(row for row in escfs.store.rows() if row[0].startswith(b"audit/"))
    for project in "ab":
        for n in range(500):
            escfs.write(f"{project}/app/e{n}.yaml", "{}")
        escfs("apply", project, f"org{project}")
    escfs("open", ENV, **on_host("slow"))
    intact = escfs("audit", "verify").stdout
    escfs.store.write(late[0], None)
    assert "entries are missing" in escfs.fails("audit", "verify")
    pages = []

    def land(link, data):
        if b'"limit":1000' in data:
            pages.append(data)
        if len(pages) == 2:
            escfs.store.write(late[0], late[2])
        return data

    proxy.on_request = land
    assert escfs("audit", "verify", *proxy.flags).stdout == intact
