"""The upload goes to a stand-in for Zenodo, which answers as its manual says."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

METADATA = {"metadata": {"title": "Figure 2"}}


def prepare(reader):
    received = reader.names["received"] = {}

    class Zenodo(BaseHTTPRequestHandler):
        def do_POST(self):
            assert self.headers["Authorization"] == "Bearer TOKEN"
            received[self.command, self.path] = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(201)
            self.end_headers()
            self.wfile.write(json.dumps({"links": {"bucket": f"{address}/api/files/1"}}).encode())

        do_PUT = do_POST

    server = HTTPServer(("127.0.0.1", 0), Zenodo)
    address = f"http://127.0.0.1:{server.server_port}"
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    for end in (server.server_close, server.shutdown):
        reader.fixture("request").addfinalizer(end)
    reader.fixture("monkeypatch").setenv("no_proxy", "127.0.0.1")
    reader.instead("https://zenodo.org", address)
    reader.write("zenodo.json", METADATA)
    reader.write("Figure 2.zip", b"the data")


def check(reader):
    received = reader.names["received"]
    assert json.loads(received["POST", "/api/deposit/depositions"]) == METADATA
    assert received["PUT", "/api/files/1/data.zip"] == b"the data"
