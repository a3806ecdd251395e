"""A mirror on loopback that can be told to misbehave."""

import json
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

CLOSED_PORT = "http://127.0.0.1:9"


class Handler(SimpleHTTPRequestHandler):
    """Serves the mirror's files and a stand-in for NCBI's search, or the server's next fault."""

    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        self.server.times.append(time.monotonic())
        if fault is None and "esearch.fcgi" in self.path:
            query = parse_qs(urlsplit(self.path).query)
            start = int(query["retstart"][0])
            page = self.server.uids[start : start + int(query["retmax"][0])]
            result = {"count": str(len(self.server.uids)), "idlist": list(map(str, page))}
            body = json.dumps({"esearchresult": result}).encode()
            self.reply(body, len(body))
        elif fault is None:
            super().do_GET()
        elif isinstance(fault, int):
            self.send_error(fault)
        elif fault == "stall":
            time.sleep(0.5)
        elif fault == "cut":
            whole = Path(self.translate_path(self.path)).read_bytes()
            self.reply(whole[: len(whole) // 2], len(whole))
        else:
            self.reply(fault, len(fault))

    def reply(self, body, length):
        """Send `body`, announced as `length` bytes, which a cut reply falls short of."""
        self.send_response(200)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """An HTTP mirror of a folder, which records the `requests` that it gets, and their `times`.

    Each entry of `faults` spoils one reply: a status, a body, "cut" or "stall". A search finds
    `uids`.
    """

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.faults = []
        self.uids = []
        self.requests = []
        self.times = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def place(mirror, url, content):
    """Put a file in a folder mirror, where `url` will find it."""
    path = mirror / url.removeprefix("https://")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
