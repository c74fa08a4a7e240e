"""The models that a report names, and the part of it that is about one."""

from sentinel.core.observation import OTHER, UNKNOWN
from sentinel.report.page.standing import is_alerting
from sentinel.report.view import Report

NAMELESS = ("", UNKNOWN, OTHER)
"""What is found under these is about the endpoint, and so about every model."""


def main_models(report: Report) -> list[str]:
    """Those that are probed, or have an alert."""
    names = [*report.models, *sorted(it.model for it in report.rules if is_alerting(it))]
    return [name for name in dict.fromkeys(names) if name not in NAMELESS]


def all_models(report: Report) -> list[str]:
    """The main ones, then those that only traffic, saved state or the history names."""
    parts = report.model_states, report.rules, report.signals, report.history, report.server_changes, report.trends
    names = [*main_models(report), *sorted({it.model for part in parts for it in part})]
    return [name for name in dict.fromkeys(names) if name not in NAMELESS]


def general_notices(report: Report) -> list[str]:
    """Those that are about no one model, nor about an edit."""
    owned = {*report.edits, *(notice for status in report.model_states for notice in status.notices)}
    return [notice for notice in report.notices if notice not in owned]


def about(report: Report, model: str) -> Report:
    wanted = model, *NAMELESS
    states = tuple(it for it in report.model_states if it.model == model)
    own = {
        "models": tuple(name for name in report.models if name == model),
        "rules": tuple(it for it in report.rules if it.model in wanted),
        "signals": tuple(it for it in report.signals if it.model in wanted),
        "levels": tuple(it for it in report.levels if it.model == model),
        "baselines": tuple(it for it in report.baselines if it.model == model),
        "problems": tuple(it for it in report.problems if it.model in wanted),
        "notices": (*general_notices(report), *(notice for status in states for notice in status.notices)),
        "launch": None,
        "model_states": states,
        "edits": (),
        "history": tuple(it for it in report.history if it.model in wanted),
        "server_changes": tuple(it for it in report.server_changes if it.model == model),
        "trends": tuple(it for it in report.trends if it.model == model),
    }
    return report.model_copy(update=own)
