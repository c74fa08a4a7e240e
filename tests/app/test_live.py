import gzip
import logging
import time
from random import Random

import orjson
import pytest
from prometheus_client import CollectorRegistry, generate_latest

from sentinel.app.live import LiveTraffic
from sentinel.core.live import Exchange
from sentinel.core.settings import Sampling
from sentinel.telemetry.guard import Guard
from sentinel.telemetry.live import LiveMetrics
from sentinel.telemetry.tracing import Tracing
from sentinel.traffic.inspector import Inspector
from sentinel.traffic.labels import MAX_MODELS
from tests.proxy.rig import CHAT, END, STREAM_HEAD, Rig, chunk, message, ok, post, until
from tests.telemetry.receiver import receiving
from tests.telemetry.scrape import scrape

JSON = ["Content-Type: application/json"]
USAGE = {"prompt_tokens": 11, "completion_tokens": 3}


def ask(text="What is 4821 * 37?", model="m"):
    return orjson.dumps({"model": model, "messages": [{"role": "user", "content": text}]})


def answer(text="178377"):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return orjson.dumps({"choices": [choice], "usage": USAGE})


def delta(text, finish=None):
    return orjson.dumps({"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": finish}]})


def exchange(request, target=CHAT):
    return Exchange("POST", target, 200, "complete", 0.0, 0.1, request, [answer()], reply_type="application/json")


class Live:
    """The relay and the pipeline, with every request drawn as a sample."""

    def __init__(self):
        self.rig, self.registry, self.observed, self.offered = Rig(), CollectorRegistry(), [], []
        self.inspector, self.metrics = (
            Inspector(Sampling(rate=1, content="text"), Random(1)),
            LiveMetrics(self.registry),
        )

    async def start(self, **replaced):
        stages = {
            "inspector": self.inspector,
            "metrics": self.metrics,
            "tracing": Tracing("http://127.0.0.1:8"),
            "observe": self.observed.append,
            "offer": self.offered.append,
        } | replaced
        self.tracing = stages["tracing"]
        self.traffic = LiveTraffic(
            guard=Guard(self.registry), answered=lambda *_: None, clock=time.time, wall=time.time, **stages
        )
        await self.rig.start(on_exchange=self.traffic.take)
        return self

    async def send(self, request, reply):
        got = await self.rig.round_trip(request, reply)
        await until(lambda: not self.rig.proxy.inflight)
        return got

    def read(self, name, *labels):
        return scrape(self.registry, f"sentinel_{name}", *labels)

    @property
    def requests(self):
        return self.read("requests_total", "route", "model", "code")

    @property
    def unobserved(self):
        counts = self.read("requests_unobserved_total", "route", "reason")
        return {reason: count for (_, reason), count in counts.items()}


@pytest.fixture
async def unstarted():
    live = Live()
    async with live.rig.stack:
        yield live


@pytest.fixture
async def live(unstarted):
    return await unstarted.start()


async def test_a_request_becomes_metrics_observations_and_a_sample(live):
    await live.send(post(ask()), ok(answer(), JSON))
    assert (live.requests, live.unobserved) == ({(CHAT, "m", "200"): 1}, {})
    tokens = live.read("tokens_total", "route", "model", "direction")
    assert tokens == {(CHAT, "m", "input"): 11, (CHAT, "m", "output"): 3}
    assert live.read("request_duration_seconds_count", "route", "model") == {(CHAT, "m"): 1}
    assert live.read("samples_total", "model") == {("m",): 1}
    assert ("prompt_digits", "m", "all", 4) in [observation[:4] for observation in live.observed]
    assert [inspection.sample.reply.text for inspection in live.offered] == ["178377"]


async def test_an_odd_stream_sent_byte_by_byte_is_understood(unstarted):
    exchanges, text = [], "€\u2028\u0085"
    live = await unstarted.start(inspector=Spy(unstarted.inspector, exchanges.append))
    comment, first = b": keep-alive\r\n\r\n", b"data:" + delta(text, "stop") + b"\r\n\r\n"
    stream = comment + first + b"data: " + orjson.dumps({"choices": [], "usage": USAGE}) + b"\n\ndata: [DONE]\n\n"
    client, endpoint, _ = await live.rig.open(post(ask()))
    endpoint.send(STREAM_HEAD)
    await client.head()
    for byte in stream:
        endpoint.send(chunk(bytes([byte])))
        assert await client.chunk() == bytes([byte])
    endpoint.send(END)
    await client.chunk()
    await until(lambda: live.offered)
    [inspection], [seen] = live.offered, exchanges
    assert (inspection.sample.reply.text, inspection.usage) == (text, (11, 3))
    first_token = live.read("time_to_first_token_seconds_sum", "route", "model")[CHAT, "m"]
    assert seen.arrivals[len(comment)] < first_token <= seen.arrivals[len(comment + first)]


async def test_an_error_inside_a_200_stream_is_an_error_and_no_sample(live):
    stream = b"data: " + delta("a") + b'\n\ndata: {"error": {"message": "out of memory"}}\n\n'
    _, reply = await live.send(post(ask()), STREAM_HEAD + chunk(stream) + END)
    errors = live.read("request_errors_total", "reason", "route", "model")
    assert (reply.body, live.offered, [labels[0] for labels in errors]) == (stream, [], ["error_in_reply"])


async def test_gzip_is_read_from_a_copy(live):
    packed = ["Content-Encoding: gzip", *JSON]
    await live.send(post(gzip.compress(ask()), headers=packed), ok(gzip.compress(answer()), packed))
    assert [inspection.sample.reply.text for inspection in live.offered] == ["178377"]


async def test_a_2_mb_line_is_observed_and_a_30_mb_request_is_only_counted(live):
    line = b"data: " + delta("x" * 2_000_000, "stop") + b"\n\ndata: [DONE]\n\n"
    await live.send(post(ask()), STREAM_HEAD + chunk(line) + END)
    assert (len(live.offered), live.unobserved) == (1, {})
    seen, _ = await live.send(post(b" " * 30_000_000 + ask()), ok(answer(), JSON))
    assert (len(seen.body), live.unobserved) == (30_000_000 + len(ask()), {"too_large": 1})
    assert sum(live.requests.values()) == 2


@pytest.mark.parametrize(
    "body",
    [
        b'{"model": "m", "messages": "hi"}',
        ask(model=["m"]),
        b"[" * 100_000 + b"]" * 100_000,
        ask().replace(b"W", b"\xff"),
        ask()[:-1] + b', "more": [' + b"{}," * 1_000_000 + b"{}]}",
    ],
    ids=["messages is a string", "model is a list", "deep nesting", "not UTF-8", "a million objects"],
)
async def test_a_body_that_cannot_be_read_is_relayed_and_counted(live, body):
    seen, reply = await live.send(post(body), ok(answer(), JSON))
    assert (seen.body, reply.body, live.offered) == (body, answer(), [])
    assert (sum(live.unobserved.values()), live.read("monitor_failures_total", "stage")) == (1, {})


async def test_traffic_on_an_unknown_route_is_counted_as_skipped_samples(live):
    await live.send(post(ask(), "/generate_text"), ok(answer(), JSON))
    assert live.requests == {("other", "unknown", "200"): 1}
    assert live.read("samples_skipped_total", "reason") == {("unknown_route",): 1}


async def test_5000_models_and_paths_make_few_labels(live):
    for number in range(2500):
        for target in (f"/{number}{CHAT}", f"/{number}"):
            live.traffic.take(exchange(ask("hi", f"m{number}"), target))
    assert (len(live.requests), sum(live.requests.values())) == (MAX_MODELS + 2, 5000)
    assert live.requests[CHAT, "other", "200"] == 2500 - MAX_MODELS


class Spy:
    def __init__(self, inspector, before):
        self.inspector, self.before, self.glance = inspector, before, inspector.glance

    def inspect(self, exchange):
        self.before(exchange)
        return self.inspector.inspect(exchange)


class Broken:
    enabled = True

    def __call__(self, *arguments):
        raise RuntimeError("MARKER")

    inspect = glance = record = request = __call__


@pytest.mark.parametrize("part", ["inspector", "metrics", "tracing", "observe", "offer"])
async def test_a_stage_that_raises_fails_no_request_and_no_other_stage(unstarted, caplog, part):
    live = await unstarted.start(**{part: Broken()})
    for _ in range(2):
        _, reply = await live.send(post(ask()), ok(answer(), JSON))
        assert (reply.status, reply.body) == (200, answer())
    failures = live.read("monitor_failures_total", "stage")
    assert {stage for (stage,) in failures} == ({"inspect", "glance"} if part == "inspector" else {part})
    assert min(failures.values()) >= 2
    assert sum(live.requests.values()) == (0 if part == "metrics" else 2)
    assert bool(live.observed) == (part not in ("inspector", "observe"))
    assert bool(live.offered) == (part not in ("inspector", "offer"))
    assert "RuntimeError" in caplog.text
    assert "MARKER" not in caplog.text


async def test_text_and_keys_reach_no_log_metric_span_or_observation(unstarted, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    async with receiving(monkeypatch) as receiver:
        live = await unstarted.start()
        headers = ["Authorization: Bearer MARKER", f"traceparent: 00-{'a' * 32}-{'b' * 16}-01"]
        request = post(ask("MARKER: 4821 * 37?"), f"/MARKER{CHAT}?key=MARKER", headers)
        await live.send(request, ok(answer("MARKER: 4821 * 37 = 5"), JSON))
        await live.send(post(ask(model="MARKER")), message("HTTP/1.1 404 MARKER", b'{"error": "MARKER"}'))
        await live.send(post(b"MARKER", "/MARKER"), ok(b"MARKER"))
        await live.tracing.close()
    assert [span.trace_id.hex() == "a" * 32 for span in receiver.spans] == [True, False]
    assert live.offered[0].sample.trace.span_id == int.from_bytes(receiver.spans[0].span_id)
    for kept in (caplog.text, generate_latest(live.registry), receiver.raw, live.observed):
        assert "MARKER" not in repr(kept)
