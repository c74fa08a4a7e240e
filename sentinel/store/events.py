"""Reads alert events from a log: bare, after a collector's prefix, inside its JSON, or pretty-printed by `jq`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from sentinel.alerting.event import PREFIX, AlertEvent
from sentinel.core.errors import InputError
from sentinel.store.documents import json_errors
from sentinel.store.text import MIB, format_size, read_lines
from sentinel.store.validation import validate

MAX_RECORD = 4 * MIB
"""A line, or one JSON value, of a log that `sentinel explain` reads. The log is refused."""
_MARK = f'"{PREFIX}'
_LAST_TIME = 1e11


class _Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    event: AlertEvent


@dataclass(slots=True)
class Found:
    events: list[AlertEvent] = field(default_factory=list)
    damaged: list[InputError] = field(default_factory=list)
    """An error for each line that couldn't be read. The other lines are still used."""


def read_events(path: Path) -> Found:
    """Raises InputError if the log has no valid event."""
    found, source = Found(), str(path)
    for line, record in _records(path):
        if _MARK in record and "{" in record:
            try:
                with json_errors(source, line):
                    documents = list(_within(record))
                found.events += [_checked(document, source, line) for document in documents]
            except InputError as error:
                found.damaged.append(error)
    if not found.events:
        hint = f"no alert fired or resolved in this log: it has no line of JSON with {PREFIX}firing or {PREFIX}resolved"
        raise found.damaged[0] if found.damaged else InputError(source, hint)
    return found


def _records(path: Path) -> Iterator[tuple[int, str]]:
    """Each line with its number. A JSON value that is pretty-printed over several lines is one record."""
    block, size, first = list[str](), 0, 0
    for number, line in read_lines(path, MAX_RECORD):
        if not block and line.rstrip() not in ("{", "["):
            yield number, line
            continue
        first, size = first if block else number, size + len(line)
        block.append(line)
        if size > MAX_RECORD:
            raise InputError(str(path), f"this JSON is longer than the limit of {format_size(MAX_RECORD)}", first)
        if line.rstrip() in ("}", "]"):
            yield first, "".join(block)
            block, size = [], 0
    if block:
        yield first, "".join(block)


def _within(value: object) -> Iterator[dict[str, object]]:
    if isinstance(value, dict) and str(value.get("event")).startswith(PREFIX):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _within(part)
    elif isinstance(value, str) and _MARK in value and "{" in value:
        is_list = value.startswith("[") and value[1:].lstrip().startswith("{")
        yield from _within(json.JSONDecoder().raw_decode(value, 0 if is_list else value.index("{"))[0])


def _checked(document: dict[str, object], source: str, line: int) -> AlertEvent:
    if isinstance(version := document.get("version"), int) and version > 1:
        raise InputError(source, "this event is from a later version of Sentinel; use that to read it", line)
    event = validate(_Record, {"event": document}, lambda _: (source, line)).event
    if not all(0 <= time < _LAST_TIME for time in (event.time, event.fired, *(it.time for it in event.examples))):
        raise InputError(source, "a time in this event is not in seconds since 1970", line)
    return event
