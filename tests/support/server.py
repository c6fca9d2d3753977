"""A real HTTP server on loopback, for stand-ins to build on."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HANG_UP = object()


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    body: object
    pairs: list = field(default_factory=list)

    def all(self, name):
        """Every value of a parameter that may be repeated."""
        return [value for key, value in self.pairs if key == name]


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


NOT_FOUND = Reply({"error": "not found"}, 404)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        url = urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        pairs = parse_qsl(url.query)
        is_binary = headers.get("content-type") == "application/timestamp-query"
        sent = content if is_binary else json.loads(content or "0")
        request = Request(url.path, dict(pairs), headers, sent, pairs)
        reply = self.server.stand_in.receive(request)
        if reply is HANG_UP:
            self.close_connection = True
            return
        is_raw = isinstance(reply.body, bytes)
        body = reply.body if is_raw else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        self.send_header("content-type", "text/html" if is_raw else "application/json")
        self.send_header("content-length", str(len(body)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class StandIn:
    """Subclasses define `answer`. Replies put in `upcoming` are served first, once each."""

    def __init__(self):
        self.requests = []
        self.upcoming = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def receive(self, request):
        self.requests.append(request)
        return self.upcoming.pop(0) if self.upcoming else self.answer(request)

    def answer(self, request):
        return NOT_FOUND
