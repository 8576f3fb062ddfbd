"""Serves `main` of the working folder's main.py with no platform."""

import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

from main import main


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        parameters = json.loads(self.rfile.read(int(self.headers["content-length"])))
        body = json.dumps(main(parameters), separators=(",", ":")).encode()
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(body)


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
