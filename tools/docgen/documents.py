"""The page of JSON fields: the records behind each document, and how its writer departs from them."""

from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from sentinel.alerting.event import Event
from sentinel.alerting.views import Alert, RuleVerdict, State
from sentinel.core.observation import Outcome
from sentinel.report.comparison import ComparisonReport, Flip
from sentinel.report.page import headline
from sentinel.report.view import AnswerResult, ModelStatus, Report, SignalResult
from tools.docgen.docstrings import of_fields, of_record
from tools.docgen.markdown import code, table


class _Field(NamedTuple):
    type: Any
    note: str = ""


_DOCUMENTS = {"`check --json` and `/api/status`": Report, "`compare --json`": ComparisonReport, "Alert events": Event}
_SCALARS = {str: "text", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
_VERSION = _Field(Literal[1])
_READING = {
    "reading": _Field(float | None, "Null while it is undefined."),
    "low": _Field(float | None, "With `high`, its 95% interval. Null stands for undefined or unbounded."),
    "high": _Field(float | None),
    "trials": _Field(int),
}
_DEPARTURES: dict[type, dict[str, _Field | None]] = {
    Report: {"version": _VERSION},
    ComparisonReport: {"version": _VERSION, "status": None},
    Flip: {"is_lost": None},
    AnswerResult: {"outcome": _Field(Outcome)},
    ModelStatus: {"state": _Field(headline.Health, "As the status page shows it.")},
    SignalResult: {**_READING},
    Alert: {
        **_READING,
        "state": _Field(State, "Only from `run`."),
        "verdict": _Field(RuleVerdict, "Only from `check`."),
    },
}
"""None stands for a field that is not written."""


def blocks() -> Iterator[str]:
    yield "[Output formats](../formats.md) says how to read these. An event leaves out the empty fields of an example."
    shown: set[type] = set()
    for title, root in _DOCUMENTS.items():
        yield f"## {title}"
        yield _table(root)
        for record in _records_in(root):
            if record not in shown:
                shown.add(record)
                yield f"### {record.__name__}"
                yield from of_record(record)
                yield _table(record)


def fields(record: type) -> dict[str, _Field]:
    """As they are written."""
    notes = of_fields(record)
    own = {
        name: _Field(kind, notes.get(name, "").replace("None ", "Null "))
        for name, kind in get_type_hints(record).items()
    }
    return {name: field for name, field in (own | _DEPARTURES.get(record, {})).items() if field}


def _is_record(kind: Any) -> bool:
    return hasattr(kind, "__dataclass_fields__") or hasattr(kind, "_fields")


def _records_in(record: type) -> Iterator[type]:
    for field in fields(record).values():
        for inner in filter(_is_record, (field.type, *get_args(field.type))):
            yield inner
            yield from _records_in(inner)


def _table(record: type) -> str:
    return table(
        ("Field", "Type", "Note"), ((code(name), _words(it.type), it.note) for name, it in fields(record).items())
    )


def _words(kind: Any) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return code(*arguments)
    if origin in (Union, UnionType):
        return " or ".join(map(_words, arguments))
    if origin is tuple:
        return f"list of {_words(arguments[0])}"
    if _is_record(kind):
        return f"[{kind.__name__}](#{kind.__name__.lower()})"
    return _SCALARS.get(kind) or code(*kind)
