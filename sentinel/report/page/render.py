"""The report as one HTML file that needs no script and loads nothing."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from sentinel.alerting.event import ask_command
from sentinel.core.observation import ALL
from sentinel.core.signals import SIGNALS
from sentinel.report import comparison, requests
from sentinel.report.page import bars, failure_map, plots, poor, runbook, scope, standing, trend
from sentinel.report.page.model_view import ModelPage, model_link
from sentinel.report.view import Report
from sentinel.report.wording import (
    command_note,
    interval_words,
    moment,
    plural,
    printable,
    result_words,
    shares_words,
    span,
    value_words,
)

if TYPE_CHECKING:
    from jinja2 import Environment

_URGENT = {"critical": 0, "warning": 1}
_MAX_IDLE = 5
"""While no model is probed, so many of those that saved state names get a line."""


def render_page(report: Report, model: str = "") -> str:
    """A line for each model. Then the view of the one that is asked for or is alone, or else what fires on any."""
    if report.mode == "limits":
        return _render("limits.html", report=report)
    names, main = scope.all_models(report), scope.main_models(report)
    is_one_file = report.mode == "check" and len(main) > 1
    views = {
        name: ModelPage(name, scope.about(report, name), f"model{place}-" if is_one_file else "")
        for place, name in enumerate(names)
    }
    whole, listed = ModelPage("", report), main or names[:_MAX_IDLE]
    shown = views.get(model) or (whole if not listed else None if listed[1:] else views[listed[0]])
    return _render(
        "page.html",
        report=report,
        top=views[model] if model in views and names[1:] else whole,
        lines=sorted((views[name] for name in listed), key=lambda view: _URGENT.get(view.headline.state, 2)),
        others=[view for name, view in views.items() if name not in listed],
        shown=None if report.mode == "compare" else shown,
        missing="" if model in (*names, *scope.NAMELESS) else model,
        general=scope.general_notices(report) if report.mode == "run" else [],
    )


def render_runbook(report: Report) -> str:
    return _render("runbook.html", written=runbook.written().html, unwritten=runbook.unwritten(report.rules))


def _render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(policy=content_policy(), style=_style(), **values)


def content_policy() -> str:
    """Allows the page's own style sheet and blank icon, and nothing else."""
    digest = base64.b64encode(hashlib.sha256(_style().encode()).digest()).decode()
    return f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; base-uri 'none'; form-action 'none'"


@cache
def _style() -> str:
    return (files("sentinel.report.page") / "templates" / "page.css").read_text(encoding="utf-8")


@cache
def _environment() -> "Environment":
    # Most sidecars never serve the page, and shouldn't pay for the import.
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("sentinel.report.page"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(moment=moment, span=span, plural=plural, percent="{:.0%}".format)
    environment.filters.update(thousands="{:,}".format)
    environment.globals.update(ALL=ALL, NAMELESS=scope.NAMELESS, SIGNALS=SIGNALS, FRAME=plots.FRAME)
    environment.globals.update(bar=bars.draw, tone=standing.tone, word=standing.word)
    environment.tests.update(poor=poor.is_poor)
    environment.globals.update(standing=standing, failure_map=failure_map, plots=plots, trend=trend)
    environment.globals.update(comparison=comparison, requests=requests)
    environment.globals.update(value_words=value_words, interval_words=interval_words, result_words=result_words)
    environment.globals.update(shares_words=shares_words, command_note=command_note)
    environment.globals.update(ask_command=ask_command, model_link=model_link)
    return environment


def _visible(value: object) -> object:
    """Markup from a macro is a subclass of str, and its parts have been through here already."""
    return printable(value) if type(value) is str else value
