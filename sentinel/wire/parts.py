"""Pieces of requests and replies that several dialects share."""

from collections.abc import Mapping, Sequence

from sentinel.core.chat import Finish, Message, Prompt, Role, Token, Tool, ToolCall, Usage
from sentinel.wire.dialect import JsonObject, UnreadableError
from sentinel.wire.values import arguments_text, count, mapping, mappings, number, schema, text, usage

_ROLES: Mapping[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}
FINISHES: Mapping[str, Finish] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length"), "length"),
    "model_context_window_exceeded": "length",
    **dict.fromkeys(("tool_calls", "function_call", "tool_use"), "tool_calls"),
    **dict.fromkeys(("content_filter", "refusal"), "filtered"),
    "repetition": "repetition",  # vLLM ends a reply that has begun to loop.
}
TEXT_PARTS = ("text", "input_text", "output_text")

IMPOSSIBLE = -9999.0
"""The log-probability of a token that can't occur. JSON has no infinity, so servers send this or null."""


def read_role(value: object) -> Role:
    if type(value) is not str or (role := _ROLES.get(value)) is None:
        raise UnreadableError("shape")
    return role


def read_content(value: object) -> tuple[str, bool]:
    """The text of a string or a list of parts, and whether text is all that it holds."""
    if type(value) is str:
        return value, True
    parts = mappings(value)
    texts = [text(part.get("text")) for part in parts if part.get("type") in TEXT_PARTS]
    return "\n".join(texts), len(texts) == len(parts)


def read_tool(fields: JsonObject, schema_field: str = "parameters") -> Tool:
    return Tool(text(fields.get("name")), text(fields.get("description")), schema(fields.get(schema_field)))


def read_function_tools(value: object) -> tuple[tuple[Tool, ...], bool]:
    """Tools in the chat form, and whether all of them are plain functions."""
    if value is None:
        return (), True
    entries = mappings(value)
    tools = tuple(read_tool(mapping(entry["function"])) for entry in entries if entry.get("function"))
    return tools, len(tools) == len(entries)


def read_call(call: JsonObject) -> ToolCall:
    function = mapping(call.get("function"))
    return ToolCall(text(function.get("name")), arguments_text(function.get("arguments")), text(call.get("id")))


def write_tool(tool: Tool, schema_field: str = "parameters") -> JsonObject:
    parameters = dict(tool.parameters) or {"type": "object", "properties": {}}
    return {"name": tool.name, "description": tool.description, schema_field: parameters}


def write_strict(prompt: Prompt) -> JsonObject:
    return {"strict": True} if "strict" in prompt.forms else {}


def write_function_tools(prompt: Prompt, extra: JsonObject) -> list[JsonObject] | None:
    return [{"type": "function", "function": write_tool(tool) | extra} for tool in prompt.tools] or None


def read_format(value: object) -> tuple[bool, JsonObject | None, bool]:
    """Whether a response format asks for JSON, its schema, and whether the format is a known one."""
    if value is None:
        return False, None, True
    fields = mapping(value)
    kind = fields.get("type")
    if kind not in ("json_object", "json_schema"):
        return False, None, kind in ("text", None)
    found = (mapping(fields.get("json_schema")) or fields).get("schema")
    return True, None if found is None else schema(found), True


def write_response_format(prompt: Prompt, extra: JsonObject) -> JsonObject | None:
    if prompt.json_schema is not None:
        fields = {"name": "answer", "schema": dict(prompt.json_schema), **extra}
        return {"type": "json_schema", "json_schema": fields}
    return {"type": "json_object"} if prompt.wants_json else None


def read_logprobs_wanted(body: JsonObject) -> int:
    return (count(body.get("top_logprobs")) or 1) if body.get("logprobs") else 0


def read_logprob(value: object) -> float:
    logprob = number(value)
    return IMPOSSIBLE if logprob is None else max(IMPOSSIBLE, min(logprob, 0.0))


def read_tokens(entries: object) -> list[Token]:
    return [Token(*_scored(e), tuple(map(_scored, mappings(e.get("top_logprobs"))))) for e in mappings(entries)]


def _scored(entry: JsonObject) -> tuple[str, float]:
    return text(entry.get("token")), read_logprob(entry.get("logprob"))


def read_usage(value: object, input_field: str, output_field: str) -> Usage | None:
    if type(value) is not dict or (found := usage(value.get(input_field), value.get(output_field))) is None:
        return None
    # Some servers count reasoning tokens in the total alone.
    total = count(value.get("total_tokens")) or 0
    return Usage(found.input, total - found.input) if total > found.input + found.output else found


def read_cached(value: object, details_field: str) -> int | None:
    details = value.get(details_field) if type(value) is dict else None
    return count(details.get("cached_tokens")) if type(details) is dict else None


def join_calls(messages: Sequence[Message]) -> tuple[Message, ...]:
    """Fold each message that only calls tools into the assistant's message before it."""
    turns: list[tuple[Message, list[ToolCall]]] = []
    for message in messages:
        if message.tool_calls and not message.text and turns and turns[-1][0].role == "assistant":
            turns[-1][1].extend(message.tool_calls)
        else:
            turns.append((message, list(message.tool_calls)))
    return tuple(message._replace(tool_calls=tuple(calls)) if calls else message for message, calls in turns)


def split_system(messages: Sequence[Message]) -> tuple[str | None, list[Message]]:
    """For the APIs that take the system prompt apart from the conversation."""
    system = "\n\n".join(message.text for message in messages if message.role == "system")
    return system or None, [message for message in messages if message.role != "system"]
