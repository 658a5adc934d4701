"""Three members and two servers, under writers and readers, while members fail."""

import errno
import itertools
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from api_server import Server
from escfs_harness import BASE, COMMAND_SECONDS, ENV, define, errno_of, eventually, secret
from etcd_server import Etcd
from tcp_proxy import Proxy

PERSONAL = "myorg/app/personal"


class Cluster:
    """Its members reach one another through proxies."""

    def __init__(self, escfs):
        self.escfs, self.proxies = escfs, {}
        self.etcd = escfs.cleanup.enter_context(Etcd(size=3, prepare=self.add_proxy))
        self.ids = {
            member: int(member("maintenance/status")["header"]["member_id"])
            for member in self.etcd.members
        }

    def add_proxy(self, member):
        proxy = self.proxies[member] = Proxy(member.peer_port)
        self.escfs.cleanup.callback(proxy.close)
        member.peer_url = f"http://127.0.0.1:{proxy.port}"

    def leader(self):
        return eventually(lambda: next(filter(lambda each: each.is_leader(), self.ids), None))

    def cut_off(self, member):
        """From the other members. Its clients still reach it."""
        sender = b"X-Server-From: %x\r\n" % self.ids[member]
        for other in self.ids:
            self.proxies[other].cut(lambda link, o=other: o is member or sender in link.greeting)
        eventually(lambda: "leader" not in member("maintenance/status"))

    def mend(self):
        for proxy in self.proxies.values():
            proxy.mend()


class Crowd:
    """For each server, two who save and one who reads."""

    def __init__(self, escfs, servers, mount):
        self.mount = mount
        self.escfs, self.is_over = escfs, threading.Event()
        self.numbers, self.saves = itertools.count(), {}
        self.successes = [0] * 3 * len(servers)
        self.pool = ThreadPoolExecutor(len(self.successes))
        escfs.cleanup.callback(self.pool.shutdown)
        escfs.cleanup.callback(self.is_over.set)
        roles = itertools.product((self.read, self.save, self.save), servers)
        self.readers = range(len(servers))
        self.jobs = [self.pool.submit(self.repeat, n, *role) for n, role in enumerate(roles)]

    def repeat(self, index, act, server):
        while not self.is_over.wait(0.05):
            self.successes[index] += act("--store", server.socket_url)

    def read(self, *flags):
        assert (self.mount / BASE / "a").read_text() == "known"
        # The first is evaluated afresh for each user, and the second is shared.
        for name in PERSONAL, BASE:
            assert self.escfs.values(name, "a", *flags) == "known"
        return True

    def save(self, *flags):
        n = next(self.numbers)
        process = self.escfs.start("env", "edit", ENV, "-f", "-", *flags)
        self.saves[n] = self.escfs.finish(process, define(n=n), status=None)
        return self.saves[n].returncode == 0

    def goes_on(self, who=None):
        """Until each has succeeded in something that it began after this call."""
        goals = {n: self.successes[n] + 2 for n in who or range(len(self.jobs))}
        deadline = time.monotonic() + COMMAND_SECONDS
        while any(self.successes[n] < goal for n, goal in goals.items()):
            for job in self.jobs:
                assert not job.done(), job.result()
            assert time.monotonic() < deadline, self.saves[max(self.saves)].stderr
            time.sleep(0.02)

    def end(self):
        self.is_over.set()
        for job in self.jobs:
            job.result()


def test_no_save_is_lost_or_doubled_and_known_values_are_read_throughout(escfs):
    cluster = Cluster(escfs)
    escfs.store = cluster.etcd.new_store()
    escfs("env", "init", ENV)
    escfs.init(BASE, define(a=secret("known")))
    escfs.init(PERSONAL, define("lib/base", who="${context.pulumi.user.login}"))
    # Each fault strikes the member that all are using.
    first, second, third = sorted(cluster.ids, key=lambda m, top=cluster.leader(): m is not top)
    escfs.store = escfs.store.through(first.port, second.port, third.port)
    servers = [Server(escfs), Server(escfs)]
    impatient = Server(escfs, "--offline", "1s")
    value = escfs.mount("--store", escfs.store, "-o", "offline=1s") / BASE / "a"
    crowd = Crowd(escfs, servers, patient := escfs.mount("--store", escfs.store))
    crowd.goes_on()

    first.kill()
    crowd.goes_on()
    first.start()
    cluster.cut_off(second)
    crowd.goes_on()

    def impatient_read():
        return escfs("open", BASE, "a", "--store", impatient.socket_url, status=None)

    eventually(lambda: impatient_read().returncode == 0 and errno_of(value.read_text) == 0)
    third.kill()  # which leaves no quorum
    eventually(lambda: errno_of(value.read_text) == errno.EIO)
    eventually(lambda: "etcd is unavailable" in impatient_read().stderr)
    crowd.goes_on(crowd.readers)

    cluster.mend()
    third.start()
    crowd.goes_on()
    crowd.end()
    eventually(lambda: impatient_read().returncode == 0 and errno_of(value.read_text) == 0)
    for server in servers:
        server.stop()
    patient.unmount()

    revisions = sorted(event["revision"] for event in escfs.events(ENV, event="save"))
    assert revisions == list(range(2, len(revisions) + 2))
    assert "no revision" in escfs.fails("open", f"{ENV}@{len(revisions) + 2}")
    stored = [int((value.parents[3] / ENV / f"@{n}/n").read_text()) for n in revisions]
    assert len(set(stored)) == len(stored)
    for n, done in crowd.saves.items():
        is_in_doubt = re.search("may or may not|not known whether", done.stderr)
        assert is_in_doubt or (done.returncode == 0) == (n in stored)
    reads = sum(event["count"] for event in escfs.events(BASE, event="open"))
    assert reads >= 3 * sum(crowd.successes[n] for n in crowd.readers)
    assert "intact" in escfs("audit", "verify").stdout
