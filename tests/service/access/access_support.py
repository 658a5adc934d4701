"""Users who come in by a server's socket, and hosts with a user database of their own."""

import socket

from escfs_harness import ALICE, TEAM, need_namespaces, tool, user

ROUTES = "/api/esc/environments"


def as_peer(api, *ids):
    """Runs escfs over the socket as that user."""
    env = {"ESCFS_STORE": api.socket_url, "ESCFS_CONFIG_DIR": api.escfs.new_directory()}
    return lambda *arguments, **options: api.escfs(*arguments, env=env, **user(*ids), **options)


def allow(escfs, name, entry, **options):
    escfs("env", "access", name, "-m", entry, **options)


def open_session(api, path, **options):
    """The target at which the session is read."""
    answer = api.request("POST", f"{ROUTES}/{path}/open", **options)
    assert answer.status == 200, answer.text
    return f"{ROUTES}/{path.partition('/versions/')[0]}/open/{answer.json()['id']}"


class Accounts:
    """What is started with `prefix` sees a host on which `ana` is in the group `team`."""

    def __init__(self, escfs):
        need_namespaces()
        self.folder = escfs.new_directory()
        self.write()
        with socket.socket(socket.AF_UNIX) as unreadable:
            unreadable.bind(str(self.folder / "unreadable"))
        self.prefix = self.prefix_with("passwd", "group")

    def write(self, uid=ALICE, members="ana"):
        """A uid of None deletes the account."""
        ana = f"ana:x:{uid}:{ALICE}::/:\n" if uid else ""
        (self.folder / "passwd").write_text(f"root:x:0:0::/:\n{ana}")
        (self.folder / "group").write_text(f"root:x:0:\nana:x:{ALICE}:\nteam:x:{TEAM}:{members}\n")

    def prefix_with(self, passwd, group):
        script = f'mount --bind "$0/{passwd}" /etc/passwd; mount --bind "$0/{group}" /etc/group'
        shell = "sh", "-ec", script + '; exec "$@"', self.folder
        return "unshare", "--mount", "--propagation", "private", *shell

    def fail(self, process, name):
        """Look-ups in /etc/NAME fail from now on, for a process that has the prefix."""
        inside = "nsenter", "--mount", "--target", str(process.pid)
        tool(*inside, "mount", "--bind", self.folder / "unreadable", f"/etc/{name}")

    def recover(self, process, name):
        tool("nsenter", "--mount", "--target", str(process.pid), "umount", f"/etc/{name}")
