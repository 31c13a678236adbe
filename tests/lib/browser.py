"""Headless Chromium, driven through its DevTools pipe."""
import base64
import json
import os
import subprocess
import tempfile

KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
ALT, SHIFT = 1, 8


def finding(selector, text):
    """A script for the first element that the selector finds, which starts with that text if one is given."""
    return f"[...document.querySelectorAll({json.dumps(selector)})].find(e => e.textContent.startsWith({json.dumps(text or '')}))"


class Browser:
    def __init__(self, width=1280, height=800):
        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", "chromium", "--headless",
             *["--no-sandbox"] * (os.geteuid() == 0), "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-gpu", "--disable-background-networking", "--disable-component-update",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", f"--user-data-dir={self.home.name}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.pending, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.resize(width, height)

    def resize(self, width, height=800):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate()
        self.home.cleanup()

    def receive(self):
        while b"\0" not in self.pending:
            data = os.read(self.process.stdout.fileno(), 1 << 20)
            if not data:
                raise EOFError("Chromium ended")
            self.pending += data
        message, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(message)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        self.process.stdin.write(json.dumps(dict(id=self.calls, method=method, params=params, **self.session)).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        return message["result"]

    def open(self, path, state=""):
        """Returns once the page has been painted."""
        self.load("Page.navigate", url="about:blank")
        self.events.clear()
        self.load("Page.navigate", url=path.as_uri() + state)

    def load(self, method, **params):
        """For a call that leads to another document."""
        known = len(self.events)
        self.call(method, **params)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events[known:]):
            self.receive()
        self.settle()

    def back(self):
        self.evaluate("new Promise(done => { addEventListener('popstate', () => setTimeout(done), {once: true}); history.back(); })")

    def settle(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def evaluate(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise AssertionError(f"{script}: {answer['result']}")
        return answer["result"].get("value")

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def box(self, selector, text=None):
        return self.evaluate(f"{finding(selector, text)}.getBoundingClientRect().toJSON()")

    def mouse(self, kind, box, across=0.5):
        self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1,
                  x=box["x"] + box["width"] * across, y=box["y"] + box["height"] / 2)

    def click(self, selector, text=None):
        self.evaluate(f"{finding(selector, text)}.scrollIntoView({{block: 'center'}})")
        self.drag(selector, 0.5, 0.5, text)

    def drag(self, selector, start, end, text=None):
        """Between two parts of the element's width."""
        box = self.box(selector, text)
        for kind, across in ("mouseMoved", start), ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
            self.mouse(kind, box, across)
        self.settle()

    def press(self, *keys, modifiers=0):
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=KEY_CODES.get(key, 0), modifiers=modifiers)
            self.settle()

    def prefer(self, scheme):
        self.call("Emulation.setEmulatedMedia", features=[dict(name="prefers-color-scheme", value=scheme)])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def complaints(self):
        """Errors, console messages, and requests for anything but the page itself."""
        requests = [event["params"]["request"]["url"] for event in self.events if event["method"] == "Network.requestWillBeSent"]
        kinds = "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening"
        return [url for url in requests if url not in ("data:,", requests[0])] + [event for event in self.events if event["method"] in kinds]
