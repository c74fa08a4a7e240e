"""The names under which people keep the parts of a task, and what each means in a file."""

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from sentinel.core.errors import InputError, unknown_name
from sentinel.store.table import column_name

SETTINGS = (
    *("temperature", "max_tokens", "stop", "top_p", "top_k", "min_p", "frequency_penalty", "presence_penalty"),
    *("repetition_penalty", "logit_bias", "reasoning_effort", "chat_template_kwargs", "seed"),
    *("tools", "tool_choice", "parallel_tool_calls", "response_format"),
)
"""Fields that are passed on as the chat API's request parameters."""
CONCLUSIONS = {
    "number": "Concludes that number",
    "yes_no": "Concludes that `yes` or `no`",
    "choice": "Concludes that option",
    "text": "Concludes that word or phrase",
    "json": "Concludes that JSON. A list under `expected` is of this kind",
}
KINDS = CONCLUSIONS | {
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
"""Names whose value, if it is an object, holds more fields of the row."""
_SEPARATOR = re.compile(r"(?<=[^\W_])[ _-](?=[^\W_])")
_OPTION = re.compile(r"(?:option|choice)?[a-j]|(?:option|choice)\d")
_ASSERTION = re.compile(r"__expected\d*")


class Rank(IntEnum):
    """A name's precedence. Of several cells that could be one field, the one with the lowest rank is used."""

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
    """What each name in one file means. `read_as` holds the operator's `--read-as` overrides."""

    def __init__(self, source: str, read_as: Mapping[str, str]) -> None:
        self.source, self._renamed = source, {key_of(name): _renamed(it) for name, it in read_as.items()}
        self.unused = {key_of(name): name for name in read_as}
        """The renamed fields that no row has had yet."""
        self.meaning = lru_cache(maxsize=1024)(self._meaning)
        self.in_row = lru_cache(maxsize=64)(self._in_row)

    def fit(self, names: list[str]) -> int:
        """Score names as a header. `prompt` and `expected` score highest, so that a title above them isn't chosen."""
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


def may_matter(name: str) -> bool:
    return not _HARMLESS.fullmatch(key_of(name))


@lru_cache(maxsize=256)
def _nearest_field(name: str) -> str | None:
    if name.startswith("system"):
        return "system"
    return next(iter(get_close_matches(name, _BASIC, n=1, cutoff=0.75)), None)
