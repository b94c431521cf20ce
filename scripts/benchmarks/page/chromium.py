"""Drives headless Chromium over its DevTools pipe."""

import json
import os
import subprocess
import tempfile

from .browser import Browser, Json

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-smooth-scrolling",
         "--remote-debugging-pipe"]
KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "ArrowLeft": 37,
             "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
MODIFIERS = {"Ctrl": 2, "Shift": 8}


class Chromium(Browser):
    def __init__(self) -> None:
        super().__init__()
        self._is_pressed = False
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # it has none for root
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *FLAGS,
             *sandbox, f"--user-data-dir={self._profile.name}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._received = b""
        self._last_id = 0
        self._events: set[str] = set()
        self._session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        self.call("Page.enable")
        self.call("Runtime.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        self._process.communicate()  # it ends when its pipe does
        self._profile.cleanup()

    def _receive(self) -> Json:
        assert self._process.stdout
        while b"\0" not in self._received:
            more = self._process.stdout.read(1 << 20)
            if not more:
                raise RuntimeError("Chromium has ended")
            self._received += more
        text, self._received = self._received.split(b"\0", 1)
        message = json.loads(text)
        self._events.add(message.get("method", ""))
        if message.get("method") == "Runtime.exceptionThrown":
            self.errors.append(str(message["params"]["exceptionDetails"]))
        return message

    def call(self, method: str, **params: Json) -> Json:
        assert self._process.stdin
        self._last_id += 1
        request = {"id": self._last_id, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._last_id:
            continue
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def evaluate(self, expression: str) -> Json:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True, allowUnsafeEvalBlockedByCSP=False)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def resize(self, width: int, height: int, scale: int = 1) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=scale, mobile=False)

    def load(self, address: str | None) -> None:
        self._events.clear()
        if address:
            self.call("Page.navigate", url=address)
        else:
            self.call("Page.reload")
        while "Page.loadEventFired" not in self._events:
            self._receive()

    def _mouse(self, kind: str, x: float, y: float, **more: Json) -> None:
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def move(self, x: float, y: float) -> None:
        self._mouse("mouseMoved", x, y, button="left" if self._is_pressed else "none",
                    buttons=int(self._is_pressed))

    def button(self, x: float, y: float, down: bool) -> None:
        self._is_pressed = down
        self._mouse("mousePressed" if down else "mouseReleased", x, y, button="left", clickCount=1)

    def wheel(self, x: float, y: float, distance: int) -> None:
        self._mouse("mouseWheel", x, y, deltaX=0, deltaY=distance)

    def strike(self, key: str, held: str) -> None:
        text = "" if held == "Ctrl" else "\r" if key == "Enter" else key * (len(key) == 1)
        code = KEY_CODES.get(key, ord(key[0].upper()) if key.isalnum() else 0)
        event = {"key": key, "modifiers": MODIFIERS.get(held, 0), "windowsVirtualKeyCode": code}
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)
