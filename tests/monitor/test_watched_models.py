"""Which models are probed, and under which names, whatever callers ask for."""

import json
from dataclasses import replace

import pytest

from sentinel.client.endpoint import CallError
from sentinel.demo.completion import complete
from sentinel.wire.models import ModelInfo, read_models
from tests import virtual_time
from tests.monitor.test_retirement import request
from tests.simulation import MODEL, SimulatedCaller, Simulation, saved_baseline, settings
from tests.virtual_time import in_virtual_time

HOUR = 3600
CONFIG = settings(probes={"enabled": ["spatial"]}, baseline={"trials": 80})


@pytest.fixture(scope="module")
def pinned():
    return virtual_time.run(saved_baseline(CONFIG, SimulatedCaller()))


def for_models(pinned, *names):
    return pinned.model_copy(update={"models": [pinned.models[0].model_copy(update={"model": it}) for it in names]})


def gateway(served, listed=None, broken=()):
    def respond(prompt, mind):
        if prompt.model not in served:
            raise CallError("other", "the endpoint answered 404", status=404)
        return complete(prompt, replace(mind, accuracy=0.0) if prompt.model in broken else mind)

    return SimulatedCaller(respond=respond, listed=tuple(map(ModelInfo, served if listed is None else listed)))


def watching(caller, file=None):
    running = Simulation(CONFIG, caller)
    running.monitor.pin(file)
    return running


def canaries(running):
    return {it.labels["model"]: it.labels["state"] for it in running.samples("sentinel_canary_state")}


def paged(running):
    return {alert.model for alert in running.paged()}


VLLM = json.dumps({"data": [{"id": name, "root": "/weights", "parent": None} for name in ("gpt-4o", MODEL)]})


@pytest.mark.parametrize("listed", [None, VLLM], ids=["any name", "several served names"])
@in_virtual_time
async def test_another_name_for_the_pinned_model_takes_no_probe_from_it(listed, pinned):
    caller = SimulatedCaller(listed=read_models(listed.encode())) if listed else SimulatedCaller()
    async with watching(caller, pinned) as running:
        await running.wait(1)
        for _ in range(3):
            request(running, "gpt-4o")
            await running.wait(120)
        assert canaries(running) == {MODEL: "no_worse"}
        assert running.monitor.registry.known[MODEL].has_traffic
        caller.mind.accuracy = 0
        await running.until(running.paged, HOUR)
        assert paged(running) == {MODEL}


@in_virtual_time
async def test_a_caller_cannot_set_one_pinned_model_against_anothers_baseline(pinned):
    async with watching(SimulatedCaller(), for_models(pinned, MODEL, "larger")) as running:
        request(running, "larger")
        await running.wait(300)
        assert canaries(running) == {MODEL: "no_worse"}


@in_virtual_time
async def test_an_unlisted_model_of_a_gateway_that_refuses_other_names_is_its_own(pinned):
    async with watching(gateway([MODEL, "hidden"], [MODEL]), pinned) as running:
        request(running, "hidden")
        await running.wait(600)
        assert canaries(running) == {MODEL: "no_worse", "hidden": "not_pinned"}


@in_virtual_time
async def test_names_part_again_once_the_server_no_longer_answers_to_any(pinned):
    async with watching(SimulatedCaller(), pinned) as running:
        request(running, "hidden")
        await running.wait(600)
        assert canaries(running).keys() == {MODEL}
        running.caller.respond = gateway([MODEL, "hidden"]).respond
        for _ in range(2):
            await running.wait(HOUR / 2 + 60)
            request(running, "hidden")
        assert canaries(running).keys() == {MODEL, "hidden"}


@pytest.mark.parametrize("count", [4, 17])
@in_virtual_time
async def test_the_least_busy_of_many_pinned_models_pages_and_holds_the_gate(count, pinned):
    names = [f"model-{number}" for number in range(count)]
    async with watching(gateway(names, broken=names[-1:]), for_models(pinned, *names)) as running:
        for name in (*names, *names[:-1]):
            request(running, name)
        await running.until(running.paged, HOUR)
        await running.wait(10)
        assert (paged(running), canaries(running).keys()) == ({names[-1]}, {*names})
        assert canaries(running)[names[-1]] == "worse"


@pytest.mark.parametrize("listed", [["a", "b"], ["base-1", "base-2"], []], ids=["listed", "unlisted", "no list"])
@in_virtual_time
async def test_with_no_traffic_just_the_pinned_models_that_are_served_are_probed(listed, pinned):
    async with watching(gateway(["a", "b"], listed), for_models(pinned, "a", "b", "elsewhere")) as running:
        await running.wait(900)
        assert (canaries(running), running.fired) == ({"a": "no_worse", "b": "no_worse"}, [])


@in_virtual_time
async def test_a_pinned_model_that_ollama_has_not_loaded_does_not_evict_the_one_in_use(pinned):
    caller = gateway(["a", "b"], ["a:latest", "b:latest"])
    caller.pages["/api/ps"] = {"models": [{"name": "a:latest"}]}
    async with watching(caller, for_models(pinned, "a", "b")) as running:
        await running.wait(300)
        assert {sent.prompt.model for _, sent in caller.requests} == {"a"}
        caller.pages["/api/ps"]["models"].append({"name": "b:latest"})
        await running.wait(600)
        assert canaries(running) == {"a": "no_worse", "b": "no_worse"}


def restarted(running, caller):
    return watching(caller).resume(running, "retired", "baselines", "models")


@in_virtual_time
async def test_a_self_learnt_baseline_outlasts_a_rollout_that_changes_only_the_listed_name():
    async with watching(SimulatedCaller(listed=(ModelInfo("q8.gguf"),))) as running:
        request(running, "chat")
        await running.wait(600)
    worse = SimulatedCaller(listed=(ModelInfo("q2.gguf"),))
    worse.mind.accuracy = 0.3
    async with restarted(running, worse) as running:
        request(running, "chat")
        assert await running.until(running.paged, HOUR) is not None


@in_virtual_time
async def test_a_model_that_was_retired_and_comes_back_broken_is_held_to_its_self_learnt_baseline():
    served = ["a"]
    async with watching(gateway(served, [])) as running:
        request(running, "a")
        await running.wait(600)
        served.clear()
        assert await running.until(lambda: "a" not in running.monitor.registry.known, 2 * HOUR)
    async with restarted(running, gateway(["a"], [], broken=["a"])) as running:
        request(running, "a")
        assert await running.until(running.paged, HOUR) is not None


@in_virtual_time
async def test_nothing_more_is_learnt_from_a_server_while_it_pages():
    config = settings(probes={"enabled": ["arithmetic", "logic"], "tokens_per_hour": 30_000}, baseline={"trials": 80})
    async with Simulation(config, SimulatedCaller()) as running:
        await running.until(lambda: running.reference().levels(), HOUR)
        running.caller.mind.accuracy_by_family = {"arithmetic": 0.0, "logic": 0.8}
        await running.wait(2 * HOUR)
        assert (paged(running), [level.probe for level in running.reference().levels()]) == ({MODEL}, ["arithmetic"])
        running.caller.mind.accuracy_by_family = {}
        assert await running.until(lambda: running.reference().level("logic"), 6 * HOUR)
