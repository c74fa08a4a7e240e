"""Picks, for each field of a task, the cell of a row that it is read from."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from itertools import chain
from typing import NamedTuple, TypeVar

from sentinel.core.errors import InputError
from sentinel.store.table import column_name
from sentinel.store.yaml_tree import Node
from sentinel.tasks.fields import CONCLUSIONS, KINDS, NAMES, NOTES, Fields, Meaning, Rank, key_of, may_matter
from sentinel.tasks.rows import LeftOutError, Row, RowCell, inside, is_blank, text_of, unfolded

_INPUTS = ("input", "inputs", "vars")
_MEDIA = re.compile(r"(?:image|audio|video)(?:s|url|path)?|files|attachments")
_OBJECTS = re.compile(r"\s*+(?:\[\s*+)*+\{")

Value = TypeVar("Value")


class Picked(NamedTuple):
    name: str
    """As the file has it."""
    cell: RowCell
    meaning: Meaning


class TaskRow:
    """One row, by field."""

    def __init__(self, row: Row, fields: Fields) -> None:
        self.row, self._fields = row, fields
        self.unread: dict[str, str] = {}
        """The names that are neither sent nor graded but might matter, each with a reason or an empty string."""
        try:
            self._meaning = fields.in_row(tuple(name for name, _ in row.cells))
        except ValueError as error:
            raise InputError(fields.source, str(error), row.header_line or row.line) from None
        self._inputs = set[str]()
        """The names of the cells that the file itself gives as the model's input."""
        self.cells = list(self._unwrapped())
        self.picked: dict[str, Picked] = {}
        self.picked |= self._pick()

    def __contains__(self, field: str) -> bool:
        return field in self.picked and not is_blank(self.picked[field].cell)

    def line_of(self, field: str) -> int:
        cell = self.picked[field].cell if field in self.picked else None
        return cell.line if isinstance(cell, Node) else self.row.line

    def name_of(self, field: str) -> str:
        return column_name(self.picked[field].name) if field in self.picked else field

    def error(self, cause: str, field: str = "") -> InputError:
        return InputError(self._fields.source, cause, self.line_of(field))

    def text(self, field: str) -> str:
        if field not in self:
            return ""
        if isinstance(inside(self.picked[field].cell), list | dict):
            raise self.error(f"{self.name_of(field)} must be text, not a list or an object; put it in quotes", field)
        try:
            return text_of(self.picked[field].cell).strip()
        except ValueError as error:
            raise self.error(str(error), field) from None

    def optional(self, field: str, read: Callable[[RowCell], Value]) -> Value | None:
        """Parse a field, if present. If `read` raises ValueError, that is an error unless the cell may be a note."""
        if field not in self:
            return None
        try:
            return read(self.picked[field].cell)
        except ValueError as error:
            name, is_structured = (
                self.name_of(field),
                key_of(self.text("kind")) in map(key_of, KINDS.keys() - CONCLUSIONS),
            )
            if is_structured or not self._may_be_note(self.picked[field]):
                notes = f"; if it is only a note, pass --read-as {name.partition(',')[0]}=notes"
                raise self.error(f"{name}: {error}{notes}", field) from None
            self.set_aside(field, f"line {self.line_of(field)}: {error}")
            return None

    def set_aside(self, field: str, why: str = "") -> None:
        self.unread[self.picked.pop(field).name] = why

    def pass_over(self, name: str, where: str = "") -> None:
        """Record a cell as unused. Raises LeftOutError if the question can't be asked without it."""
        self._fields.unused.pop(key_of(name), None)
        if (meaning := self._fields.meaning(name)) and meaning.field == NOTES:
            return
        if _MEDIA.fullmatch(key_of(name)):
            fix = f"if it is only a note, pass --read-as {name}=notes"
            raise LeftOutError(f"it has {name!r}, and Sentinel sends only text; {fix}")
        self.unread[name] = where

    def refuse_unsent_input(self) -> None:
        """Raises InputError for an unused variable, which another tool's template would have put in the prompt."""
        # Every plain column of promptfoo's tables is a variable.
        is_table = "assert" in self and self.picked["assert"].meaning.is_part
        for name, where in self.unread.items():
            is_input = name in self._inputs or (is_table and not name.startswith("_"))
            if is_input and not (where or self._fields.meaning(name) or "messages" in self):
                fix = f"--read-as {name[:40]}=context to send it, or --read-as {name[:40]}=notes if it is only a note"
                raise self.error(f"{name[:40]!r} is an input that would not be sent; pass {fix}")

    def missing(self, field: str) -> InputError:
        if field in self.picked:
            return self.error(f"the task has no {self.name_of(field)!r}", field)
        others = [column_name(name) for name, _ in self.cells if not self._fields.meaning(name)]
        cause = f"the {'header has no' if self.row.header_line else 'task has no'} {field!r}"
        cause += " column" * bool(self.row.header_line)
        if nearest := get_close_matches(field, others, n=1):
            cause += f"; is {nearest[0]!r} meant to be it?"
        elif others:
            cause += f"; if one of {', '.join(repr(it[:40]) for it in others[:6])} is, pass --read-as NAME={field}"
        if field == "expected" and not nearest:
            cause += "; answers that are in a file of their own must be joined to the rows"
            cause += "; for requests that have no answers, use sentinel compare --requests"
        return InputError(self._fields.source, cause, self.row.header_line or self.row.line)

    def _may_be_note(self, picked: Picked) -> bool:
        meaning, value = picked.meaning, inside(picked.cell)
        if meaning.field == "choices":
            return meaning.may_be_note
        while isinstance(value, list) and value:
            value = inside(value[0])
        holds_object = isinstance(value, dict) or (isinstance(value, str) and _OBJECTS.match(value))
        return (meaning.may_be_note or meaning.rank is Rank.LAST_RESORT) and not holds_object

    def _unwrapped(self) -> Iterator[tuple[str, RowCell]]:
        for name, cell in self.row.cells:
            value = unfolded(cell) if (meaning := self._meaning(name)) and meaning.may_wrap else None
            # Text that is JSON may be the question itself.
            if isinstance(value, dict) and value and (value is inside(cell) or self._fields.fit(list(value))):
                self._inputs.update(value if key_of(name) in _INPUTS else ())
                yield from value.items()
            else:
                yield name, cell

    def _pick(self) -> dict[str, Picked]:
        found = defaultdict[str, list[Picked]](list)
        for name, cell in self.cells:
            self._fields.unused.pop(key_of(name), None)
            if (meaning := self._meaning(name)) and meaning.field:
                found[meaning.field].append(Picked(name, cell, meaning))
            elif not is_blank(cell) and may_matter(name):
                self.pass_over(name)
        found.pop(NOTES, None)
        chosen = {field: self._choose(rivals) for field, rivals in found.items()}
        return {field: it for field, it in chosen.items() if it}

    def _choose(self, rivals: list[Picked]) -> Picked | None:
        if parts := [it for it in rivals if it.meaning.is_part]:
            rivals = [it for it in rivals if not it.meaning.is_part] + self._joined(parts)
        field = rivals[0].meaning.field if rivals else ""
        # An empty `expected` is a gap, and no reason to read the model's last answer from the next column.
        filled = [it for it in rivals if not is_blank(it.cell) or (field == "expected" and it.meaning.rank <= Rank.OWN)]
        if not filled:
            return next(iter(rivals), None)
        best, *others = sorted(filled, key=lambda it: it.meaning.rank)
        if others and NAMES[field].joins and others[0].meaning.rank is Rank.RENAMED:
            renamed = [it for it in filled if it.meaning.rank is Rank.RENAMED]
            values = (inside(it.cell) if isinstance(inside(it.cell), list) else [it.cell] for it in renamed)
            best = Picked(", ".join(it.name for it in renamed), [*chain.from_iterable(values)], best.meaning)
            others = others[len(renamed) - 1 :]
        for other in others:
            is_tie = other.meaning.rank == best.meaning.rank and field != "group" and not best.meaning.may_be_note
            if is_tie or (field == "prompt" and _is_lost_beside(other, best)):
                self._refuse_rivals(best, other)
            elif field != "group":
                self.unread[other.name] = ""
        return best

    def _joined(self, parts: list[Picked]) -> list[Picked]:
        if parts[0].meaning.field == "choices":
            parts.sort(key=lambda it: key_of(it.name)[-1])
            letters = "".join(key_of(it.name)[-1] for it in parts)
            if len(letters) < 2 or not any(it.startswith(letters) for it in ("abcdefghij", "0123456789", "123456789")):
                self.unread |= {it.name: "" for it in parts if not is_blank(it.cell)}
                return []
        cells = [it.cell for it in parts]
        while cells and is_blank(cells[-1]):
            cells.pop()
        return [Picked(", ".join(it.name for it in parts), cells, parts[0].meaning)]

    def _refuse_rivals(self, one: Picked, other: Picked) -> None:
        first, second, field = column_name(one.name), column_name(other.name), one.meaning.field
        if key_of(first) == key_of(second):
            raise InputError(self._fields.source, f"{first!r} appears twice", self.row.header_line or self.row.line)
        fix = f"--read-as {first}={field} or --read-as {second}={field}"
        if field == "prompt":
            fix = f"--read-as {first}=prompt --read-as {second}=context to send both, or mark one with NAME=notes"
        raise self.error(f"{first!r} and {second!r} could each be the {field!r}; pass {fix}")


def _is_lost_beside(other: Picked, prompt: Picked) -> bool:
    """Whether `other` is a second question whose text would be lost, with no `--read-as` to choose between them."""
    asked, text = inside(prompt.cell), inside(other.cell)
    are_texts = isinstance(asked, str) and isinstance(text, str)
    return are_texts and prompt.meaning.rank is not Rank.RENAMED and text.strip() not in asked
