"""The rows of a tasks file, whichever format it is in, and their cells as text, lists or data."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from sentinel.core.errors import InputError
from sentinel.store.documents import json_errors, unique_keys
from sentinel.store.table import parse_table
from sentinel.store.text import MIB, format_size, read_text
from sentinel.store.yaml_tree import MAX_DEPTH, Node, parse_yaml

MAX_TASKS_BYTES = 16 * MIB
"""A tasks file in CSV or JSON. A larger one is refused before it is parsed."""
MAX_YAML_BYTES = 1 * MIB
"""A tasks file in YAML, which is far slower to read. A larger one is refused before it is parsed."""
LISTS = ("tasks", "examples", "tests", "samples", "goldens", "items", "questions", "rows", "data")
"""The keys under which an object may hold the rows."""

_SHAPE = "expected a task with 'prompt' and 'expected'"
# pandas writes NaN for a missing value.
_DECODER = json.JSONDecoder(object_pairs_hook=unique_keys, parse_float=Decimal, parse_constant=lambda _: None)
_GAP = re.compile(r"[\s,:]*")
_SPANS_LINES = re.compile(r"\s*\{[ \t]*\n")
_OPENS_LIST = re.compile(r'\s*\{\s*"tasks"\s*:\s*\[')

RowCell = Any
"""Text from a table, a `Node` from YAML, or a value from JSON."""
Fit = Callable[[list[str]], int]
"""Scores names as a task's fields: 0 if none is one, 1 if some are missing, and more if they make a task."""


class LeftOutError(Exception):
    """The row is valid, but Sentinel can't ask it or can't grade it."""


class Beside(NamedTuple):
    """Another key of the object that holds the rows."""

    line: int
    name: str
    cell: RowCell


class Row(NamedTuple):
    line: int
    cells: list[tuple[str, RowCell]]
    delimiter: str = ""
    """Empty unless the row is from a table."""
    header_line: int = 0
    beside: Sequence[Beside] = ()
    variables: Mapping[str, RowCell] = {}
    """What a template may name, besides the cells."""


def read_rows(path: Path, fit: Fit) -> Iterator[Row]:
    source, text = str(path), read_text(path, MAX_TASKS_BYTES)
    if not text.strip():
        return iter(())
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return _table_rows(text, source, fit)
    if suffix in (".yaml", ".yml"):
        return _yaml_rows(text, source)
    if suffix in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith(("{", "[")):
        return _json_rows(text, source, fit)
    is_yaml = re.search(rf"^(({'|'.join(LISTS)}):\s*$|tasks:| *- +\w+:)", text[:4096], re.MULTILINE)
    return _yaml_rows(text, source) if is_yaml else _table_rows(text, source, fit)


def inside(cell: RowCell) -> RowCell:
    """The cell's value without its YAML node: a list or an object of cells, text, or a JSON scalar."""
    return cell.value if isinstance(cell, Node) else cell


def is_blank(cell: RowCell) -> bool:
    value = inside(cell)
    return value in (None, [], {}) or (isinstance(value, str) and not value.strip()) or getattr(cell, "is_null", False)


def is_bracketed_text(cell: RowCell) -> bool:
    """Whether it may be text that YAML took for a list or an object, since it opens with a bracket."""
    value = inside(cell)
    return isinstance(cell, Node) and all(isinstance(it.value, str) and it.line == cell.line for it in _children(value))


def text_of(cell: RowCell) -> str:
    """A scalar as it is written, and anything else as JSON. Raises ValueError."""
    value = inside(cell)
    if value is None:
        return ""
    if isinstance(value, Decimal):
        return format(value, "f") if abs(value.adjusted()) < 100 else str(value)
    try:
        text = value if isinstance(value, str) else json.dumps(cell, ensure_ascii=False, default=_plain)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    if re.search("[\ud800-\udfff]", text):
        raise ValueError("a \\u escape here is half of a character")
    return text


def unfolded(cell: RowCell) -> RowCell:
    """Like `inside`, but text that is a JSON list or object, as in a table's cell, is that list or object."""
    value = inside(cell)
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    with suppress(ValueError, RecursionError, ArithmeticError):
        return _DECODER.decode(value)
    return value


def data_of(cell: RowCell) -> Any:
    """The cell parsed into plain JSON values. Raises ValueError."""
    text = text_of(cell)
    try:
        data = json.loads(text, object_pairs_hook=unique_keys, parse_constant=_refuse)
    except (json.JSONDecodeError, RecursionError):
        raise ValueError(f"{text[:40]!r} is not JSON; that needs straight double quotes around its text") from None
    level = [data]
    for _ in range(MAX_DEPTH):
        level = [each for it in level for each in _children(it)]
    if level:
        raise ValueError(f"values are nested more than {MAX_DEPTH} deep")
    text_of([data])
    return data


def _children(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _plain(value: Node | Decimal) -> Any:
    return value.data() if isinstance(value, Node) else float(value)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


def _table_rows(text: str, source: str, fit: Fit) -> Iterator[Row]:
    table = parse_table(text, source, fit)
    if table is None:
        cause = "found no header row with the columns 'prompt' and 'expected'; add one, or pass --read-as NAME=prompt"
        raise InputError(source, cause, 1)
    # A header that lacks a field is read as a row, which is then refused for that.
    rows = table.rows if fit(table.columns) > 1 else [(table.header_line, table.columns)]
    # The first row shows every column. Filling all the rest would let a wide header make short rows slow.
    blanks, needed = list(enumerate(table.columns)), {name: at for at, name in enumerate(table.columns) if fit([name])}
    for line, cells in rows:
        named = [(name, cell) for name, cell in zip(table.columns, cells, strict=False) if name]
        named += [(name, "") for at, name in blanks if at >= len(cells) and name]
        yield Row(line, named, table.delimiter, table.header_line)
        blanks = [(at, name) for name, at in needed.items()]


def _yaml_rows(text: str, source: str) -> Iterator[Row]:
    if len(text.encode()) > MAX_YAML_BYTES:
        cause = f"a YAML tasks file can be at most {format_size(MAX_YAML_BYTES)}; use JSON Lines or CSV for more"
        raise InputError(source, cause)
    root, beside = parse_yaml(text, source), list[Beside]()
    keys = root.value if root and isinstance(root.value, dict) else {}
    if key := next((it for it in LISTS if it in keys), None):
        root, beside = keys[key], [Beside(it.line, name, it) for name, it in keys.items() if name != key]
    if root is None or root.is_null:
        return
    if not isinstance(root.value, list):
        cause = _kept_elsewhere(root.value) or "expected a list of tasks, each starting with '- prompt:'"
        raise InputError(source, cause, root.line)
    for item in root.value:
        if not isinstance(item.value, dict):
            raise InputError(source, _kept_elsewhere(item.value) or _SHAPE, item.line)
        yield Row(item.line, list(item.value.items()), beside=beside)


def _json_rows(text: str, source: str, fit: Fit) -> Iterator[Row]:
    start, beside = _list_start(text, source, fit)
    position, counted, line = start + 1 if start >= 0 else 0, 0, 1
    while True:
        position = _past_gap(text, position)
        line, counted = line + text.count("\n", counted, position), position
        if position == len(text) or (start >= 0 and text[position] == "]"):
            break
        with json_errors(source, line, whole_file=start >= 0):
            record, position = _DECODER.raw_decode(text, position)
        if not isinstance(record, dict):
            raise InputError(source, _kept_elsewhere(record) or _SHAPE, line)
        yield Row(line, list(record.items()), beside=beside)
    rest = "".join(text[position:].split())
    if start >= 0 and not beside and rest != ("]}" if text[:start].strip() else "]"):
        raise InputError(source, "the list of tasks is not closed, or something follows it", line)


def _list_start(text: str, source: str, fit: Fit) -> tuple[int, list[Beside]]:
    """Where the list of rows opens, or -1 for JSON Lines; and the keys beside it, if it is in an object."""
    position = len(text) - len(text.lstrip())
    if text[position] == "[":
        return position, []
    try:
        with json_errors(source, 1 + text.count("\n", 0, position), whole_file=bool(_SPANS_LINES.match(text))):
            first, end = _DECODER.raw_decode(text, position)
    except InputError:
        # Row by row, a stray comma does no harm, and any other fault has its own line.
        if opening := _OPENS_LIST.match(text):
            return opening.end() - 1, []
        raise
    if not isinstance(first, dict) or text[end:].strip() or fit(list(first)) > 1:
        return -1, []
    key = next((it for it in LISTS if isinstance(first.get(it), list)), None)
    start, beside, line, counted, position = -1, [], 1, 0, position + 1
    for name, value in first.items():
        position = _past_gap(text, position)
        line, counted = line + text.count("\n", counted, position), position
        position = _past_gap(text, _DECODER.raw_decode(text, position)[1])
        if name == key:
            start = position
        elif key:
            beside.append(Beside(line, name, value))
        elif name == "tests" and (cause := _kept_elsewhere(value)):
            raise InputError(source, cause, line)
        position = _DECODER.raw_decode(text, position)[1]
    return start, beside


def _kept_elsewhere(rows: Any) -> str:
    """The error's cause if `rows` is a link to the rows, or holds them under an unknown key; otherwise empty."""
    if isinstance(rows, str):
        return f"Sentinel doesn't read {rows[:60]!r}; put its rows here" * ("://" in rows)
    lists = [name for name, it in rows.items() if isinstance(inside(it), list)] if isinstance(rows, dict) else []
    return f"put the rows under 'tasks' or 'tests', and not under {lists[-1][:40]!r}" if lists else ""


def _past_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
