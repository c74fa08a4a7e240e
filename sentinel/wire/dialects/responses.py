"""OpenAI's Responses API."""

from sentinel.core.chat import Message, Prompt, Tool, ToolCall
from sentinel.wire import forms, parts, reasoning, replay
from sentinel.wire.dialect import Dialect, JsonObject, UnreadableError
from sentinel.wire.draft import PartialReply
from sentinel.wire.steering import read_steering, write_choice
from sentinel.wire.values import arguments_text, count, error_text, mapping, mappings, number, text

_REASONING = {
    "reasoning": {
        "effort": reasoning.is_effort,
        "summary": reasoning.one_of("auto", "concise", "detailed"),
        "mode": reasoning.one_of("standard", "pro"),
        "context": reasoning.one_of("auto", "current_turn", "all_turns"),
    },
    "chat_template_kwargs": reasoning.TEMPLATE_SWITCHES,
    **reasoning.LLAMA_CPP_BUDGETS,
}
_KNOWN = replay.COMMON | {"input", "instructions", "tools", "text", "max_output_tokens", "include", "top_logprobs"}
_LOGPROBS = "message.output_text.logprobs"
_THOUGHT_DELTAS = ("response.reasoning_text.delta", "response.reasoning_summary_text.delta", "response.reasoning.delta")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def _read_request(body: JsonObject) -> Prompt:
    seen = forms.Seen()
    messages, all_text = _read_input(body, seen)
    tools, all_functions = _read_tools(body.get("tools"), seen)
    style = mapping(body.get("text"))
    wants_json, json_schema, known_format = parts.read_format(style.get("format"))
    if wants_json:
        seen.note_strict([style["format"]])
    if body.get("parallel_tool_calls") is False:
        seen.note("serial")
    settings = reasoning.pick(body, _REASONING)
    included = body.get("include")
    known = replay.carries_all(body, _KNOWN, settings) and replay.carries_all(style, {"format"}, {})
    return Prompt(
        messages,
        text(body.get("model")),
        tools,
        wants_json,
        json_schema,
        max_tokens=count(body.get("max_output_tokens")),
        temperature=number(body.get("temperature")),
        logprobs=(count(body.get("top_logprobs")) or 1) if type(included) is list and _LOGPROBS in included else 0,
        stream=body.get("stream") is True,
        reasoning=settings,
        replayable=all_text and all_functions and known_format and known,
        images=tuple(seen.images),
        forms=seen.forms,
        **read_steering(body),
    )


def _read_input(body: JsonObject, seen: forms.Seen) -> tuple[tuple[Message, ...], bool]:
    instructions, given = text(body.get("instructions")), body.get("input")
    messages = [Message("system", instructions)] if instructions else []
    if type(given) is str:
        return (*messages, Message("user", given)), True
    if given is None and not (body.get("prompt") or body.get("previous_response_id") or body.get("conversation")):
        raise UnreadableError("shape")
    all_text = [_add_item(messages, item, seen) for item in mappings(given)]
    return parts.join_calls(messages), all(all_text)


def _add_item(messages: list[Message], item: JsonObject, seen: forms.Seen) -> bool:
    """Returns whether the item was kept whole."""
    kind, call_id = item.get("type"), text(item.get("call_id"))
    if kind == "function_call":
        call = ToolCall(text(item.get("name")), arguments_text(item.get("arguments")), call_id)
        messages.append(Message("assistant", "", (call,)))
        return True
    if kind == "function_call_output":
        said, all_text = seen.read_content(item.get("output"))
        messages.append(Message("tool", said, (), call_id))
        return all_text
    if kind in ("message", None) and "role" in item:
        said, all_text = seen.read_content(item.get("content"))
        if item["role"] == "developer":
            seen.note("developer")
        messages.append(Message(parts.read_role(item["role"]), said))
        return all_text
    seen.note("thought", kind == "reasoning")
    seen.note_parts(item.get("output"))
    return False


def _read_tools(value: object, seen: forms.Seen) -> tuple[tuple[Tool, ...], bool]:
    if value is None:
        return (), True
    entries = mappings(value)
    grouped = [tool for entry in entries if entry.get("type") == "namespace" for tool in mappings(entry.get("tools"))]
    tools = tuple(parts.read_tool(entry) for entry in (*entries, *grouped) if entry.get("type") == "function")
    seen.note_strict((*entries, *grouped))
    return tools, all(entry.get("type") == "function" for entry in entries)


def _write_request(prompt: Prompt, settings: JsonObject) -> JsonObject:
    strict = parts.write_strict(prompt)
    form = parts.write_response_format(prompt, strict)
    return {
        "input": [item for shown in forms.with_images(prompt) for item in _write_items(prompt, *shown)],
        "max_output_tokens": prompt.max_tokens,
        "temperature": prompt.temperature,
        # Tools are strict by default here, and strict mode refuses most schemas.
        "tools": [{"type": "function", **parts.write_tool(it), "strict": bool(strict)} for it in prompt.tools] or None,
        "text": form and {"format": {"type": form["type"], **form.get("json_schema", {})}},
        "include": [_LOGPROBS] if prompt.logprobs else None,
        "top_logprobs": prompt.logprobs or None,
        "tool_choice": write_choice(prompt, {"type": "function", "name": prompt.forced_tool}),
        "parallel_tool_calls": False if forms.is_serial(prompt) else None,
        "stream": prompt.stream or None,
        "store": False,
        **prompt.sampler,
        **settings,
    }


def _write_items(prompt: Prompt, message: Message, images: tuple[str, ...]) -> list[JsonObject]:
    shown = [{"type": "input_image", "image_url": url, "detail": "auto"} for url in images]
    # The assistant's parts belong in an output item, which needs the id that the server gave it.
    is_own = message.role == "assistant"
    content = message.text if is_own else forms.write_content(prompt, message.text, shown, "input_text")
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.tool_call_id, "output": content}]
    calls: list[JsonObject] = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in message.tool_calls
    ]
    if calls and not message.text:
        return calls
    return [{"type": "message", "role": forms.write_role(prompt, message), "content": content}, *calls]


def _read_reply(draft: PartialReply, response: JsonObject) -> None:
    if "output" not in response:
        raise UnreadableError("shape")
    _read_outcome(draft, response, text(response.get("status")))


def _read_outcome(draft: PartialReply, response: JsonObject, status: str) -> None:
    _read_names(draft, response)
    draft.usage = parts.read_usage(response.get("usage"), "input_tokens", "output_tokens")
    draft.cached = parts.read_cached(response.get("usage"), "input_tokens_details")
    items = mappings(response.get("output"))
    if items:
        # The finished items repeat the deltas. Some gateways send none, and there the deltas stand.
        draft.text, draft.reasoning, draft.calls, draft.tokens = [], [], {}, []
    for item in items:
        _read_item(draft, item)
    if status == "completed" and draft.usage and draft.usage.output == draft.cap:
        draft.finish = "length"  # llama.cpp says completed even when it stopped at the limit.
    elif status == "completed":
        # A reply that ends on another kind of item, such as a computer action, is not an empty answer.
        hands_over = items and items[-1].get("type") not in ("message", "reasoning")
        draft.finish = "tool_calls" if hands_over else "stop"
    elif status == "incomplete":
        draft.finish = parts.FINISHES.get(text(mapping(response.get("incomplete_details")).get("reason")), "length")
    elif status == "failed":
        draft.error = error_text(response.get("error"))


def _read_names(draft: PartialReply, response: JsonObject) -> None:
    draft.id = text(response.get("id")) or draft.id
    draft.model = text(response.get("model")) or draft.model


def _read_item(draft: PartialReply, item: JsonObject) -> None:
    kind = item.get("type")
    if kind == "message":
        for part in mappings(item.get("content")):
            draft.write(text(part.get("text") or part.get("refusal")))
            draft.declined |= part.get("type") == "refusal"
            draft.tokens += parts.read_tokens(part.get("logprobs"))
    elif kind == "reasoning":
        for part in mappings(item.get("content") or item.get("summary")):
            draft.write("", text(part.get("text")))
    elif kind == "function_call":
        _open_call(draft, len(draft.calls), item)


def _open_call(draft: PartialReply, key: int | str, item: JsonObject) -> None:
    call = draft.call(key)
    call.name, call.id = text(item.get("name")), text(item.get("call_id"))
    call.default = arguments_text(item.get("arguments"))


def _call_key(event: JsonObject, item_id: object) -> int | str:
    index = count(event.get("output_index"))
    return text(item_id) if index is None else index


def _read_event(draft: PartialReply, event: JsonObject) -> None:
    kind = event.get("type")
    if kind == "response.output_text.delta":
        draft.write(text(event.get("delta")))
        if logprobs := event.get("logprobs"):
            draft.tokens += parts.read_tokens(logprobs)
    elif kind in _THOUGHT_DELTAS:
        draft.write("", text(event.get("delta")))
    elif kind == "response.refusal.delta":
        draft.write(text(event.get("delta")))
        draft.declined = True
    elif kind == "response.function_call_arguments.delta":
        draft.call(_call_key(event, event.get("item_id"))).pieces.append(text(event.get("delta")))
    elif kind == "response.output_item.added" and (item := mapping(event.get("item"))).get("type") == "function_call":
        _open_call(draft, _call_key(event, item.get("id")), item)
    elif kind == "response.created":
        _read_names(draft, mapping(event.get("response")))
    elif kind in _LAST_EVENTS:
        response = mapping(event.get("response"))
        _read_outcome(draft, response, text(response.get("status")) or text(kind).removeprefix("response."))
        draft.finish = draft.finish or "unknown"
        draft.ended = True


DIALECT = Dialect(
    name="responses",
    route="/v1/responses",
    ending="/responses",
    has_tools=True,
    has_stop=False,
    read_request=_read_request,
    write_request=_write_request,
    read_reply=_read_reply,
    read_event=_read_event,
    reasoning=_REASONING,
    least_max_tokens=16,
)
