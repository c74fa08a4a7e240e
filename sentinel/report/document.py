"""The view as JSON: `/api/status` and `check --json`."""

import json
from dataclasses import asdict, replace
from typing import Any

from sentinel.report.page.headline import headline
from sentinel.report.page.scope import about
from sentinel.report.view import Report, TrendPoint

VERSION = 1


def render_json(report: Report) -> str:
    document = {"version": VERSION, "launch": None, **asdict(replace(report, trends=()))}
    document["trends"] = [
        {"model": it.model, "tallies": [*map(TrendPoint._asdict, it.tallies)]} for it in report.trends
    ]
    for row in document["model_states"]:
        row["state"] = headline(about(report, row["model"])).state
    for row in (*document["rules"], *document["signals"], *document["levels"]):
        _flatten_reading(row)
    for row in document["rules"]:
        del row["proof"], row["cause"], row["looks_crossed"]
        row["since"] = row["since"] or None
    if report.mode == "check":
        for row in document["rules"]:
            row["verdict"] = row.pop("state")
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _flatten_reading(row: dict[str, Any]) -> None:
    reading = row["reading"]
    row |= {"reading": reading["value"], "low": reading["low"], "high": reading["high"], "trials": reading["trials"]}
