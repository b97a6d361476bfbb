"""Drive headless Firefox over Marionette, its own protocol, which needs no driver or library."""

import base64
import contextlib
import json
import os
import socket
import subprocess

from support import judges
from support.browser import PATIENCE, Browser
from support.serving import eventually

PREFERENCES = {
    "marionette.port": 0,  # any free one, which it writes into the profile
    # The tests' own server is all that it may reach.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
KEYS = {"ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}


class Firefox:
    each, settle, box = Browser.each, Browser.settle, Browser.box

    def __init__(self, stream):
        self.stream = stream
        self.calls = 0
        self.receive()
        self.call("WebDriver:NewSession")
        self.call("WebDriver:SetWindowRect", width=1280, height=900)

    def receive(self):
        digits = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        assert digits, "Firefox quit"
        return json.loads(self.stream.read(int(digits)))

    def send(self, command, **parameters):
        self.calls += 1
        message = json.dumps([0, self.calls, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        return self.receive()[2:]

    def call(self, command, **parameters):
        failure, result = self.send(command, **parameters)
        assert not failure, failure
        return result

    def visit(self, address):
        self.call("WebDriver:Navigate", url=address)

    def run(self, expression):
        script = f"return {expression}"
        return self.call("WebDriver:ExecuteScript", script=script, args=[])["value"]

    def holds(self, condition):
        """False too while a page is loading."""
        script = f"return Boolean({condition})"
        failure, result = self.send("WebDriver:ExecuteScript", script=script, args=[])
        return not failure and result["value"]

    def drag(self, start, end):
        moves = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end)]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [moves[0], down, moves[1], up]}
        self.call("WebDriver:PerformActions", actions=[mouse])

    def key(self, name):
        strokes = [{"type": kind, "value": KEYS[name]} for kind in ("keyDown", "keyUp")]
        self.call(
            "WebDriver:PerformActions", actions=[{"type": "key", "id": "k", "actions": strokes}]
        )

    def screenshot(self):
        return base64.b64decode(self.call("WebDriver:TakeScreenshot", full=False)["value"])


@contextlib.contextmanager
def firefox(profile):
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(x)});\n" for k, x in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [judges.program("firefox-esr"), "--headless", "--marionette", "--no-remote"]
    quiet = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    env = os.environ | {"HOME": str(profile)}
    with subprocess.Popen([*command, "--profile", profile], env=env, **quiet) as process:
        try:
            file = profile / "MarionetteActivePort"
            port = int(eventually(lambda: file.exists() and file.read_text()))
            with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()
