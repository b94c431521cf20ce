"""Run a command with CPFLEET_SERVER behind a proxy on loopback that spoils one request.

    fleet_proxy.py FAULT NUMBER COMMAND...

NUMBER counts the requests from 1; 0 spoils all. The file `requests` gets their count. The exit
status is the command's. The faults are in Handler.do_POST;
`tls` is none, but serves with cert.pem and key.pem.
"""

import http.client
import http.server
import os
import pathlib
import ssl
import subprocess
import sys
import threading
import urllib.parse

FAULT, NUMBER, COMMAND = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
UPSTREAM = urllib.parse.urlsplit(os.environ["CPFLEET_SERVER"]).netloc
EXCEPTION = b"Code: 210, e.displayText() = DB::NetException: Connection reset by peer\n"
paths: list[str] = []
started = threading.Event()


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def forward(self, body: bytes) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection(UPSTREAM)
        names = [name for name in ("Content-Type", "Authorization") if name in self.headers]
        connection.request("POST", self.path, body, {name: self.headers[name] for name in names})
        reply = connection.getresponse()
        return reply.status, reply.read()

    def answer(self, status: int, body: bytes, announced: int = 0) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(announced or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def limited(self, body: bytes) -> bytes:
        """The query is the whole body, or the first field of a form."""
        boundary = self.headers.get_boundary()
        query_end = body.index(f"\r\n--{boundary}".encode()) if boundary else len(body)
        return body[:query_end] + b" LIMIT 1" + body[query_end:]

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        paths.append(self.path)
        started.wait()
        fault = FAULT if NUMBER in (0, len(paths)) else ""
        if fault.isdigit():
            return self.answer(int(fault), f"<p>{self.headers}</p>".encode())
        if fault == "silence":
            child.wait()
            return None
        if fault == "unaware" and b"Whether a recording is stored" in body:
            return self.answer(200, bytes(24))
        if fault == "one-row":
            body = self.limited(body)
        status, reply = self.forward(body[:len(body) // 2] if fault == "kill-midway" else body)
        half = reply[:len(reply) // 2]
        if fault.startswith("kill"):
            child.kill()
        elif fault == "hang-up":
            self.answer(status, half, len(reply) + 1)
        else:
            spoilt = {"half": half, "empty": b"", "exception": half + EXCEPTION}
            self.answer(status, spoilt.get(fault, reply))


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
if FAULT == "tls":
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
url = f"{'https' if FAULT == 'tls' else 'http'}://127.0.0.1:{server.server_port}"
child = subprocess.Popen(COMMAND, env={**os.environ, "CPFLEET_SERVER": url})
started.set()
code = child.wait()
pathlib.Path("requests").write_text(str(len(paths)))
sys.exit(code if code >= 0 else 128 - code)
