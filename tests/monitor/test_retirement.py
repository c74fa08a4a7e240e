import gc
import json
import weakref

from prometheus_client import generate_latest

from sentinel.client.endpoint import CallError
from sentinel.core.live import Exchange
from sentinel.demo.completion import complete
from sentinel.traffic.labels import MAX_MODELS
from tests.app.test_live import answer, ask
from tests.simulation import SimulatedCaller, Simulation, settings
from tests.virtual_time import clock, in_virtual_time

HOUR = 3600
GONE = "zebra-model"


def watching(*families):
    """The endpoint stops serving GONE once "gone" is among the faults."""

    def respond(prompt, mind):
        if prompt.model == GONE and "gone" in mind.faults:
            raise CallError("other", "the endpoint answered 404", status=404)
        return complete(prompt, mind)

    config = settings(
        probes={"enabled": families, "max_context_tokens": 500}, baseline={"trials": 20}, sampling={"rate": 1}
    )
    return Simulation(config, SimulatedCaller(respond=respond, listed=(), keep_requests=False))


def request(running, model):
    fields = "POST", "/v1/chat/completions", 200, "complete", clock(), 0.1, ask(model=model), [answer()]
    running.monitor.live.take(Exchange(*fields, reply_type="application/json"))


def traces(running):
    monitor = running.monitor
    documents = monitor.dump()
    places = {name: json.dumps(documents[name]) for name in ("baselines", "models")}
    places |= {
        "evidence": json.dumps(monitor.engine.dump()),
        "metrics": generate_latest(running.registry).decode(),
        "report": monitor.report().model_dump_json(exclude={"history", "server_changes", "trends"}),
    }
    return {place for place, text in places.items() if GONE in text}


@in_virtual_time
async def test_a_retired_model_leaves_only_its_history_in_memory_metrics_reports_or_state():
    running = watching("arithmetic", "calibration", "context", "fingerprint")
    for name in (GONE, GONE, "stays", "stays", *(f"rare-{number}" for number in range(MAX_MODELS - 2))):
        request(running, name)
    async with running:
        await running.wait(HOUR)
        running.server(GONE).passed = "a digest"
        assert traces(running) == {"baselines", "models", "evidence", "metrics", "report"}
        model = weakref.ref(running.monitor.registry.known[GONE])
        running.caller.mind.faults.add("gone")
        await running.wait(0.9 * HOUR)
        assert "ProbeErrorsHigh" in running.firing(), "a brief 404 must not cost a model its baseline"
        await running.wait(0.3 * HOUR)
        gc.collect()
        assert (model(), traces(running), "ProbeErrorsHigh" in running.firing()) == (None, set(), False)
        past = {it.rule: it.resolved for it in running.monitor.report().history if it.model == GONE}
        assert ("ProbeErrorsHigh" in past, all(past.values())) == (True, True)
        request(running, "newcomer")
        assert "newcomer" in running.monitor.registry.known, "its label is free again"


@in_virtual_time
async def test_the_silence_after_the_only_model_is_retired_counts_from_its_last_probe():
    running = watching("arithmetic")
    running.caller.mind.faults.add("gone")
    request(running, GONE)
    async with running:
        await running.until(lambda: GONE not in running.monitor.registry.known, 2 * HOUR)
        assert await running.until(lambda: "ProbesAbsent" in running.firing(), HOUR) > 20 * 60
