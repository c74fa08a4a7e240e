"""What the endpoint says and what Sentinel makes of it, over real sockets and in virtual time."""

import asyncio
import itertools
from random import Random

import pytest
from aiohttp import web

from sentinel.core.chat import Message, Prompt
from sentinel.core.live import Inspection, Target
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from tests.endpoint import CHAT, completion, refusal, scripted
from tests.monitor.conftest import FAMILIES
from tests.simulation import MODEL, over_http
from tests.virtual_time import clock, in_virtual_time

HOUR = 3600
PROBES = {"enabled": ["tools", "context"]}
SUMS = {"enabled": ["arithmetic"], "tokens_per_hour": 6000}


def is_long(request):
    return len(request.text) > 8000


def has_tools(request):
    return "tools" in request.body


def trials(running, signal):
    return sum(series.trials for series in running.monitor.engine.series() if series.signal == signal)


def outcomes(running, outcome):
    (family,) = [each for each in running.registry.collect() if each.name == "sentinel_probe_answers"]
    return sum(sample.value for sample in family.samples if sample.labels["outcome"] == outcome)


@pytest.mark.parametrize(
    ("status", "words", "cause"),
    [
        (400, "Your balance has run out", "no credit"),
        (400, "Your credit balance is too low to access the Anthropic API.", "no credit"),
        (400, "Konto gesperrt", "Konto gesperrt"),
        (413, "Nope", "Nope"),
        (400, "tools are not supported", "tools are not supported"),
        (400, "This model's maximum context length is 0 tokens", "maximum context"),
    ],
)
@in_virtual_time
async def test_refusing_everything_is_lost_sight_that_names_its_cause_and_ends_with_it(status, words, cause, pinned):
    async with (
        scripted(lambda request: refusal(status, words)) as endpoint,
        over_http(endpoint, pinned, probes={"enabled": FAMILIES, "tokens_per_hour": 20_000}) as running,
    ):
        await running.wait(HOUR)
        assert (running.firing(), trials(running, "accuracy_drop")) == ({"ProbeErrorsHigh"}, 0)
        assert cause in running.fired[0].examples[0].note
        assert cause in running.monitor.report().notices[0]
        endpoint.script = lambda request: None
        assert await running.until(lambda: not running.firing(), 5 * 60) is not None
        assert cause not in running.said()
    assert running.paged() == []


@pytest.mark.parametrize(
    "refuse",
    [
        lambda: refusal(413, "Request too large", code="rate_limit_exceeded"),
        lambda: refusal(402, "This needs more than you can afford"),
        lambda: refusal(400, "Insufficient credits for a request of this size"),
        lambda: refusal(400, "Blocked", code="content_filter"),
        lambda: refusal(500, "Out of memory"),
        lambda: refusal(400, "Nur noch 900 Token heute"),
        lambda: refusal(413, "Nur noch 900 Token heute"),
    ],
    ids=["a quota of tokens", "402", "credit", "a filter", "a crash", "unknown words", "unknown words in a 413"],
)
@in_virtual_time
async def test_an_account_or_a_quota_that_stops_only_large_requests_is_no_lost_ability(refuse, pinned):
    async with (
        scripted(lambda request: refuse() if len(str(request.body)) > 1200 else None) as endpoint,
        over_http(endpoint, pinned, probes=PROBES) as running,
    ):
        await running.wait(HOUR)
        model = running.monitor.registry.model(MODEL)
    assert (running.paged(), model.capabilities.window(model.target), outcomes(running, "skipped")) == ([], 32768, 0)
    assert outcomes(running, "error") > 10


@pytest.mark.parametrize(
    ("status", "fields", "headers", "least"),
    [(413, {"code": "rate_limit_exceeded"}, {}, 1), (429, {}, {"retry-after-ms": "45000", "Retry-After": "1"}, 45)],
)
@in_virtual_time
async def test_a_quota_is_backed_off_from(status, fields, headers, least):
    times = []

    def script(request):
        times.append(clock())
        return web.json_response({"error": {"message": "Too large", **fields}}, status=status, headers=headers)

    async with scripted(script) as endpoint, over_http(endpoint, probes=PROBES | {"interval": 0.01}) as running:
        await running.wait(60)
    assert least <= times[1] - times[0] < least + 1
    assert len(times) < 8


@in_virtual_time
async def test_a_limit_that_one_413_taught_is_tried_again_and_lifted():
    refusals = [refusal(413, "Too large")]
    async with (
        scripted(lambda request: refusals.pop() if refusals and is_long(request) else None) as endpoint,
        over_http(endpoint, probes={"enabled": ["context"], "interval": 5, "tokens_per_hour": 10**8}) as running,
    ):
        await running.wait(60)
    refused, *later = [len(probe.text) for probe in endpoint.probes() if len(probe.text) > 4000]
    assert later[0] < 0.8 * refused < later[-1]
    assert "window" not in running.said()


@pytest.mark.parametrize(
    ("family", "needs", "refuse"),
    [
        ("tools", has_tools, lambda: refusal(400, '"auto" tool choice requires --enable-auto-tool-choice')),
        ("tools", has_tools, lambda: refusal(500, "tools param requires --jinja flag")),
        ("tools", has_tools, lambda: refusal(400, "Nein")),
        ("context", is_long, lambda: refusal(400, "This model's maximum context length is 2048 tokens")),
        ("context", is_long, lambda: web.Response(status=413)),
        ("context", is_long, lambda: refusal(422, "Input exceeds what this deployment takes")),
    ],
)
@in_virtual_time
async def test_an_ability_that_is_really_lost_pages_whatever_the_words(family, needs, refuse, pinned):
    async with (
        scripted(lambda request: refuse() if needs(request) else None) as endpoint,
        over_http(endpoint, pinned, probes=PROBES | {"tokens_per_hour": None}) as running,
    ):
        assert await running.until(lambda: family in {alert.slice for alert in running.paged()}, 15 * 60) is not None
    assert {alert.slice for alert in running.paged()} <= {family, "all"}
    assert "took such questions, but now" in running.paged()[0].examples[0].note
    assert ("It said: " in running.paged()[0].examples[0].note) == bool(refuse().body)
    assert "ProbeErrorsHigh" not in running.firing()


@pytest.mark.parametrize("rota", ["RA", "RRA", "RAA", pytest.param(Random(1).choices("RA", k=5000), id="random")])
@in_virtual_time
async def test_backends_that_refuse_in_turn_or_at_random_never_page(rota, pinned):
    turns = itertools.cycle(rota)
    async with (
        scripted(lambda request: refusal(400, "tools are not supported") if next(turns) == "R" else None) as endpoint,
        over_http(endpoint, pinned, probes={"enabled": ["tools"], "tokens_per_hour": 100_000}) as running,
    ):
        await running.wait(HOUR)
    assert (running.paged(), trials(running, "accuracy_drop") > 30) == ([], True)


@pytest.mark.parametrize("words", ["Function call is missing a thought_signature", "Bad history"])
@in_virtual_time
async def test_a_refusal_of_earlier_tool_calls_is_not_the_loss_of_tools(words, pinned):
    def script(request):
        return refusal(400, words) if any("tool_calls" in turn for turn in request.body["messages"]) else None

    probes = {"enabled": ["tools"], "tokens_per_hour": 200_000}
    async with scripted(script) as endpoint, over_http(endpoint, pinned, probes=probes) as running:
        await running.until(lambda: "thought_signature" in running.said() or "earlier tool" in running.said(), HOUR)
        assert "tool calling" not in running.said() != ""
        await running.wait(HOUR / 3)
    assert (running.paged(), trials(running, "tool_accuracy") > 0) == ([], True)


@in_virtual_time
async def test_a_field_that_is_refused_beside_tools_stays_in_other_probes_and_is_tried_again():
    def script(request):
        if has_tools(request) and "reasoning_effort" in request.body:
            return refusal(400, "Function tools with reasoning_effort are not supported", param="reasoning_effort")
        return None

    async with (
        scripted(script) as endpoint,
        over_http(endpoint, probes={"enabled": ["arithmetic", "tools"]}) as running,
    ):
        target = Target(MODEL, "chat", CHAT, reasoning={"reasoning_effort": "low"})
        running.monitor.prober.offer(Inspection("", MODEL, target=target))
        await running.wait(HOUR)
        assert all("reasoning_effort" in probe.body for probe in endpoint.probes() if not has_tools(probe))
        assert (trials(running, "tool_accuracy") > 10, outcomes(running, "error")) == (True, 0)
        endpoint.script = lambda request: None
        await running.wait(2 * HOUR)
    assert "reasoning_effort" in next(filter(has_tools, reversed(endpoint.probes()))).body


@in_virtual_time
async def test_one_refusal_of_a_field_does_not_change_how_the_baseline_is_asked(pinned):
    refusals = [refusal(400, "Unsupported", param="temperature")]
    async with scripted() as endpoint, over_http(endpoint, pinned, probes=SUMS) as running:
        endpoint.script = lambda request: refusals.pop() if refusals and len(endpoint.probes()) > 1 else None
        await running.wait(10)
    assert (refusals, len(running.monitor.engine.recent("accuracy_drop", MODEL)) > 50) == ([], True)
    assert all("temperature" in probe.body for probe in endpoint.probes())


@pytest.mark.parametrize(
    ("refuses", "words"),
    [
        (lambda body: body["max_tokens"] < 200, "Could not finish: max_tokens or model output limit was reached."),
        (lambda body: "logprobs" in body, "DFLASH speculative decoding does not support return_logprob yet."),
    ],
    ids=["OpenAI, one token", "SGLang, log-probabilities"],
)
@in_virtual_time
async def test_the_fingerprint_is_taken_although_its_first_form_is_refused(refuses, words):
    async with (
        scripted(lambda request: refusal(400, words) if refuses(request.body) else None) as endpoint,
        over_http(endpoint, probes={"enabled": ["fingerprint"]}) as running,
    ):
        await running.wait(900)
    assert (trials(running, "fingerprint_change") > 10, outcomes(running, "error"), running.fired) == (True, 0, [])


@in_virtual_time
async def test_a_token_limit_that_is_too_large_is_lowered_and_not_renamed():
    def script(request):
        if (asked := request.body["max_tokens"]) > 100:
            words = f"max_completion_tokens is too large: {asked}.This model supports at most 100 completion tokens."
            return web.json_response({"object": "error", "message": words, "code": 400}, status=400)
        return None

    async with scripted(script) as endpoint, over_http(endpoint, probes={"enabled": ["tools"]}) as running:
        await running.wait(600)
    assert (trials(running, "tool_accuracy") > 10, outcomes(running, "error")) == (True, 0)


@pytest.mark.parametrize("status", [500, 502, 503, 504])
@in_virtual_time
async def test_work_that_ends_in_a_gateways_error_costs_its_reservation(status, pinned):
    async with (
        scripted(lambda request: refusal(status, "Gateway")) as endpoint,
        over_http(endpoint, pinned, probes=PROBES | {"tokens_per_hour": 20_000, "interval": 1}) as running,
    ):
        await running.wait(HOUR - 60)
        billed = sum(len(probe.text) // 4 + probe.body["max_tokens"] for probe in endpoint.probes())
        assert 1000 < billed <= running.monitor.budget.spent() <= 20_000


@in_virtual_time
async def test_a_reply_that_ignores_the_token_limit_and_never_ends_is_cut_off():
    written = []

    async def endless(request):
        response = web.StreamResponse(headers={"Content-Type": "application/json"})
        await response.prepare(request.raw)
        await response.write(b'{"choices": [{"message": {"content": "')
        while True:
            written.append(250)
            await response.write(b"and " * 250)
            await asyncio.sleep(0.1)

    probes = {"enabled": ["arithmetic"], "tokens_per_hour": 20_000}
    async with scripted(endless) as endpoint, over_http(endpoint, probes=probes) as running:
        await running.wait(HOUR - 60)
    assert sum(written) / len(endpoint.probes()) < 3000
    assert sum(written) <= 20_000 + 3000
    assert "was cut off" in running.said()


@in_virtual_time
async def test_a_whole_reply_past_its_reservation_with_no_usage_is_cut_there_and_paid_in_full():
    choice = {"message": {"content": "well " * 1200 + "Answer: 1"}, "finish_reason": "stop"}
    async with (
        scripted(lambda request: web.json_response({"choices": [choice]})) as endpoint,
        over_http(endpoint, probes={"enabled": ["arithmetic"], "tokens_per_hour": 20_000, "interval": 1}) as running,
    ):
        await running.wait(0.5)
        assert (outcomes(running, "truncated"), running.monitor.budget.spent() > 1200) == (1, True)
        await running.wait(HOUR - 60)
    assert len(endpoint.probes()) * 1200 <= 20_000


@pytest.mark.parametrize(
    "reply",
    [
        lambda: completion("", "content_filter"),
        lambda: web.json_response({"choices": [{"message": {"content": None}, "finish_reason": "stop"}]}),
        lambda: web.json_response({"choices": [{"message": {}}]}),
        lambda: web.Response(text='data: {"choices": [{"delta": {"content": "1"}}]}\n\n'),
        lambda: web.json_response(
            {
                "choices": [{"message": {"content": "Please top up"}, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 0, "completion_tokens": 0},
            }
        ),
    ],
    ids=["a filter", "nothing, uncounted", "an empty shell", "half a stream", "a gateway's own words"],
)
@pytest.mark.parametrize("family", ["arithmetic", "tools"])
@in_virtual_time
async def test_a_200_that_no_model_wrote_is_lost_sight(reply, family, pinned):
    async with (
        scripted(lambda request: reply()) as endpoint,
        over_http(endpoint, pinned, probes={"enabled": [family]}) as running,
    ):
        await running.wait(HOUR / 2)
    assert trials(running, "accuracy_drop") == 0
    assert running.firing() == {"ProbeErrorsHigh"}


@in_virtual_time
async def test_an_endpoint_that_always_counts_0_tokens_still_pages(pinned):
    mind = Mind()

    def script(request):
        said = complete(Prompt((Message("user", request.text),)), mind).text
        choice = {"message": {"content": said}, "finish_reason": "stop"}
        return web.json_response({"choices": [choice], "usage": {"prompt_tokens": 0, "completion_tokens": 0}})

    async with scripted(script) as endpoint, over_http(endpoint, pinned, probes={"enabled": ["arithmetic"]}) as running:
        await running.wait(60)
        mind.accuracy = 0
        assert await running.until(running.paged, HOUR) is not None


@in_virtual_time
async def test_a_server_that_writes_tools_in_few_tokens_is_not_taken_to_cut_prompts():
    def script(request):
        choice = {"message": {"content": "No."}, "finish_reason": "stop"}
        usage = {"prompt_tokens": len(str(request.body)) // 9, "completion_tokens": 2}
        return web.json_response({"choices": [choice], "usage": usage})

    probes = {"enabled": ["tools"], "levels": {"tools": ["tools20"]}}
    async with scripted(script) as endpoint, over_http(endpoint, probes=probes) as running:
        await running.wait(600)
    assert (trials(running, "tool_accuracy") > 2, "cuts" in running.said()) == (True, False)


@in_virtual_time
async def test_a_list_of_models_in_pages_is_read_to_its_end():
    async with scripted() as endpoint:
        endpoint.pages["/v1/models"] = {"data": [{"id": "a"}], "has_more": True, "last_id": "a&b"}
        endpoint.pages["/v1/models?after_id=a%26b"] = {"data": [{"id": "claude-z"}], "has_more": False}
        async with over_http(endpoint, probes={"enabled": ["arithmetic"], "models": ["claude-*"]}) as running:
            await running.wait(1)
    assert running.monitor.report().models == ("claude-z",)
