"""Drive headless Chromium over its DevTools pipe, which needs no port and no library."""

import base64
import contextlib
import json
import os
import select
import subprocess
import sys

from support import judges

FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--mute-audio"),
    "--remote-debugging-pipe",
)
PATIENCE = 180  # seconds of silence after which the browser counts as hung
# Chromium reads descriptor 3 and writes 4, and Popen can only place 0, 1 and 2.
PLUMBING = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'


class Browser:
    def __init__(self, process):
        self.process = process
        self.unread = b""
        self.calls = 0
        self.events = []
        self.session = None
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        attached = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self.session = attached["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self):
        chunks = [self.unread]
        while b"\0" not in chunks[-1]:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium hung"
            chunks.append(os.read(self.process.stdout.fileno(), 1 << 20))
            assert chunks[-1], "Chromium quit"
        text, _, self.unread = b"".join(chunks).partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        reply = self.send(method, **params)
        assert "error" not in reply, reply
        return reply["result"]

    def send(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params}
        if self.session:
            message["sessionId"] = self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.calls:
            pass
        return reply

    def open(self, path, width=1280, height=800):
        return self.visit(path.resolve().as_uri(), width, height)

    def visit(self, url, width=1280, height=800):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        self.call("Log.clear")
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self.receive()
        return self

    def run(self, expression):
        """The value of some JavaScript, awaited, and run as if the user had asked for it."""
        options = {"awaitPromise": True, "returnByValue": True, "userGesture": True}
        reply = self.call("Runtime.evaluate", expression=expression, **options)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def holds(self, condition):
        """False too while a page is loading."""
        reply = self.send("Runtime.evaluate", expression=f"Boolean({condition})")
        return reply.get("result", {}).get("result", {}).get("value")

    def each(self, selector, expression):
        """An expression's value for every match, which it knows as `e`."""
        matches = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.run(f"Promise.all({matches}.map(async e => {expression}))")

    def type(self, selector, text):
        self.each(selector, "{ e.focus(); e.select(); document.execCommand('delete'); }")
        if text:
            self.call("Input.insertText", text=text)

    def until(self, condition):
        poll = f"const t = setInterval(() => ({condition}) && done(clearInterval(t)), 10)"
        late = f"setTimeout(() => fail(new Error({json.dumps(condition)})), 60000)"
        self.run(f"new Promise((done, fail) => {{ {poll}; {late} }})")

    def settle(self):
        """Wait for the frames in which a page adjusts to a change."""
        self.run(
            "(async () => { for (const _ of Array(5)) await new Promise(requestAnimationFrame) })()"
        )

    def click(self, selector):
        assert self.each(selector, "e.click() ?? 1") == [1], selector

    def box(self, selector):
        """The left, top, width and height of the first match, in the window."""
        return self.each(
            selector, "(r => [r.x, r.y, r.width, r.height])(e.getBoundingClientRect())"
        )[0]

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)

    def drag(self, start, end):
        button = {"button": "left", "clickCount": 1}
        self.mouse("Moved", *start)
        self.mouse("Pressed", *start, **button)
        self.mouse("Moved", *end, button="left")
        self.mouse("Released", *end, **button)

    def key(self, name, modifiers=0):
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=name, modifiers=modifiers)

    def tab(self):
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key="Tab", windowsVirtualKeyCode=9)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def complaints(self):
        """Everything that reached the console since the page opened."""
        self.run("0")
        said = self.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
        # Chromium's own remarks, such as that a test typed before autofocus ran, are no faults.
        return [each for each in said if each.get("entry", {}).get("level") != "info"]

    def requests(self):
        urls = [each["request"]["url"] for each in self.seen("Network.requestWillBeSent")]
        return [url for url in urls if not url.startswith("data:")]


@contextlib.contextmanager
def chromium(profile):
    if sys.platform == "win32":
        judges.missing("a POSIX shell to start Chromium")
    command = [judges.program("chromium"), *FLAGS, f"--user-data-dir={profile}"]
    if os.geteuid() == 0:
        command.append("--no-sandbox")  # it refuses to start as root otherwise
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["sh", "-c", PLUMBING, "sh", *command], **pipes) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()
