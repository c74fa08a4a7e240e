"""Limits in a baseline, in a comparison and in `run`."""

import json
from dataclasses import replace

import pytest

from sentinel.core.errors import InputError
from sentinel.demo.completion import complete, prompt_tokens
from sentinel.report.page.render import render_page
from sentinel.store.baselines import load_baselines
from tests import able, virtual_time
from tests.live_traffic import SHORT, live, traffic
from tests.simulation import MODEL, Simulation, compared, recorded, settings
from tests.virtual_time import in_virtual_time

HOUR = 3600
CHEAP = {"enabled": ["arithmetic", "composition", "procedure", "perturbation", "logic", "code"]}
RECALL = {"enabled": ["arithmetic", "context"]}


@pytest.fixture(scope="module")
def strong(tmp_path_factory):
    path = tmp_path_factory.mktemp("limits") / "strong.json"
    return virtual_time.run(recorded(path, settings(probes=CHEAP), able.model(**able.STRONG)))


def gauges(pod):
    return {it.labels["axis"]: it.value for it in pod.samples("sentinel_model_limit")}


@in_virtual_time
async def test_a_baseline_sits_just_under_the_limits(strong):
    (baseline,) = load_baselines(strong).models
    at_limit = {it.probe: it for it in baseline.levels if it.at_limit}
    assert at_limit["arithmetic"].level in ("mul5x5", "mul6x6")
    assert at_limit["composition"].level in ("hops6", "hops8")
    assert at_limit["procedure"].level in ("steps35", "steps50")
    assert all(0.65 < it.accuracy < 0.99 for it in at_limit.values())


@pytest.mark.parametrize("weights", [0, 1])
@in_virtual_time
async def test_a_fall_near_the_limit_fails_the_gate_and_other_weights_do_not(strong, weights):
    sound = able.model(weights, **able.STRONG)
    verdicts = [(await compared(strong, settings(probes=CHEAP), it)).verdict for it in (sound, able.weakened(sound))]
    assert verdicts == ["no_worse", "worse"]


@in_virtual_time
async def test_the_same_fall_passes_at_the_levels_that_every_model_can_do(tmp_path):
    easy = settings(
        probes=CHEAP | {"levels": {"arithmetic": ["mul2x2"], "composition": ["hops3"], "procedure": ["steps5"]}}
    )
    path = await recorded(tmp_path / "easy.json", easy, able.model(**able.STRONG))
    assert (await compared(path, easy, able.weakened(able.model(**able.STRONG)))).verdict == "no_worse"


@pytest.mark.parametrize(("ability", "verdict", "way"), [(1.0, "worse", "down"), (4.0, "no_worse", "up")])
@in_virtual_time
async def test_a_comparison_says_that_a_limit_has_moved(strong, ability, verdict, way):
    found = await compared(strong, settings(probes=CHEAP), able.model(1, wordiness=200, ability=ability))
    assert found.verdict == verdict
    assert any(it.startswith(f"The limit on digits has moved {way}. Before: Multiplies") for it in found.notices)
    assert abs(found.limits["digits"].holds_to - 3.3 * ability) < 1.5 * ability


@pytest.mark.parametrize("damage", [{"colour": {}}, {"digits": {"holds_to": 7}}, {"digits": {"holds_to": "many"}}])
def test_a_damaged_limit_is_refused(strong, tmp_path, damage):
    written = json.loads(strong.read_text())
    written["models"][0]["limits"] = damage
    (tmp_path / "bad.json").write_text(json.dumps(written))
    with pytest.raises(InputError, match="limits"):
        load_baselines(tmp_path / "bad.json")


@in_virtual_time
async def test_traffic_past_the_baselines_limit_warns_until_it_is_gone(tmp_path):
    def forgetful(prompt, mind):
        return complete(prompt, replace(mind, accuracy=float(prompt_tokens(prompt) < 18_000)))

    caller = replace(able.model(), respond=forgetful)
    path = await recorded(tmp_path / "baseline.json", settings(probes=RECALL), caller)
    assert load_baselines(path).models[0].limits["context"].holds_to == 16_000
    async with Simulation(settings(probes=RECALL), caller) as pod:
        pod.monitor.pin(load_baselines(path))
        async with traffic(pod, 1, *[SHORT] * 32, live(usage=(20_000, 50))):
            await pod.wait(600)
        assert "TrafficPastLimit" not in {it.rule for it in pod.fired}
        async with traffic(pod, 0.1, *[SHORT] * 4, live(usage=(20_000, 50))):
            await pod.wait(600)
            (alert,) = [
                it for it in pod.monitor.engine.alerts() if (it.rule, it.state) == ("TrafficPastLimit", "firing")
            ]
            report = pod.monitor.report()
        words = "% of requests are longer than the 16,000 tokens that this model recalls from"
        assert (alert.slice, alert.severity, words in alert.summary) == ("context", "warning", True)
        assert alert.reading.value == pytest.approx(0.19, abs=0.015)
        assert gauges(pod)["context"] == report.model_states[0].limits["context"].holds_to == 16_000
        assert words in (page := render_page(report))
        assert "live requests that are larger" in page
        async with traffic(pod, 0.1, SHORT):
            assert await pod.until(lambda: "TrafficPastLimit" not in pod.firing(), HOUR)


@in_virtual_time
async def test_a_model_that_never_failed_has_no_traffic_past_its_limit(tmp_path):
    config = settings(probes=RECALL | {"max_context_tokens": 4000})
    async with Simulation(config, able.model()) as pod, traffic(pod, 1, live(usage=(20_000, 50))):
        pod.monitor.pin(load_baselines(await recorded(tmp_path / "baseline.json", config, able.model())))
        await pod.wait(300)
        assert (gauges(pod)["context"], "TrafficPastLimit" in pod.firing()) == (4000, False)


@pytest.mark.parametrize("learn", [True, False])
@in_virtual_time
async def test_spare_tokens_find_the_limits_and_a_restart_keeps_them(learn):
    config = settings(probes=RECALL, baseline={"learn": learn})
    async with Simulation(config, able.model(ability=0.7)) as pod, traffic(pod, 5, SHORT, live("What is 4821 * 7365?")):
        assert await pod.until(lambda: len(gauges(pod)) == 2, 12 * HOUR)
        await pod.wait(60)
        assert gauges(pod) in ({"digits": 2, "context": it} for it in (4000, 8000, 16_000))
        assert [it.slice for it in pod.fired if it.rule == "TrafficPastLimit"] == ["digits"]
        assert not pod.paged()
    async with Simulation(config, able.model(ability=0.7)).resume(pod) as again:
        await again.wait(5)
        assert gauges(again) == gauges(pod)


@in_virtual_time
async def test_a_self_learnt_baseline_and_the_routine_levels_follow_the_model():
    caller = replace(able.model(ability=2), keep_requests=True)
    async with Simulation(settings(probes={"enabled": ["arithmetic"]}), caller) as pod:
        assert await pod.until(lambda: pod.reference().levels(), 3 * HOUR)
        await pod.wait(HOUR)
        assert pod.reference().level("arithmetic").level in ("mul5x5", "mul6x6")
        latest = {it.level for it in pod.monitor.engine.recent("arithmetic_accuracy", MODEL)}
        assert latest >= {"chain3", "mul4x4", "mul5x5"}
        assert "mul8x8" not in latest


@in_virtual_time
async def test_the_limits_are_found_again_on_a_changed_server_that_stays(tmp_path):
    config, caller = settings(probes={"enabled": ["arithmetic"]}), able.model(ability=1.05)
    async with Simulation(config, caller) as pod:
        pod.monitor.pin(load_baselines(await recorded(tmp_path / "baseline.json", config, able.model(ability=1.05))))
        await pod.wait(600)
        assert gauges(pod) == {"digits": 3}
        caller.mind.seed, caller.mind.ability = 1, 3
        assert await pod.until(lambda: gauges(pod)["digits"] >= 8, 3 * HOUR)
        assert "The limit on digits has moved up" in pod.said()
