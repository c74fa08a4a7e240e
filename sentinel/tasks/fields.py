"""The names under which people keep the parts of a task, and which of a row's cells each part is read from."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TypeVar

from sentinel.core.errors import InputError, unknown_name
from sentinel.store.table import column_name
from sentinel.store.yaml_tree import Node
from sentinel.tasks.rows import Cell, LeftOutError, Row, inside, is_blank, text_of, unfolded

SETTINGS = (
    *("temperature", "max_tokens", "stop", "top_p", "top_k", "min_p", "frequency_penalty", "presence_penalty"),
    *("repetition_penalty", "logit_bias", "reasoning_effort", "chat_template_kwargs", "seed"),
    *("tools", "tool_choice", "parallel_tool_calls", "response_format"),
)
"""Fields that are the chat API's own."""
_CONCLUSIONS = {
    "number": "Concludes that number",
    "yes_no": "Concludes that `yes` or `no`",
    "choice": "Concludes that option",
    "text": "Concludes that word or phrase",
    "json": "Concludes that JSON. A list under `expected` is of this kind",
}
KINDS = _CONCLUSIONS | {
    "any_of": "Concludes one of a list of answers, as under `ideal`, `target` and `answers`",
    "contains": "Holds the text, or every text of a list",
    "icontains": "Holds the text, or every text of a list, in any case",
    "pattern": "Matches the regular expression somewhere",
    "json_part": (
        "Has JSON with these keys and values. Its objects may have more. If the `response_format` is JSON, here and "
        "for `json`, it has nothing else"
    ),
    "tool_call": (
        'Makes just these calls, in any order, a repeat counting once: `{"name": …, "arguments": {…}}`, a list of '
        "them, a name alone, or `none`. Inferred if it names one of the `tools`"
    ),
    "tool_call_part": "As `tool_call`, with more arguments allowed",
    "index_from_0": "Concludes the option at that place, counting from 0",
    "index_from_1": "Concludes the option at that place, counting from 1",
}
"""What a right reply does, for each kind of answer."""


class Described(NamedTuple):
    purpose: str
    others: str = ""
    """Its other names. `name:kind` implies that kind, and `name?` is read only for want of any other."""
    joins: bool = False
    """`--read-as` may give it several cells, which are then one list."""


_AS_IN_CHAT = "As in chat requests"
NAMES: dict[str, Described] = {
    "prompt": Described(
        "The user's message, or a list of turns", "question input query instruction problem user_input"
    ),
    "messages": Described(
        "Turns, before any `prompt`. A last turn of the assistant's is not sent: it is the answer",
        "conversation conversations history chat_history",
    ),
    "system": Described("A system message", "system_prompt system_message"),
    "context": Described(
        "Text, or a list, put before the user's last message",
        "contexts retrieval_context retrieved_contexts documents passage passages",
        joins=True,
    ),
    "choices": Described(
        "Options, listed after that message as `A. …`. They may be columns from `A` or `option1`", "options"
    ),
    "__prefix": Described("Text before that message"),
    "__suffix": Described("Text after it"),
    "expected": Described(
        "The right answer, as written: YAML's `no` and `007` stay as they are. After working, what follows `####`",
        "answer expected_output expected_answer expected_response ground_truth reference reference_answer "
        "correct_answer answer_key gold ideal:answers target:answers answers:answers any_of:any_of contains:contains "
        "icontains:icontains pattern:pattern regex:pattern json_part:json_part tool_call:tool_call "
        "expected_tool_call:tool_call expected_tool_calls:tool_call output? completion? response? solution? label?",
    ),
    "kind": Described("How to grade the answer. By default, it is inferred"),
    "assert": Described(
        "promptfoo's tests, which must all hold. They may be columns `__expected`, `__expected1` and so on"
    ),
    "id": Described("A unique name. By default `task-1`, `task-2` and so on, by position"),
    "group": Described(
        "Its `slice` label, in any case. By default `all`; `other` is reserved", "category subject? topic?"
    ),
    "models": Described("The models that it is for, as globs. By default, all"),
    "settings": Described(
        "An object of any other request fields, such as `priority`, but not the model, streaming, log-probabilities "
        "or more replies",
        "params",
    ),
    **dict.fromkeys(SETTINGS, Described(_AS_IN_CHAT)),
    "temperature": Described(f"{_AS_IN_CHAT}. By default, 0"),
    "max_tokens": Described(_AS_IN_CHAT, "max_completion_tokens"),
    "tools": Described(f"{_AS_IN_CHAT}. A bare function will do", "functions function?"),
    "response_format": Described(f"{_AS_IN_CHAT}. A bare JSON Schema will do"),
}
NOTES = "notes"
FILLED_PROMPT = "the filled template"
"""The name of the cell that a file's prompt template gives each row."""

_BASIC = ("prompt", "expected", "id", "kind", "system", "group")
_HARMLESS = re.compile(
    r"notes?|comments?|remarks?|_*description|source(file)?|_*metadata.*|tags?|difficulty|author|canary"
    r"|(created|updated)at"
)
WRAPPERS = ("input", "inputs", "outputs", "vars", "body", "request", "item")
"""As objects, they hold fields of the row."""
_INPUTS = ("input", "inputs", "vars")
_MEDIA = re.compile(r"(?:image|audio|video)(?:s|url|path)?|files|attachments")
_OBJECTS = re.compile(r"\s*+(?:\[\s*+)*+\{")
_SEPARATOR = re.compile(r"(?<=[^\W_])[ _-](?=[^\W_])")
_OPTION = re.compile(r"(?:option|choice)?[a-j]|(?:option|choice)\d")
_ASSERTION = re.compile(r"__expected\d*")

Value = TypeVar("Value")


class Rank(IntEnum):
    """Of several cells that could be one field, the lowest is."""

    RENAMED = 0
    OWN = 1
    OTHER = 2
    LAST_RESORT = 3


class Meaning(NamedTuple):
    field: str
    rank: Rank
    kind: str = ""
    is_part: bool = False
    """The field is the list of all such cells."""
    may_wrap: bool = False
    """A cell that is an object holds fields of the row."""
    may_be_note: bool = False
    """A cell that isn't a valid value of the field is the operator's note, and no error."""


class Picked(NamedTuple):
    name: str
    """As the file has it."""
    cell: Cell
    meaning: Meaning


@lru_cache(maxsize=1024)
def key_of(name: str) -> str:
    """`Expected Output`, `expectedOutput` and `expected_output` are one name."""
    return _SEPARATOR.sub("", column_name(name[:80]))


def known_names() -> Iterator[tuple[str, Meaning]]:
    """Every name that a file may use."""
    for field, described in NAMES.items():
        yield field, Meaning(field, Rank.OWN)
        for other in described.others.split():
            name, _, kind = other.rstrip("?").partition(":")
            yield name, Meaning(field, Rank.LAST_RESORT if other.endswith("?") else Rank.OTHER, kind)


_MEANINGS = {key_of(name): meaning for name, meaning in known_names()}
_MEANINGS[key_of(FILLED_PROMPT)] = Meaning("prompt", Rank.RENAMED)


class Fields:
    """What each name in one file means. `read_as` holds the operator's word on that."""

    def __init__(self, source: str, read_as: Mapping[str, str]) -> None:
        self.source, self._renamed = source, {key_of(name): _renamed(it) for name, it in read_as.items()}
        self.unused = {key_of(name): name for name in read_as}
        """The renamed fields that no row has had yet."""
        self.meaning = lru_cache(maxsize=1024)(self._meaning)
        self.in_row = lru_cache(maxsize=64)(self._in_row)

    def fit(self, names: list[str]) -> int:
        """Best for Sentinel's own two names, so that no title above them is taken for the header."""
        fields = {it.field for it in map(self.meaning, names) if it}
        if {"prompt", "expected"} <= set(map(column_name, names)):
            return 4
        if fields & {"prompt", "messages"} and fields & {"expected", "assert"}:
            return 3
        return 2 if "messages" in fields else bool(fields & {"prompt", "expected", "assert"})

    def _in_row(self, names: tuple[str, ...]) -> Callable[[str], Meaning | None]:
        """What a name means in a row that has these. Raises ValueError if one of them is misspelt.

        Other tools' names stand in for Sentinel's. A row that has both `prompt` and `expected` needs none of them, so
        there they are the operator's notes.
        """
        if not {"prompt", "expected"} <= {it.field for it in map(self.meaning, names) if it and it.rank is Rank.OWN}:
            return lambda name: _with_wrappers(name, self.meaning(name))
        meanings = {name: _beside_own_names(it) for name in names if (it := self.meaning(name))}
        found = {it.field for it in meanings.values() if it}
        for name in names:
            meant = None if name in meanings else _nearest_field(column_name(name)[:40])
            if meant and meant not in found:
                raise ValueError(f"unknown field {column_name(name)[:40]!r}; did you mean {meant!r}?")
        return meanings.get

    def _meaning(self, name: str) -> Meaning | None:
        if (key := key_of(name)) in self._renamed:
            return self._renamed[key]
        if _OPTION.fullmatch(key):
            return Meaning("choices", Rank.LAST_RESORT, is_part=True)
        return Meaning("assert", Rank.OWN, is_part=True) if _ASSERTION.fullmatch(key) else _MEANINGS.get(key)


def _with_wrappers(name: str, meaning: Meaning | None) -> Meaning | None:
    if key_of(name) not in WRAPPERS or (meaning and meaning.rank is Rank.RENAMED):
        return meaning
    return (meaning or Meaning("", Rank.OTHER))._replace(may_wrap=True)


def _beside_own_names(meaning: Meaning) -> Meaning | None:
    if meaning.rank is Rank.RENAMED:
        return meaning
    if meaning.field in ("assert", "seed") or (meaning.rank > Rank.OWN and meaning.field not in ("system", "choices")):
        return None
    return meaning._replace(may_be_note=meaning.field not in _BASIC)


def _renamed(written: str) -> Meaning:
    name = key_of(written)
    if kind := next((kind for kind in KINDS if key_of(kind) == name), ""):
        return Meaning("expected", Rank.RENAMED, kind)
    if name == NOTES:
        return Meaning(NOTES, Rank.RENAMED)
    if name not in _MEANINGS:
        raise InputError("--read-as", unknown_name("field or kind", written, (*NAMES, *KINDS, NOTES)))
    return _MEANINGS[name]._replace(rank=Rank.RENAMED)


class Record:
    """One row, by field."""

    def __init__(self, row: Row, fields: Fields) -> None:
        self.row, self._fields = row, fields
        self.unread: dict[str, str] = {}
        """What is neither sent nor graded, though it might matter; and why, if there is more to say."""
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

    def optional(self, field: str, read: Callable[[Cell], Value]) -> Value | None:
        """`read` raises ValueError. Under a name that may be a note's, a cell with no object is then a note."""
        if field not in self:
            return None
        try:
            return read(self.picked[field].cell)
        except ValueError as error:
            name, is_new = self.name_of(field), key_of(self.text("kind")) in map(key_of, KINDS.keys() - _CONCLUSIONS)
            if is_new or not self._may_be_note(self.picked[field]):
                notes = f"; if it is only a note, pass --read-as {name.partition(',')[0]}=notes"
                raise self.error(f"{name}: {error}{notes}", field) from None
            self.set_aside(field, f"line {self.line_of(field)}: {error}")
            return None

    def set_aside(self, field: str, why: str = "") -> None:
        self.unread[self.picked.pop(field).name] = why

    def pass_over(self, name: str, where: str = "") -> None:
        """Note a cell that is no field. Raises LeftOutError if the question can't be asked without it."""
        self._fields.unused.pop(key_of(name), None)
        if (meaning := self._fields.meaning(name)) and meaning.field == NOTES:
            return
        if _MEDIA.fullmatch(key_of(name)):
            fix = f"if it is only a note, pass --read-as {name}=notes"
            raise LeftOutError(f"it has {name!r}, and Sentinel sends only text; {fix}")
        self.unread[name] = where

    def refuse_unsent_input(self) -> None:
        """A template that is kept elsewhere would have put it in the prompt, so the task is not whole without it."""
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
        return InputError(self._fields.source, cause, self.row.header_line or self.row.line)

    def _may_be_note(self, picked: Picked) -> bool:
        meaning, value = picked.meaning, inside(picked.cell)
        if meaning.field == "choices":
            return meaning.may_be_note
        while isinstance(value, list) and value:
            value = inside(value[0])
        holds_object = isinstance(value, dict) or (isinstance(value, str) and _OBJECTS.match(value))
        return (meaning.may_be_note or meaning.rank is Rank.LAST_RESORT) and not holds_object

    def _unwrapped(self) -> Iterator[tuple[str, Cell]]:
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
    """Whether a second question has words that the chosen one lacks, though the operator didn't choose."""
    asked, text = inside(prompt.cell), inside(other.cell)
    are_texts = isinstance(asked, str) and isinstance(text, str)
    return are_texts and prompt.meaning.rank is not Rank.RENAMED and text.strip() not in asked


def may_matter(name: str) -> bool:
    return not _HARMLESS.fullmatch(key_of(name))


@lru_cache(maxsize=256)
def _nearest_field(name: str) -> str | None:
    if name.startswith("system"):
        return "system"
    return next(iter(get_close_matches(name, _BASIC, n=1, cutoff=0.75)), None)
