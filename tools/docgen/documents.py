"""The page of JSON fields, from the schemas that pydantic makes of the report and of an alert event."""

from collections.abc import Iterator
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from sentinel.alerting.event import AlertEvent
from sentinel.report.view import Report
from tools.docgen.markdown import code, table

Schema = dict[str, Any]

_DOCUMENTS = {
    "`--json` and `/api/status`": "Report",
    "Alert events": "AlertEvent",
}
_SCALARS = {"string": "text", "integer": "integer", "number": "number", "boolean": "boolean", "null": "null"}


def schemas() -> dict[str, Schema]:
    """Every record of the documents as it is written, by name."""
    adapter = TypeAdapter(tuple[Report, AlertEvent], config=ConfigDict(use_attribute_docstrings=True))
    records: dict[str, Schema] = adapter.json_schema(mode="serialization")["$defs"]
    return records


def blocks() -> Iterator[str]:
    yield "[Output formats](../formats.md) says how to read these. An event leaves out the empty fields of an example."
    records, shown = schemas(), set[str]()
    for title, root in _DOCUMENTS.items():
        for name in dict.fromkeys(_records_in(root, records)):
            if name not in shown:
                shown.add(name)
                yield f"## {title}" if name == root else f"### {name}"
                yield from filter(None, [records[name].get("description")])
                rows = ((code(field), _words(it, records), _note(it)) for field, it in _fields(records[name]).items())
                yield table(("Field", "Type", "Note"), rows)


def names_in(schema: Schema) -> Iterator[str]:
    """The records that a field holds."""
    if "$ref" in schema:
        yield schema["$ref"].rpartition("/")[2]
    for inner in schema.get("anyOf") or filter(None, [schema.get("items"), schema.get("additionalProperties")]):
        yield from names_in(inner)


def _fields(record: Schema) -> dict[str, Schema]:
    """An enumeration has none."""
    return dict(record.get("properties", {}))


def _records_in(name: str, records: dict[str, Schema]) -> Iterator[str]:
    if fields := _fields(records[name]):
        yield name
    for field in fields.values():
        for inner in names_in(field):
            yield from _records_in(inner, records)


def _note(field: Schema) -> str:
    return str(field.get("description", "")).replace("None ", "Null ")


def _words(schema: Schema, records: dict[str, Schema]) -> str:
    if "anyOf" in schema:
        return " or ".join(_words(it, records) for it in schema["anyOf"])
    if "items" in schema:
        return f"list of {_words(schema['items'], records)}"
    if "additionalProperties" in schema:
        return f"map of {_words(schema['additionalProperties'], records)}"
    if "$ref" in schema:
        (name,) = names_in(schema)
        return f"[{name}](#{name.lower()})" if _fields(records[name]) else _words(records[name], records)
    if "enum" in schema or "const" in schema:
        return code(*schema.get("enum") or [schema["const"]])
    return _SCALARS[schema["type"]]
