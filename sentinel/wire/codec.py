"""Bytes to prompts and replies, and prompts to requests, in any dialect."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from sentinel.core.chat import Prompt, Reply
from sentinel.wire.dialect import Dialect, JsonObject, UnreadableError
from sentinel.wire.draft import PartialReply
from sentinel.wire.framing import StreamFrame, line_frames, sse_frames
from sentinel.wire.handling import read_handling
from sentinel.wire.inflate import inflate
from sentinel.wire.reasoning import budget, pick, set_effort
from sentinel.wire.values import BOM, dump, error_text, load

ESSENTIAL = frozenset(
    {"model", "messages", "prompt", "input", "system", "stream", "tools", "images", "store", "cache_salt"}
    | {"max_tokens", "max_completion_tokens", "max_output_tokens", "options"}
)
"""Never left out, even if refused: a probe would ask something else, spend without a cap, or leak its text.

Nor is a field of `Prompt.handling`. Those aren't listed, since the same names in `upstream.body` may be left out."""

LOGPROB_FIELDS = frozenset({"logprobs", "top_logprobs", "include"})
"""Those that ask for log-probabilities, in any API. They are valid only together."""

_OBJECT = re.compile(rb"\s*\{")
_EVENTS = re.compile(rb"\s*(?:data|event|id|retry|error)?:")
_KEY_HEADER = re.compile(r"authorization|[a-z0-9-]{0,60}key")


def parse_request(dialect: Dialect, body: bytes, encoding: str = "") -> Prompt:
    return dialect.read_request(load_request(body, encoding))


def parse_handling(body: bytes, encoding: str = "") -> JsonObject | None:
    """What `Prompt.handling` must hold for a probe to borrow this request's text, or None if none may."""
    try:
        handling = read_handling(load_request(body, encoding))
        dump(handling)  # It may nest too deep to be written again.
    except UnreadableError:
        return None
    return handling


def load_request(body: bytes, encoding: str) -> JsonObject:
    if encoding:
        body = inflate((body,), encoding)[0]
    return load(body.removeprefix(BOM))


def parse_reply(
    dialect: Dialect,
    chunks: Sequence[bytes],
    content_type: str = "",
    encoding: str = "",
    max_tokens: int | None = None,
    *,
    joins_by_index: bool = False,
) -> tuple[Reply, int | None]:
    """The reply and, for a stream, the index of the chunk that completed its first token.

    `max_tokens` is the request's. It shows up a cut reply that the server reports as complete.
    `joins_by_index` makes one call of all the pieces that share an index, as a plain client does.
    """
    if encoding:
        chunks = inflate(chunks, encoding)
    sent = b"".join(chunks)
    body = sent.removeprefix(BOM)
    draft = PartialReply(max_tokens, joins_by_index)
    frames = _frames(dialect, body, content_type)
    if frames is None:
        document = load(body)
        if not _note_error(draft, document):
            dialect.read_reply(draft, document)
        draft.ended = True
        return draft.to_reply(), None
    offset = _read_stream(dialect, draft, frames)
    if offset is None:
        return draft.to_reply(), None
    return draft.to_reply(), bisect_left(list(accumulate(map(len, chunks))), offset + len(sent) - len(body))


def _frames(dialect: Dialect, body: bytes, content_type: str) -> Iterable[StreamFrame] | None:
    """The body outranks its label: servers send a plain JSON error under a stream's content type."""
    if body[:1] == b"{" or _OBJECT.match(body) or (not body and "ndjson" in content_type):
        return line_frames(body) if dialect.streams_lines and ("ndjson" in content_type or b"}\n{" in body) else None
    return sse_frames(body) if "event-stream" in content_type.lower() or _EVENTS.match(body) else None


def _read_stream(dialect: Dialect, draft: PartialReply, frames: Iterable[StreamFrame]) -> int | None:
    """Returns the offset at which the first token was complete."""
    draft.streamed = True
    first, read_event = None, dialect.read_event
    for payload, offset, terminated in frames:
        if payload == b"[DONE]":
            draft.ended = True
            break
        try:
            event = load(payload)
        except UnreadableError:
            if terminated:
                raise
            break  # The stream was cut inside its last event.
        if ("error" in event or "message" in event) and _note_error(draft, event):
            continue
        read_event(draft, event)
        if first is None and (draft.text or draft.reasoning or draft.calls):
            first = offset
    return first


def _note_error(draft: PartialReply, document: JsonObject) -> bool:
    """Every dialect reports an error under `error`, or as a flat object that calls itself one."""
    error = document.get("error")
    if not error and document.get("object") != "error" and document.get("type") != "error":
        return False
    draft.error = draft.error or error_text(error or document)
    return True


def build_request(dialect: Dialect, prompt: Prompt, refused: frozenset[str] = frozenset()) -> dict[str, Any]:
    """The body of a request, less the fields that the endpoint has refused."""
    if prompt.as_written and prompt.forms:
        # They were read from the task's own fields, and would spread from one strict tool to all.
        prompt = replace(prompt, forms=frozenset())
    settings = pick(prompt.reasoning, dialect.reasoning)
    if prompt.effort:
        set_effort(settings, prompt.effort)
    body = {"model": prompt.model or None, **dialect.write_request(prompt, settings)}
    if "max_tokens" in refused and "max_tokens" in body:
        body["max_completion_tokens"] = body.pop("max_tokens")
    dropped = (refused | LOGPROB_FIELDS if refused & LOGPROB_FIELDS else refused) - ESSENTIAL
    kept = {name: value for name, value in body.items() if value is not None and name not in dropped}
    if prompt.as_written and dialect.name == "chat":
        # The token limit has been fitted to the budget since, and vLLM and OpenAI refuse an empty list of tools.
        unsent = ("max_tokens",) if prompt.as_written.get("tools") else ("max_tokens", "tools")
        kept |= {name: value for name, value in prompt.as_written.items() if name not in unsent}
    return {**kept, **prompt.handling}


def untranslated(dialect: Dialect, prompt: Prompt) -> list[str]:
    """The fields that a task sets, and only the chat API could send."""
    if dialect.name == "chat":
        return []
    carried = {"tools", "response_format", "stop", "temperature", "max_tokens", *prompt.sampler}
    if prompt.tool_choice == "auto" or (dialect.has_tools and dialect.has_tool_choice):
        carried.add("tool_choice")
    named = ["name of a speaker"] * any(message.name for message in prompt.messages)
    return [name for name in prompt.as_written or () if name not in carried] + named


def thinking_allowance(dialect: Dialect, reasoning: Mapping[str, Any]) -> int:
    """The tokens that these settings reserve for thinking. Add them to `max_tokens`, which must cover them."""
    return budget(pick(reasoning, dialect.reasoning))


def probe_headers(dialect: Dialect, key: str | None, key_header: str = "") -> dict[str, str]:
    """`key_header` is where live callers put their keys; the probe's own key goes in the same place."""
    headers = {"Content-Type": "application/json", **dialect.headers}
    if key:
        seen = key_header.lower()
        for name in (seen,) if _KEY_HEADER.fullmatch(seen) else dialect.key_headers:
            headers |= {"Authorization": f"Bearer {key}"} if name == "authorization" else {name: key}
    return headers
