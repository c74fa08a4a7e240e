"""The admin routes that the monitor answers."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, generate_latest

from sentinel.relay.pipe import Page
from sentinel.report.document import render_json
from sentinel.report.page.render import content_policy, render_page
from sentinel.report.view import Report


def answer(path: str, registry: CollectorRegistry, report: Callable[[], Report]) -> Page:
    if path == "/metrics":
        return Page(200, {}, generate_latest(registry))
    if path == "/api/status":
        return text_page(200, render_json(report()), "application/json")
    if path != "/":
        return text_page(404, "404: Not Found")
    page = text_page(200, render_page(report()), "text/html")
    policy = {
        "Content-Security-Policy": f"{content_policy()}; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    }
    return page._replace(headers={**page.headers, **policy})


def text_page(status: int, text: str, kind: str = "text/plain") -> Page:
    return Page(status, {"Content-Type": f"{kind}; charset=utf-8"}, text.encode(errors="replace"))
