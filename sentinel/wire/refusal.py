"""Why an endpoint refused a probe, read from its own words and not from the model's name."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Literal, NamedTuple

from sentinel.wire.codec import ESSENTIAL
from sentinel.wire.dialect import Json, UnreadableError
from sentinel.wire.limits import MAX_ERROR_CHARS, MAX_REFUSAL_BYTES
from sentinel.wire.values import count, load

_OVERFLOW = re.compile(
    r"context[_ ]length[_ ]exceeded|exceed_context_size|maximum (?:context|model|prompt) length|prompt is too long"
    r"|(?:exceeds?|longer than)[^.]{0,40} context (?:length|size|window|limit)|input is too long|context length is only"
    r"|exceeds the maximum (?:allowed length|number of tokens)|`inputs` tokens \+ `max_new_tokens`",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r"(?:(?:context|model|prompt|allowed) (?:length|size|window)(?: is| of)?(?: only)?|tokens allowed|must be <=)"
    r" \(?(\d{1,9})\b|> (\d{1,9}) maximum|context limit: \d{1,9} \+ \d{1,9} > (\d{1,9})\b",
    re.IGNORECASE,
)
_TOOLS = re.compile(r"\btools?\b|tool[_-]c|function.calling", re.IGNORECASE)
_UNSUPPORTED = re.compile(
    r"support|unrecogni[sz]ed|unknown|unexpected|not (?:permitted|allowed|enabled)|requires|deprecated|extra_forbidden",
    re.IGNORECASE,
)
_WORD = re.compile(r"[a-z_]+")
_QUOTED = re.compile(r"""['"`]([a-z_]+)['"`.]""")
_ALSO_ENGLISH = frozenset({"think", "text", "format", "stop", "include"})
"""In a message, these name a field only when quoted."""
_SECONDS = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9})?")


class Refusal(NamedTuple):
    kind: Literal["parameter", "overflow", "tools", "auth", "busy", "other"]
    parameter: str = ""
    """A field that was sent, and that `build_request` can do without."""
    window: int | None = None
    message: str = ""
    """The endpoint's words. They may quote the prompt."""


def read_refusal(status: int, body: bytes, sent: Collection[str]) -> Refusal:
    error = _read_error(body)
    message = _string(error, "message")
    if status == 403 and "logprobs" in sent and "logprobs" in message:
        return Refusal("parameter", "logprobs", message=message)  # The key is good; this model hides them.
    if status in (401, 403, 407):
        return Refusal("auth", message=message)
    if status in (429, 503, 529):
        return Refusal("busy", message=message)
    words = f"{_string(error, 'code')} {_string(error, 'type')} {message}"
    if status == 413 or _OVERFLOW.search(words):
        return Refusal("overflow", window=count(error.get("n_ctx")) or _window(message), message=message)
    named = _string(error, "param").partition(".")[0].partition("[")[0]
    unsupported = _UNSUPPORTED.search(words) is not None
    parameter = named if named in sent else _first_named(message, sent)
    # llama.cpp refuses with a 500, but a crash that happens to name a field is no refusal.
    if (status in (400, 422) or unsupported) and _can_adapt(parameter, unsupported, message):
        return Refusal("parameter", parameter, message=message)
    if "tools" in sent and unsupported and _TOOLS.search(f"{named} {message}"):
        return Refusal("tools", message=message)
    return Refusal("other", message=message)


def _can_adapt(parameter: str, unsupported: bool, message: str) -> bool:
    if parameter == "max_tokens":  # Its other name won't mend a value that is out of range.
        return "max_completion_tokens" in message if not unsupported else "too large" not in message
    return bool(parameter) and parameter not in ESSENTIAL


def _read_error(body: bytes) -> Json:
    """The error's fields, from a nested, flat, FastAPI or plain-text body."""
    error: object = None
    if len(body) <= MAX_REFUSAL_BYTES:
        with suppress(UnreadableError):
            # Gemini wraps the object in a list.
            document = load(body.strip().removeprefix(b"[").removesuffix(b"]"))
            error = document.get("error") or document.get("detail") or document
    if type(error) is list:
        error = error[0]
    if type(error) is not dict:
        return {"message": error if type(error) is str else body[: 4 * MAX_ERROR_CHARS].decode(errors="replace")}
    if type(place := error.get("loc")) is list and len(place) > 1:
        return {"message": error.get("msg"), "type": error.get("type"), "param": place[1]}
    return error


def _string(error: Json, name: str) -> str:
    value = error.get(name)
    return value[:MAX_ERROR_CHARS] if type(value) is str else ""


def _window(message: str) -> int | None:
    found = _WINDOW.search(message)
    return (count(int(found[found.lastindex or 0])) or None) if found else None


def _first_named(message: str, sent: Collection[str]) -> str:
    # A validation error goes on to quote the request, which names every field.
    message = message.partition("'input':")[0]
    for word in _WORD.findall(message.lower()):
        if word in sent and word not in _ALSO_ENGLISH and (word not in ESSENTIAL or word == "max_tokens"):
            return str(word)
    for quoted in _QUOTED.findall(message):
        if quoted in sent and quoted not in ESSENTIAL:
            return str(quoted)
    return "think" if "think" in sent and "support thinking" in message else ""


def retry_after(header: str | None, now: float) -> float | None:
    """The seconds to wait, from a Retry-After header that gives seconds or a date."""
    written = (header or "").strip()[:100]
    if _SECONDS.fullmatch(written):
        return float(written)
    try:
        date = parsedate_to_datetime(written)
        return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now)
    except (ValueError, OverflowError):
        return None
