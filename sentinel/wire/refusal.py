"""Why an endpoint refused a probe, read from its own words and not from the model's name."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Literal, NamedTuple

from sentinel.wire.codec import ESSENTIAL, LOGPROB_FIELDS
from sentinel.wire.dialect import JsonObject, UnreadableError
from sentinel.wire.limits import MAX_ERROR_CHARS, MAX_REFUSAL_BYTES
from sentinel.wire.values import count, load, provider_error

_OVERFLOW = re.compile(
    r"context[_ ]length[_ ]exceeded|exceed_context_size|maximum (?:context|model|prompt) length|prompt is too long"
    r"|(?:exceeds?|longer than)[^.]{0,40} context (?:length|size|window|limit)|input is too long|context length is only"
    r"|exceeds the maximum (?:allowed length|number of tokens)|`inputs` tokens \+ `max_new_tokens`"
    r"|greater than max_model_len",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r"(?:(?:context|model|prompt|allowed) (?:length|size|window)(?: is| of)?(?: only)?|tokens allowed|must be <=)"
    r" \(?(\d{1,9})\b|> (\d{1,9}) maximum|context limit: \d{1,9} \+ \d{1,9} > (\d{1,9})\b"
    r"|max_model_len=(?:max_total_tokens=)?(\d{1,9})\b",
    re.IGNORECASE,
)
_SIZE = re.compile(
    r"\b(?:context|window|length)\b|too[ _](?:long|large|big|many tokens)|\b(?:input|prompt|sequence)\b.{0,40}exceed",
    re.IGNORECASE,
)
"""Looser than `_OVERFLOW`, so it is tried only when nothing else fits."""
_RATE = re.compile(r"rate[_ -]?limit|per[_ -](?:second|minute|hour|day)|\b[RT]P[MD]\b|too many requests", re.IGNORECASE)
_CACHE_FULL = "Context size has been exceeded"
"""llama.cpp's 500 for all the requests in flight, when together they fill a cache that its slots share."""
_BILLING = re.compile(
    r"\b(?:credits?|balance|billing|payment|funds|subscription|spend(?:ing)?|top.?up|allowance|your plan"
    r"|hourly|daily|weekly|monthly)\b|quota|exceeded.{0,20}\bbudget\b|budget(?: has been |_)exceeded"
    r"|usage (?:limit|cap)",
    re.IGNORECASE,
)
_DECLINED = re.compile(r"content[_ ]?(?:filter|policy|management)|moderation|guardrail|flagged", re.IGNORECASE)
"""The words of the request were objected to, which says nothing of what the model can do."""
_TOKEN_LIMIT = r"max_(?:completion_|output_|new_)?tokens"
_NEGATED = re.compile(r"(?:not|n't|\bno) (?:be )?(greater|less) than", re.IGNORECASE)
_TOO_FEW = re.compile(
    rf"{_TOKEN_LIMIT}.{{0,40}}(?:was reached|below minimum|at least|greater than)|higher {_TOKEN_LIMIT}", re.IGNORECASE
)
_TOO_MANY = re.compile(rf"{_TOKEN_LIMIT}.{{0,40}}(?:too large|at most|less than|above maximum)", re.IGNORECASE)
_MOST = re.compile(r"(?:at most|less than or equal to|<=) `?(\d{1,9})\b")
_TOOLS = re.compile(r"\btools?\b|tool[_-]c|function.calling", re.IGNORECASE)
_UNSUPPORTED = re.compile(
    r"support|unrecogni[sz]ed|unknown|unexpected|not (?:permitted|allowed|enabled)|requires|deprecated|extra_forbidden",
    re.IGNORECASE,
)
_LOGPROBS = re.compile(r"log[ _-]?prob", re.IGNORECASE)
"""A server may name its own inner field, such as `return_logprob`."""
_WORD = re.compile(r"[a-z_]+")
_QUOTED = re.compile(r"""['"`]([a-z_]+)['"`.]""")
_ALSO_ENGLISH = frozenset({"think", "text", "format", "stop", "include"})
"""In a message, these name a field only when quoted."""
_SECONDS = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9})?")


Kind = Literal["parameter", "overflow", "too_few", "too_many", "tools", "auth", "billing", "busy", "declined", "other"]
"""`too_few` and `too_many` are about the request's token limit."""


class Refusal(NamedTuple):
    kind: Kind
    parameter: str = ""
    """A field that was sent, and that `build_request` can do without."""
    tokens: int | None = None
    """The window, or the greatest token limit, if it is stated."""
    message: str = ""
    """The endpoint's words. They may quote the prompt."""


def read_refusal(status: int, body: bytes, sent: Collection[str]) -> Refusal:
    error = _read_error(body)
    if passed_on := provider_error(error):
        inner = _read_error(passed_on.encode(errors="replace"))
        error = inner | {"message": f"{_string(error, 'message')}: {_string(inner, 'message') or passed_on}"}
    message = _string(error, "message")
    words = f"{_string(error, 'code')} {_string(error, 'type')} {message}"
    if status == 403 and (hidden := _logprob_field(message, sent)):
        return Refusal("parameter", hidden, message=message)  # The key is good; this model hides them.
    if kind := _about_the_caller(status, words):
        return Refusal(kind, message=message)
    if status == 500 and message.startswith(_CACHE_FULL):
        return Refusal("busy", message=message)
    if _OVERFLOW.search(words):
        return Refusal("overflow", tokens=count(error.get("n_ctx")) or _window(message), message=message)
    bound = _NEGATED.sub(lambda found: "at most" if found[1].lower() == "greater" else "at least", message)
    if status in (400, 422) and _TOO_FEW.search(bound):
        return Refusal("too_few", message=message)
    if status in (400, 422) and _TOO_MANY.search(bound):
        return Refusal("too_many", tokens=int(most[1]) if (most := _MOST.search(bound)) else None, message=message)
    named = _string(error, "param").partition(".")[0].partition("[")[0]
    unsupported = _UNSUPPORTED.search(words) is not None
    parameter = named if named in sent else _first_named(message, sent)
    # llama.cpp refuses with a 500, but a crash that happens to name a field is no refusal.
    if (status in (400, 422) or unsupported) and _can_adapt(parameter, unsupported, message):
        return Refusal("parameter", parameter, message=message)
    if "tools" in sent and unsupported and _TOOLS.search(f"{named} {message}"):
        return Refusal("tools", message=message)
    if (status in (400, 413, 422) and _SIZE.search(words)) or (status == 413 and not body.lstrip().startswith(b"{")):
        return Refusal("overflow", message=message)
    return Refusal("other", message=message)


def _about_the_caller(status: int, words: str) -> Kind | None:
    """Words outrank the status: a quota can come as a 413, and an empty account as a 400."""
    if status in (401, 407):
        return "auth"
    if status in (429, 503, 529) or _RATE.search(words):
        return "busy"
    if status == 402 or _BILLING.search(words):
        return "billing"
    if _DECLINED.search(words):
        return "declined"
    return "auth" if status == 403 else None


def _can_adapt(parameter: str, unsupported: bool, message: str) -> bool:
    if parameter == "max_tokens":  # Its other name won't mend a value that is out of range.
        return unsupported or "max_completion_tokens" in message
    return bool(parameter) and parameter not in ESSENTIAL


def _read_error(body: bytes) -> JsonObject:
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


def _string(error: JsonObject, name: str) -> str:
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
    return _logprob_field(message, sent) or ("think" if "think" in sent and "support thinking" in message else "")


def _logprob_field(message: str, sent: Collection[str]) -> str:
    """A field that asked for log-probabilities, if the message speaks of them by any name."""
    return min(LOGPROB_FIELDS.intersection(sent), default="") if _LOGPROBS.search(message) else ""


def retry_after(headers: Mapping[str, str], now: float) -> float | None:
    """The seconds to wait, from headers that give milliseconds, seconds or a date."""
    if _SECONDS.fullmatch(milliseconds := headers.get("retry-after-ms", "").strip()):
        return float(milliseconds) / 1000
    written = headers.get("retry-after", "").strip()[:100]
    if _SECONDS.fullmatch(written):
        return float(written)
    try:
        date = parsedate_to_datetime(written)
        return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now)
    except (ValueError, OverflowError):
        return None
