"""A mock portal on loopback. It serves files, takes webhooks and answers two calls as CKAN does."""

import json
import threading
from contextlib import suppress
from email import message_from_bytes
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

from tests.service.harness import EDGES, TRAITS

TOKEN = "mock-ckan-token"


class MockPortal(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.deposits, self.closing = [], [], threading.Event()
        self.routes = {
            "/api/3/action/package_show": self._package_show,
            "/api/3/action/resource_create": self._resource_create,
        }
        self.resources, self.too_large = [], lambda upload: len(upload) > 10 * 2**20
        for name, (_, content) in {"links.csv": EDGES, "species.csv": TRAITS}.items():
            # As when CKAN keeps its files in an object store.
            stored = self.answer(f"/storage/{name}", 200, content)
            download = self.answer(f"/dataset/estuary/download/{name}", 302, Location=stored)
            self.resources.append({"name": name, "url": download})

    def answer(self, path, status, body=b"", **headers):
        """The address at which this reply is now given. `body` may be an iterator of chunks."""
        self.routes[path] = lambda _: (status, body, headers)
        return self.url + path

    def heard(self, path):
        return [request for request in self.requests if request.path == path]

    def _package_show(self, request):
        if request.query.get("id") != ["estuary"]:
            return _action(404, success=False)
        return _action(200, success=True, result={"name": "estuary", "resources": self.resources})

    def _resource_create(self, request):
        if request.headers["Authorization"] != TOKEN:
            return _action(403, success=False)
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        parts = message_from_bytes(head + request.body, policy=HTTP).iter_parts()
        deposit = {
            each.get_param("name", header="content-disposition"): each.get_payload(decode=True)
            for each in parts
        }
        if self.too_large(deposit["upload"]):
            return _action(409, success=False, error={"upload": ["too large"]})
        self.deposits.append(deposit)
        return _action(200, success=True, result={"id": str(len(self.deposits))})

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def _action(status, **reply):
    return status, json.dumps(reply).encode(), {"Content-Type": "application/json"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(path=url.path, query=parse_qs(url.query), headers=self.headers, body=body)
        route = self.server.routes.get(url.path, lambda _: (404, b"", {}))
        self.server.requests.append(request)
        status, body, headers = route(request)
        if isinstance(body, bytes):
            headers, body = {"Content-Length": len(body)} | headers, [body]
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in body:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass
