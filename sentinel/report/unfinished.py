"""The reports of a command that has none of its own to give, and how any report is told from another file."""

import re
from typing import Literal

from sentinel.report.comparison import ComparisonReport, Side
from sentinel.report.comparison_forms import comparison_json, comparison_junit
from sentinel.report.document import render_json
from sentinel.report.junit import render_junit
from sentinel.report.page.render import render_comparison, render_page
from sentinel.report.view import LaunchVerdict, Report

Command = Literal["check", "compare"]
Form = Literal["json", "html", "junit"]

_NOUNS = {"check": "check", "compare": "comparison"}
_OPENING = re.compile(
    rb'\{\s*"version": ?1,\s*"(launch|mode|verdict)":'
    rb'|<\?xml[^>]*>\s*<testsuites>\s*<testsuite name="sentinel'
    rb"|\s*<!DOCTYPE html>.*<title>[^<]*Sentinel[^<]*</title>",
    re.DOTALL,
)


def is_report(opening: bytes) -> bool:
    return bool(_OPENING.match(opening))


def failed(command: Command, error: object) -> LaunchVerdict:
    reasons = f"{str(error).rstrip('.')}.", "The exit status is 2."
    return LaunchVerdict("not_known", f"Not known: the {_NOUNS[command]} could not be completed", reasons)


def under_way(command: Command) -> LaunchVerdict:
    why = "It is still running, or it was stopped before it could report."
    return LaunchVerdict("not_known", f"Not known: the {_NOUNS[command]} has not finished", (why,))


def render_unfinished(command: Command, form: Form, launch: LaunchVerdict, time: float) -> str:
    """It has every field of a whole report, so that what reads those can read this."""
    if command == "check":
        report = Report(
            "check", time, "", (), (), (), (), (), (), (), (), tokens_spent=0, tokens_per_hour=None, launch=launch
        )
        if form == "junit":
            return render_junit(report, (), status=2, strict=False)
        return render_json(report) if form == "json" else render_page(report)
    found = ComparisonReport(
        launch=launch,
        status=2,
        verdict="undecided",
        summary=launch.reasons[0],
        changed=None,
        cause=None,
        change=None,
        long_prompt=False,
        trials=0,
        tokens=0,
        limit=0.0,
        could_have_missed=None,
        time=time,
        reference=Side("", ""),
        candidate=Side("", ""),
        families=(),
        lost=(),
        gained=(),
        notices=(),
    )
    return {"json": comparison_json, "html": render_comparison, "junit": comparison_junit}[form](found)
