import json

import pytest

from sentinel.wire.catalogue import DIALECTS
from tests.traffic.exchanges import chat, inspector, value, with_reasoning
from tests.wire.bodies import ASKS, EVENTS, SSE, delta, lines, sse, stream

TOOLS = [{"type": "function", "function": {"name": name, "parameters": {}}} for name in "fg"]
NAMED = {"type": "function", "function": {"name": "f"}}


def streamed(body, name="chat", kind=SSE, **fields):
    request = json.dumps({**ASKS[name], "stream": True, **fields}).encode()
    return chat()._replace(target=DIALECTS[name].route, request=request, reply=[body], reply_type=kind)


@pytest.mark.parametrize("name", DIALECTS)
def test_half_a_stream_is_unfinished_in_every_api_and_a_whole_one_is_not(name):
    whole, kind = stream(name)
    half = (lines if DIALECTS[name].streams_lines else sse)(*EVENTS[name][: len(EVENTS[name]) // 2])
    assert [value("reply_unfinished", streamed(body, name, kind)) for body in (whole, half)] == [0, 1]


@pytest.mark.parametrize(
    ("exchange", "expected"),
    [
        (streamed(sse(delta(content="The bus"), done=True)), 1),
        (streamed(sse(delta(content="Noon."), delta("stop"))), 0),
        (streamed(sse(delta(content="Noon."), delta("recitation"), done=True)), 0),
        (streamed(sse({"type": "response.completed", "response": {"id": "r", "status": "new"}}), "responses"), 0),
        (chat(finish=None, stream=True), 0),
        (chat(finish=None), None),
        (streamed(sse(delta(content="The bus")))._replace(ending="client_left"), None),
        (streamed(sse(delta(content="The bus"), {"error": {"message": "Out of memory"}})), None),
        (streamed(sse({"token": "Noon."})), None),
    ],
)
def test_only_a_stream_that_the_endpoint_closed_with_no_reason_is_unfinished(exchange, expected):
    assert value("reply_unfinished", exchange) == expected


def test_a_cut_stream_is_accused_of_nothing_else():
    call = {"index": 0, "function": {"name": "f", "arguments": '{"a'}}
    exchange = streamed(sse(delta(content="So 12 * 12 = 14", tool_calls=[call])), tools=TOOLS, tool_choice="required")
    faults = [it.signal for it in inspector().inspect(exchange).observations if it.example]
    assert faults == ["reply_unfinished"]


@pytest.mark.parametrize(
    ("exchange", "expected"),
    [
        (chat(answer="Noon.\n\nIt is late.", stop=["END", "\n\n"]), 1),
        (chat(answer="<think>Hm.</think>\n\nNoon. END And so on", stop="END"), 1),
        (chat(answer="Noon.\nIt is late.", stop=["\n\n"]), 0),
        (chat(answer="Noon. END.", stop="END"), 0),
        (chat(answer="<think>One.\n\nTwo.</think>\n\nNoon.", stop=["\n\n"]), 0),
        (chat(answer="<thinking>One.\n\nTwo.</thinking>Noon.", stop=["\n\n"]), 0),
        (with_reasoning(chat(answer="\n\nNoon.", stop=["\n\n"]), "One.\n\nTwo."), 0),
        (chat(answer="<think>One.\n\nTwo", stop=["\n\n"], finish="length"), None),
        (chat(answer="Noon.\n\nIt is late.", stop=["\n\n"], min_tokens=20), None),
        (chat(answer="Noon.\n\nIt is late."), None),
    ],
)
def test_a_stop_is_ignored_only_if_the_answer_goes_on_past_it(exchange, expected):
    assert value("reply_stop_ignored", exchange) == expected


@pytest.mark.parametrize(
    ("choice", "fields", "expected"),
    [
        ("required", {}, 1),
        (NAMED, {}, 1),
        (NAMED, {"calls": [("g", "{}")]}, 1),
        ("none", {"calls": [("f", "{}")]}, 1),
        ("required", {"calls": [("g", "{}")]}, 0),
        (NAMED, {"calls": [("f", "{}")]}, 0),
        ("none", {}, 0),
        ("auto", {}, None),
        ("required", {"finish": "length"}, None),
        ("required", {"finish": "content_filter"}, None),
        ("required", {"stop": ["{"]}, None),
        ("required", {"tools": [*TOOLS, {"type": "web_search"}]}, None),
        ({"type": "tool", "name": "web_search"}, {}, None),
    ],
)
def test_a_tool_choice_is_ignored_only_if_the_model_was_free_to_meet_it(choice, fields, expected):
    assert value("reply_tool_choice_ignored", chat(**{"tools": TOOLS, "tool_choice": choice, **fields})) == expected
