"""One server for every service, with a request log and faults on demand."""

import io
import json
import socket
import struct
import threading
import zipfile
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ROBOT_CHECK = b"<!DOCTYPE html>\n<html><body>\tChecking your browser</body></html>"
WIKIPATHWAYS = "wikipathways-20260610-gmt-Homo_sapiens.gmt"


class Loopback(ThreadingHTTPServer):
    """Use as a context manager.

    `files` maps a path, with its query, to bytes. `apis` maps a path's start to a function of
    (rest of the path, parameters) that returns bytes, JSON or None. `faults` maps a path to what
    its next requests suffer: a status, a status with its Retry-After,
    "reset", "cut", "short", "corrupt", "html" or "hang".
    """

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.apis, self.faults, self.log = {}, {}, defaultdict(list), []
        self.hanging, self.closing = threading.Event(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def services(self, cache):
        """A study's `services` section, with no address left at its default."""
        names = ["gdc", "geo", "ncbi", "reactome", "wikipathways", "hallmark"]
        addresses = {name: f"{self.url}/{name}" for name in names}
        return {**addresses, "cache": str(cache), "retry_seconds": 0}

    def wait_for(self, path):
        """Hold a reply back until a file exists."""
        while not (path.exists() or self.closing.wait(0.1)):
            pass
        return True

    def add_folder(self, folder, files):
        links = "".join(f'<a href="{name}">{name}</a>\n' for name in files)
        self.files[folder] = f"<html><body><pre>{links}</pre></body></html>".encode()
        self.files |= {folder + name: content for name, content in files.items()}

    def add_gene_sets(self, reactome=None, wikipathways=None, hallmark=None):
        """Each is the content of a GMT file."""
        if reactome:
            with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("ReactomePathways.gmt", reactome)
            self.files["/reactome"] = packed.getvalue()
        if wikipathways:
            mouse = WIKIPATHWAYS.replace("Homo_sapiens", "Mus_musculus")
            self.add_folder("/wikipathways/", {WIKIPATHWAYS: wikipathways, mouse: b"a\tb\t1\n"})
        if hallmark:
            self.files["/hallmark"] = hallmark


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.answer(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        self.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def answer(self, parameters):
        server, path = self.server, urlsplit(self.path).path
        server.log.append(path)
        fault = server.faults[path].pop(0) if server.faults[path] else None
        fault, retry_after = fault if isinstance(fault, tuple) else (fault, None)
        body, status = server.files.get(self.path), 200
        for start, api in server.apis.items():
            if path.startswith(start):
                body = api(path.removeprefix(start).strip("/"), parameters)
        if isinstance(fault, int) or body is None:
            body, status = {"message": "no"}, fault or 404
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        half = len(body) // 2
        if fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
            return
        body = {
            "corrupt": body[:half] + bytes([body[half] ^ 1]) + body[half + 1 :],
            "short": body[:half],
            "html": ROBOT_CHECK,
        }.get(fault, body)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.end_headers()
        self.wfile.write(body[:half] if fault in ("cut", "hang") else body)
        if fault == "hang":
            server.hanging.set()
            server.closing.wait()
