"""Validation against a caller's JSON Schema, which is untrusted: nothing is fetched, and time is bounded.

A keyword whose cost can't be bounded is taken as met. So a fault that is reported is certain, and some are missed.

These are taken as met:

- a `$ref` that isn't a pointer into the same schema, and `$dynamicRef`;
- a `pattern`, unless it starts with `^`, has no groups and at most two open-ended repeats, and the text is ASCII of up
  to 200 characters;
- `patternProperties`, `unevaluatedProperties`, `unevaluatedItems`, `format` and a fractional `multipleOf`;
- `uniqueItems` on objects, or on more than 100 items;
- a whole schema that is malformed, has more than 5,000 values, or has a nested `$id` or `$schema`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from time import thread_time
from typing import Any

CPU_SECONDS = 0.01
"""CPU time for checking one reply against its schemas. The rest is taken as met."""
MAX_NODES = 5000
"""Values in a caller's schema. A larger one is taken as met."""
MAX_PATTERN_TEXT = 200
"""Characters of a text that is matched against a schema's `pattern`. For a longer one it is taken as met."""

_NEVER_RUN = frozenset(("patternProperties", "unevaluatedProperties", "unevaluatedItems", "$dynamicRef"))
# Under these, a keyword that is taken as met can turn a valid document into an invalid one.
_NEGATING = frozenset(("not", "oneOf", "if", "maxContains"))
# Callers write other drafts and OpenAPI, where these keywords have other forms.
_FORMS: dict[str, tuple[type, ...]] = {
    "required": (list,),
    "enum": (list,),
    "items": (dict, bool),
    "exclusiveMinimum": (int, float),
    "exclusiveMaximum": (int, float),
    "multipleOf": (int,),  # In floating point, 0.3 is no multiple of 0.1.
    "pattern": (str,),
    "$ref": (str,),
}
_PLAIN_PATTERN = re.compile(
    r"\^(?:(?:\\[dws.\-+/]|\[[\w^ .@+-]+\]|[\w @:/.-])(?:[*+?]|\{\d{1,3}(?:,\d{0,3})?\})?)++\$?"
)
_CHOICE = re.compile(r"[*+?,]")

_Keyword = Callable[[Any, Any, Any, Any], Any]


class _OutOfTimeError(Exception):
    pass


@dataclass(slots=True)
class _Run:
    until: float
    skipped: bool = False


_RUN: ContextVar[_Run] = ContextVar("schema_run")


def deadline() -> float:
    """The thread's CPU time at which validation gives up. One deadline serves a whole reply."""
    _validator_class()  # The first call imports jsonschema, which is not the schema's doing.
    return thread_time() + CPU_SECONDS


def broken_keyword(document: Any, schema: Mapping[str, Any], until: float) -> str:
    """The standard keyword that `document` certainly breaks; empty if it fits or that can't be told."""
    root = {key: value for key, value in schema.items() if key not in ("$schema", "$id")}
    keys = _keys(root) if thread_time() < until else None
    if keys is None:
        return ""
    run = _Run(until)
    _RUN.set(run)
    try:
        error = next(_validator_class()(root).iter_errors(document), None)
    except Exception:  # Out of time, endless references or a malformed schema: the caller's doing, not the model's.
        return ""
    if error is None or (run.skipped and keys & _NEGATING):
        return ""
    return str(error.validator or "false")


def _keys(schema: dict[str, Any]) -> set[str] | None:
    """Every key in the schema. None if it is too large, or a part of it would get an unguarded validator."""
    keys: set[str] = set()
    nodes: list[Any] = [schema]
    for node in nodes:
        if not isinstance(node, dict | list):
            continue
        if len(nodes) + len(node) > MAX_NODES:
            return None
        if isinstance(node, dict):
            if isinstance(node.get("$schema"), str) or isinstance(node.get("$id"), str):
                return None
            keys.update(node)
        nodes.extend(node.values() if isinstance(node, dict) else node)
    return keys


def _can_run(name: str, value: Any, instance: Any, schema: Mapping[str, Any]) -> bool:
    if name in _NEVER_RUN or (name in _FORMS and type(value) not in _FORMS[name]):
        return False
    if instance is None and schema.get("nullable"):
        return False
    match name:
        case "$ref":
            return bool(value == "#" or value.startswith("#/"))
        case "pattern":
            return _is_cheap(value, instance)
        case "additionalProperties":
            return "patternProperties" not in schema
        case "uniqueItems":
            scalars = isinstance(instance, list) and all(isinstance(item, str | int | float) for item in instance)
            return scalars and len(instance) <= 100
    return True


def _is_cheap(pattern: str, instance: Any) -> bool:
    """Anchored, without groups and with few choices, on a short text for which all regex dialects agree."""
    if not isinstance(instance, str) or max(len(instance), len(pattern)) > MAX_PATTERN_TEXT or not instance.isascii():
        return False
    return bool(_PLAIN_PATTERN.fullmatch(pattern)) and len(_CHOICE.findall(pattern)) <= 2


def _guarded(name: str, keyword: _Keyword) -> _Keyword:
    def run_keyword(validator: Any, value: Any, instance: Any, schema: Any) -> Iterator[Any]:
        run = _RUN.get()
        _check_time(run)
        if not _can_run(name, value, instance, schema):
            run.skipped = True
            return
        for error in keyword(_Timed(validator, run), value, instance, schema) or ():
            _check_time(run)
            yield error

    return run_keyword


def _check_time(run: _Run) -> None:
    if thread_time() > run.until:
        raise _OutOfTimeError


@dataclass(slots=True)
class _Timed:
    """A validator that looks at the clock whenever a keyword uses it: `true` and `false` have no keywords to guard."""

    validator: Any
    run: _Run

    def __getattr__(self, name: str) -> Any:
        _check_time(self.run)
        return getattr(self.validator, name)


@cache
def _validator_class() -> Any:
    # Imported on first use: most traffic has no schema, and the library costs memory and start-up time.
    from jsonschema import Draft202012Validator, validators

    guarded = {name: _guarded(name, keyword) for name, keyword in Draft202012Validator.VALIDATORS.items()}
    return validators.extend(Draft202012Validator, guarded)  # type: ignore[no-untyped-call]
