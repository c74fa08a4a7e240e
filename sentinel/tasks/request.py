"""What a row of a tasks file asks: its turns, context, options, tools and settings."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import Any, NamedTuple

from sentinel.core.chat import Message, Prompt
from sentinel.store.numerals import plain_numeral
from sentinel.tasks.calls import json_schema
from sentinel.tasks.fields import SETTINGS
from sentinel.tasks.record import TaskRow, Value
from sentinel.tasks.rows import LeftOutError, RowCell, data_of, inside, is_blank, is_bracketed_text, text_of, unfolded
from sentinel.tasks.templates import refuse_file
from sentinel.tasks.turns import holds_turns, read_turns
from sentinel.wire.dialect import JsonObject, UnreadableError
from sentinel.wire.dialects import chat

_RESERVED_SETTINGS = re.compile(
    r"model|messages|n|best_of|(top_)?logprobs|stream\w*|n_predict|num_predict|(max_(?!tokens)|min_)\w*tokens"
)
"""Request fields that a task can't set, since Sentinel chooses the model, reads one reply and budgets its tokens."""
_RANGES: dict[str, tuple[float, float]] = {"temperature": (0, 2), "top_p": (0, 1), "min_p": (0, 1)}
_RANGES |= {"top_k": (-1, 1e6), "max_tokens": (1, 1e7), "repetition_penalty": (0, 10), "seed": (-1, 2**53)}
_RANGES |= dict.fromkeys(("frequency_penalty", "presence_penalty"), (-2, 2))
_MAX_SOUGHT = 50


class TaskRequest(NamedTuple):
    prompt: Prompt
    options: tuple[str, ...]
    """The multiple-choice options that the row lists beside its question."""
    last_turn: Message | None
    """The assistant's turn, if the row ends with one. It is the answer, and is not sent."""


def read_request(record: TaskRow) -> TaskRequest:
    """Raises InputError or LeftOutError."""
    turns = _conversation(record)
    last_turn = turns.pop() if turns and turns[-1].role == "assistant" else None
    if not turns:
        raise record.missing("prompt")
    if system := record.text("system"):
        turns.insert(0, Message("system", system))
    at = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=len(turns) - 1)
    options, passages = _options(record), record.optional("context", texts) or ()
    asked, lettered = turns[at].text, _lettered(options)
    # A file may keep beside its question what the question already holds.
    held = {it for it in passages[:_MAX_SOUGHT] if it in asked or it in turns[0].text}
    is_listed = all(any(f"{letter}{mark} {text}" in asked for mark in ".):") for letter, text in lettered)
    after = "" if is_listed else "".join(f"\n{letter}. {text}" for letter, text in lettered)
    before = () if held.issuperset(passages) else passages
    if turns[at].role == "user" and not (asked or passages or options):
        raise LeftOutError("the user's last turn is empty")
    prefix, suffix = (record.optional(name, text_of) or "" for name in ("__prefix", "__suffix"))
    turns[at] = turns[at]._replace(text=prefix + "\n\n".join([*before, asked]) + after + suffix)
    for text in (asked, *passages) if "assert" in record else ():
        refuse_file(text)
    settings = _settings(record)
    prompt = chat.DIALECT.read_request({"messages": [], **settings}) if settings else Prompt(())
    return TaskRequest(replace(prompt, messages=tuple(turns), as_written=settings or None), options, last_turn)


def texts(cell: RowCell) -> tuple[str, ...]:
    """A list's items, or the one text. Raises ValueError."""
    value = unfolded(cell)
    if isinstance(value, str) and value.lstrip().startswith("['"):
        raise ValueError("a list in a cell must be JSON, with double quotes around its texts")
    return tuple(text_of(it).strip() for it in (value if isinstance(value, list) else [cell]) if not is_blank(it))


def _lettered(options: tuple[str, ...]) -> list[tuple[str, str]]:
    return list(zip(ascii_uppercase, options, strict=False))


def _conversation(record: TaskRow) -> list[Message]:
    turns = record.optional("messages", partial(read_turns, record)) or []
    if "prompt" not in record:
        return turns
    cell = record.picked["prompt"].cell
    if holds_turns(unfolded(cell)):
        return turns + (record.optional("prompt", partial(read_turns, record)) or [])
    if isinstance(inside(cell), list | dict) and not is_bracketed_text(cell):
        cause = f'{record.name_of("prompt")} must be text, or a list of turns that each have a "role" and "content"'
        raise record.error(cause, "prompt")
    asked = Message("user", record.text("prompt"))
    # The turns may be a log that already ends with the question, or with it and a reply.
    return [*(turns[: turns.index(asked, -2)] if asked in turns[-2:] else turns), asked]


def _options(record: TaskRow) -> tuple[str, ...]:
    options = record.optional("choices", _option_texts) or ()
    if options and record.picked["choices"].meaning.may_be_note:
        # They are a note on the prompt, unless the answer makes no sense without them.
        answer, kind = str(inside(record.picked["expected"].cell)).strip(" ()"), record.text("kind").lower()
        is_letter = answer in [*ascii_uppercase[: len(options)]] and kind in ("", "choice")
        if not (is_letter or kind.startswith("index") or (kind == "choice" and answer in options)):
            record.set_aside("choices")
            return ()
    return options


def _option_texts(cell: RowCell) -> tuple[str, ...]:
    value = unfolded(cell)
    if isinstance(value, dict) and "".join(value).upper() == ascii_uppercase[: len(value)]:
        value = list(value.values())
    elif isinstance(value, dict):
        value = inside(value.get("text"))
    if not isinstance(value, list) or not 2 <= len(value) <= len(ascii_uppercase):
        raise ValueError("expected a list of 2 to 26 options")
    options = [" ".join(text_of(it).split()) for it in value]
    if "" in options:
        raise ValueError(f"option {ascii_uppercase[options.index('')]} is empty")
    unlettered = [re.fullmatch(rf"\(?{letter}[.)] (.+)", it) for letter, it in _lettered(tuple(options))]
    return tuple(it[1] for it in unlettered if it) if all(unlettered) else tuple(options)


def _settings(record: TaskRow) -> JsonObject:
    readers: dict[str, Callable[[RowCell], Any]] = {name: partial(_setting, name, record) for name in SETTINGS}
    settings = record.optional("settings", partial(_listed_settings, record)) or {}
    settings |= {name: record.optional(name, read) for name, read in readers.items() if name in record}
    return {name: settings[name] for name in sorted(settings) if settings[name] is not None}


def _listed_settings(record: TaskRow, cell: RowCell) -> JsonObject:
    listed = unfolded(cell)
    if not isinstance(listed, dict):
        raise ValueError("expected an object of the request's fields")
    named = {"max_tokens" if name == "max_completion_tokens" else name: it for name, it in listed.items()}
    if taken := next(filter(_RESERVED_SETTINGS.fullmatch, named), None):
        raise ValueError(f"a task can't set {taken!r}")
    return {name: _setting(name, record, it) for name, it in named.items() if not is_blank(it)}


def _setting(name: str, record: TaskRow, cell: RowCell) -> Any:
    """Parse one setting into the chat API's form."""
    value = unfolded(cell)
    if name in _RANGES:
        return _number(name, plain_numeral(text_of(cell).strip(), record.row.delimiter, is_number=True))
    if name == "stop":
        return [text_of(it) for it in (value if isinstance(value, list) else [cell])]
    if name == "parallel_tool_calls":
        return data_of(text_of(cell).strip().lower())
    data = data_of(cell) if isinstance(value, list | dict) else data_of([cell])[0]
    if name == "tools":
        return _tools(data)
    if name == "response_format":
        return _format(data)
    if name == "tool_choice" and isinstance(data, str) and data not in ("auto", "none", "required"):
        raise ValueError("expected auto, none, required, or an object that names a function")
    if name in ("logit_bias", "chat_template_kwargs") and not isinstance(data, dict):
        raise ValueError("expected a JSON object")
    return data


def _number(name: str, text: str) -> float:
    low, high = _RANGES[name]
    is_whole = name in ("max_tokens", "top_k", "seed")
    with suppress(ValueError):
        if low <= (value := float(text)) <= high and (value.is_integer() or not is_whole):
            return int(value) if is_whole else value
    raise ValueError(f"expected a {'whole ' * is_whole}number from {low:,.0f} to {high:,.0f}, and not {text[:20]!r}")


def _tools(data: Any) -> list[JsonObject]:
    tools = []
    for written in data if isinstance(data, list) else [data]:
        fields = written.get("function", written) if isinstance(written, dict) else None
        if not isinstance(fields, dict) or not isinstance(fields.get("name"), str):
            raise ValueError('expected a JSON list of functions, each with a "name" and its "parameters"')
        function = {"parameters" if key == "input_schema" else key: it for key, it in fields.items() if key != "type"}
        if "parameters" in function:
            function["parameters"] = json_schema(function["parameters"])
        tools.append({"type": "function", "function": function})
    return _readable("tools", tools)


def _format(data: Any) -> JsonObject:
    if data in ("json", "json_object", "text"):
        return {"type": "text" if data == "text" else "json_object"}
    if isinstance(data, dict) and data.get("type") in ("object", "array"):
        data = {"type": "json_schema", "json_schema": {"name": "answer", "schema": data}}
    if not isinstance(data, dict) or data.get("type") not in ("text", "json_object", "json_schema"):
        raise ValueError('expected json_object, a JSON Schema, or an object whose "type" is json_schema')
    return _readable("response_format", data)


def _readable(name: str, value: Value) -> Value:
    try:
        chat.DIALECT.read_request({"messages": [], name: value})
    except UnreadableError:
        raise ValueError("a name or a description here is not text, or a schema is not an object") from None
    return value
