"""OpenAI's chat completions, as vLLM, SGLang, llama.cpp, Azure and OpenRouter also speak it."""

from sentinel.core.chat import Message, Prompt
from sentinel.wire import forms, parts, reasoning, replay
from sentinel.wire.choices import first_choice, only_choice
from sentinel.wire.dialect import Dialect, JsonObject, UnreadableError
from sentinel.wire.draft import PartialReply
from sentinel.wire.steering import read_steering, write_choice, write_steering, write_stream
from sentinel.wire.values import arguments_text, count, mapping, mappings, number, text

_REASONING = {
    "reasoning_effort": reasoning.is_effort,
    "reasoning": {
        "effort": reasoning.is_effort,
        "max_tokens": reasoning.is_count,
        "enabled": reasoning.is_flag,
        "exclude": reasoning.is_flag,
    },
    "thinking": reasoning.THINKING,
    "chat_template_kwargs": reasoning.TEMPLATE_SWITCHES,
    "enable_thinking": reasoning.is_flag,
    "include_reasoning": reasoning.is_flag,
    "thinking_token_budget": reasoning.is_count,
    **reasoning.LLAMA_CPP_BUDGETS,
    "reasoning_format": reasoning.one_of("none", "auto", "deepseek", "deepseek-legacy", "parsed", "raw", "hidden"),
}
_KNOWN = replay.COMMON | {"messages", "tools", "response_format", "logprobs", "top_logprobs"}
_KNOWN |= {"max_tokens", "max_completion_tokens"}
_KNOWN_IN_MESSAGE = frozenset({"role", "content", "tool_calls", "tool_call_id", "cache_control", "annotations"})


def _read_request(body: JsonObject) -> Prompt:
    seen = forms.Seen()
    messages, all_text = _read_messages(body.get("messages"), seen)
    tools, all_functions = parts.read_function_tools(body.get("tools"))
    if "functions" in body:
        tools += tuple(map(parts.read_tool, mappings(body["functions"])))
    wants_json, json_schema, known_format = parts.read_format(body.get("response_format"))
    plain = _KNOWN.issuperset(body)  # Most requests are, and need no closer look.
    settings = {} if plain else reasoning.pick(body, _REASONING)
    known = plain or replay.carries_all(body, _KNOWN, settings)
    if tools or wants_json:
        seen.note_strict(mappings(body.get("tools")), "function")
        seen.note_strict([body.get("response_format")], "json_schema")
    if not plain and body.get("parallel_tool_calls") is False:
        seen.note("serial")
    return Prompt(
        messages,
        text(body.get("model")),
        tools,
        wants_json,
        json_schema,
        max_tokens=count(body.get("max_completion_tokens") or body.get("max_tokens")),
        temperature=number(body.get("temperature")),
        logprobs=parts.read_logprobs_wanted(body),
        stream=body.get("stream") is True,
        reasoning=settings,
        replayable=all_text and all_functions and known_format and known,
        images=tuple(seen.images),
        forms=seen.forms,
        **read_steering(body),
    )


def _read_messages(value: object, seen: forms.Seen) -> tuple[tuple[Message, ...], bool]:
    if value is None:
        raise UnreadableError("shape")
    messages, whole = [], True
    for entry in mappings(value):
        role, content = parts.read_role(entry.get("role")), entry.get("content")
        if role == "system" and entry["role"] == "developer":
            seen.note("developer")
        if type(content) is str and len(entry) == 2:
            messages.append(Message(role, content))
            continue
        said, all_text = seen.read_content(content)
        if role == "assistant" and (entry.get("reasoning_content") or entry.get("reasoning")):
            seen.note("thought")
        entries = mappings(entry.get("tool_calls"))
        calls = tuple(parts.read_call(call) for call in entries if call.get("function"))
        messages.append(Message(role, said, calls, text(entry.get("tool_call_id"))))
        whole = whole and all_text and len(calls) == len(entries) and replay.carries_all(entry, _KNOWN_IN_MESSAGE, {})
    return tuple(messages), whole


def _write_request(prompt: Prompt, settings: JsonObject) -> JsonObject:
    reasoning.fit_thinking(settings, prompt.max_tokens)
    strict = parts.write_strict(prompt)
    return {
        "messages": [_write_message(prompt, *shown) for shown in forms.with_images(prompt)],
        "max_tokens": prompt.max_tokens,
        "temperature": None if reasoning.thinks(settings) else prompt.temperature,
        "tools": parts.write_function_tools(prompt, strict),
        "tool_choice": write_choice(prompt, {"type": "function", "function": {"name": prompt.forced_tool}}),
        "parallel_tool_calls": False if forms.is_serial(prompt) else None,
        "response_format": parts.write_response_format(prompt, strict),
        "logprobs": True if prompt.logprobs else None,
        "top_logprobs": prompt.logprobs or None,
        **write_steering(prompt),
        **write_stream(prompt),
        **settings,
    }


def _write_message(prompt: Prompt, message: Message, images: tuple[str, ...]) -> JsonObject:
    content = forms.write_content(
        prompt, message.text, [{"type": "image_url", "image_url": {"url": url}} for url in images]
    )
    entry: JsonObject = {"role": forms.write_role(prompt, message), "content": content}
    if forms.has_thought(prompt, message):
        entry["reasoning_content"] = forms.THOUGHT
    if message.tool_calls:
        entry["content"] = content or None
        entry["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    if message.role == "tool":
        entry["tool_call_id"] = message.tool_call_id
    if message.name:
        entry["name"] = message.name
    return entry


def _read_reply(draft: PartialReply, document: JsonObject) -> None:
    choice = only_choice(draft, document)
    if choice.get("message") is None and draft.finish == "stop":
        raise UnreadableError("shape")
    _read_said(draft, choice, choice.get("message"), whole=True)


def _read_event(draft: PartialReply, event: JsonObject) -> None:
    if (choice := first_choice(draft, event)) is not None:
        _read_said(draft, choice, choice.get("delta"), whole=False)


def _read_said(draft: PartialReply, choice: JsonObject, value: object, whole: bool) -> None:
    said = mapping(value)
    if content := said.get("content"):
        if type(content) is str:
            draft.text.append(content)
        else:
            _read_parts(draft, content)
    if len(said) > 1 or not content:
        _read_extras(draft, said, whole)
    if logprobs := choice.get("logprobs"):
        draft.tokens += parts.read_tokens(mapping(logprobs).get("content"))


def _read_parts(draft: PartialReply, content: object) -> None:
    for part in mappings(content):
        draft.write(text(part.get("text")), parts.read_content(part.get("thinking"))[0])


def _read_extras(draft: PartialReply, said: JsonObject, whole: bool) -> None:
    # A server may send the same reasoning under two names, so only the first counts.
    if thought := said.get("reasoning_content") or said.get("reasoning") or said.get("reasoning_text"):
        draft.reasoning.append(text(thought))
    elif details := said.get("reasoning_details"):
        draft.write("", "".join(text(detail.get("text") or detail.get("summary")) for detail in mappings(details)))
    if refusal := said.get("refusal"):
        draft.write(text(refusal))
        draft.declined = True
    if audio := said.get("audio"):
        draft.write(text(mapping(audio).get("transcript")))
    if calls := said.get("tool_calls"):
        for piece in mappings(calls):
            if function := piece.get("function"):
                key = len(draft.calls) if whole else _call_key(draft, piece)
                _add_to_call(draft, key, text(piece.get("id")), mapping(function))
    elif function := said.get("function_call"):
        _add_to_call(draft, 0, "", mapping(function))


def _call_key(draft: PartialReply, piece: JsonObject) -> int | str:
    """Pieces join by index. Some servers give none, or 0 for every call: there a new id may start a new call."""
    index, call_id = count(piece.get("index")), text(piece.get("id"))
    if index is None:
        return call_id or next(reversed(draft.calls), 0)
    known = None if draft.joins_by_index else draft.calls.get(index)
    if known and known.id and call_id not in ("", known.id) and mapping(piece["function"]).get("name"):
        # The finished call moves aside, so that later pieces with this index reach the new one.
        draft.calls[f"#{len(draft.calls)}"] = draft.calls.pop(index)
    return index


def _add_to_call(draft: PartialReply, key: int | str, call_id: str, function: JsonObject) -> None:
    call = draft.call(key)
    call.id = call.id or call_id
    call.name = call.name or text(function.get("name"))
    call.pieces.append(arguments_text(function.get("arguments")))


DIALECT = Dialect(
    name="chat",
    route="/v1/chat/completions",
    ending="/chat/completions",
    has_tools=True,
    read_request=_read_request,
    write_request=_write_request,
    read_reply=_read_reply,
    read_event=_read_event,
    reasoning=_REASONING,
)
