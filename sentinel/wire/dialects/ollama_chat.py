"""Ollama's native chat API."""

from sentinel.core.chat import Message, Prompt
from sentinel.wire import forms, ollama, parts, replay
from sentinel.wire.dialect import Dialect, JsonObject, UnreadableError
from sentinel.wire.draft import CallDraft, PartialReply
from sentinel.wire.values import arguments_object, mapping, mappings, text

_KNOWN = ollama.KNOWN | {"messages", "tools"}
_KNOWN_IN_MESSAGE = frozenset({"role", "content", "tool_calls", "tool_call_id", "tool_name"})


def _read_request(body: JsonObject) -> Prompt:
    entries = mappings(body.get("messages"))
    tools, whole = parts.read_function_tools(body.get("tools"))
    seen = forms.Seen()
    for entry in entries:
        if not _KNOWN_IN_MESSAGE.issuperset(entry):
            whole = whole and replay.carries_all(entry, _KNOWN_IN_MESSAGE, {})
            seen.note_base64(entry.get("images"))
            seen.note("thought", entry.get("thinking"))
    return ollama.read_prompt(body, _KNOWN, seen, tuple(map(_read_message, entries)), tools, whole)


def _read_message(entry: JsonObject) -> Message:
    calls = tuple(map(parts.read_call, mappings(entry.get("tool_calls"))))
    # Ollama ties a result to its call by the tool's name where there is no id.
    answers = text(entry.get("tool_call_id") or entry.get("tool_name"))
    return Message(parts.read_role(text(entry.get("role")).lower()), text(entry.get("content")), calls, answers)


def _write_request(prompt: Prompt, settings: JsonObject) -> JsonObject:
    names = {call.id: call.name for message in prompt.messages for call in message.tool_calls if call.id}
    return {
        "messages": [_write_message(prompt, *shown, names) for shown in forms.with_images(prompt)],
        "tools": parts.write_function_tools(prompt, {}),
        **ollama.write_settings(prompt, settings),
    }


def _write_message(prompt: Prompt, message: Message, images: tuple[str, ...], names: dict[str, str]) -> JsonObject:
    entry: JsonObject = {"role": message.role, "content": message.text}
    if images:
        entry["images"] = forms.write_base64(images)
    if forms.has_thought(prompt, message):
        entry["thinking"] = forms.THOUGHT
    if message.tool_calls:
        entry["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": arguments_object(call.arguments)}}
            for call in message.tool_calls
        ]
    if message.role == "tool":
        entry["tool_name"] = names.get(message.tool_call_id, message.tool_call_id)
        if message.tool_call_id in names:
            entry["tool_call_id"] = message.tool_call_id
    return entry


def _read_reply(draft: PartialReply, document: JsonObject) -> None:
    if "message" not in document:
        raise UnreadableError("shape")
    _read_event(draft, document)


def _read_event(draft: PartialReply, event: JsonObject) -> None:
    said = mapping(event.get("message"))
    draft.write(text(said.get("content")), text(said.get("thinking")))
    if calls := said.get("tool_calls"):
        for call in map(parts.read_call, mappings(calls)):  # They arrive whole, never in pieces.
            draft.calls[len(draft.calls)] = CallDraft(call.name, call.id, default=call.arguments or "{}")
    ollama.read_envelope(draft, event)


DIALECT = Dialect(
    name="ollama_chat",
    route="/api/chat",
    ending="/api/chat",
    has_tools=True,
    has_tool_choice=False,
    read_request=_read_request,
    write_request=_write_request,
    read_reply=_read_reply,
    read_event=_read_event,
    reasoning=ollama.REASONING,
    models_ending=ollama.MODELS_ENDING,
    streams_lines=True,
)
