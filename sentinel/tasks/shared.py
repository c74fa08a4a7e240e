"""The keys beside a tasks file's list of rows, such as defaults and templates, which apply to every row."""

from collections.abc import Iterable

from sentinel.core.errors import InputError
from sentinel.store.text import format_size
from sentinel.tasks import promptfoo
from sentinel.tasks.fields import NAMES, NOTES, Fields, Rank, key_of, may_matter
from sentinel.tasks.rows import MAX_TASKS_BYTES, Beside, Row, RowCell, is_blank, text_of

MAX_WRITTEN_OUT = 4 * MAX_TASKS_BYTES
"""A tasks file, with what its rows share written out in each. A larger one is refused."""

_CHANGE_A_TASK = NAMES.keys() - {"id", "group", "models", "expected", "seed"}
"""Fields that would change every task. At the top level, the rest usually describe the file itself."""
_INSTRUCTIONS = ("taskprefix", "instructions")


class Shared:
    """Applies those keys to each row. Raises InputError for an ambiguous key that would change the tasks."""

    def __init__(self, beside: Iterable[Beside], fields: Fields) -> None:
        self.unread: dict[str, str] = {}
        self.templates: list[promptfoo.Template | None] = [None]
        """Each row is one task for each of these."""
        self._fields, self._defaults = fields, dict[str, RowCell]()
        self._size = self._written = 0
        for line, name, cell in beside:
            fields.unused.pop(key_of(name), None)
            try:
                self._read(name, cell)
            except ValueError as error:
                cause = f"{name[:40]}: {error}; if it is only a note, pass --read-as {name[:40]}=notes"
                raise InputError(fields.source, cause, line) from None

    def whole(self, row: Row, template: promptfoo.Template | None) -> Row:
        """Raises InputError or LeftOutError."""
        try:
            self._count_size(row, self._size)
            row = promptfoo.whole_test(row, template, self._defaults, self._fields)
            self._count_size(row, 0)
        except ValueError as error:
            raise InputError(self._fields.source, str(error), row.line) from None
        return row

    def _read(self, name: str, cell: RowCell) -> None:
        meaning = self._fields.meaning(name)
        if is_blank(cell) or (meaning and meaning.field == NOTES):
            return
        if meaning and meaning.rank is Rank.RENAMED:
            self._defaults[name] = cell
        elif name == "prompts":
            self.templates = [*promptfoo.templates_of(cell)]
        elif name == "defaultTest":
            self._defaults |= promptfoo.defaults_of(cell)
        else:
            self._set_aside(name, cell, meaning.field if meaning else "")
            return
        self._size += len(text_of(cell))

    def _set_aside(self, name: str, cell: RowCell, field: str) -> None:
        if name == "scenarios":
            raise ValueError("Sentinel doesn't expand these; write each case out under tests")
        if name == "providers":
            promptfoo.check_providers(cell)
        if key_of(name) in _INSTRUCTIONS or field in _CHANGE_A_TASK:
            field = "context" if field in ("", "prompt") else field
            raise ValueError(f"this stands outside the tasks; to give it to each, pass --read-as {name}={field}")
        if may_matter(name):
            self.unread[name] = ""

    def _count_size(self, row: Row, more: int) -> None:
        """Count the expanded size against its limit, since a long shared prompt is copied into every row."""
        self._written += more + len(text_of(row.cells)) if self._size else 0
        if self._written > 2 * MAX_WRITTEN_OUT:  # Each row is counted before and after it is filled in.
            size = format_size(MAX_WRITTEN_OUT)
            raise ValueError(f"with what they share written out, the tasks come to over {size}; use fewer")
