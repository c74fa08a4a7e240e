"""Judges the reply to a shaped probe.

It must be sound, as on any path, and hold every planted fact. The facts of one reply fail together, so a probe is one
trial, right or wrong. A stream is joined as a plain client would join it: tool calls that share an index are one call.
A long reply is a copy of a passage, of which it may lack a twentieth.
"""

import json
import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from sentinel.core.chat import Reply
from sentinel.core.observation import Outcome
from sentinel.probes.grading.visible import split_thinking
from sentinel.probes.paths.judging import stray, unfinished
from sentinel.probes.shapes.picture import COLOURS
from sentinel.probes.trial import Grade

_COPIED = 0.95
_ASIDE = 600
"""The characters that a reply may add to its facts and its passage."""
_MAX_NESTING = 50


@dataclass(frozen=True, slots=True)
class Wanted:
    codes: Sequence[str]
    colours: Sequence[str] = ()
    passage: Sequence[str] = ()
    """Its sentences."""
    calls: Sequence[str] = ()
    """The tools that are to be called."""
    keys: Mapping[str, Set[str]] | None = None
    """The fields of each tool, or under no name those of the JSON reply. None for prose."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Fields whose values the question gives."""
    is_cached: bool = False

    @property
    def summary(self) -> str:
        counts = [f"in {len(self.calls)} calls"] * (len(self.calls) > 1)
        return ", ".join([*self.codes, *self.colours, *["the whole passage"] * bool(self.passage), *counts])


def judge(wanted: Wanted, reply: Reply) -> Grade:
    text, is_thinking = split_thinking(reply.text)
    if reply.finish == "length" and (is_thinking or not text):
        return Grade(Outcome.TRUNCATED)
    if fault := stray(text) or unfinished(reply) or _form(wanted, text, reply):
        return Grade(Outcome.WRONG, fault=f"The reply {fault}.")
    if wanted.is_cached and reply.usage and (reply.cached or 0) > reply.usage.input:
        return Grade(Outcome.WRONG, fault="The reply counts more cached tokens than the prompt has.")
    is_hit = bool(reply.cached) if wanted.is_cached and reply.cached is not None else None
    return Grade(Outcome.CORRECT, wanted.summary, heeded=is_hit)


def _form(wanted: Wanted, text: str, reply: Reply) -> str:
    made, due = len(reply.tool_calls), len(wanted.calls)
    if made and not due:
        return "calls a tool, and doesn't answer"
    if wanted.keys is None:
        return _content(wanted, text)
    objects = [_object(call.arguments) for call in reply.tool_calls] if due else [_object(text)]
    if None in objects:
        return "has a call whose arguments are not a JSON object" if due else "is not a JSON object"
    if made != due:
        return f"has {made or 'no'} tool call{'s' * (made != 1)}, and not {due}"
    if sorted(call.name for call in reply.tool_calls) != sorted(wanted.calls):
        return "calls the wrong tool"
    if len(ids := [call.id for call in reply.tool_calls if call.id]) != len(set(ids)):
        return "gives two calls the same id"
    for name, fields in zip([call.name for call in reply.tool_calls] or [""], objects, strict=True):
        assert fields is not None
        if fields.keys() != wanted.keys.get(name, fields.keys()):
            return "has other fields than its schema"
        for key in sorted(wanted.fixed.keys() & fields.keys()):
            if json.dumps(fields[key], sort_keys=True) != json.dumps(wanted.fixed[key], sort_keys=True):
                return f"has the wrong value or type for {key!r}"
    return _content(wanted, "\n".join(_text_of(fields, wanted.fixed) for fields in objects))


def _object(text: str) -> dict[str, Any] | None:
    try:
        found = json.loads(text) if text.count("[") + text.count("{") <= _MAX_NESTING else None
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def _text_of(value: Any, skipped: Any = ()) -> str:
    if isinstance(value, dict):
        return " ".join(f"{name} {_text_of(it)}" for name, it in value.items() if name not in skipped)
    return " ".join(map(_text_of, value)) if isinstance(value, list) else str(value)


def _content(wanted: Wanted, said: str) -> str:
    if "\ufffd" in said:
        return "has a broken character"
    if lacking := [code for code in wanted.codes if code not in said]:
        return f"lacks {len(lacking)} of the {len(wanted.codes)} codes, such as {lacking[0]}"
    if wanted.colours and {*re.findall(rf"\b(?:{'|'.join(COLOURS)})\b", said.lower())} != {*wanted.colours}:
        return "doesn't name the image's colours"
    flat, at, copied = " ".join(said.split()), 0, 0
    for sentence in wanted.passage:
        if (found := flat.find(sentence, at)) >= 0:
            at, copied = found + len(sentence), copied + 1
    if copied < _COPIED * len(wanted.passage):
        return f"has only {copied} of the passage's {len(wanted.passage)} lines"
    room = _ASIDE + 60 * len(wanted.codes) + sum(len(sentence) + 8 for sentence in wanted.passage)
    return "runs on after its answer" if len(flat) > room else ""
