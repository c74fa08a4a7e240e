"""Anthropic's Messages API."""

from itertools import groupby

from sentinel.core.chat import Message, Prompt, Role, ToolCall, Usage
from sentinel.wire import forms, parts, reasoning, replay
from sentinel.wire.dialect import Dialect, JsonObject, UnreadableError
from sentinel.wire.draft import PartialReply
from sentinel.wire.steering import read_steering, write_choice, write_steering
from sentinel.wire.values import arguments_object, arguments_text, count, mapping, mappings, number, text, usage

DEFAULT_ANSWER_TOKENS = 1024
"""The API requires a cap, so a prompt that has none gets this beyond its thinking budget."""

_REASONING = {
    "thinking": reasoning.THINKING,
    "output_config": {"effort": reasoning.is_effort},
    "chat_template_kwargs": reasoning.TEMPLATE_SWITCHES,
}
_KNOWN = replay.COMMON | {"messages", "system", "tools", "max_tokens", "output_config", "output_format"}


def _read_request(body: JsonObject) -> Prompt:
    seen = forms.Seen()
    messages, all_text = _read_messages(body, seen)
    if entries := mappings(body.get("tools")):
        seen.note_strict(entries)
    if type(choice := body.get("tool_choice")) is dict:
        seen.note("serial", choice.get("disable_parallel_tool_use") is True)
    config = mapping(body.get("output_config"))
    wants_json, json_schema, known_format = parts.read_format(config.get("format") or body.get("output_format"))
    settings = reasoning.pick(body, _REASONING)
    known = replay.carries_all(body, _KNOWN, settings)
    known = known and replay.carries_all(config, {"format"}, settings.get("output_config", {}))
    return Prompt(
        messages,
        text(body.get("model")),
        # Built-in tools are listed too, with no schema, since the reply may call them by name.
        tuple(parts.read_tool(entry, "input_schema") for entry in entries if entry.get("name")),
        wants_json,
        json_schema,
        max_tokens=count(body.get("max_tokens")),
        temperature=number(body.get("temperature")),
        stream=body.get("stream") is True,
        reasoning=settings,
        replayable=all_text and known and known_format and all(e.get("type") in (None, "custom") for e in entries),
        images=tuple(seen.images),
        forms=seen.forms,
        **read_steering(body),
    )


def _read_messages(body: JsonObject, seen: forms.Seen) -> tuple[tuple[Message, ...], bool]:
    if body.get("messages") is None:
        raise UnreadableError("shape")
    system, whole = seen.read_content(body["system"]) if "system" in body else ("", True)
    messages = [Message("system", system)] if system else []
    for entry in mappings(body["messages"]):
        role, content = parts.read_role(entry.get("role")), entry.get("content")
        if type(content) is str:
            messages.append(Message(role, content))
        else:
            whole &= _add_blocks(messages, role, content, seen)
    return tuple(messages), whole


def _add_blocks(messages: list[Message], role: Role, content: object, seen: forms.Seen) -> bool:
    """Returns whether the blocks were kept whole."""
    texts, calls, whole, before = [], [], True, len(messages)
    for block in mappings(content):
        kind = block.get("type")
        if kind == "text":
            texts.append(text(block.get("text")))
        elif kind == "tool_use":
            calls.append(ToolCall(text(block.get("name")), arguments_text(block.get("input")), text(block.get("id"))))
        elif kind == "tool_result":
            said, all_text = seen.read_content(block.get("content"))
            messages.append(Message("tool", said, (), text(block.get("tool_use_id"))))
            whole = whole and all_text and not block.get("is_error")
        else:
            whole = False
            seen.note("thought", kind in ("thinking", "redacted_thinking"))
            if kind == "image":
                seen.note_image(block)
    # Beside a call, a text has no other form.
    seen.note("parts", texts and not calls)
    if texts or calls or len(messages) == before:
        messages.append(Message(role, "\n".join(texts), tuple(calls)))
    return whole


def _write_request(prompt: Prompt, settings: JsonObject) -> JsonObject:
    cap = reasoning.budget(settings) + DEFAULT_ANSWER_TOKENS if prompt.max_tokens is None else prompt.max_tokens
    reasoning.fit_thinking(settings, cap)
    if prompt.json_schema is not None:
        settings.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": dict(prompt.json_schema)}
    system, strict = parts.split_system(prompt.messages)[0], parts.write_strict(prompt)
    return {
        "system": system and forms.write_content(prompt, system, []),
        "messages": _write_turns(prompt),
        "max_tokens": cap,
        "temperature": None if reasoning.thinks(settings) else prompt.temperature,
        "tools": [parts.write_tool(tool, "input_schema") | strict for tool in prompt.tools] or None,
        "tool_choice": _write_choice(prompt),
        "stream": prompt.stream or None,
        **write_steering(prompt, "stop_sequences"),
        **settings,
    }


def _write_choice(prompt: Prompt) -> JsonObject | None:
    choice = write_choice(prompt, {"type": "tool", "name": prompt.forced_tool})
    if choice == "none":
        return {"type": "none"}
    if isinstance(choice, str):
        choice = {"type": "any"}
    return (choice or {"type": "auto"}) | {"disable_parallel_tool_use": True} if forms.is_serial(prompt) else choice


def _write_turns(prompt: Prompt) -> list[JsonObject]:
    turns: list[JsonObject] = []
    shown = ((message, images) for message, images in forms.with_images(prompt) if message.role != "system")
    for are_results, run in groupby(shown, key=lambda pair: pair[0].role == "tool"):
        if are_results:  # The results of one turn's calls must share a message.
            results = [
                {"type": "tool_result", "tool_use_id": m.tool_call_id, "content": _write_content(prompt, m)}
                for m, _ in run
            ]
            turns.append({"role": "user", "content": results})
        else:
            turns += ({"role": m.role, "content": _write_content(prompt, m, images)} for m, images in run)
    return turns


def _write_content(prompt: Prompt, message: Message, images: tuple[str, ...] = ()) -> str | list[JsonObject]:
    blocks: list[JsonObject] = [
        {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}
        for media_type, data in map(forms.split_data_url, images)
    ]
    blocks += [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_object(call.arguments)}
        for call in message.tool_calls
    ]
    return forms.write_content(prompt, message.text, blocks)


def _read_reply(draft: PartialReply, message: JsonObject) -> None:
    if "content" not in message:
        raise UnreadableError("shape")
    _read_message(draft, message)


def _read_message(draft: PartialReply, message: JsonObject) -> None:
    draft.id, draft.model = text(message.get("id")), text(message.get("model"))
    for index, block in enumerate(mappings(message.get("content"))):
        _open_block(draft, index, block)
    _read_outcome(draft, message.get("stop_reason"), message.get("usage"))


def _open_block(draft: PartialReply, index: int, block: JsonObject) -> None:
    kind = block.get("type")
    if kind == "text":
        draft.write(text(block.get("text")))
    elif kind == "thinking":
        draft.write("", text(block.get("thinking")))
    elif kind == "tool_use":
        call = draft.call(index)
        call.name, call.id = text(block.get("name")), text(block.get("id"))
        call.default = arguments_text(block.get("input")) or "{}"


def _read_outcome(draft: PartialReply, stop_reason: object, counted: object) -> None:
    if stop_reason:
        # A paused turn is waiting on a server's tool, and is no more an answer than a call is.
        draft.finish = "tool_calls" if stop_reason == "pause_turn" else parts.FINISHES.get(text(stop_reason), "unknown")
    if type(counted) is not dict:
        return
    if (cached := count(counted.get("cache_read_input_tokens"))) is not None:
        draft.cached = max(cached, draft.cached or 0)
    # Counts are cumulative. A later event may leave out the input, or only its cached part.
    fields = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    given = [count(counted[field]) for field in fields if counted.get(field) is not None]
    earlier = draft.usage or Usage(0, 0)
    if None not in given and (given or draft.usage):
        read = max(earlier.input, sum(filter(None, given)))
        draft.usage = usage(read, counted.get("output_tokens", earlier.output))


def _read_event(draft: PartialReply, event: JsonObject) -> None:
    kind = event.get("type")
    if kind == "content_block_delta":
        delta = mapping(event.get("delta"))
        if piece := delta.get("text"):
            draft.text.append(text(piece))
        elif piece := delta.get("thinking"):
            draft.reasoning.append(text(piece))
        # A server's own tools stream their input too, and have no call here.
        elif (piece := delta.get("partial_json")) and (call := draft.calls.get(count(event.get("index")) or 0)):
            call.pieces.append(text(piece))
    elif kind == "content_block_start":
        _open_block(draft, count(event.get("index")) or 0, mapping(event.get("content_block")))
    elif kind == "message_start":
        _read_message(draft, mapping(event.get("message")))
    elif kind == "message_delta":
        _read_outcome(draft, mapping(event.get("delta")).get("stop_reason"), event.get("usage"))
    elif kind == "message_stop":
        draft.ended = True


DIALECT = Dialect(
    name="messages",
    route="/v1/messages",
    ending="/v1/messages",  # With the version, since threads and sessions have messages too.
    has_tools=True,
    has_json_mode=False,
    read_request=_read_request,
    write_request=_write_request,
    read_reply=_read_reply,
    read_event=_read_event,
    reasoning=_REASONING,
    models_ending="/v1/models",
    key_headers=("x-api-key", "authorization"),  # Anthropic reads the first, and vLLM only the second.
    headers={"anthropic-version": "2023-06-01"},
)
