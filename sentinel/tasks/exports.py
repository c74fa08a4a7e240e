"""The request in one line of a file: a bare body, or a record of a batch, a capture, LiteLLM or Langfuse."""

import ast
from contextlib import suppress
from typing import Any

import orjson

from sentinel.wire.catalogue import DIALECTS, recognise
from sentinel.wire.dialect import Dialect, JsonObject

_CALL_TYPES = {
    "completion": "chat",
    "text_completion": "completions",
    "responses": "responses",
    "anthropic_messages": "messages",
}
_GATEWAYS_OWN = ("litellm_", "proxy_server_request", "provider_specific_header", "secret_fields", "metadata", "headers")
_CLIENTS_OWN = ("extra_headers", "api_key", "api_base", "api_version", "max_retries", "timeout")
"""With those, the starts of the fields that are logged beside a body's, and that may hold keys."""
_ONLY_OLLAMAS, _ONLY_ANTHROPICS = {"options", "format", "keep_alive", "think"}, {"system", "stop_sequences"}
_ANTHROPICS_BLOCKS = "tool_use", "tool_result", "image", "thinking"
_IN_METADATA = "response_format", "tools", "tool_choice", "instructions", "previous_response_id"
_UNSET = "Infinity", "inf", "None", ""
_LONGEST_LITERAL = 100_000
_MARKS = (
    "redacted-by-litellm", "... (litellm_truncated", "... (truncated ", "[base64_data truncated", "@@@langfuseMedia:"
)  # fmt: skip
_NOT_CHAT, _NOT_LOGGED = "asks for no text to be generated", "was logged without its text, or with part of it"


class SkippedError(Exception):
    """The line is sound, and its request can't be compared. The message goes on from "it"."""


def read_request(line: str, record: JsonObject) -> tuple[Dialect, JsonObject] | None:
    """None for a record that is of no request, such as a span. Raises SkippedError, or ValueError with the cause."""
    if "body" in record or ("params" in record and "custom_id" in record):
        body, url = _object(record.get("body") or record.get("params")), record.get("url")
        dialect = (
            recognise(url) if isinstance(url, str) else DIALECTS["messages"] if "params" in record else _guess(body)
        )
        if dialect is None:
            raise SkippedError(_NOT_CHAT)
        return dialect, body
    if "call_type" in record:
        found = _from_litellm(record)
    elif "type" in record and not {"traceId", "trace_id"}.isdisjoint(record):
        if str(record["type"]).upper() != "GENERATION":
            return None
        found = _from_langfuse(record)
    else:
        return _guess(record), record
    if any(mark in line for mark in _MARKS) and any(mark in orjson.dumps(found[1]).decode() for mark in _MARKS):
        raise SkippedError(_NOT_LOGGED)
    return found


def _guess(body: JsonObject) -> Dialect:
    is_ollamas = not _ONLY_OLLAMAS.isdisjoint(body)
    if "messages" in body:
        return DIALECTS["ollama_chat" if is_ollamas else "messages" if _is_anthropics(body) else "chat"]
    if "input" in body and ("embed" in str(body.get("model")) or "encoding_format" in body or "dimensions" in body):
        raise SkippedError(_NOT_CHAT)
    if "input" in body or "previous_response_id" in body or isinstance(body.get("prompt"), dict):
        return DIALECTS["responses"]
    if "prompt" in body:
        return DIALECTS["ollama_generate" if is_ollamas or "system" in body else "completions"]
    raise ValueError("it has no messages, input or prompt, and is no record of a batch, LiteLLM or Langfuse")


def _is_anthropics(body: JsonObject) -> bool:
    blocks = (block for message in _objects(body["messages"]) for block in _objects(message.get("content")))
    has_own_tools = any("input_schema" in tool for tool in _objects(body.get("tools")))
    return (
        has_own_tools
        or bool(_ONLY_ANTHROPICS & body.keys())
        or any(it.get("type") in _ANTHROPICS_BLOCKS for it in blocks)
    )


def _from_litellm(record: JsonObject) -> tuple[Dialect, JsonObject]:
    """A row of the spend logs has the body, and a logging payload has its pieces."""
    kind = str(record["call_type"] or "completion")
    if (api := _CALL_TYPES.get(kind) or _CALL_TYPES.get(kind.removeprefix("a"))) is None:
        raise SkippedError(_NOT_CHAT)
    logged = _object(record.get("proxy_server_request") or _object(record.get("metadata")).get("proxy_server_request"))
    if not (body := _object(logged.get("body")) or logged):
        if not (said := _parsed(record.get("messages"))):
            raise SkippedError(_NOT_LOGGED)
        if api == "completions" and not isinstance(said, str):
            said = "".join(str(message.get("content")) for message in _objects(said))
        body = {"model": record.get("model_group") or record.get("model"), **_object(record.get("model_parameters"))}
        body[{"completions": "prompt", "responses": "input"}.get(api, "messages")] = said
        if api == "messages" and (first := next(iter(_objects(said)), {})).get("role") == "system":
            body |= {"system": first.get("content"), "messages": said[1:]}
    return DIALECTS[api], _cleaned(body)


def _from_langfuse(record: JsonObject) -> tuple[Dialect, JsonObject]:
    if not (said := _parsed(record.get("input"))):
        raise SkippedError(_NOT_LOGGED)
    settings, metadata = (
        _object(record.get("modelParameters") or record.get("model_parameters")),
        record.get("metadata"),
    )
    body = {name: it for name, it in _object(metadata).items() if name in _IN_METADATA}
    body = {name: _literal(value) for name, value in (body | settings).items() if value not in _UNSET}
    body["model"] = record.get("model") or record.get("providedModelName") or record.get("provided_model_name")
    if isinstance(said, str):
        said = [{"role": "user", "content": said}]
    body |= said if isinstance(said, dict) else {"messages": said}
    # LangChain logs each tool's definition as a message.
    if tools := [it["content"] for it in _objects(body.get("messages")) if _defines_tool(it)]:
        body |= {"tools": tools, "messages": [it for it in _objects(body["messages"]) if not _defines_tool(it)]}
    if isinstance(form := body.get("response_format"), dict) and "properties" in form:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": form}}
    body = _cleaned(body)
    return _guess(body), body


def _defines_tool(message: JsonObject) -> bool:
    return message.get("role") == "tool" and "tool_call_id" not in message and isinstance(message.get("content"), dict)


def _cleaned(body: JsonObject) -> JsonObject:
    whole = (body | _object(body.get("extra_body"))).items()
    own = *_GATEWAYS_OWN, *_CLIENTS_OWN, "extra_body"
    return {name: value for name, value in whole if value is not None and not str(name).startswith(own)}


def _parsed(value: Any) -> Any:
    """Databases export a JSON column as its text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(value)
    return value


def _literal(value: Any) -> Any:
    """Langfuse keeps a setting that is no scalar as text, which may be Python's."""
    if isinstance(value, str) and len(value) <= _LONGEST_LITERAL:
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(value)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return orjson.loads(orjson.dumps(ast.literal_eval(value)))
    return value


def _object(value: Any) -> JsonObject:
    return found if isinstance(found := _parsed(value), dict) else {}


def _objects(value: Any) -> list[JsonObject]:
    return [it for it in value if isinstance(it, dict)] if isinstance(value, list) else []
