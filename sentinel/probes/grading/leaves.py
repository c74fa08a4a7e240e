"""The parts of a JSON value that have one right form, so that a paraphrase of the rest is no disagreement."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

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


def closed_paths(value: str, offered: str) -> tuple[str, ...]:
    """Where JSON text holds a number, a boolean or a label, each as a JSON list of keys.

    A label is one token, or a few words that stand in `offered`, the text of the request.
    """
    return tuple(json.dumps(path) for path in _paths(json.loads(value), (), offered.casefold()))


def same_at(paths: Sequence[str], expected: str, given: str) -> bool:
    """Whether two JSON texts agree at every one of the paths."""
    try:
        wanted, found = json.loads(expected), json.loads(given)
        return all(_form(_at(wanted, keys)) == _form(_at(found, keys)) for keys in map(json.loads, paths))
    except (ValueError, RecursionError):
        return False


def _paths(value: Any, path: tuple[str, ...], offered: str) -> Iterator[tuple[str, ...]]:
    if not isinstance(value, dict):
        if _is_closed(value, len(path), offered):
            yield path
    elif len(path) < MAX_DEPTH:
        for key, inner in value.items():
            if isinstance(inner, dict) or not _is_open_field(key):
                yield from _paths(inner, (*path, key), offered)


def _is_open_field(key: str) -> bool:
    words = _KEY_WORD.findall(key)
    return bool(words and _OPEN_FIELD.fullmatch(words[-1].lower()))


def _is_closed(value: Any, depth: int, offered: str) -> bool:
    """A list counts whole or not at all: with free text in it, even its length is the model's choice."""
    if value is None or depth > MAX_DEPTH:
        return False
    if isinstance(value, str):
        is_short = 0 < len(value) <= MAX_LABEL_CHARS and len(value.split()) <= MAX_LABEL_WORDS
        return is_short and bool(_TOKEN.fullmatch(value) or value.casefold() in offered)
    if isinstance(value, dict):
        return not any(map(_is_open_field, value)) and _is_closed(list(value.values()), depth, offered)
    if isinstance(value, list):
        return bool(value) and all(_is_closed(item, depth + 1, offered) for item in value)
    return True


def _at(value: Any, keys: list[str]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _form(value: Any) -> str:
    """As text, so that `true` is not `1` and a label's case does not count."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False).casefold()
