"""One headless Chromium, driven over its debugging pipe. What it evaluates is not subject to a page's policy."""

import base64
import contextlib
import itertools
import json
import os
import subprocess

from tests.processes import program

_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--hide-scrollbars"),
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
)
DESKTOP, PHONE, HEIGHT = 1200, 360, 800


class Browser:
    def __init__(self, commands, answers):
        self.requests = []
        """Every address that the open page has asked for."""
        self._commands, self._answers, self._unread, self._ids = commands, answers, b"", itertools.count(1)
        self._session, self._is_loaded = {}, False
        tab = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **tab)
        self._call("Page.enable")
        self._call("Network.enable")

    def open(self, url, *, width=DESKTOP, dark=False):
        self._call("Emulation.setDeviceMetricsOverride", width=width, height=HEIGHT, deviceScaleFactor=1, mobile=False)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self._call("Emulation.setEmulatedMedia", features=[scheme])
        # Or an address that differs only in its anchor would load nothing.
        for each in ("about:blank", url):
            self._load("Page.navigate", url=each)
        return self

    def follow(self, selector):
        """Click a link to another page."""
        self._load("Runtime.evaluate", expression=f"document.querySelector({json.dumps(selector)}).click()")
        return self

    def value(self, expression):
        answer = self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression):
        """The expression's value for every element, which it calls `it`."""
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(it => {expression})")

    def texts(self, selector):
        """As they are seen, so without what is folded away."""
        return [" ".join(text.split()) for text in self.each(selector, "it.innerText")]

    def height(self):
        return self.value("document.documentElement.scrollHeight")

    def screenshot(self, height):
        clip = {"x": 0, "y": 0, "width": self.value("innerWidth"), "height": height, "scale": 1}
        return base64.b64decode(self._call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"])

    def _load(self, method, **params):
        self.requests, self._is_loaded = [], False
        self._call(method, **params)
        while not self._is_loaded:
            self._read()

    def _call(self, method, **params):
        number = next(self._ids)
        self._commands.write(json.dumps({"id": number, "method": method, "params": params, **self._session}).encode())
        self._commands.write(b"\0")
        self._commands.flush()
        while (message := self._read()).get("id") != number:
            pass
        assert "error" not in message, message
        return message["result"]

    def _read(self):
        while b"\0" not in self._unread:
            read = self._answers.read1()
            assert read, "Chromium has ended"
            self._unread += read
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        self._is_loaded |= message.get("method") == "Page.loadEventFired"
        if message.get("method") == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        return message


@contextlib.contextmanager
def chromium(profile):
    # It reads descriptor 3 and writes to 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program("chromium"), *_FLAGS]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, f"--user-data-dir={profile}"], **pipes) as process:
        try:
            yield Browser(process.stdin, process.stdout)
        finally:
            process.terminate()
