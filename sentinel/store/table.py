"""CSV as spreadsheets and people save it."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

from sentinel.core.errors import InputError
from sentinel.store.text import CODE_FENCE

if TYPE_CHECKING:
    from _csv import Reader

MAX_TITLE_LINES = 20

_DELIMITERS = ",;\t|"
_MAX_CELL = 2**31 - 1
"""Leaves the file's size as the only limit. The csv module's default is smaller than a long prompt."""


class Table(NamedTuple):
    delimiter: str
    header_line: int
    columns: list[str]
    rows: Iterator[tuple[int, list[str]]]
    """Each row that is not blank, with the line on which it starts. It may lack its last cells."""


def column_name(written: str) -> str:
    return written.strip().lower()


def parse_table(text: str, source: str, required: Sequence[str]) -> Table:
    """Read the table whose header has the `required` columns. That header also shows the delimiter."""
    csv.field_size_limit(_MAX_CELL)
    lines = io.StringIO(text)
    top = list(itertools.islice(lines, MAX_TITLE_LINES + 1))
    declared = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    delimiters = (declared[1] if declared and declared[1] != '"' else "") + _DELIMITERS
    near_miss: InputError | None = None
    for (index, line), delimiter in itertools.product(enumerate(top), delimiters):
        columns = [column_name(cell) for cell in next(_reader([line[:10_000]], delimiter, strict=False), [])]
        missing = [name for name in required if name not in columns]
        if not missing:
            body = itertools.chain(top[index + 1 :], lines)
            return Table(delimiter, index + 1, columns, _rows(body, delimiter, columns, index + 1, source))
        if len(missing) < len(required) and near_miss is None:
            near_miss = InputError(source, _missing_column(missing[0], columns), index + 1)
    names = " and ".join(map(repr, required))
    raise near_miss or InputError(source, f"found no header row with the columns {names}", 1)


def _missing_column(name: str, columns: list[str]) -> str:
    nearest = get_close_matches(name, columns, n=1)
    return f"the header has no {name!r} column" + (f"; is {nearest[0]!r} meant to be it?" if nearest else "")


def _reader(lines: Iterator[str] | list[str], delimiter: str, *, strict: bool) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)


def _rows(
    lines: Iterator[str], delimiter: str, columns: list[str], header_line: int, source: str
) -> Iterator[tuple[int, list[str]]]:
    reader, line = _reader(lines, delimiter, strict=True), header_line + 1
    width = max(index for index, name in enumerate(columns) if name) + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                cause = (
                    f"the row has more cells than the header; put double quotes around a cell that holds {delimiter!r}"
                )
                raise InputError(source, cause, line)
            if cells == ["```"]:
                raise InputError(source, CODE_FENCE, line)
            # Joining two exports repeats the header.
            if any(cell.strip() for cell in cells) and list(map(column_name, cells[:width])) != columns[:width]:
                yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error:
        cause = 'a quoted cell is not closed, or has text after its closing quote; inside quotes, write " as ""'
        raise InputError(source, cause, line) from None
