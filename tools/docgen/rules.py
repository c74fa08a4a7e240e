"""The page of a rules file's fields."""

import json
from collections.abc import Iterator
from typing import Any

from sentinel.alerting.limits import RANGES, show
from sentinel.core.signals import READINGS
from sentinel.store.schemas import rules_schema
from tools.docgen.markdown import code, table


def blocks() -> Iterator[str]:
    schema = rules_schema()
    yield "## The file"
    yield from _fields(schema)
    yield "## A rule"
    yield from _fields(schema["$defs"]["Rule"])
    yield "## Limits by kind of signal"
    rows = ((kind, READINGS[kind], *(code(show(kind, end)) for end in ends)) for kind, ends in RANGES.items())
    yield table(("[Kind](signals.md)", "Reading", "Lowest limit", "Highest limit"), rows)


def _fields(schema: dict[str, Any]) -> Iterator[str]:
    rows = (
        (code(name), "required" if name in schema.get("required", ()) else _default(it), it.get("description", ""))
        for name, it in schema["properties"].items()
    )
    yield schema["description"]
    yield table(("Field", "Default", "Meaning"), rows)


def _default(field: dict[str, Any]) -> str:
    default = field.get("default")
    if default in (None, "", [], {}):
        return ""
    return code(default if isinstance(default, str) else json.dumps(default).removesuffix(".0"))
