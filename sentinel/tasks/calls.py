"""Tools and their calls, as tasks files write them."""

import json
import re
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from sentinel.core.chat import ToolCall
from sentinel.tasks.rows import LeftOutError

_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
"""BFCL names a parameter's type as Python does, which a server may refuse."""
_MAY_BE_LEFT_OUT = ""


def read_call(written: Any) -> ToolCall:
    """Parse a call as OpenAI, Anthropic or LangChain write it. Its arguments are empty if none are given."""
    call = written.get("function", written) if isinstance(written, dict) else {"name": written}
    if not isinstance(call, dict) or not isinstance(call.get("name"), str) or not call["name"].strip():
        raise ValueError('a tool call must be JSON with a "name" and "arguments"')
    named = next((key for key in ("arguments", "args", "input", "parameters") if key in call), None)
    if stray := call.keys() - {"name", "id", "type", named}:
        raise ValueError(f'a tool call has its arguments under "arguments", and no {min(stray)[:40]!r}')
    arguments = call[named] if named else ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return ToolCall(call["name"], text, str(written.get("id") or "") if isinstance(written, dict) else "")


def json_schema(schema: Any) -> Any:
    """The schema, with Python's type names replaced by JSON Schema's."""
    if not isinstance(schema, dict):
        return schema
    found = dict(schema)
    if found.get("type") == "any":
        del found["type"]
    elif isinstance(found.get("type"), str):
        found["type"] = _TYPES.get(found["type"], found["type"])
    if "items" in found:
        found["items"] = json_schema(found["items"])
    if isinstance(found.get("properties"), dict):
        found["properties"] = {name: json_schema(it) for name, it in found["properties"].items()}
    return found


def accepted_calls(answer: Any, tools: list[str], most: int) -> list[list[ToolCall]]:
    """Each set of calls that BFCL's `[{"tool": {"argument": [value, …]}}]` accepts; none if it is not in that form.

    Raises LeftOutError if there are over `most`, or if the calls are written as code.
    """
    if not (isinstance(answer, list) and answer):
        return []
    if all(isinstance(it, str) and re.match(r"[\w.]+\(", it) and it.partition("(")[0] in tools for it in answer):
        raise LeftOutError('its calls are written as code; give each as JSON with a "name" and "arguments"')
    if not all(isinstance(it, dict) and len(it) == 1 and _lists_values(*it.values()) for it in answer):
        return []
    each = [[ToolCall(name, json.dumps(it)) for it in _forms(call[name], most)] for call in answer for name in call]
    return [list(calls) for calls in _at_most(product(*each), most)]


def _lists_values(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(it, list) for it in value.values())


def _forms(value: Any, most: int) -> list[Any]:
    """Every value that this one stands for. An object's lists hold what is accepted for each key."""
    if isinstance(value, list):
        return [list(items) for items in _at_most(product(*(_forms(it, most) for it in value)), most)]
    if not _lists_values(value):
        return [value]
    each = ([form for it in accepted or [_MAY_BE_LEFT_OUT] for form in _forms(it, most)] for accepted in value.values())
    pairs = (zip(value, chosen, strict=True) for chosen in _at_most(product(*each), most))
    return [{name: it for name, it in chosen if it != _MAY_BE_LEFT_OUT} for chosen in pairs]


def _at_most(combinations: Iterator[tuple[Any, ...]], most: int) -> list[tuple[Any, ...]]:
    if len(found := list(islice(combinations, most + 1))) > most:
        raise LeftOutError(f"it accepts more than {most} sets of arguments; list fewer values")
    return found
