"""The view as JSON: `/api/status` and `check --json`."""

import json
from dataclasses import asdict
from typing import Any

from sentinel.report.view import Report

VERSION = 1


def render_json(report: Report) -> str:
    document = {"version": VERSION, "launch": None, **asdict(report)}
    for row in (*document["rules"], *document["signals"], *document["levels"]):
        _flatten_reading(row)
    if report.mode == "check":
        for row in document["rules"]:
            row["verdict"] = row.pop("state")
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _flatten_reading(row: dict[str, Any]) -> None:
    reading = row["reading"]
    row |= {"reading": reading["value"], "low": reading["low"], "high": reading["high"], "trials": reading["trials"]}
