"""Models that think: their cost, the room that they get, and changes in how long they think."""

from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from sentinel.core.chat import Reply, Usage
from sentinel.demo.completion import complete
from sentinel.probes.grading.visible import thinking_tokens
from sentinel.store.baselines import load_baselines
from tests import able, virtual_time
from tests.bench.limits import replayed
from tests.live_traffic import SHORT, live, traffic
from tests.simulation import Simulation, compared, recorded, settings
from tests.virtual_time import in_virtual_time

HOUR = 3600
FEW = settings(probes={"enabled": ["arithmetic", "perturbation", "path_plain"]})


def hidden(prompt, mind):
    return replace(complete(prompt, mind), reasoning="")


def in_tags(prompt, mind):
    reply = complete(prompt, mind)
    return replace(reply, reasoning="", text=f"<think>{reply.reasoning}{'</think>' * bool(reply.text)}{reply.text}")


def thinker(tokens, respond=complete):
    return replace(able.model(accuracy=0.9, thinking=tokens), respond=respond)


def changes(pod):
    return [it.slice for it in pod.fired if it.rule == "ServerChanged"]


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return virtual_time.run(recorded(tmp_path_factory.mktemp("thinking") / "baseline.json", FEW, thinker(600)))


@pytest.mark.parametrize(
    ("reply", "tokens"),
    [
        (Reply("It is 12.", usage=Usage(9, 6)), 0),
        (Reply("<think>\n\n</think>It is 12.", usage=Usage(9, 10)), 0),
        (Reply("\u732b" * 300, usage=Usage(9, 900)), 0),
        (Reply("12", "word " * 400), 500),
        (Reply(f"<think>{'word ' * 400}</think>12"), 500),
        (Reply(f"{'more ' * 800}</think>12", "word " * 400, usage=Usage(9, 1500)), 500),
        (Reply("12", usage=Usage(9, 502)), 500),
        (Reply("12", "In short, I added.", usage=Usage(9, 502)), 500),
        (Reply(finish="length", usage=Usage(9, 16)), 16),
    ],
)
def test_thinking_is_measured_whether_it_is_shown_summed_up_or_hidden(reply, tokens):
    assert thinking_tokens(reply) == pytest.approx(tokens, abs=2)


def test_noisy_lengths_seldom_look_changed_and_a_halving_mostly_does():
    rng = Random(0)
    assert fmean(replayed(rng, 0.3, 1) for _ in range(500)) < 0.015
    assert fmean(replayed(rng, 0.15, 0.5) for _ in range(100)) > 0.95


@in_virtual_time
async def test_a_model_that_thinks_at_length_launches_against_itself_within_the_default_cap(tmp_path):
    found = await compared(await recorded(tmp_path / "all.json", settings(), thinker(2000)), settings(), thinker(2000))
    assert (found.launch.verdict, found.changed) == ("launch", False)


@pytest.mark.parametrize("respond", [complete, hidden, in_tags])
@pytest.mark.parametrize(("tokens", "cause"), [(300, "thinking"), (600, None), (1200, "thinking")])
@in_virtual_time
async def test_the_same_answers_after_other_thinking_are_a_change_and_no_fall(tmp_path, respond, tokens, cause):
    path = await recorded(tmp_path / "baseline.json", FEW, thinker(600, respond))
    found = await compared(path, FEW, thinker(tokens, respond))
    assert (found.verdict, found.cause, found.lost) == ("no_worse", cause, ())


@in_virtual_time
async def test_twice_the_thinking_warns_and_never_pages_and_so_does_the_way_back(baseline):
    async with Simulation(FEW, caller := thinker(600)) as pod:
        pod.monitor.pin(load_baselines(baseline))
        await pod.wait(HOUR)
        assert not changes(pod)
        caller.mind.thinking = 1200
        assert await pod.until(lambda: changes(pod), HOUR)
        assert await pod.until(lambda: pod.server().accepted_change and pod.server().thinking, 3 * HOUR)
        caller.mind.thinking = 600
        assert await pod.until(lambda: not pod.server().accepted, 3 * HOUR)
        await pod.wait(HOUR)
        assert (changes(pod), pod.paged(), "ServerChanged" in pod.firing()) == (["thinking"], [], False)


@in_virtual_time
async def test_thinking_without_end_still_pages_within_the_hour(baseline):
    async with Simulation(FEW, thinker(50_000)) as pod:
        pod.monitor.pin(load_baselines(baseline))
        assert await pod.until(pod.paged, HOUR)
        assert "No answer within" in pod.paged()[0].examples[0].note


@in_virtual_time
async def test_an_effort_that_the_traffic_uses_is_recorded_and_ignoring_it_is_a_change(baseline):
    async with (
        Simulation(FEW, caller := thinker(600)) as pod,
        traffic(pod, 5, SHORT, SHORT, live(reasoning_effort="high")),
    ):
        pod.monitor.pin(load_baselines(baseline))
        assert await pod.until(lambda: pod.server().thinking, 2 * HOUR)
        await pod.wait(HOUR)
    assert not changes(pod)
    caller.mind.faults = {"effort"}
    async with Simulation(FEW, caller).resume(pod) as again:
        again.monitor.pin(load_baselines(baseline))
        assert await again.until(lambda: changes(again), 2 * HOUR)
        assert changes(again) == ["thinking"]
        assert "with reasoning_effort high" in again.fired[-1].examples[0].note
