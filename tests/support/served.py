"""Sends a sandbox's commands through `escfs serve`."""

import os
import threading

from api_server import Server

NEED_THE_STORE = {"serve", "mount", "key", "backup", "restore"}


class Served:
    """Takes over `escfs.start`. A client has no master key, and only root can read the store.

    `way` is "socket", or "port", where each user gets a token. The server starts with the first
    command, so it sees the configuration that a test has written by then. A command that is given
    its own ESCFS_STORE is left alone.
    """

    def __init__(self, escfs, way):
        self.escfs, self.way = escfs, way
        self.lock, self.tokens, self.running = threading.RLock(), {}, None
        self.start_directly, escfs.start = escfs.start, self.start
        self.direct = {"ESCFS_STORE": escfs.store}

    @property
    def server(self):
        with self.lock:
            self.running = self.running or Server(self.escfs)
            return self.running

    def token(self, uid, groups):
        with self.lock:
            if (uid, groups) not in self.tokens:
                flags = [f"--user={uid}", *(f"--group={group}" for group in groups)]
                name = f"served{len(self.tokens)}"
                made = self.escfs("token", "new", name, *flags, env=self.direct)
                self.tokens[uid, groups] = made.stdout.strip()
            return self.tokens[uid, groups]

    def variables(self, options):
        variables = {"ESCFS_CONFIG_DIR": self.escfs.directory / "client-config"}
        if self.way == "socket":
            return {**variables, "ESCFS_STORE": self.server.socket_url}
        groups = (options.get("group", os.getegid()), *options.get("extra_groups", ()))
        address, token = self.server.url, self.token(options.get("user", os.geteuid()), groups)
        return {**variables, "ESCFS_STORE": address, "PULUMI_ACCESS_TOKEN": token}

    def start(self, *arguments, env=None, **options):
        env = env or {}
        if "ESCFS_STORE" not in env and not NEED_THE_STORE.intersection(arguments[:1]):
            env = {**self.variables(options), **env}
        return self.start_directly(*arguments, env=env, **options)
