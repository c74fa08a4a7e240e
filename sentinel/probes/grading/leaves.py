"""The parts of a JSON value that have one right form, so that a paraphrase of the rest is no disagreement."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from sentinel.core.chat import Prompt

MAX_LABEL_CHARS = 60
MAX_LABEL_WORDS = 3
MAX_DEPTH = 16

_TOKEN = re.compile(r"[\w.:/@+-]+", re.ASCII)
_KEY_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# However short their values, these fields are the model's own wording or its own estimate.
_OPEN_FIELD = re.compile(
    r"q|quer(?:y|ies)|(?:keyword|tag|topic|theme|term|title|headline|subject|slug|description|explanation|reason"
    r"|thought|comment|note|message|text|content|suggestion|score)s?|summary|reasoning|rationale|reply"
    r"|confidence|probability|certainty|likelihood"
)
_NUMBERING = re.compile(r"(?:step|index|position)(?:_?(?:number|no|id))?", re.IGNORECASE)


class Leaf(NamedTuple):
    form: str
    """The value as text, in which case and the order of keys don't count."""
    is_closed: bool
    is_wordless: bool
    """It is a number, a boolean or a value of an enum, so no other wording could change it."""


class Offered:
    """What a request puts before the model. A label is one token, a few words of its text, or a value of an enum."""

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt

    @cached_property
    def text(self) -> str:
        texts = [it.text for it in self._prompt.messages] + [str(it.parameters) for it in self._prompt.tools]
        return "\n".join(texts).casefold()

    @cached_property
    def enums(self) -> set[str]:
        return set(_enums([self._prompt.json_schema, *(it.parameters for it in self._prompt.tools)]))


def leaves(value: Any, offered: Offered, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Leaf]]:
    """By their keys. A list of objects has a leaf for each column, and any other is one. An empty value is none."""
    if (fields := _fields(value)) and len(path) < MAX_DEPTH:
        for key, inner in fields.items():
            yield from leaves(inner, offered, (*path, key))
    elif values := [*_scalars(value)]:
        is_closed = all(_is_closed(it, "".join(path[-1:]), offered) for it in values)
        is_wordless = is_closed and all(not isinstance(it, str) or _form(it) in offered.enums for it in values)
        yield path, Leaf(_form(value), is_closed, is_wordless)


def closed_paths(value: str, prompt: Prompt) -> tuple[str, ...]:
    """Where JSON text holds a number, a boolean or a label, each as a JSON list of keys."""
    return tuple(json.dumps(path) for path, leaf in leaves(json.loads(value), Offered(prompt)) if leaf.is_closed)


def same_at(paths: Sequence[str], expected: str, given: str) -> bool:
    """Whether two JSON texts agree at every one of the paths."""
    try:
        wanted, found = json.loads(expected), json.loads(given)
        return all(_form(_at(wanted, keys)) == _form(_at(found, keys)) for keys in map(json.loads, paths))
    except (ValueError, RecursionError):
        return False


def _enums(schema: Any) -> Iterator[str]:
    if isinstance(schema, Mapping):
        yield from map(_form, listed) if isinstance(listed := schema.get("enum"), list) else ()
        schema = list(schema.values())
    for inner in schema if isinstance(schema, list) else ():
        yield from _enums(inner)


def _is_open_field(key: str) -> bool:
    words = _KEY_WORD.findall(key)
    return bool(words and _OPEN_FIELD.fullmatch(words[-1].lower()))


def _is_closed(value: Any, key: str, offered: Offered) -> bool:
    if isinstance(value, bool) or _form(value) in offered.enums:
        return True
    if isinstance(value, dict) or _is_open_field(key):
        return False
    if not isinstance(value, str):
        return True
    is_short = len(value) <= MAX_LABEL_CHARS and len(value.split()) <= MAX_LABEL_WORDS
    return is_short and bool(_TOKEN.fullmatch(value) or value.casefold() in offered.text)


def _scalars(value: Any, depth: int = MAX_DEPTH) -> Iterator[Any]:
    if isinstance(value, list) and depth:
        for item in value:
            yield from _scalars(item, depth - 1)
    elif value not in (None, "", {}):
        yield value


def _fields(value: Any) -> dict[str, Any]:
    """Of an object, or the columns of a list of objects, less one that only numbers its rows."""
    if not isinstance(value, list):
        return value if isinstance(value, dict) else {}
    rows = [*_scalars(value)]
    if not all(isinstance(row, dict) for row in rows):
        return {}
    columns = defaultdict[str, list[Any]](list)
    for key, inner in (field for row in rows for field in row.items()):
        columns[key].append(inner)
    return {key: column for key, column in columns.items() if not _NUMBERING.fullmatch(key)}


def _at(value: Any, keys: list[str]) -> Any:
    for key in keys:
        value = _fields(value).get(key)
    return value


def _form(value: Any) -> str:
    """As text, so that `true` is not `1` and a label's case does not count."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False).casefold()
