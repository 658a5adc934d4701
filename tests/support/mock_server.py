"""A loopback HTTP or HTTPS server that records requests and answers as a test tells it to."""

import dataclasses
import http.server
import json
import ssl
import threading
import urllib.parse

from escfs_harness import tool


@dataclasses.dataclass
class Request:
    method: str
    target: str  # as it was sent
    headers: object  # looked up without regard to case
    body: bytes

    @property
    def path(self):
        return urllib.parse.urlsplit(self.target).path

    @property
    def query(self):
        return dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(self.target).query, True))

    @property
    def form(self):
        return dict(urllib.parse.parse_qsl(self.body.decode(), True, strict_parsing=True))

    @property
    def json(self):
        return json.loads(self.body)


@dataclasses.dataclass
class Reply:
    """A body that is neither bytes nor text is sent as JSON. A header set to None is left out."""

    status: int = 200
    body: object = b""
    headers: dict = dataclasses.field(default_factory=dict)


HANG_UP = Reply(0)


class Authority:
    """A certificate authority, and a certificate of its own making for 127.0.0.1 alone."""

    def __init__(self, directory):
        self.file = directory / "ca.pem"
        self.certificate, self.key = directory / "server.pem", directory / "server.key"
        new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split()
        own_key = directory / "ca.key"
        tool(
            *(*new, "-subj", "/CN=test authority", "-keyout", own_key, "-out", self.file),
            *("-addext", "keyUsage=critical,keyCertSign,cRLSign"),
        )
        tool(
            *(*new, "-subj", "/CN=test server", "-keyout", self.key, "-out", self.certificate),
            *("-CA", self.file, "-CAkey", own_key, "-addext", "subjectAltName=IP:127.0.0.1"),
            *("-addext", "basicConstraints=CA:FALSE"),
        )


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        target = self.requestline.split()[1]
        reply = self.server.reply_to(Request(self.command, target, self.headers, body))
        if reply is HANG_UP:
            return
        body, headers = reply.body, {}
        if not isinstance(body, (bytes, str)):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        for name, value in {**headers, "Content-Length": len(body), **reply.headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = do_CONNECT = answer

    def log_message(self, *arguments):
        pass


class MockServer(http.server.ThreadingHTTPServer):
    """Gives its answers in turn, and the last for ever.

    An answer is a Reply, JSON to send with status 200, or a function from a Request to either.
    What such a function raises fails the test. One that hangs should wait for `closing`.
    """

    request_queue_size = 128

    def __init__(self, *answers, authority=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.requests, self.failures = list(answers), [], []
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.url = f"{'https' if authority else 'http'}://127.0.0.1:{self.server_port}"
        if authority:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(authority.certificate, authority.key)
            self.socket = context.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reply_to(self, request):
        with self.lock:
            self.requests.append(request)
            answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        try:
            answer = answer(request) if callable(answer) else answer
        except Exception as failure:
            self.failures.append(failure)
            return Reply(418)
        return answer if isinstance(answer, Reply) else Reply(200, answer)

    def handle_error(self, request, address):
        """A client may hang up, or turn the certificate down."""

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
        if self.failures:
            raise self.failures[0]
