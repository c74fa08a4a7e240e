"""CSV as spreadsheets and people save it."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from sentinel.core.errors import InputError
from sentinel.store.text import CODE_FENCE

if TYPE_CHECKING:
    from _csv import Reader

MAX_TITLE_LINES = 20
"""Lines of title above a table's header. A header further down is not found."""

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


def parse_table(text: str, source: str, fit: Callable[[list[str]], int]) -> Table | None:
    """Parse a table. Its header and delimiter are the first pair, in the top lines, that `fit` scores highest."""
    csv.field_size_limit(_MAX_CELL)
    lines = io.StringIO(text)
    top = list(itertools.islice(lines, MAX_TITLE_LINES + 1))
    declared = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    delimiters = (declared[1] if declared and declared[1] != '"' else "") + _DELIMITERS
    headers = (
        (index, delimiter, [cell.strip() for cell in next(_reader([line[:10_000]], delimiter, strict=False), [])])
        for (index, line), delimiter in itertools.product(enumerate(top), delimiters)
    )
    index, delimiter, columns = max(headers, key=lambda header: fit(header[2]))
    if not fit(columns):
        return None
    body, names = itertools.chain(top[index + 1 :], lines), list(map(column_name, columns))
    return Table(delimiter, index + 1, columns, _rows(body, delimiter, names, index + 1, source))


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
