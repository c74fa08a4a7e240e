"""The rows of a tasks file, as text, whichever format it is in."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sentinel.core.errors import InputError
from sentinel.store.documents import json_errors, unique_keys
from sentinel.store.table import column_name, parse_table
from sentinel.store.text import MIB, format_size, read_text
from sentinel.store.yaml_tree import Node, parse_yaml

MAX_TASKS_BYTES = 16 * MIB
MAX_YAML_BYTES = 1 * MIB
"""Lower, since YAML is far slower to read."""
FIELDS = ("prompt", "expected", "id", "kind", "system", "group")

_SHAPE = "expected a task with 'prompt' and 'expected'"
# pandas writes NaN for a missing value.
_DECODER = json.JSONDecoder(object_pairs_hook=unique_keys, parse_float=Decimal, parse_constant=lambda _: None)
_GAP = re.compile(r"[\s,]*")
_LIST_START = re.compile(r'\s*(\{\s*"tasks"\s*:\s*)?\[')


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    delimiter: str = ""
    """Empty unless the row is from a table."""
    lines: dict[str, int] | None = None
    """Each cell's own line, where the format shows it."""

    def line_of(self, field: str) -> int:
        return (self.lines or {}).get(field, self.line)


def read_rows(path: Path) -> Iterator[Row]:
    source, text = str(path), read_text(path, MAX_TASKS_BYTES)
    if not text.strip():
        return iter(())
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return _table_rows(text, source)
    if suffix in (".yaml", ".yml"):
        return _yaml_rows(text, source)
    if suffix in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith(("{", "[")):
        return _json_rows(text, source)
    is_yaml = re.search(r"^(tasks:| *- +\w+:)", text[:4096], re.MULTILINE)
    return _yaml_rows(text, source) if is_yaml else _table_rows(text, source)


def _fields(names: Iterable[str], source: str, line: int) -> dict[str, int]:
    """Where each known field is among `names`. Others are the operator's own notes, unless they look misspelt."""
    written = [column_name(name) for name in names]
    found: dict[str, int] = {}
    for index, name in enumerate(written):
        if name in found:
            raise InputError(source, f"{name!r} appears twice", line)
        if name in FIELDS:
            found[name] = index
    for name in written:
        if name not in found and (meant := _nearest_field(name[:40])) and meant not in found:
            raise InputError(source, f"unknown field {name[:40]!r}; did you mean {meant!r}?", line)
    return found


@lru_cache(maxsize=256)
def _nearest_field(name: str) -> str | None:
    prefixed = (field for field in ("system", "expected") if name.startswith(field))
    return next(prefixed, None) or next(iter(get_close_matches(name, FIELDS, n=1, cutoff=0.75)), None)


def _table_rows(text: str, source: str) -> Iterator[Row]:
    table = parse_table(text, source, FIELDS[:2])
    fields = _fields(table.columns, source, table.header_line)
    for line, cells in table.rows:
        yield Row(line, {name: cells[at] for name, at in fields.items() if at < len(cells)}, table.delimiter)


def _yaml_rows(text: str, source: str) -> Iterator[Row]:
    if len(text.encode()) > MAX_YAML_BYTES:
        cause = f"a YAML tasks file can be at most {format_size(MAX_YAML_BYTES)}; use JSON Lines or CSV for more"
        raise InputError(source, cause)
    root = parse_yaml(text, source)
    if root and isinstance(root.value, dict):
        root = root.value.get("tasks", root)
    if root is None or root.is_null:
        return
    if not isinstance(root.value, list):
        raise InputError(source, "expected a list of tasks, each starting with '- prompt:'", root.line)
    for item in root.value:
        if not isinstance(item.value, dict):
            raise InputError(source, _SHAPE, item.line)
        values = list(item.value.values())
        nodes = {name: values[at] for name, at in _fields(item.value, source, item.line).items()}
        cells = {name: _yaml_cell(name, node, source) for name, node in nodes.items()}
        yield Row(item.line, cells, lines={name: node.line for name, node in nodes.items()})


def _yaml_cell(name: str, node: Node, source: str) -> str:
    if isinstance(node.value, str):
        return "" if node.is_null and name != "expected" else node.value
    return _json_cell(name, node.data(), source, node.line)


def _json_rows(text: str, source: str) -> Iterator[Row]:
    for line, record in _json_values(text, source):
        if not isinstance(record, dict):
            raise InputError(source, _SHAPE, line)
        values, fields = list(record.values()), _fields(record, source, line)
        yield Row(line, {name: _json_cell(name, values[at], source, line) for name, at in fields.items()})


def _json_values(text: str, source: str) -> Iterator[tuple[int, Any]]:
    """The values of a JSON array, or of JSON Lines, each with the line on which it starts."""
    opening = _LIST_START.match(text)
    position, counted, line = opening.end() if opening else 0, 0, 1
    while True:
        gap = _GAP.match(text, position)
        position = gap.end() if gap else position
        line, counted = line + text.count("\n", counted, position), position
        if position == len(text) or (opening and text[position] == "]"):
            break
        with json_errors(source, line, whole_file=bool(opening)):
            value, position = _DECODER.raw_decode(text, position)
        yield line, value
    if opening and "".join(text[position:].split()) != ("]}" if opening[1] else "]"):
        raise InputError(source, "the list of tasks is not closed, or something follows it", line)


def _json_cell(name: str, value: object, source: str, line: int) -> str:
    if isinstance(value, list | dict) and name != "expected":
        raise InputError(source, f"{name} must be text, not a list or an object; put it in quotes", line)
    if value is None:
        return ""
    if isinstance(value, Decimal) and abs(value.adjusted()) < 100:
        return format(value, "f")
    with json_errors(source, line):
        text = str(value) if isinstance(value, str | Decimal) else json.dumps(value, ensure_ascii=False, default=float)
    if re.search("[\ud800-\udfff]", text):
        raise InputError(source, "a \\u escape here is half of a character", line)
    return text
