import gzip
import json
import logging
from random import Random

import pytest

from sentinel.core.live import Exchange
from sentinel.core.settings import Sampling
from sentinel.traffic.inspector import Inspector
from sentinel.traffic.lending import WithheldLog
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request, parse_handling
from tests.traffic.exchanges import inspector
from tests.wire.bodies import ASKS, CHAT_CALLS, HI, WHOLE

every_dialect = pytest.mark.parametrize("name", DIALECTS)
HANDLING = {
    "provider": {"data_collection": "deny", "only": ["secret"]},
    "no-log": True,
    "store": False,
    "cache_salt": "secret",
    "inference_geo": "us",
    "user": "secret",
    "metadata": {"tags": ["secret"]},
}


def exchange(name, query="", **fields):
    body, reply = json.dumps(ASKS[name] | fields).encode(), json.dumps(WHOLE[name]).encode()
    return Exchange("POST", DIALECTS[name].route + query, 200, "complete", 100.0, 2.0, body, [reply])


def sample(name, query="", **fields):
    return inspector().inspect(exchange(name, query, **fields)).sample


@every_dialect
def test_routing_and_privacy_fields_go_with_the_text_whatever_was_refused(name):
    prompt = sample(name, **HANDLING).prompt
    assert (prompt.handling, prompt.replayable) == (HANDLING, True)
    assert HANDLING.items() <= build_request(DIALECTS[name], prompt, frozenset(HANDLING)).items()


@every_dialect
def test_their_values_reach_neither_the_target_nor_a_printed_record(name):
    seen = inspector().inspect(exchange(name, **HANDLING))
    assert seen.target == sample(name).target
    assert "secret" not in repr(seen)


def test_a_compressed_request_keeps_them_too():
    plain = exchange("chat", **HANDLING)
    packed = plain._replace(request=gzip.compress(plain.request), request_encoding="gzip")
    assert inspector().inspect(packed).sample.prompt.handling == HANDLING


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@every_dialect
@pytest.mark.parametrize(
    "fields",
    [
        {"data_region": "eu"},
        {"logging": False},
        {"regions": []},
        {"extra_body": {"no-log": True}},
        {"stream_options": {"no-log": True}},
        {"store": True, "metadata": {"a": "b"}},
        {"metadata": nested(200)},
        {"metadata": {"a": "b" * 1_000_000}},
    ],
)
def test_a_field_that_is_unknown_or_cannot_be_carried_leaves_only_the_shape(name, fields):
    drawn = sample(name, **fields)
    assert (drawn.prompt, drawn.reply, drawn.sizes.tokens) == (None, None, 11)


def saying(*parts):
    return [{"role": "user", "content": list(parts)}]


MARKED = {"type": "text", "text": "Hi", "pii": True}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        *((name, {"messages": [{**HI[0], "pii": True}]}) for name in ("chat", "messages", "ollama_chat")),
        *((name, {"messages": saying(MARKED)}) for name in ("chat", "messages")),
        ("chat", {"messages": [{**HI[0], "no-log": True}]}),
        ("chat", {"messages": [{"role": "assistant", "tool_calls": [{**CHAT_CALLS[0], "pii": True}]}, *HI]}),
        ("chat", {"tools": [{"type": "function", "function": {"name": "f", "pii": True}}]}),
        ("messages", {"system": [MARKED]}),
        ("messages", {"messages": saying({"type": "tool_result", "tool_use_id": "1", "content": [MARKED]})}),
        ("responses", {"input": [{**HI[0], "pii": True}]}),
        ("responses", {"input": saying(MARKED)}),
        ("responses", {"input": [{"type": "function_call_output", "call_id": "1", "output": [MARKED]}]}),
        ("ollama_generate", {"options": {"pii": True}}),
    ],
)
def test_an_unknown_field_further_in_leaves_only_the_shape(name, fields):
    assert sample(name, **fields).prompt is None


@pytest.mark.parametrize(
    ("query", "lends"),
    [
        ("?", True),
        ("?api-version=2024-10-21", True),
        ("?key=k&api-version=1&API-KEY=k", True),
        ("?region=eu", False),
        ("?no-log", False),
        ("?api-version=1&routing_key=eu", False),
        ("?api-version=1&api-version=2", False),
    ],
)
def test_a_query_that_a_probe_would_not_repeat_leaves_only_the_shape(query, lends):
    assert bool(sample("chat", query).prompt) == lends


def logged(caplog, *exchanges, content="text"):
    caplog.set_level(logging.INFO)
    logging_inspector = Inspector(Sampling(rate=1, content=content), Random(1), on_withheld=WithheldLog())
    for each in exchanges:
        logging_inspector.inspect(each)
    return caplog.messages


@pytest.mark.parametrize(
    ("withheld", "reason"),
    [
        (exchange("chat")._replace(unknown_header="x-region"), "its header x-region"),
        (exchange("chat", "?secret=secret"), "a query parameter"),
        (exchange("chat", secret="secret"), "a field that is unknown"),
        (exchange("chat", user="secret" * 200_000), "1,000,000 characters"),
    ],
)
def test_the_log_says_once_why_text_was_not_lent_and_quotes_only_a_headers_name(withheld, reason, caplog):
    (line,) = logged(caplog, exchange("chat"), withheld, withheld)
    assert (reason in line, "secret" in line) == (True, False)


def test_nothing_is_logged_where_no_text_would_be_lent_anyway(caplog):
    assert logged(caplog, exchange("chat")._replace(unknown_header="x-region"), content="shape") == []


def test_a_caller_who_invents_headers_cannot_fill_the_log(caplog):
    assert len(logged(caplog, *(exchange("chat")._replace(unknown_header=f"x-{n}") for n in range(200)))) == 50


OWN = {"type": "object", "properties": {"pii": {"type": "string"}}}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("chat", {"stop": ["\n"], "frequency_penalty": 1, "top_p": 0.9, "logit_bias": {"1": 5}, "unset": None}),
        ("chat", {"stream_options": {"include_usage": True}, "service_tier": "priority", "store": True}),
        ("chat", {"tools": [{"type": "function", "function": {"name": "f", "parameters": OWN}}], "tool_choice": "any"}),
        ("chat", {"response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": OWN}}}),
        ("chat", {"messages": [{"role": "assistant", "tool_calls": CHAT_CALLS}, {**HI[0], "name": "ann"}]}),
        ("chat", {"messages": saying({"type": "image_url", "image_url": {"url": "data:"}})}),
        ("completions", {"suffix": "x", "echo": True, "best_of": 2}),
        ("responses", {"input": [*WHOLE["responses"]["output"], *HI], "text": {"verbosity": "low"}}),
        ("messages", {"messages": [{"role": "assistant", "content": WHOLE["messages"]["content"]}, *HI]}),
        ("messages", {"system": [{"type": "text", "text": "s", "cache_control": {"type": "ephemeral"}}], "top_k": 5}),
        ("ollama_chat", {"messages": [WHOLE["ollama_chat"]["message"], *HI], "keep_alive": "5m", "format": OWN}),
        ("ollama_generate", {"options": {"num_ctx": 4096, "stop": ["x"], "repeat_penalty": 1.1}, "raw": True}),
    ],
)
def test_an_ordinary_request_lends_its_text_with_nothing_to_carry(name, fields):
    assert sample(name, **fields).prompt.handling == {}


@every_dialect
def test_every_reasoning_setting_is_a_known_field(name):
    def filled(checks):
        return {field: 1 if callable(check) else filled(check) for field, check in checks.items()}

    assert parse_handling(json.dumps(filled(DIALECTS[name].reasoning)).encode()) == {}


def test_a_sample_keeps_no_image_whatever_its_size():
    shown = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 2_000_000}}
    prompt = sample("chat", messages=[{"role": "user", "content": [{"type": "text", "text": "Hi"}, shown]}]).prompt
    assert (prompt.images, prompt.replayable) == ((), False)
    assert build_request(DIALECTS["chat"], prompt)["messages"] == HI


def test_a_replay_does_not_spread_a_form_to_every_tool_and_message():
    tools = [{"type": "function", "function": {"name": name, "strict": name == "a"}} for name in "ab"]
    system = {"role": "system", "content": "Be brief"}
    messages = [system, {"role": "user", "content": [{"type": "text", "text": "Hi"}]}]
    prompt = sample("chat", messages=messages, tools=tools).prompt
    body = build_request(DIALECTS["chat"], prompt)
    assert (prompt.replayable, body["messages"]) == (True, [system, *HI])
    assert "strict" not in body["tools"][1]["function"]
