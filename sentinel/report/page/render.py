"""The view as one HTML file that needs no script and loads nothing."""

import base64
import hashlib
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from sentinel.core.observation import ALL
from sentinel.core.signals import SIGNALS
from sentinel.report.comparison import Comparison
from sentinel.report.comparison_forms import HEADERS, cells
from sentinel.report.page import bars, failure_map, plots, standing
from sentinel.report.page.headline import headline
from sentinel.report.view import Report
from sentinel.report.wording import command_note, interval_words, plural, printable, span, value_words

if TYPE_CHECKING:
    from jinja2 import Environment


def render_page(report: Report) -> str:
    groups = standing.by_rule(report.rules)
    models = sorted({*report.models, *(r.model for r in report.rules), *(s.model for s in report.signals)} - {""})
    maps = {model: failure_map.draw(report, model) for model in models}
    # Live traffic may name models that nothing has judged; an empty map for each would bury the rest.
    shown = [model for model in models if model in report.models or failure_map.has_entries(maps[model])]
    return (
        _environment()
        .get_template("page.html")
        .render(
            report=report,
            policy=content_policy(),
            style=_style(),
            headline=headline(report, groups),
            alerts=[group for group in groups if group.alerting],
            measured=[group for group in groups if group.worst.state != "no_data"],
            silent=standing.silent_by_reason(groups),
            unruled=standing.unruled(report),
            problems=standing.problems_by_reason(report),
            several=len(models) > 1,
            panels=[(model, maps[model], plots.draw(report, model)) for model in shown],
        )
    )


def render_comparison(found: Comparison) -> str:
    page, rows = _environment().get_template("comparison.html"), list(map(cells, found.families))
    return page.render(found=found, policy=content_policy(), style=_style(), headers=HEADERS, rows=rows)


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
    environment.filters.update(moment=_moment, span=span, plural=plural, percent="{:.0%}".format)
    environment.filters.update(thousands="{:,}".format)
    environment.globals.update(ALL=ALL, SIGNALS=SIGNALS, bar=bars.draw, tone=standing.tone, word=standing.word)
    environment.globals.update(value_words=value_words, interval_words=interval_words, FRAME=plots.FRAME)
    environment.globals.update(command_note=command_note)
    return environment


def _visible(value: object) -> object:
    """Markup from a macro is a subclass of str, and its parts have been through here already."""
    return printable(value) if type(value) is str else value


def _moment(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
