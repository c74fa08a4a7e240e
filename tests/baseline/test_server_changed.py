import asyncio
from dataclasses import replace
from itertools import count
from random import Random

import pytest

from sentinel.client.endpoint import CallError
from sentinel.core.chat import Token, Usage
from sentinel.core.live import Load
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.store.baselines import load_baselines
from tests import virtual_time
from tests.baseline.test_baselines import counts_only, edited
from tests.simulation import SimulatedCaller, Simulation, compared, recorded, settings
from tests.virtual_time import clock, in_virtual_time

HOUR = 3600
PROBES = {"enabled": ["arithmetic", "context", "fingerprint"], "max_context_tokens": 1200}
CONFIG = settings(probes=PROBES, baseline={"trials": 20})


def faulty(prompt, mind):
    """No fault here changes an answer."""
    reply = complete(prompt, mind)
    read, written = reply.usage
    if "template" in mind.faults:
        read += 7
    if "tokenizer" in mind.faults:
        read += len(prompt.last_user_text)
    if "cut" in mind.faults:
        read = min(read, 500)
    if "sampler" in mind.faults and reply.tokens and prompt.logprobs:
        first, *rest = reply.tokens
        reply = replace(reply, tokens=(Token(*first.alternatives[1], first.alternatives), *rest))
    return replace(reply, usage=Usage(read, written))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    caller = SimulatedCaller(pages={"/version": {"version": "0.9"}})
    return virtual_time.run(recorded(tmp_path_factory.mktemp("fingerprints") / "baseline.json", CONFIG, caller))


def watching(path, *faults, **probes):
    caller = SimulatedCaller(Mind(faults=set(faults)), faulty, pages={"/version": {"version": "1.0"}})
    running = Simulation(settings(probes=PROBES | {"tokens_per_hour": 40_000} | probes), caller)
    running.monitor.pin(load_baselines(path))
    return running


def changes(running):
    return [alert for alert in running.fired if alert.rule == "ServerChanged"]


def fingerprints(running):
    return [(time, request) for time, request in running.caller.requests if request.probe == "fingerprint"]


@pytest.mark.parametrize(
    ("fault", "cause", "max_tokens"),
    [
        ("template", "template", 300),
        ("tokenizer", "unknown", 300),
        ("sampler", "sampler", 300),
        ("fingerprint", "numerics", 300),
        ("cut", "context_cut", 1000),
    ],
)
@in_virtual_time
async def test_a_change_is_named_at_start_with_its_proof_and_ends_with_a_rollback(path, fault, cause, max_tokens):
    spent = []
    async with watching(path, fault) as running:
        running.monitor.on_transitions.append(lambda _: changes(running) and spent.append(running.caller.tokens))
        await running.until(lambda: changes(running), 60)
        assert spent[0] < max_tokens
        running.caller.mind.faults.clear()
        assert await running.until(lambda: "ServerChanged" not in running.firing(), HOUR / 3) is not None
    (alert,) = changes(running)
    assert (alert.slice, alert.severity, bool(alert.examples[0].curl)) == (cause, "warning", True)
    assert "version went from 0.9 to 1.0" in alert.examples[0].note
    ended, began = running.monitor.history.changes()
    assert (began.kind, began.cause, ended.kind in ("restored", "no_worse")) == ("changed", cause, True)


@in_virtual_time
async def test_it_lasts_as_long_as_the_change_while_the_released_rule_tells_it_once(path):
    running = watching(path, tokens_per_hour=7500)
    # With no bank and so few tokens, nothing can show that the change is no worse.
    running.monitor.pin(counts_only(load_baselines(path)))
    async with running:
        await running.wait(600)
        assert running.fired == []
        running.caller.mind.faults.add("fingerprint")
        await running.wait(2 * HOUR)
        assert running.firing() == {"ServerChanged"}
        running.monitor.pin(edited(load_baselines(path), created=1.0))
        assert running.firing() == set()
    assert [(it.rule, it.slice) for it in running.fired] == [
        ("ServerChanged", "numerics"),
        ("FingerprintChanged", "weights"),
    ]


async def live_traffic(sender, seconds, pause):
    """One caller, on a server with one slot."""
    sender.slots.reported = 1
    for arrivals in count(1):
        sender.see(Load(1, 1, 1, arrivals))
        await asyncio.sleep(seconds)
        sender.see(Load(arrivals=arrivals))
        await asyncio.sleep(pause)


@pytest.mark.parametrize(("seconds", "pause"), [(0.4, 0.15), (HOUR, 0)], ids=["cancelled", "held"])
@in_virtual_time
async def test_on_a_busy_server_the_check_is_finished_and_leaves_most_turns_to_trials(path, seconds, pause):
    running = watching(path, "template", enabled=["arithmetic"], tokens_per_hour=200_000, interval=1)
    running.monitor.pin(counts_only(load_baselines(path)))
    traffic = asyncio.create_task(live_traffic(running.monitor.sender, seconds, pause))
    async with running:
        assert await running.until(lambda: "ServerChanged" in running.firing(), 300)
        assert await running.until(lambda: "ServerChanged" not in running.firing(), HOUR), (
            "it is accepted, and recorded"
        )
        running.caller.requests.clear()
        await running.wait(HOUR)
    traffic.cancel()
    assert len(fingerprints(running)) < len(running.caller.requests) / 5


@in_virtual_time
async def test_checks_take_a_tenth_of_the_budget_whichever_families_are_on(path):
    async with watching(path, enabled=["arithmetic"], interval="5m", tokens_per_hour=10_000) as running:
        await running.wait(60)
        at_start = len(fingerprints(running))
        await running.wait(10 * HOUR)
    spent = sum(sum(complete(request.prompt, Mind()).usage) for _, request in fingerprints(running)[at_start:])
    assert 8000 < spent <= 10_000


@in_virtual_time
async def test_with_no_timer_it_is_checked_only_at_start(path):
    async with watching(path, interval="off") as running:
        await running.wait(HOUR)
        assert 0 < clock() - HOUR + 60 - fingerprints(running)[-1][0] < 60


@in_virtual_time
async def test_an_outage_neither_raises_nor_ends_it(path):
    def down(prompt, mind):
        raise CallError("other", "the endpoint answered 500", status=500)

    for faults in ((), ("template",)):
        async with watching(path, *faults) as running:
            await running.wait(30)
            running.caller.respond = down
            await running.wait(900)
            assert ("ServerChanged" in running.firing()) == bool(faults)


@pytest.mark.parametrize("hidden", [False, True])
@in_virtual_time
async def test_a_server_is_judged_against_its_own_noise(hidden, tmp_path):
    rng = Random(1)

    def noisy(prompt, mind):
        reply = complete(prompt, replace(mind, seed=rng.randrange(99)) if prompt.logprobs else mind)
        return replace(reply, text=f"{rng.randrange(2)} {reply.text}", tokens=()) if hidden and reply.tokens else reply

    config = settings(probes={"enabled": ["arithmetic"]}, baseline={"trials": 20})
    path = await recorded(tmp_path / "baseline.json", config, SimulatedCaller(respond=noisy))
    for seed in range(5):
        found = await compared(path, settings(probes={"seed": seed}), SimulatedCaller(respond=noisy))
        assert (found.verdict, found.changed) == ("no_worse", False)
