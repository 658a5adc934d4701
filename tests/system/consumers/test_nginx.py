"""nginx reads its key and its certificate from a mount."""

import signal
import socket
import ssl

import pytest
from escfs_harness import COMMAND_SECONDS, ENV, define, eventually, secret, tool
from plugins import Upstream

CONFIG = """
daemon off;
user root;
pid {home}/pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path {home}/body;
    proxy_temp_path {home}/proxy;
    fastcgi_temp_path {home}/fastcgi;
    scgi_temp_path {home}/scgi;
    uwsgi_temp_path {home}/uwsgi;
    server {{
        listen unix:{home}/socket ssl;
        ssl_certificate {tls}/certificate;
        ssl_certificate_key {tls}/key;
    }}
}}
"""


def new_pair(escfs):
    home = escfs.new_directory()
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    tool(*new.split(), "-keyout", home / "key", "-out", home / "certificate")
    pair = {path.name: path.read_text() for path in home.iterdir()}
    return new_pair(escfs) if "CALL" in str(pair) else pair  # which a plug-in would replace


class Nginx:
    def __init__(self, escfs, tls):
        self.tls, self.home, self.versions = tls, escfs.new_directory(), []
        (self.home / "config").write_text(CONFIG.format(home=self.home, tls=tls))
        self.master = escfs.spawn("nginx", "-p", self.home, "-c", "config", "-e", "log")
        escfs.cleanup.callback(self.stop)

    def stop(self):
        self.master.terminate()
        self.master.wait(COMMAND_SECONDS)
        log = (self.home / "log").read_text()
        assert "[emerg]" not in log, log

    def certificate(self):
        """The handshake proves that it has the key too."""
        assert self.master.poll() is None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        with context.wrap_socket(socket.socket(socket.AF_UNIX)) as connection:
            connection.settimeout(COMMAND_SECONDS)
            try:
                connection.connect(str(self.home / "socket"))
            except (FileNotFoundError, ConnectionError, ssl.SSLEOFError):
                return None  # it is starting, or an old worker has gone
            return ssl.DER_cert_to_PEM_cert(connection.getpeercert(binary_form=True))

    def comes_to_serve(self, pair):
        eventually(lambda: self.certificate() == pair["certificate"])
        # Since 1.27.4, a reload skips a file for which these two are what they were.
        for name in pair:
            status = (self.tls / name).stat()
            version = name, status.st_ino, int(status.st_mtime)
            assert version not in self.versions
            self.versions.append(version)

    def reloads_to(self, pair):
        self.master.send_signal(signal.SIGHUP)
        self.comes_to_serve(pair)


@pytest.fixture
def pairs(escfs):
    """Made beforehand, so that rotations follow each other within a second."""
    return [new_pair(escfs) for _ in range(6)]


def follow(nginx, pairs, rotate):
    nginx.comes_to_serve(pairs[0])
    for pair in pairs[1:-2]:
        rotate(pair)
        nginx.reloads_to(pair)
    for pair in pairs[-2:]:
        rotate(pair)
    nginx.reloads_to(pairs[-1])


@pytest.mark.parametrize("version", ["", "@stable"])
def test_a_pair_that_is_saved(escfs, mount, pairs, version):
    def rotate(pair):
        escfs.edit(ENV, define(tls={**pair, "key": secret(pair["key"])}))
        escfs.tag(f"{ENV}@stable")

    escfs.init(ENV, define())
    rotate(pairs[0])
    follow(Nginx(escfs, mount / ENV / version / "tls"), pairs, rotate)


def test_a_pair_from_a_plug_in(escfs, mount, pairs):
    def rotate(pair):
        issuer.reply(pair)
        escfs("env", "flush", ENV)

    issuer = Upstream(escfs, "issuer", pairs[0])
    escfs.init(ENV, define(tls=issuer()))
    follow(Nginx(escfs, mount / ENV / "tls"), pairs, rotate)
    assert issuer.calls == len(pairs) - 1  # one for each pair that was loaded
