"""Typed access to untrusted JSON. A null is an absent value; any other wrong type is unreadable."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import orjson

from sentinel.core.chat import Usage
from sentinel.wire.dialect import JsonObject, Reason, UnreadableError
from sentinel.wire.limits import MAX_CONTAINERS, MAX_ERROR_CHARS, MAX_TOKEN_COUNT, MAX_VALUE_NESTING

BOM = b"\xef\xbb\xbf"
_FAILURES: dict[str, Reason] = {"depth": "too_deep", "recursion": "too_deep", "memory": "too_large"}


def load(raw: bytes) -> JsonObject:
    if len(raw) > MAX_CONTAINERS and raw.count(b"{") + raw.count(b"[") > MAX_CONTAINERS:
        raise UnreadableError("too_large")
    try:
        document = orjson.loads(raw)
    except orjson.JSONDecodeError as error:
        reasons = [reason for word, reason in _FAILURES.items() if word in error.msg]
    else:
        if type(document) is dict:
            return document
        raise UnreadableError("shape")
    # Raised out here because the decoder's error holds the whole body, and would stay attached as context.
    raise UnreadableError(reasons[0] if reasons else "not_json")


def text(value: object) -> str:
    if type(value) is str:
        return value
    if value is None:
        return ""
    raise UnreadableError("shape")


def mapping(value: object) -> JsonObject:
    if type(value) is dict:
        return value
    if value is None:
        return {}
    raise UnreadableError("shape")


def mappings(value: object) -> Sequence[JsonObject]:
    if value is None:
        return ()
    if type(value) is not list:
        raise UnreadableError("shape")
    for item in value:
        if type(item) is not dict:
            raise UnreadableError("shape")
    return value


def count(value: object) -> int | None:
    """A believable number of tokens, else None."""
    return value if type(value) is int and 0 <= value <= MAX_TOKEN_COUNT else None


def number(value: object) -> float | None:
    return float(value) if type(value) is float or type(value) is int else None


def usage(read: object, written: object) -> Usage | None:
    tokens_in, tokens_out = count(read), count(written)
    return None if tokens_in is None or tokens_out is None else Usage(tokens_in, tokens_out)


def dump(value: object) -> bytes:
    """The JSON of a free-form value that is within the nesting limit."""
    try:
        raw = orjson.dumps(value)
    except orjson.JSONEncodeError:
        raise UnreadableError("too_deep") from None
    if raw.count(b"{") + raw.count(b"[") > MAX_VALUE_NESTING and _nests_too_deep(value):
        raise UnreadableError("too_deep")
    return raw


def _nests_too_deep(value: object) -> bool:
    level: list[Any] = [value]
    for _ in range(MAX_VALUE_NESTING):
        children = (child for node in level for child in (node.values() if type(node) is dict else node))
        level = [child for child in children if type(child) is dict or type(child) is list]
        if not level:
            return False
    return True


def schema(value: object) -> JsonObject:
    dump(value)
    return mapping(value)


def arguments_text(value: object) -> str:
    """Tool arguments, which some servers send as an object and others as its text."""
    return text(value) if value is None or type(value) is str else dump(value).decode()


def arguments_object(arguments: str) -> JsonObject:
    """Tool arguments for an API that takes only an object, where invalid ones have no form."""
    try:
        return schema(load(arguments.encode(errors="replace")))
    except UnreadableError:
        return {}


def provider_error(error: JsonObject) -> str:
    """What the server behind a gateway said, if the gateway passes it on beside an error of its own."""
    metadata = error.get("metadata")
    raw = metadata.get("raw") if type(metadata) is dict else None
    with suppress(UnreadableError):
        return dump(raw).decode() if type(raw) in (dict, list) else text(raw)
    return ""


def error_text(error: object) -> str:
    passed_on = ""
    if type(error) is dict:
        passed_on = provider_error(error)
        error = error.get("message") or error.get("type") or error.get("code")
    own = error if type(error) is str and error else "the endpoint reported an error"
    return (f"{own}: {passed_on}" if passed_on else own)[:MAX_ERROR_CHARS]
