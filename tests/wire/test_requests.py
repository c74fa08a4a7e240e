from dataclasses import replace

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.core.chat import Message, Prompt, Tool
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request, parse_request, probe_headers, thinking_allowance
from sentinel.wire.transcript import STOPS, read_transcript
from tests.wire.bodies import CALLS, HI, request

every_dialect = pytest.mark.parametrize("name", DIALECTS)
CHAT, COMPLETIONS, RESPONSES, MESSAGES = (DIALECTS[name] for name in ("chat", "completions", "responses", "messages"))
SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}}}
ASK = Prompt((Message("user", "Hi"),), "m", max_tokens=50, temperature=0.0)
THINKING = {"thinking": {"type": "enabled", "budget_tokens": 4000}}
words = st.text(min_size=1, max_size=12)


@st.composite
def prompts(draw, name):
    messages = [Message("system", draw(words))] * draw(st.integers(0, 1)) + [Message("user", draw(words))]
    tools = ()
    if DIALECTS[name].has_tools and draw(st.booleans()):
        tools = (Tool("add", draw(words), SCHEMA),)
        messages.append(Message("assistant", draw(st.text(max_size=3)), CALLS))
        messages += [Message("tool", draw(words), (), call.id) for call in CALLS]
        messages += [Message("assistant", draw(words)), Message("user", draw(words))]
    schema = draw(st.sampled_from([None, SCHEMA]))
    return Prompt(
        tuple(messages),
        draw(words),
        tools,
        wants_json=schema is not None or (name != "messages" and draw(st.booleans())),
        json_schema=schema,
        max_tokens=draw(st.integers(1, 9999)),
        temperature=draw(st.none() | st.floats(0, 1)),
        logprobs=0 if name == "messages" else draw(st.integers(0, 5)),
        stream=draw(st.booleans()),
        stop=tuple(draw(st.lists(words, max_size=2 * DIALECTS[name].has_stop))),
        tool_choice="required" if tools and DIALECTS[name].has_tool_choice and draw(st.booleans()) else "auto",
        sampler=draw(st.sampled_from([{}, {"top_p": 0.9}])),
    )


@every_dialect
@given(data=st.data())
def test_a_built_request_parses_back_to_its_prompt(name, data):
    prompt = data.draw(prompts(name))
    parsed = parse_request(DIALECTS[name], orjson.dumps(build_request(DIALECTS[name], prompt)))
    if name == "completions":
        own = tuple(stop for stop in parsed.stop if stop not in STOPS)
        parsed = replace(parsed, messages=read_transcript(parsed.last_user_text), replayable=True, stop=own)
    is_steered = name != "completions" and (prompt.stop or prompt.tool_choice != "auto")
    assert parsed == replace(prompt, replayable=not is_steered)


@pytest.mark.parametrize(
    ("name", "fields", "steering"),
    [
        ("chat", {"stop": "END"}, (("END",), "auto", "")),
        ("chat", {"stop": ["", 7, "a" * 201, "b"], "tool_choice": ["required"]}, (("b",), "auto", "")),
        ("chat", {"stop": ["END"], "include_stop_str_in_output": True}, ((), "auto", "")),
        ("chat", {"tool_choice": {"type": "function", "function": {"name": "f"}}}, ((), "required", "f")),
        ("chat", {"tool_choice": {"type": "allowed_tools"}}, ((), "auto", "")),
        ("chat", {"tool_choice": "none"}, ((), "none", "")),
        ("responses", {"tool_choice": {"type": "function", "name": "f"}}, ((), "required", "f")),
        (
            "messages",
            {"stop_sequences": ["x"], "tool_choice": {"type": "tool", "name": "f"}},
            (("x",), "required", "f"),
        ),
        ("ollama_chat", {"options": {"stop": ["x"]}, "tool_choice": "required"}, (("x",), "auto", "")),
    ],
)
def test_stop_sequences_and_the_choice_of_a_tool_are_read_as_each_api_writes_them(name, fields, steering):
    prompt = request(name, **fields)
    assert (prompt.stop, prompt.tool_choice, prompt.forced_tool) == steering


def test_a_completions_probe_ends_in_a_cue_and_stops_at_the_next_turn():
    body = build_request(COMPLETIONS, ASK)
    assert body["prompt"] == "User: Hi\n\nAssistant:"
    assert "\nUser:" in body["stop"]
    assert len(body["stop"]) <= 4


def test_a_live_completions_prompt_replays_unchanged():
    live = {"model": "m", "prompt": "Q: 2+2\nA: ", "max_tokens": 3}
    assert build_request(COMPLETIONS, request("completions", **live)) == live


@every_dialect
def test_defaults_and_bookkeeping_leave_a_request_replayable(name):
    prompt = request(name, user="u", stop=None, logit_bias={}, tool_choice="auto", presence_penalty=0.0, store=False)
    assert (prompt.replayable, prompt.last_user_text, prompt.model) == (True, "Hi", "m")
    assert prompt.stream == name.startswith("ollama")


def showing(part):
    return [{"role": "user", "content": [{"type": "text", "text": "Hi"}, part]}]


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("chat", {"tool_choice": "required"}),
        ("chat", {"stop": ["\n"]}),
        ("chat", {"logit_bias": {"1": 5}}),
        ("chat", {"grammar": "root ::= x"}),
        ("chat", {"frequency_penalty": 0.5}),
        ("chat", {"web_search_options": {}}),
        ("chat", {"store": True}),
        ("chat", {"a_field_from_the_future": 1}),
        ("chat", {"tools": [{"type": "custom", "custom": {"name": "x"}}]}),
        ("chat", {"functions": [{"name": "x"}]}),
        ("chat", {"response_format": {"type": "structural_tag"}}),
        ("chat", {"chat_template_kwargs": {"enable_thinking": True, "persona": "x"}}),
        ("chat", {"messages": showing({"type": "image_url", "image_url": {"url": "data:"}})}),
        ("chat", {"messages": [{**HI[0], "name": "ann"}]}),
        ("completions", {"prompt": ["Hi", "Ho"]}),
        ("completions", {"echo": True}),
        ("completions", {"suffix": "x"}),
        ("responses", {"previous_response_id": "r0"}),
        ("responses", {"conversation": "c0"}),
        ("responses", {"background": True}),
        ("responses", {"tools": [{"type": "web_search"}]}),
        ("responses", {"input": [{"type": "item_reference", "id": "i"}, *HI]}),
        ("responses", {"text": {"verbosity": "low"}}),
        ("messages", {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
        ("messages", {"mcp_servers": [{"name": "x"}]}),
        ("messages", {"container": {}}),
        ("messages", {"stop_sequences": ["x"]}),
        ("messages", {"messages": showing({"type": "image", "source": {}})}),
        ("ollama_chat", {"messages": [{**HI[0], "images": ["AAAA"]}]}),
        ("ollama_chat", {"options": {"num_ctx": 4096, "stop": ["x"]}}),
        ("ollama_generate", {"raw": True}),
        ("ollama_generate", {"context": [1, 2]}),
    ],
)
def test_a_request_with_a_side_effect_or_a_lost_part_is_read_but_not_replayable(name, fields):
    prompt = request(name, **fields)
    assert (prompt.replayable, prompt.last_user_text) == (False, "Hi")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("chat", {"reasoning_effort": "high", "chat_template_kwargs": {"enable_thinking": False}}),
        ("chat", {"reasoning": {"max_tokens": 5, "exclude": True}}),
        ("responses", {"reasoning": {"effort": "low", "summary": "auto"}}),
        ("messages", {"thinking": {"type": "adaptive"}, "output_config": {"effort": "max"}}),
        ("ollama_chat", {"think": "high", "keep_alive": "1h30m", "options": {"num_ctx": 32768}}),
        ("ollama_generate", {"think": False, "keep_alive": -1}),
    ],
)
def test_reasoning_settings_are_carried_and_written_back(name, settings):
    prompt = request(name, **settings)
    assert (prompt.reasoning, prompt.replayable) == (settings, True)
    assert settings.items() <= build_request(DIALECTS[name], prompt).items()


@every_dialect
def test_free_text_never_reaches_the_reasoning_settings(name):
    inner = dict.fromkeys(("effort", "type", "summary", "enable_thinking", "num_ctx", "secret"), "secret")
    fields = dict.fromkeys(("reasoning", "thinking", "chat_template_kwargs", "output_config", "options"), inner)
    assert request(name, **fields, reasoning_effort="secret", think="secret", keep_alive="secret").reasoning == {}


def test_effort_overrides_only_an_effort_that_is_there_and_leaves_the_prompt_alone():
    prompt = replace(ASK, reasoning={"reasoning": {"effort": "medium"}}, effort="high")
    assert build_request(RESPONSES, prompt)["reasoning"] == {"effort": "high"}
    assert prompt.reasoning == {"reasoning": {"effort": "medium"}}
    assert build_request(CHAT, replace(ASK, effort="high")) == build_request(CHAT, ASK)


def test_thinking_with_its_allowance_is_sent_whole_and_without_a_temperature():
    cap = 50 + thinking_allowance(MESSAGES, THINKING)
    body = build_request(MESSAGES, replace(ASK, reasoning=THINKING, max_tokens=cap))
    assert (body["max_tokens"], body["thinking"], "temperature" in body) == (4050, THINKING["thinking"], False)
    assert thinking_allowance(RESPONSES, THINKING) == thinking_allowance(MESSAGES, {}) == 0


@pytest.mark.parametrize("name", ["chat", "responses"])
@pytest.mark.parametrize(
    ("settings", "allowance"),
    [
        ({"reasoning_budget_tokens": 300}, 300),
        ({"reasoning_budget_tokens": 0}, 0),
        ({"reasoning_budget_tokens": -1}, 0),
        ({"thinking_budget_tokens": 200}, 200),
        ({"reasoning_budget_tokens": -1, "thinking_budget_tokens": 200}, 0),
    ],
)
def test_llama_cpps_reasoning_budget_is_carried_and_allowed_for(name, settings, allowance):
    prompt = request(name, **settings)
    assert settings.items() <= build_request(DIALECTS[name], prompt).items()
    assert thinking_allowance(DIALECTS[name], prompt.reasoning) == allowance


@pytest.mark.parametrize(("cap", "budget"), [(4000, 2000), (1025, 1024), (1024, None)])
def test_the_thinking_budget_gives_way_to_the_cap(cap, budget):
    body = build_request(MESSAGES, replace(ASK, reasoning=THINKING, max_tokens=cap))
    assert (body["max_tokens"], body.get("thinking", {}).get("budget_tokens")) == (cap, budget)


def test_a_probe_keeps_ollamas_window_beside_its_own_cap():
    body = build_request(DIALECTS["ollama_chat"], replace(ASK, reasoning={"options": {"num_ctx": 9000}}))
    assert body["options"] == {"num_ctx": 9000, "num_predict": 50, "temperature": 0.0}


def test_refused_fields_are_renamed_or_left_out():
    body = build_request(CHAT, replace(ASK, logprobs=3), frozenset({"max_tokens", "temperature", "logprobs"}))
    assert body == {"model": "m", "messages": HI, "max_completion_tokens": 50}


def test_no_refusal_removes_the_cap_or_the_salt_or_lets_a_probe_be_stored():
    prompt = replace(ASK, handling={"cache_salt": "s"})
    body = build_request(RESPONSES, prompt, frozenset(build_request(RESPONSES, prompt)))
    assert (body["max_output_tokens"], body["cache_salt"], body["store"]) == (50, "s", False)


@pytest.mark.parametrize(
    ("dialect", "key", "seen", "sent"),
    [
        (CHAT, None, "api-key", {}),
        (CHAT, "k", "", {"Authorization": "Bearer k"}),
        (CHAT, "k", "api-key", {"api-key": "k"}),
        (CHAT, "k", "host", {"Authorization": "Bearer k"}),
        (MESSAGES, "k", "", {"x-api-key": "k", "Authorization": "Bearer k", "anthropic-version": "2023-06-01"}),
        (MESSAGES, "k", "x-api-key", {"x-api-key": "k", "anthropic-version": "2023-06-01"}),
        (MESSAGES, "k", "authorization", {"Authorization": "Bearer k", "anthropic-version": "2023-06-01"}),
    ],
)
def test_the_key_goes_where_callers_put_theirs(dialect, key, seen, sent):
    assert probe_headers(dialect, key, seen) == {"Content-Type": "application/json", **sent}
