"""Drives headless Firefox by WebDriver BiDi, its remote protocol, on a port of the loopback."""

import json
import pathlib
import socket
import struct
import subprocess
import tempfile

from .browser import PATIENCE_SECONDS, Browser, Json

KEY_CODES = {"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Escape": "\ue00c",
             "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014",
             "ArrowDown": "\ue015", "Shift": "\ue008", "Ctrl": "\ue009"}
PREFERENCES = {"general.smoothScroll": False, "ui.systemUsesDarkTheme": 0,
               "network.dns.disabled": True, "fission.autostart": False,
               "dom.ipc.processPrelaunch.enabled": False}


class WebSocket:
    """As much of RFC 6455 as Firefox needs, which sends each message as one frame."""

    def __init__(self, port: int) -> None:
        with socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.file = connection.makefile("rwb")
        self.file.write(f"GET /session HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
                        f"Connection: Upgrade\r\nSec-WebSocket-Key: {'A' * 22}==\r\n"
                        "Sec-WebSocket-Version: 13\r\n\r\n".encode())
        self.file.flush()
        while self.file.readline().strip():
            continue

    def send(self, text: bytes) -> None:
        size = len(text)
        length = struct.pack("!B", 128 + size) if size < 126 else struct.pack("!BH", 254, size)
        # Firefox hangs up on a mask of zeros.
        self.file.write(b"\x81" + length + b"\xff" * 4 + bytes(byte ^ 0xFF for byte in text))
        self.file.flush()

    def receive(self) -> bytes:
        _, size = self.file.read(2)
        if size >= 126:
            size = int.from_bytes(self.file.read(2 if size == 126 else 8), "big")
        return self.file.read(size)


def plain(value: Json) -> Json:
    """What BiDi tells with its types, without them."""
    if value["type"] == "array":
        return [plain(item) for item in value["value"]]
    if value["type"] == "object":
        return {name: plain(item) for name, item in value["value"]}
    return 0 if value == {"type": "number", "value": "-0"} else value.get("value")


class Firefox(Browser):
    def __init__(self) -> None:
        super().__init__()
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        pathlib.Path(self._profile.name, "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        self._process = subprocess.Popen(
            ["firefox-esr", "--headless", "--no-remote", "--profile", self._profile.name,
             "--remote-debugging-port", "0", "about:blank"],
            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        assert self._process.stderr
        address = next(line for line in self._process.stderr if "BiDi listening on" in line)
        self._socket = WebSocket(int(address.rsplit(":", 1)[1]))
        self._last_id = 0
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self._tab = self.call("browsingContext.create", type="tab")["context"]

    def close(self) -> None:
        self._process.terminate()
        self._process.communicate()
        self._socket.file.close()
        self._profile.cleanup()

    def call(self, method: str, **params: Json) -> Json:
        self._last_id += 1
        request = {"id": self._last_id, "method": method, "params": params}
        self._socket.send(json.dumps(request).encode())
        while (reply := json.loads(self._socket.receive())).get("id") != self._last_id:
            if reply["params"].get("type") == "javascript":
                self.errors.append(reply["params"]["text"])
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['message']}")
        return reply["result"]

    def evaluate(self, expression: str) -> Json:
        reply = self.call("script.evaluate", expression=expression, target={"context": self._tab},
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['exceptionDetails']['text']}")
        return plain(reply["result"])

    def resize(self, width: int, height: int, scale: int = 1) -> None:
        self.call("browsingContext.setViewport", context=self._tab, devicePixelRatio=scale,
                  viewport={"width": width, "height": height})

    def load(self, address: str | None) -> None:
        if address:
            self.call("browsingContext.navigate", context=self._tab, url=address, wait="complete")
        else:
            self.call("browsingContext.reload", context=self._tab, wait="complete")

    def _act(self, device: str, *actions: Json) -> None:
        self.call("input.performActions", context=self._tab,
                  actions=[{"type": device, "id": device, "actions": actions}])

    def move(self, x: float, y: float) -> None:
        self._act("pointer", {"type": "pointerMove", "x": max(int(x), 0), "y": int(y)})

    def button(self, x: float, y: float, down: bool) -> None:
        self._act("pointer", {"type": "pointerMove", "x": max(int(x), 0), "y": int(y)},
                  {"type": "pointerDown" if down else "pointerUp", "button": 0})

    def wheel(self, x: float, y: float, distance: int) -> None:
        self._act("wheel", {"type": "scroll", "x": int(x), "y": int(y), "deltaX": 0,
                            "deltaY": distance})

    def strike(self, key: str, held: str) -> None:
        codes = [KEY_CODES.get(it, it) for it in (held, key) if it]
        self._act("key", *({"type": "keyDown", "value": it} for it in codes),
                  *({"type": "keyUp", "value": it} for it in reversed(codes)))
