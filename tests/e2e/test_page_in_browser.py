"""The page in headless Chromium. It runs no script, so a page of the test's own frames it and measures it."""

import html
import json
import os
import re
import subprocess
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sentinel.report.page.render import render_page
from tests.processes import program
from tests.report.test_page import HOSTILE, report_full_of, result

_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)
_FRAME = """<!DOCTYPE html><link rel="icon" href="data:,"><output></output>
<iframe src="/page" width="%d" height="800" frameborder="0"></iframe>
<script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const style = selector => frames[0].getComputedStyle(page.querySelector(selector));
  const stacked = all("article, #notices, #rules").map(found => [found.getBoundingClientRect().top, found.id]);
  all("details").forEach(details => details.open = true);
  document.querySelector("output").textContent = JSON.stringify({
    title: page.title,
    order: stacked.sort((a, b) => a[0] - b[0]).map(pair => pair[1]),
    active: all("script, img, iframe").length,
    evidence: all("pre").map(found => found.textContent),
    paper: style("body").backgroundColor,
    ink: style("body").color,
    select: style(".command").userSelect,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
};
</script>"""


@pytest.fixture
def browse(tmp_path_factory):
    """Returns what Chromium made of a page, and under `requests` every path that it asked for."""

    def measure(page, *, width=1200, dark=False):
        documents, requests = {"/": _FRAME % width, "/page": page}, []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                requests.append(self.path)
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(documents.get(self.path, "").encode())

        command = [program("chromium"), *_FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]
        command += ["--dump-dom", f"--blink-settings=preferredColorScheme={0 if dark else 1}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                command.append(f"http://127.0.0.1:{server.server_port}/")
                dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
            finally:
                server.shutdown()
        return json.loads(html.unescape(re.search("<output>(.*?)</output>", dom, re.S)[1])) | {"requests": requests}

    return measure


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


def test_hostile_output_stays_text_and_nothing_else_is_fetched(browse):
    seen = browse(render_page(report_full_of(HOSTILE)))
    assert seen["evidence"] == [HOSTILE] * 4
    assert (seen["title"], seen["active"]) == ("1 warning firing · Sentinel", 0)
    assert seen["requests"] == ["/", "/page"]


def test_the_files_own_policy_stops_markup_that_got_past_the_escaping(browse):
    page = render_page(report_full_of("text")).replace("<main>", f"<main>{HOSTILE}")
    guarded, bare = browse(page), browse(re.sub("<meta http-equiv[^>]*>", "", page))
    assert (guarded["title"], guarded["requests"]) == ("1 warning firing · Sentinel", ["/", "/page"])
    assert (bare["title"], bare["requests"]) == ("taken", ["/", "/page", "/taken"])


def test_alerts_come_first_and_long_text_fits_a_phone(browse):
    view = report_full_of("W" * 200)
    view = replace(view, rules=(result("Fine"), *view.rules, result("D" * 100, "firing", severity="critical")))
    seen = browse(render_page(view), width=360)
    assert seen["order"] == ["alert-" + "D" * 100, "alert-RecallLow", "notices", "rules"]
    assert seen["overflow"] == 0
    assert seen["select"] == "all"


def test_the_page_follows_the_light_or_dark_setting(browse):
    page = render_page(report_full_of("text"))
    light, dark = browse(page), browse(page, dark=True)
    assert brightness(light["paper"]) > 200 > 60 > brightness(light["ink"])
    assert brightness(dark["ink"]) > 200 > 60 > brightness(dark["paper"])
