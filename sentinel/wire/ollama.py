"""What Ollama's two native APIs share."""

import re
from collections.abc import Set

from sentinel.core.chat import Message, Prompt, Tool
from sentinel.wire import parts, reasoning, replay
from sentinel.wire.dialect import Json
from sentinel.wire.draft import Draft
from sentinel.wire.values import count, mapping, number, schema, text, usage

MODELS_ENDING = "/api/tags"

_DURATION = re.compile(r"-?(?:0|(?:[0-9]{1,9}(?:\.[0-9]{1,9})?(?:ns|us|ms|s|m|h)){1,3})")


def _is_duration(value: object) -> bool:
    return _DURATION.fullmatch(value) is not None if type(value) is str else _is_number(value)


def _is_number(value: object) -> bool:
    return (given := number(value)) is not None and abs(given) < 1e9


REASONING = {
    "think": lambda value: reasoning.is_flag(value) or reasoning.is_effort(value),
    # A probe that differed in these would make Ollama load the model again, or unload it early.
    "keep_alive": _is_duration,
    "options": {
        **dict.fromkeys(("num_ctx", "num_batch", "num_thread", "main_gpu"), reasoning.is_count),
        "num_gpu": _is_number,
        "use_mmap": reasoning.is_flag,
    },
}
KNOWN = replay.COMMON | {"options", "format", "logprobs", "top_logprobs", "keep_alive"}
_KNOWN_OPTIONS = replay.SAMPLING | {"num_predict", "temperature"}


def read_prompt(
    body: Json, known: Set[str], messages: tuple[Message, ...], tools: tuple[Tool, ...] = (), whole: bool = True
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
        replayable=whole and replay.carries_all(body, known, settings),
    )


def write_settings(prompt: Prompt, settings: Json) -> Json:
    options = {**settings.get("options", {}), "num_predict": prompt.max_tokens, "temperature": prompt.temperature}
    any_json = "json" if prompt.wants_json else None
    return {
        **settings,
        "stream": False,
        "options": {name: value for name, value in options.items() if value is not None} or None,
        "format": any_json if prompt.json_schema is None else dict(prompt.json_schema),
        "logprobs": True if prompt.logprobs else None,
        "top_logprobs": prompt.logprobs or None,
    }


def read_envelope(draft: Draft, event: Json) -> None:
    """A whole reply has the same form as the last line of a stream."""
    if not draft.model:
        draft.model = text(event.get("model"))
    if logprobs := event.get("logprobs"):
        draft.tokens += parts.read_tokens(logprobs)
    if event.get("done") is True:
        draft.ended = True
        draft.finish = parts.FINISHES.get(text(event.get("done_reason")) or "stop", "unknown")
        draft.usage = usage(event.get("prompt_eval_count"), event.get("eval_count", 0))
