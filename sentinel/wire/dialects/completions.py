"""OpenAI's text completions."""

from sentinel.core.chat import Message, Prompt, Token
from sentinel.wire import parts, replay
from sentinel.wire.choices import first_choice, only_choice
from sentinel.wire.dialect import Dialect, JsonObject, UnreadableError
from sentinel.wire.draft import PartialReply
from sentinel.wire.steering import read_steering, write_stream
from sentinel.wire.transcript import STOPS, write_transcript
from sentinel.wire.values import count, mapping, number, text

VERBATIM = "verbatim"
"""As a user message's `tool_call_id`: the text is a whole prompt with its own cue, and is sent as it is."""

_KNOWN = replay.COMMON | {"prompt", "max_tokens", "logprobs", "response_format"}


def _read_request(body: JsonObject) -> Prompt:
    given = body.get("prompt")
    batch = given if type(given) is list else [given]
    if not batch or type(batch[0]) is not str:
        raise UnreadableError("shape")
    wants_json, json_schema, known_format = parts.read_format(body.get("response_format"))
    return Prompt(
        (Message("user", batch[0], (), VERBATIM),),
        text(body.get("model")),
        wants_json=wants_json,
        json_schema=json_schema,
        max_tokens=count(body.get("max_tokens")),
        temperature=number(body.get("temperature")),
        logprobs=count(body.get("logprobs")) or 0,
        stream=body.get("stream") is True,
        replayable=len(batch) == 1 and known_format and replay.carries_all(body, _KNOWN, {}),
        **read_steering(body),
    )


def _write_request(prompt: Prompt, settings: JsonObject) -> JsonObject:
    verbatim = len(prompt.messages) == 1 and prompt.messages[0].tool_call_id == VERBATIM
    return {
        "prompt": prompt.messages[0].text if verbatim else write_transcript(prompt.messages),
        **prompt.sampler,
        **write_stream(prompt),
        "stop": [*prompt.stop, *(() if verbatim else STOPS)][: len(STOPS)] or None,
        "max_tokens": prompt.max_tokens,
        "temperature": prompt.temperature,
        "logprobs": prompt.logprobs or None,
        "response_format": parts.write_response_format(prompt, {}),
    }


def _read_reply(draft: PartialReply, document: JsonObject) -> None:
    choice = only_choice(draft, document)
    if "text" not in choice and draft.finish == "stop":
        raise UnreadableError("shape")
    _read_choice(draft, choice)


def _read_event(draft: PartialReply, event: JsonObject) -> None:
    if (choice := first_choice(draft, event)) is not None:
        _read_choice(draft, choice)


def _read_choice(draft: PartialReply, choice: JsonObject) -> None:
    draft.write(text(choice.get("text")))
    if logprobs := choice.get("logprobs"):
        draft.tokens += _read_tokens(mapping(logprobs))


def _read_tokens(logprobs: JsonObject) -> list[Token]:
    if "content" in logprobs:  # llama.cpp answers in the chat form.
        return parts.read_tokens(logprobs["content"])
    tokens, scores = logprobs.get("tokens") or [], logprobs.get("token_logprobs") or []
    if type(tokens) is not list or type(scores) is not list:
        raise UnreadableError("shape")
    tops = logprobs.get("top_logprobs")
    if type(tops) is not list or len(tops) != len(tokens):
        tops = [None] * len(tokens)
    return [
        Token(text(token), parts.read_logprob(score), _read_alternatives(top))
        for token, score, top in zip(tokens, scores, tops, strict=False)
    ]


def _read_alternatives(top: object) -> tuple[tuple[str, float], ...]:
    return tuple((token, parts.read_logprob(score)) for token, score in mapping(top).items())


DIALECT = Dialect(
    name="completions",
    route="/v1/completions",
    ending="/completions",
    has_tools=False,
    has_images=False,
    read_request=_read_request,
    write_request=_write_request,
    read_reply=_read_reply,
    read_event=_read_event,
    reasoning={},
)
