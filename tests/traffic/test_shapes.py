"""The shapes of live requests."""

import json
from random import Random

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from sentinel.core.chat import Message, Prompt, Tool, ToolCall
from sentinel.core.live import Exchange
from sentinel.core.shape import Shape, shape_named
from sentinel.traffic.shapes import MAX_SHAPES, ShapeTally, kinds
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request
from tests.live_traffic import MEETING, odd_requests
from tests.traffic.exchanges import inspector

REPLIES = {
    "chat": lambda text: {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]},
    "completions": lambda text: {"choices": [{"text": text, "finish_reason": "stop"}]},
    "messages": lambda text: {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"},
    "responses": lambda text: {"status": "completed", "output": [{"type": "message", "content": [{"text": text}]}]},
    "ollama_chat": lambda text: {"message": {"content": text}, "done": True},
    "ollama_generate": lambda text: {"response": text, "done": True},
}
SETTINGS = "reasoning_effort", "reasoning", "thinking", "think", "chat_template_kwargs", "options", "keep_alive", "user"


def shape_with(dialect, text, setting):
    """Of a request that has the text in every place that can hold any."""
    call, schema = ToolCall(text, json.dumps({text: text}), text), {"type": "object", "properties": {text: {}}}
    turns = (
        Message("system", text),
        Message("user", text),
        Message("assistant", text, (call,)),
        Message("tool", text, (), text),
    )
    fields = {
        "stop": (text,),
        "images": (f"data:image/png;base64,{text}",),
        "tool_choice": "required",
        "forced_tool": text,
    }
    prompt = Prompt(turns, "m", (Tool(text, text, schema),), True, schema, 99, **fields)
    nested = {text: True, "effort": text, "type": text, "reasoning_effort": text, "enable_thinking": text}
    body = build_request(DIALECTS[dialect], prompt) | {
        text: text,
        setting: text if setting in SETTINGS[::3] else nested,
    }
    sent, reply = (json.dumps(it).encode() for it in (body, REPLIES[dialect](text)))
    return inspector().inspect(Exchange("POST", DIALECTS[dialect].route, 200, "complete", 0, 1, sent, [reply])).shape


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(
    st.sampled_from(sorted(DIALECTS)),
    st.text("bcdfghjklmnpqrstvwxz_.-", min_size=6, max_size=60),
    st.sampled_from(SETTINGS),
)
def test_no_text_of_a_request_reaches_its_shape(dialect, text, setting):
    shape = shape_with(dialect, f"Q{text}", setting)
    assert shape == shape_with(dialect, "Q" * (1 + len(text)), setting)
    assert (shape.api, "Q" in repr(shape), shape_named(shape.name)) == (dialect, False, shape)


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        ("long_prompt", "in12000-sampled"),
        ("many_messages", "turns31-sampled"),
        ("call_index", "tools1-calls2-stream-sampled"),
        ("split_characters", "sampled-emoji"),
        ("image", "images1-sampled-parts"),
        ("very_long_output", "out3000-sampled"),
        ("effort", "sampled-reasoning_effort.high"),
    ],
)
def test_a_live_request_keeps_its_features_and_its_sizes_rounded_up(fault, name):
    assert inspector().inspect(MEETING[fault]).shape.without("api.chat").name == name


def test_a_callers_own_route_is_never_a_shapes():
    assert inspector().inspect(MEETING["effort"]._replace(target="/tenant/v1/chat/completions")).shape.api == ""


def test_every_odd_request_has_a_shape_that_its_name_gives_back():
    shapes = {inspector().inspect(exchange).shape for exchange in odd_requests(Random(0), 200)}
    assert len(shapes) > 150
    assert all(shape_named(shape.name) == shape for shape in shapes)


def test_the_commonest_and_the_largest_are_kept_among_any_number_of_others():
    tally, common, largest = ShapeTally(), Shape().having("stream"), Shape(context=64_000)
    for at in range(1500):
        tally.add(largest if at == 700 else Shape().having(f"thinking.budget.{at}") if at % 3 else common, 1000.0)
    assert (len(tally.counts), tally.largest) == (MAX_SHAPES, [largest])
    assert tally.counts[common] / tally.requests == pytest.approx(1 / 3, abs=0.02)
    tally.fade(3 * 3600)
    assert (tally.counts, tally.largest) == ({}, [])


def test_shapes_that_differ_only_in_size_are_one_kind_as_large_as_nine_in_ten():
    shares = {Shape(context=1000): 0.4, Shape(context=8000): 0.17, Shape(context=64_000): 0.03, Shape(images=1): 0.4}
    assert kinds(shares) == {Shape(context=8000): pytest.approx(0.6), Shape(images=1): 0.4}
