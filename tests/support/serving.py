"""Start `wadpipe serve`, and use its page as an artist does."""

import base64
import http.client
import json
import os
import re
import signal
import struct
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from support import wads
from support.cli import COMMAND

PATIENCE = 120
ADDRESS = r"http://127\.0\.0\.1:\d+/[\w-]{32}/"


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def offsets_in(wad):
    """Of each lump that starts as a Doom picture does."""
    lumps = (each for each in wads.read_wad(wad) if len(each[1]) > 8)
    return {name: struct.unpack_from("<hh", data, 4) for name, data in lumps}


def files_in(folder):
    return {
        x.relative_to(folder).as_posix(): x.read_bytes() for x in folder.rglob("*") if x.is_file()
    }


class Client:
    def __init__(self, address):
        self.address = address
        self.host, self.root = urlsplit(address).netloc, urlsplit(address).path

    def request(self, method, path, body=None, headers=()):
        """The status and the body. A path with no slash in front is under the token."""
        connection = http.client.HTTPConnection(self.host, timeout=PATIENCE)
        try:
            whole = path if path.startswith("/") else self.root + path
            connection.request(method, whole, body, dict(headers))
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def ask(self, path, body=None, status=200):
        got, answer = self.request("GET" if body is None else "POST", path, body)
        assert got == status, answer
        return json.loads(answer)

    def do(self, action, status=200, **values):
        return self.ask(f"do/{action}", json.dumps(values), status)

    def add(self, kind, name, data, status=200, **more):
        return self.ask(f"add?{urlencode({'kind': kind, 'name': name, **more})}", data, status)

    def until(self, condition=lambda state: state["screen"] == "project"):
        def state():
            found = self.ask("state")
            return condition(found) and found

        return eventually(state)


@contextmanager
def served(*args, cwd, command=COMMAND, env=None):
    """Gives a client. Afterwards Ctrl-C must stop the server, which must have had no fault."""
    words = [*command, "serve", "--no-open", *map(str, args)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    if os.name != "nt":  # a shell's background job would hand on its deafness to Ctrl-C
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    env = os.environ | (env or {})
    with subprocess.Popen(words, cwd=cwd, env=env, text=True, **options) as process:
        try:
            address = process.stdout.readline().strip()
            assert re.fullmatch(ADDRESS, address), process.stderr.read()
            client = Client(address)
            client.process = process
            yield client
            if os.name != "nt" and process.poll() is None:
                process.send_signal(signal.SIGINT)
                said = process.communicate(timeout=PATIENCE)[1]
                assert (process.returncode, said.split("\n", 1)[1].strip()) == (130, "stopped"), (
                    said
                )
        finally:
            process.kill()


class Page:
    """The live page in either browser, worked with the mouse and the keyboard."""

    def __init__(self, browser, address):
        self.browser = browser
        self.run, self.each = browser.run, browser.each
        browser.visit("about:blank")  # the page before would go on asking for its server
        browser.visit(address)
        self.until("['start', 'project'].includes(document.body.dataset.screen)")

    def until(self, condition):
        eventually(lambda: self.browser.holds(condition))

    def shows(self, selector, text=""):
        """Waits for it, and gives an expression for it."""
        fits = f"e => e.checkVisibility() && e.textContent.includes({json.dumps(text)})"
        found = f"[...document.querySelectorAll({json.dumps(selector)})].find({fits})"
        self.until(found)
        return found

    def centre(self, selector, text=""):
        found = self.shows(f"{selector}:not(:disabled)", text)
        self.run(f"{found}.scrollIntoView({{block: 'nearest'}})")
        self.browser.settle()
        middle = "r => [r.x + r.width / 2, r.y + r.height / 2]"
        return self.run(f"({middle})({found}.getBoundingClientRect())")

    def click(self, selector, text=""):
        point = self.centre(selector, text)
        self.browser.drag(point, point)

    def press(self, label):
        """The button, in the dialog that is on top."""
        self.click("dialog[open] button" if self.each("dialog[open]", "1") else "button", label)
        if label == "Close":  # the page then goes back a step, and to its place
            self.until("!history.state?.viewer")
            self.browser.settle()

    def fill(self, selector, text):
        self.click(selector)
        self.run("document.activeElement.select()")
        self.run(f"document.execCommand('insertText', false, {json.dumps(text)})")

    def choose(self, selector, value):
        change = "e.dispatchEvent(new Event('change'))"
        self.run(f"(e => (e.value = {json.dumps(value)}, {change}))({self.shows(selector)})")

    def add(self, kind, file):
        """Through the Add files dialog, in Chromium."""
        self.press("Add files")
        self.choose("#add select", kind)
        field = self.browser.call("Runtime.evaluate", expression=self.shows("#add input"))["result"]
        self.browser.call("DOM.setFileInputFiles", files=[str(file)], objectId=field["objectId"])
        self.press("Add")

    def edit(self, name, mirrored=False):
        image = "img.mirrored" if mirrored else "img:not(.mirrored)"
        self.click(f"button.art[data-kind][data-name={json.dumps(name)}]:has({image})")
        self.shows("#editor")

    def drag(self, dx, dy):
        """By so many of the game's pixels."""
        x, y = self.centre("#moved-picture")
        [width] = self.each("#moved-picture", "e.style.getPropertyValue('--w')")
        scale = self.browser.box("#moved-picture")[2] / int(width)
        self.browser.drag((x, y), (x + dx * scale, y + dy * scale))
        self.saved()

    def saved(self):
        self.shows("#saved", "Saved")

    def drop(self, selector, *paths):
        files = [[path.name, base64.b64encode(path.read_bytes()).decode()] for path in paths]
        self.shows(selector)
        self.run(f"""(() => {{
            const dataTransfer = new DataTransfer();
            const bytes = text => Uint8Array.from(atob(text), c => c.charCodeAt());
            for (const [name, text] of {json.dumps(files)})
                dataTransfer.items.add(new File([bytes(text)], name));
            const event = new DragEvent("drop", {{dataTransfer, bubbles: true, cancelable: true}});
            document.querySelector({json.dumps(selector)}).dispatchEvent(event);
        }})()""")
