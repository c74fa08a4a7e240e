"""The admin routes that the monitor answers."""

from collections.abc import Callable
from urllib.parse import parse_qsl

from prometheus_client import CollectorRegistry, generate_latest

from sentinel.relay.pipe import Get, Page
from sentinel.report.page.render import content_policy, render_page, render_runbook
from sentinel.report.page.scope import NAMELESS, all_models
from sentinel.report.view import Report
from sentinel.store.runbook import RUNBOOK_ROUTE


def answer(get: Get, registry: CollectorRegistry, report: Callable[[], Report]) -> Page:
    if get.path == "/metrics":
        return Page(200, {}, generate_latest(registry))
    if get.path == "/api/status":
        return text_page(200, report().to_json(), "application/json")
    if get.path == RUNBOOK_ROUTE:
        return _html_page(200, render_runbook(report()))
    if get.path != "/":
        return text_page(404, "404: Not Found")
    model, view = dict(parse_qsl(get.query)).get("model", ""), report()
    return _html_page(200 if model in (*NAMELESS, *all_models(view)) else 404, render_page(view, model))


def _html_page(status: int, html: str) -> Page:
    page = text_page(status, html, "text/html")
    policy = {
        "Content-Security-Policy": f"{content_policy()}; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    }
    return page._replace(headers={**page.headers, **policy})


def text_page(status: int, text: str, kind: str = "text/plain") -> Page:
    return Page(status, {"Content-Type": f"{kind}; charset=utf-8"}, text.encode(errors="replace"))
