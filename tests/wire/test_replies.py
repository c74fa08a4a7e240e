import gzip
import zlib
from itertools import pairwise

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.core.chat import Token, ToolCall, Usage
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import parse_reply
from tests.wire.bodies import (
    CALLS,
    CHAT_CALLS,
    COUNTS,
    EVENTS,
    SSE,
    TEXT,
    WHOLE,
    block,
    delta,
    expected,
    lines,
    reply,
    sse,
    stream,
)

every_dialect = pytest.mark.parametrize("name", DIALECTS)
CHAT = DIALECTS["chat"]


@every_dialect
@pytest.mark.parametrize("option", [0, orjson.OPT_INDENT_2])
def test_a_whole_reply_is_read_and_has_no_first_token(name, option):
    body = orjson.dumps(WHOLE[name], option=option)
    assert parse_reply(DIALECTS[name], [body], "application/json") == (expected(name), None)


@every_dialect
@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_a_stream_fed_byte_by_byte_reads_as_the_whole_reply(name, newline):
    body, kind = stream(name)
    chunks = [bytes([byte]) for byte in b"\xef\xbb\xbf" + body.replace(b"\n", newline)]
    assert parse_reply(DIALECTS[name], chunks, kind)[0] == expected(name)


@every_dialect
def test_a_stream_is_recognised_without_its_content_type(name):
    assert reply(name, stream(name)[0]) == expected(name)


@every_dialect
@given(cuts=st.lists(st.integers(0, 2500), max_size=12), zipped=st.booleans())
def test_splitting_changes_only_the_chunk_of_the_first_token(name, cuts, zipped):
    body, kind = stream(name)
    sent = gzip.compress(body) if zipped else body
    edges = [0, *sorted(cut % len(sent) for cut in cuts), len(sent)]
    chunks = [sent[start:end] for start, end in pairwise(edges)]
    read, first = parse_reply(DIALECTS[name], chunks, kind, "gzip" if zipped else "")
    assert read == expected(name)
    if not zipped:
        terminator = b"\n\n" if kind == SSE else b"\n"
        end = body.index(terminator, body.index(b"It is" if name == "completions" else b"Hm")) + len(terminator)
        assert edges[first] < end <= edges[first + 1]


@every_dialect
def test_a_stream_cut_anywhere_before_its_end_marker_has_an_unknown_finish(name):
    body, kind = stream(name)
    for end in range(1, len(body.rstrip()), 7):
        read, _ = parse_reply(DIALECTS[name], [body[:end]], kind)
        assert read.finish == "unknown"
        assert TEXT.startswith(read.text)


def test_comments_and_an_empty_first_delta_are_not_the_first_token():
    chunks = [b": keep-alive\n\n", sse(delta(role="assistant", content="")), b"data:\n\n", b'data:{"choices":\n']
    chunks += [b'data: [{"delta":{"content":"a"}}]}\n\n', sse(delta("stop"), done=True)]
    read, first = parse_reply(CHAT, chunks, SSE)
    assert (read.text, read.finish, first) == ("a", "stop", 4)


def test_a_compressed_stream_keeps_the_chunk_of_its_first_token():
    packer = zlib.compressobj(wbits=31)
    chunks = [packer.compress(sse(event)) + packer.flush(zlib.Z_SYNC_FLUSH) for event in EVENTS["chat"]]
    assert parse_reply(CHAT, chunks, SSE, "gzip")[1] == 1


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("chat", sse(delta(content="a"), {"error": {"message": "boom", "code": 500}}, done=True)),
        ("chat", b'{"object": "error", "message": "boom"}'),
        ("chat", b'error: {"message": "boom"}\n\n'),
        ("chat", b'{"choices": [{"finish_reason": "error", "error": {"message": "boom"}}]}'),
        ("completions", b'{"error": "boom"}'),
        ("responses", sse({"type": "error", "code": "server_error", "message": "boom"})),
        ("responses", sse({"type": "response.failed", "response": {"status": "failed", "error": {"message": "boom"}}})),
        ("messages", sse({"type": "error", "error": {"type": "overloaded_error", "message": "boom"}})),
        ("ollama_chat", lines(EVENTS["ollama_chat"][0], {"error": "boom"})),
        ("ollama_generate", b'{"error": "boom"}'),
    ],
)
def test_an_error_inside_a_200_is_reported(name, body):
    read, _ = parse_reply(DIALECTS[name], [body], SSE)
    assert (read.error, read.finish) == ("boom", "unknown")


@pytest.mark.parametrize(
    "said",
    [
        {"reasoning": "Hm"},
        {"reasoning_text": "Hm"},
        {"reasoning": "Hm", "reasoning_content": "Hm", "reasoning_details": [{"text": "Hm"}]},
        {"reasoning_details": [{"type": "reasoning.summary", "summary": "Hm"}]},
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}]},
    ],
)
def test_reasoning_is_read_once_under_any_name(said):
    read = reply("chat", sse(delta(**said)))
    assert (read.reasoning, read.text) == ("Hm", "")


def test_of_several_choices_only_the_first_is_read():
    other = {"choices": [{"index": 1, "delta": {"content": "b"}, "finish_reason": "length"}]}
    read = reply("chat", sse(other, delta("stop", content="a"), other, done=True))
    assert (read.text, read.finish) == ("a", "stop")


@pytest.mark.parametrize("index", [{}, {"index": 0}])
def test_calls_without_an_index_of_their_own_are_told_apart_by_id(index):
    pieces = [
        {"id": "c1", "function": {"name": "add", "arguments": {"a": 2}}},
        {"id": "c2", "function": {"name": "now", "arguments": "{"}},
        {"function": {"arguments": "}"}},
    ]
    assert reply("chat", sse(*(delta(tool_calls=[{**piece, **index}]) for piece in pieces))).tool_calls == CALLS


def test_a_legacy_function_call_is_a_tool_call():
    body = sse(delta(function_call={"name": "now"}), delta("function_call", function_call={"arguments": "{}"}))
    assert reply("chat", body).tool_calls == (ToolCall("now", "{}"),)


def test_a_model_that_declines_is_filtered_not_empty():
    read = reply("chat", {"choices": [{"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}]})
    assert (read.text, read.finish) == ("No.", "filtered")


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("chat", {"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}),
        ("responses", {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}),
        ("messages", {"stop_reason": "max_tokens"}),
        ("ollama_chat", {"done_reason": "length"}),
    ],
)
def test_a_reply_cut_by_the_token_limit_says_so(name, change):
    assert reply(name, {**WHOLE[name], **change}).finish == "length"


def test_usage_on_every_chunk_is_not_summed():
    events = [{**delta(content="a"), "usage": {"prompt_tokens": 11, "completion_tokens": n}} for n in (1, 2, 3)]
    assert reply("chat", sse(*events)).usage == Usage(11, 3)


def test_reasoning_tokens_counted_only_in_the_total_are_output():
    assert reply("chat", {**WHOLE["chat"], "usage": {**COUNTS, "total_tokens": 118}}).usage == Usage(11, 107)


@pytest.mark.parametrize("bad", [-1, 10**12, 1e300, "7", True, [7]])
def test_an_unbelievable_count_gives_no_usage(bad):
    changes = {
        "chat": {"usage": {**COUNTS, "completion_tokens": bad}},
        "responses": {"usage": {"input_tokens": bad, "output_tokens": 1}},
        "messages": {"usage": {"input_tokens": 1, "cache_read_input_tokens": bad, "output_tokens": 1}},
        "ollama_chat": {"prompt_eval_count": bad},
    }
    assert [reply(name, {**WHOLE[name], **change}).usage for name, change in changes.items()] == [None] * 4


def test_log_probabilities_are_read_in_each_form():
    entries = [{"token": "a", "logprob": -0.5, "top_logprobs": [{"token": "b", "logprob": None}]}]
    columns = {"tokens": ["a"], "token_logprobs": [-0.5], "top_logprobs": [{"b": -1e30}]}
    part = {"type": "output_text", "text": "a", "logprobs": entries}
    for name, body in [
        ("chat", {"choices": [{"message": {"content": "a"}, "logprobs": {"content": entries}}]}),
        ("completions", {"choices": [{"text": "a", "logprobs": columns}]}),
        ("completions", {"choices": [{"text": "a", "logprobs": {"content": entries}}]}),
        ("responses", {"output": [{"type": "message", "content": [part]}]}),
        ("ollama_generate", {"response": "a", "logprobs": entries}),
    ]:
        assert reply(name, body).tokens == (Token("a", -0.5, (("b", -9999.0),)),)


def test_deltas_stand_when_the_last_responses_event_has_no_output():
    last = {"type": "response.completed", "response": {**WHOLE["responses"], "output": []}}
    assert reply("responses", sse(*EVENTS["responses"][:-1], last)) == expected("responses")


def test_a_hosted_tool_is_not_a_call_to_check():
    search = block(0, {"type": "server_tool_use", "name": "web_search"}, {"partial_json": "{}"})
    assert reply("messages", sse(*search)).tool_calls == ()
    action = reply("responses", {"status": "completed", "output": [{"type": "computer_call"}]})
    assert (action.tool_calls, action.finish) == ((), "tool_calls")


@pytest.mark.parametrize(("cap", "finish"), [(7, "length"), (8, "tool_calls"), (None, "tool_calls")])
def test_a_completed_response_that_used_its_whole_allowance_was_cut(cap, finish):
    assert parse_reply(DIALECTS["responses"], [stream("responses")[0]], max_tokens=cap)[0].finish == finish


def test_a_plain_client_makes_one_call_of_two_that_share_an_index():
    body = sse(*(delta(tool_calls=[{**call, "index": 0}]) for call in CHAT_CALLS))
    assert parse_reply(CHAT, [body], joins_by_index=True)[0].tool_calls == (ToolCall("add", '{"a":2}{}', "c1"),)
    assert parse_reply(CHAT, [stream("chat")[0]], joins_by_index=True)[0] == expected("chat")


@pytest.mark.parametrize("name", ["chat", "completions", "responses"])
@pytest.mark.parametrize(("details", "cached"), [({"cached_tokens": 6}, 6), ({"cached_tokens": 0}, 0), ("6", None)])
def test_cached_tokens_are_read_whole_and_streamed(name, details, cached):
    field = "input_tokens_details" if name == "responses" else "prompt_tokens_details"
    usage = {**WHOLE[name]["usage"], field: details}
    whole = {**WHOLE[name], "usage": usage}
    last = {"type": "response.completed", "response": whole} if name == "responses" else {"usage": usage}
    assert reply(name, whole).cached == reply(name, sse(*EVENTS[name][:-1], last)).cached == cached


@every_dialect
def test_cached_tokens_are_unknown_unless_the_server_counts_them(name):
    cached = 6 if name == "messages" else None
    assert reply(name, WHOLE[name]).cached == parse_reply(DIALECTS[name], [stream(name)[0]])[0].cached == cached
