"""A catalogue of one tiny data set, served from loopback."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from cdm_cli.data import catalogue

FILES = {"data.txt": b"1 0\n0 1\n1 1\n", "q.txt": b"1\n1\n"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.requests.append(name)
        self.send_response(200 if name in self.server.files else 404)
        self.send_header("Content-Length", str(len(FILES[name])))
        self.end_headers()
        self.wfile.write(self.server.files.get(name, b""))

    def log_message(self, *_):
        pass


@contextmanager
def tiny_catalogue(monkeypatch, folder):
    """Yields the server, whose `files` may be changed. Every place for data is within `folder`."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.requests = dict(FILES), []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    sources = {
        name: {
            "url": f"http://127.0.0.1:{server.server_port}/{name}",
            "sha256": hashlib.sha256(content).hexdigest(),
        }
        for name, content in FILES.items()
    }
    tiny = catalogue.Dataset("tiny", "Tiny", 3, 2, 1, "Research only.", "Made up.", sources)
    monkeypatch.setattr(catalogue, "published_datasets", lambda: {"tiny": tiny})
    monkeypatch.setattr(catalogue, "cache_folder", lambda: folder / "cache")
    monkeypatch.setenv("CDM_DATA_DIR", str(folder / "mine"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(folder)
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
