import gc
import gzip
import json
from random import Random

import pytest

from sentinel.core.live import Sizes
from sentinel.core.settings import Sampling
from sentinel.traffic.checks.catalogue import CHECKS
from sentinel.traffic.inspector import Inspector
from sentinel.traffic.labels import MAX_MODELS
from tests.traffic.exchanges import chat, inspector, observed, value


def stream(*events):
    chunks = [b": keep-alive\n\n", *(b"data: %s\n\n" % json.dumps(event).encode() for event in events)]
    return chat()._replace(reply=chunks, reply_type="text/event-stream", arrivals=[0.1, 0.4, 0.9])


WORD = {"choices": [{"delta": {"content": "Hi"}}]}
END = {"choices": [{"delta": {}, "finish_reason": "stop"}]}


def test_a_sample_carries_the_target_the_shape_and_the_text():
    seen = inspector().inspect(chat("What is 4821 * 37?", usage=(19, 3))._replace(key_header="api-key", trace="t"))
    assert (seen.route, seen.model, seen.dialect, seen.error) == ("/v1/chat/completions", "m", "chat", "")
    assert (seen.usage, seen.finish, seen.reply_id, seen.reply_model) == ((19, 3), "stop", "chatcmpl-1", "served")
    sample = seen.sample
    assert (sample.target, sample.sizes, sample.time, sample.trace) == (seen.target, Sizes(19, 4, 1), 102.0, "t")
    assert (sample.prompt.last_user_text, sample.reply.text) == ("What is 4821 * 37?", "Hi there.")
    assert seen.target.key_header == "api-key"


def test_only_the_last_user_message_is_what_is_asked():
    history = [("user", "4821 * 37"), ("assistant", "178377"), ("user", "And 12 * 3?")]
    assert value("prompt_digits", chat(messages=[{"role": r, "content": c} for r, c in history])) == 2


def test_a_count_carries_an_example_only_when_notable():
    assert observed("prompt_digits", chat("482 * 37")).example is None
    note = observed("prompt_digits", chat("4821 * 37")).example.note
    assert note == "Asked to multiply a 4-digit number (reply chatcmpl-1)"


def test_prompt_tokens_are_estimated_when_the_endpoint_gives_no_usage():
    assert value("prompt_tokens", chat("abc " * 5000)) == 5000


def test_requests_are_sampled_at_the_rate():
    tenth, exchange = inspector(rate=0.1), chat()
    assert 160 < sum(tenth.inspect(exchange).sample is not None for _ in range(2000)) < 240
    never = inspector(rate=0).inspect(exchange)
    assert (never.sample, never.sample_skipped, never.target.model) == (None, "", "m")


@pytest.mark.parametrize(
    ("content", "prompt"), [("shape", "4821 * 37"), ("text", "word " * 250_000 + "\n4821 * 37")], ids=["set", "huge"]
)
def test_only_the_shape_is_kept_when_set_so_or_when_the_text_is_huge(content, prompt):
    sample = inspector(content=content).inspect(chat(prompt)).sample
    assert (sample.prompt, sample.reply, sample.sizes.digits) == (None, None, 4)


def test_a_skipped_request_is_counted_but_neither_sampled_nor_a_target():
    seen = inspector().inspect(chat(usage=(5, 2))._replace(skip=True))
    assert (seen.model, seen.usage, seen.target, seen.sample, seen.sample_skipped) == ("m", (5, 2), None, None, "")


@pytest.mark.parametrize(
    ("exchange", "error"),
    [
        (chat()._replace(status=429), "status_4xx"),
        (chat()._replace(status=500), "status_5xx"),
        (chat()._replace(status=502, ending="upstream_unreachable", reply=None), "upstream_unreachable"),
        (stream(WORD)._replace(ending="upstream_broke"), "upstream_broke"),
        (stream(WORD)._replace(ending="client_left"), "client_left"),
        (stream(WORD, {"error": {"message": "boom"}}), "error_in_reply"),
    ],
)
def test_a_failure_is_labelled_and_never_sampled_or_judged(exchange, error):
    seen = inspector().inspect(exchange)
    assert (seen.error, seen.sample_skipped, seen.sample, seen.target) == (error, "failed", None, None)
    assert not seen.observations


def test_a_redirect_is_no_error_and_no_sample():
    seen = inspector().inspect(chat()._replace(status=307))
    assert (seen.error, seen.sample, seen.sample_skipped) == ("", None, "failed")


def test_the_first_token_is_not_a_comment():
    assert inspector().inspect(stream(WORD, END)).first_token == 0.4
    assert inspector().inspect(stream(WORD, END)._replace(arrivals=[0.1])).first_token is None


def test_gzipped_bodies_are_read():
    plain = chat("4821 * 37")
    packed = plain._replace(request=gzip.compress(plain.request), reply=[gzip.compress(plain.reply[0])])
    assert value("prompt_digits", packed._replace(request_encoding="gzip", reply_encoding="gzip")) == 4


@pytest.mark.parametrize(
    "body", [b'{"messages": "hi"}', b'{"model": [], "messages": []}', b"[" * 100_000, b"\xff\xfe"], ids=range(4)
)
def test_an_unreadable_request_is_counted_as_unobserved(body):
    seen = inspector().inspect(chat()._replace(request=body))
    assert seen.unobserved not in ("", "failure")
    assert (seen.sample_skipped, seen.error, seen.sample) == (seen.unobserved, "", None)


@pytest.mark.parametrize(
    ("change", "route", "reason"),
    [
        ({"request": None}, "/v1/chat/completions", "too_large"),
        ({"reply": None}, "/v1/chat/completions", "too_large"),
        ({"request": None, "shed": True}, "/v1/chat/completions", "shed"),
        ({"target": "/v1/embeddings?key=k"}, "/v1/embeddings", "unknown_route"),
        ({"target": "/v1/models", "method": "GET"}, "/v1/models", "unknown_route"),
        ({"method": "OPTIONS"}, "/v1/chat/completions", "unknown_route"),
        ({"target": "/private/12345"}, "other", "unknown_route"),
    ],
)
def test_a_drawn_request_that_cannot_be_a_sample_says_why(change, route, reason):
    seen = inspector().inspect(chat()._replace(**change))
    assert (seen.route, seen.unobserved, seen.sample_skipped) == (route, reason, reason)


def test_a_glance_reads_no_body():
    seen = inspector().glance(chat()._replace(request=b"not json"))
    assert (seen.route, seen.model, seen.unobserved, seen.sample) == ("/v1/chat/completions", "unknown", "shed", None)
    assert inspector().glance(chat()._replace(status=503)).error == "status_5xx"


def test_only_an_answered_request_introduces_a_model():
    one, refused = inspector(), chat(model="new")._replace(status=404)
    assert one.inspect(refused).model == "other"
    assert one.inspect(chat(model="new")).model == "new"
    assert one.inspect(refused).model == "new"


def test_models_past_the_cap_are_other_and_never_judged_or_probed():
    one = inspector()
    seen = [one.inspect(chat(model=f"model-{number}")) for number in range(5000)]
    assert len({each.model for each in seen}) == MAX_MODELS + 1
    assert (seen[-1].model, seen[-1].observations, seen[-1].target, seen[-1].sample) == ("other", (), None, None)


@pytest.mark.parametrize("name", ["x" * 201, "a\nb", "other"])
def test_a_name_unfit_for_a_label_is_other(name):
    seen = inspector().inspect(chat(model=name))
    assert (seen.model, seen.target) == ("other", None)


def test_an_azure_request_is_named_by_its_deployment_and_keeps_only_the_api_version():
    path = "/openai/deployments/prod-4o/chat/completions"
    target = inspector().inspect(chat(model=None)._replace(target=f"{path}?key=K&api-version=2024-10-21&x=1")).target
    assert (target.model, target.path) == ("prod-4o", f"{path}?api-version=2024-10-21")


def test_the_target_follows_each_request():
    one = inspector()
    targets = [one.inspect(each).target for each in (chat(), chat(reasoning_effort="low"), chat(model="n"))]
    assert [(t.model, t.reasoning) for t in targets] == [("m", {}), ("m", {"reasoning_effort": "low"}), ("n", {})]


def test_a_request_without_a_model_takes_the_replys_or_is_unknown():
    assert inspector().inspect(chat(model=None)).model == "served"
    nameless = inspector().inspect(stream(WORD, END)._replace(request=chat(model=None).request))
    assert (nameless.model, nameless.target, nameless.sample_skipped) == ("unknown", None, "no_model")


@pytest.mark.parametrize("broken", CHECKS)
def test_a_check_that_raises_is_reported_and_loses_nothing_else(broken):
    failures = []
    checks = {**CHECKS, broken: lambda turn: 1 / 0}
    faulty = Inspector(Sampling(rate=1), Random(1), lambda stage, error: failures.append(stage), checks=checks)
    seen = faulty.inspect(chat())
    assert failures == [broken]
    assert seen.sample is not None
    assert seen.observations == [each for each in inspector().inspect(chat()).observations if each.signal != broken]


@pytest.mark.parametrize(
    "fault",
    [
        {"answer": "SECRET 7734 * 2 = 15461"},
        {"answer": "SECRET " * 200},
        {
            "answer": '{"SECRET": 1}',
            "response_format": {"type": "json_schema", "json_schema": {"schema": {"additionalProperties": False}}},
        },
        {"answer": "SECRET", "response_format": {"type": "json_object"}},
        {"calls": [("SECRET", "{}")]},
    ],
)
def test_nothing_but_the_sample_holds_users_text(fault):
    seen = inspector().inspect(chat("SECRET 7734 * 2", reply_id="SECRET text", **fault))
    assert any(each.signal.startswith("reply_") and each.example for each in seen.observations)
    shown = repr(seen._replace(sample=None))
    assert "SECRET" not in shown
    assert "7734" not in shown


@pytest.fixture
def slow_collector(monkeypatch):
    """The collector runs at every chance, and the checks' clock moves only then."""
    runs, thresholds = [], gc.get_threshold()
    for module in ("schema", "checks.reply_arithmetic"):
        monkeypatch.setattr(f"sentinel.traffic.{module}.thread_time", lambda: len(runs))
    gc.callbacks.append(lambda phase, _: runs.append(phase))
    gc.set_threshold(1)
    yield
    gc.set_threshold(*thresholds)
    gc.callbacks.pop()


OBJECT = {"type": "json_schema", "json_schema": {"name": "s", "schema": {"required": ["city"]}}}
TOOL = {"type": "function", "function": {"name": "weather", "parameters": {"required": ["city"]}}}


@pytest.mark.parametrize(
    ("signal", "exchange"),
    [
        ("reply_arithmetic_errors", chat(answer="4821 × 37 equals 178,277")),
        ("reply_invalid_json", chat(answer="{}", response_format=OBJECT)),
        ("reply_invalid_tool_calls", chat(calls=[("weather", "{}")], tools=[TOOL])),
    ],
)
def test_a_garbage_collection_does_not_use_up_a_replys_time(signal, exchange, slow_collector):
    assert value(signal, exchange) == 1
    assert gc.isenabled()
