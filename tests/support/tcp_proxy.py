"""A loopback TCP proxy that can be made to fail in the ways that a network does."""

import contextlib
import socket
import threading


class Link:
    """One connection through the proxy."""

    def __init__(self, client, server):
        self.client, self.server = client, server
        self.greeting = b""  # what the client sent first
        self.is_mute = False  # nothing gets back to the client
        self.hangs_up = False  # in place of the next reply

    def close(self):
        for end in self.client, self.server:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


class Proxy:
    """`on_request(link, data)` sees what clients send, and returns what to pass on."""

    def __init__(self, target):
        self.target, self.links = target, []
        self.on_request = lambda link, data: data
        self.is_cut = lambda link: False
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError), self.listener:
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.serve, args=(client,), daemon=True).start()

    def serve(self, client):
        with contextlib.suppress(OSError), client:
            with socket.create_connection(("127.0.0.1", self.target)) as server:
                for end in client, server:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                link = Link(client, server)
                self.links.append(link)
                replies = threading.Thread(target=self.pass_replies, args=(link,), daemon=True)
                replies.start()
                self.pass_requests(link)
                replies.join()

    def pass_requests(self, link):
        with contextlib.suppress(OSError):
            while data := link.client.recv(1 << 16):
                link.greeting = link.greeting or data
                if self.is_cut(link):
                    break
                link.server.sendall(self.on_request(link, data))
        if not link.is_mute:  # or the server may yet be sent something
            link.close()

    def pass_replies(self, link):
        with contextlib.suppress(OSError):
            while (data := link.server.recv(1 << 16)) and not link.hangs_up:
                if not link.is_mute:
                    link.client.sendall(data)
        link.close()

    def cut(self, which=lambda link: True):
        """Closes connections, now and as they come."""
        self.is_cut = which
        for link in filter(which, list(self.links)):
            link.close()

    def swallow(self):
        """Passes nothing on, and closes nothing."""
        self.on_request = lambda link, data: b""
        for link in list(self.links):
            link.is_mute = True

    def mend(self):
        self.on_request = lambda link, data: data
        self.cut(lambda link: link.is_mute)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.cut()


def proxy_to(escfs):
    """Stands before the sandbox's etcd. Its `flags` make a command go through it."""
    proxy = Proxy(escfs.store.etcd.members[0].port)
    escfs.cleanup.callback(proxy.close)
    proxy.flags = "--store", escfs.store.through(proxy.port)
    return proxy
