"""What Ollama's two native APIs share."""

import re
from collections.abc import Set

from sentinel.core.chat import Message, Prompt, Tool
from sentinel.wire import parts, reasoning, replay
from sentinel.wire.dialect import JsonObject
from sentinel.wire.draft import PartialReply
from sentinel.wire.forms import Seen
from sentinel.wire.steering import read_steering, write_steering
from sentinel.wire.values import count, mapping, number, schema, text, usage

MODELS_ENDING = "/api/tags"

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_TERM = re.compile(rf"([0-9]{{1,12}}(?:\.[0-9]{{0,12}})?|\.[0-9]{{1,12}})({'|'.join(_SECONDS)})")
_DURATION = re.compile(rf"[-+]?(?:0|(?:{_TERM.pattern}){{1,6}})")


def _seconds(keep_alive: object) -> float | None:
    """It is a number of seconds or a duration as Go writes them. A negative one means for ever."""
    if type(keep_alive) is not str:
        return number(keep_alive) if _is_number(keep_alive) else None
    if not _DURATION.fullmatch(keep_alive):
        return None
    total = sum(float(amount) * _SECONDS[unit] for amount, unit in _TERM.findall(keep_alive))
    return -total if keep_alive.startswith("-") else total


def _unloads(keep_alive: object) -> bool:
    """A fraction of a second is as good as zero."""
    return (seconds := _seconds(keep_alive)) is not None and 0 <= seconds < 1


def _is_number(value: object) -> bool:
    return (given := number(value)) is not None and abs(given) < 1e9


REASONING = {
    "think": lambda value: reasoning.is_flag(value) or reasoning.is_effort(value),
    # A probe that differed in these would make Ollama load the model again, or unload it early.
    "keep_alive": lambda value: _seconds(value) is not None and not _unloads(value),
    "options": {
        **dict.fromkeys(("num_ctx", "num_batch", "num_thread", "main_gpu"), reasoning.is_count),
        "num_gpu": _is_number,
        "use_mmap": reasoning.is_flag,
    },
}
KNOWN = replay.COMMON | {"options", "format", "logprobs", "top_logprobs", "keep_alive"}
_KNOWN_OPTIONS = replay.SAMPLING | {"num_predict", "temperature"}


def read_prompt(
    body: JsonObject,
    known: Set[str],
    seen: Seen,
    messages: tuple[Message, ...],
    tools: tuple[Tool, ...] = (),
    whole: bool = True,
) -> Prompt:
    options, form = mapping(body.get("options")), body.get("format")
    settings = reasoning.pick(body, REASONING)
    whole = whole and replay.carries_all(options, _KNOWN_OPTIONS, settings.get("options", {}))
    return Prompt(
        messages,
        text(body.get("model")),
        tools,
        wants_json=form == "json" or type(form) is dict,
        json_schema=schema(form) if type(form) is dict else None,
        max_tokens=count(options.get("num_predict")) or None,
        temperature=number(options.get("temperature")),
        logprobs=parts.read_logprobs_wanted(body),
        stream=body.get("stream") is not False,
        reasoning=settings,
        replayable=whole and bool(messages) and replay.carries_all(body, known, settings),
        asks_nothing=not messages,
        unloads=_unloads(body.get("keep_alive")),
        images=tuple(seen.images),
        forms=seen.forms,
        **read_steering(options),
    )


def write_settings(prompt: Prompt, settings: JsonObject) -> JsonObject:
    options = {**settings.get("options", {}), "num_predict": prompt.max_tokens, "temperature": prompt.temperature}
    options |= write_steering(prompt)
    any_json = "json" if prompt.wants_json else None
    return {
        **settings,
        "stream": prompt.stream,
        "options": {name: value for name, value in options.items() if value is not None} or None,
        "format": any_json if prompt.json_schema is None else dict(prompt.json_schema),
        "logprobs": True if prompt.logprobs else None,
        "top_logprobs": prompt.logprobs or None,
    }


def read_envelope(draft: PartialReply, event: JsonObject) -> None:
    """A whole reply has the same form as the last line of a stream."""
    if not draft.model:
        draft.model = text(event.get("model"))
    if logprobs := event.get("logprobs"):
        draft.tokens += parts.read_tokens(logprobs)
    if event.get("done") is True:
        draft.ended = True
        draft.finish = parts.FINISHES.get(text(event.get("done_reason")) or "stop", "unknown")
        draft.usage = usage(event.get("prompt_eval_count"), event.get("eval_count", 0))
