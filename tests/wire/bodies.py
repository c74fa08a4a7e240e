"""One reply in every dialect, whole and streamed: a thought, some text and, where there are tools, two calls."""

import orjson

from sentinel.core.chat import Reply, ToolCall, Usage
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import parse_reply, parse_request

PIECES = ("It is ", "5€\u2028\x85.")
TEXT = "".join(PIECES)
CALLS = (ToolCall("add", '{"a":2}', "c1"), ToolCall("now", "{}", "c2"))
SSE, NDJSON = "text/event-stream", "application/x-ndjson"


def sse(*events, done=False):
    named = [(f"event: {e['type']}\n" if "type" in e else "").encode() + b"data: " + orjson.dumps(e) for e in events]
    return b"".join(event + b"\n\n" for event in named + [b"data: [DONE]"] * done)


def lines(*events):
    return b"".join(orjson.dumps(event) + b"\n" for event in events)


def delta(finish=None, **said):
    return {"id": "r1", "model": "m", "choices": [{"index": 0, "delta": said, "finish_reason": finish}]}


def request(name, **fields):
    return parse_request(DIALECTS[name], orjson.dumps({**ASKS[name], **fields}))


def reply(name, body):
    return parse_reply(DIALECTS[name], [body if isinstance(body, bytes) else orjson.dumps(body)])[0]


def stream(name):
    if DIALECTS[name].streams_lines:
        return lines(*EVENTS[name]), NDJSON
    return sse(*EVENTS[name], done=name in ("chat", "completions")), SSE


HI = [{"role": "user", "content": "Hi"}]
ASKS = {
    "chat": {"model": "m", "messages": HI},
    "completions": {"model": "m", "prompt": "Hi"},
    "responses": {"model": "m", "input": "Hi"},
    "messages": {"model": "m", "messages": HI, "max_tokens": 9},
    "ollama_chat": {"model": "m", "messages": HI},
    "ollama_generate": {"model": "m", "prompt": "Hi"},
}

HEAD = {"id": "r1", "model": "m"}
COUNTS = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
CACHED = {"input_tokens": 1, "cache_read_input_tokens": 6, "cache_creation_input_tokens": 4}
DONE = {"model": "m", "done": True, "done_reason": "stop", "prompt_eval_count": 11, "eval_count": 7}
CHAT_CALLS = [{"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}} for c in CALLS]
ITEMS = [{"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments} for c in CALLS]
USES = [{"type": "tool_use", "id": c.id, "name": c.name, "input": orjson.loads(c.arguments)} for c in CALLS]
OLLAMA_CALLS = [{"id": use["id"], "function": {"name": use["name"], "arguments": use["input"]}} for use in USES]

WHOLE = {
    "chat": {
        **HEAD,
        "choices": [
            {"message": {"content": TEXT, "reasoning": "Hm", "tool_calls": CHAT_CALLS}, "finish_reason": "tool_calls"}
        ],
        "usage": COUNTS,
    },
    "completions": {**HEAD, "choices": [{"index": 0, "text": TEXT, "finish_reason": "stop"}], "usage": COUNTS},
    "responses": {
        **HEAD,
        "status": "completed",
        "error": None,
        "output": [
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm"}]},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": TEXT}]},
            *ITEMS,
        ],
        "usage": {"input_tokens": 11, "output_tokens": 7},
    },
    "messages": {
        **HEAD,
        "type": "message",
        "content": [{"type": "thinking", "thinking": "Hm", "signature": ""}, {"type": "text", "text": TEXT}, *USES],
        "stop_reason": "tool_use",
        "usage": {**CACHED, "output_tokens": 7},
    },
    "ollama_chat": {
        **DONE,
        "message": {"role": "assistant", "content": TEXT, "thinking": "Hm", "tool_calls": OLLAMA_CALLS},
    },
    "ollama_generate": {**DONE, "response": TEXT, "thinking": "Hm"},
}


def block(index, start, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": each} for each in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def said(**fields):
    return {"model": "m", "message": {"role": "assistant", "content": "", **fields}, "done": False}


EVENTS = {
    "chat": [
        delta(role="assistant", content=""),
        delta(reasoning_content="Hm"),
        *(delta(content=piece) for piece in PIECES),
        delta(tool_calls=[{"index": 0, "id": "c1", "function": {"name": "add", "arguments": '{"a"'}}]),
        delta(tool_calls=[{"index": 1, **CHAT_CALLS[1]}]),
        delta(tool_calls=[{"index": 0, "function": {"arguments": ":2}"}}]),
        delta("tool_calls"),
        {**HEAD, "choices": [], "usage": COUNTS},
    ],
    "completions": [
        *({**HEAD, "choices": [{"index": 0, "text": piece}]} for piece in PIECES),
        {**HEAD, "choices": [{"index": 0, "text": "", "finish_reason": "stop"}], "usage": COUNTS},
    ],
    "responses": [
        {"type": "response.created", "response": {**HEAD, "status": "in_progress", "output": []}},
        {"type": "response.reasoning_summary_text.delta", "delta": "Hm"},
        *({"type": "response.output_text.delta", "delta": piece} for piece in PIECES),
        {"type": "response.output_item.added", "output_index": 2, "item": {**ITEMS[0], "arguments": ""}},
        {"type": "response.function_call_arguments.delta", "output_index": 2, "delta": '{"a"'},
        {"type": "response.function_call_arguments.delta", "output_index": 2, "delta": ":2}"},
        {"type": "response.output_item.added", "output_index": 3, "item": ITEMS[1]},
        {"type": "response.completed", "response": WHOLE["responses"]},
    ],
    "messages": [
        {"type": "message_start", "message": {**HEAD, "content": [], "usage": {**CACHED, "output_tokens": 1}}},
        {"type": "ping"},
        *block(0, {"type": "thinking", "thinking": "", "signature": ""}, {"type": "thinking_delta", "thinking": "Hm"}),
        *block(1, {"type": "text", "text": ""}, *({"type": "text_delta", "text": piece} for piece in PIECES)),
        *block(
            2, {**USES[0], "input": {}}, *({"type": "input_json_delta", "partial_json": p} for p in ('{"a"', ":2}"))
        ),
        *block(3, USES[1], {"type": "input_json_delta", "partial_json": ""}),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 7}},
        {"type": "message_stop"},
    ],
    "ollama_chat": [
        said(thinking="Hm"),
        *(said(content=piece) for piece in PIECES),
        *(said(tool_calls=[call]) for call in OLLAMA_CALLS),
        {**said(), **DONE},
    ],
    "ollama_generate": [
        {"model": "m", "response": "", "thinking": "Hm", "done": False},
        *({"model": "m", "response": piece, "done": False} for piece in PIECES),
        {**DONE, "response": ""},
    ],
}


def expected(name):
    calls = CALLS if DIALECTS[name].has_tools else ()
    thought, reply_id = "" if name == "completions" else "Hm", "" if name.startswith("ollama") else "r1"
    return Reply(TEXT, thought, calls, "tool_calls" if calls else "stop", Usage(11, 7), model="m", id=reply_id)
