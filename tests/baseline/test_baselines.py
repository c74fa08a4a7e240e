import json
from dataclasses import replace
from random import Random
from statistics import median

import pytest

from sentinel.app.check import Check
from sentinel.baseline.file import BaselineFile, BaselineLevel
from sentinel.baseline.history import effective_limit
from sentinel.client.endpoint import CallError
from sentinel.core.chat import Reply, Usage
from sentinel.core.errors import InputError
from sentinel.core.live import Inspection, Target
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.store.documents import load_json_model
from sentinel.wire.models import ModelInfo
from tests import virtual_time
from tests.drift import trials_to_fire
from tests.simulation import MODEL, SimulatedCaller, Simulation, saved_baseline, settings
from tests.virtual_time import in_virtual_time

HOUR = 3600
PROBES = {"enabled": ["arithmetic", "composition", "fingerprint"]}


@pytest.fixture(scope="module")
def pinned():
    return virtual_time.run(saved_baseline(settings(probes=PROBES), SimulatedCaller(Mind(accuracy=0.9))))


def watching(pinned, caller, **sections):
    running = Simulation(settings(probes=PROBES | {"seed": 2}, **sections), caller)
    running.monitor.pin(pinned)
    return running


def edited(pinned, **changes):
    return BaselineFile(version=1, models=(pinned.models[0].model_copy(update=changes),))


def counts_only(pinned, **changes):
    levels = tuple(level.model_copy(update={"bank": None}) for level in pinned.models[0].levels)
    return edited(pinned, levels=levels, **changes)


def is_sum(text):
    return any(word in text for word in ("+", "plus", "Add"))


def compared(running):
    return {view.slice for view in running.monitor.engine.series() if view.signal == "accuracy_drop"}


def mismatched(running):
    return running.registry.get_sample_value("sentinel_baseline_mismatched_models")


def test_24_of_30_turns_a_limit_of_10_percent_into_37():
    level = BaselineLevel(probe="code", level="l", generator="1", allowance=9, trials=30, right=24, tokens=1)
    assert effective_limit(level, 0.1) == pytest.approx(0.375, abs=0.005)


@in_virtual_time
async def test_a_baseline_takes_the_hardest_level_that_is_mostly_right():
    def no_products(prompt, mind):
        text = prompt.last_user_text
        return complete(prompt, Mind(accuracy=1.0 if is_sum(text) else 0.0))

    file = await saved_baseline(settings(probes=PROBES), SimulatedCaller(respond=no_products))
    assert [(level.probe, level.level, level.right, level.trials) for level in file.models[0].levels] == [
        ("arithmetic", "add3", 1000, 1000)
    ]


@in_virtual_time
async def test_a_bad_rollout_pages_within_15_minutes_of_start(pinned):
    async with watching(pinned, SimulatedCaller(Mind(Random(2), accuracy=0.7))) as running:
        assert await running.until(lambda: "AccuracyDrop" in running.firing(), 15 * 60) is not None
    alert = next(alert for alert in running.fired if alert.rule == "AccuracyDrop")
    assert (alert.severity, bool(alert.examples[0].curl)) == ("critical", True)


@in_virtual_time
async def test_an_unchanged_model_does_not_page(pinned):
    async with watching(pinned, SimulatedCaller(Mind(Random(2), accuracy=0.9))) as running:
        await running.wait(3 * HOUR)
    assert running.fired == []
    assert compared(running) == {"all", "arithmetic", "composition"}
    assert {level.source for level in running.monitor.report().baselines} == {"pinned"}


@in_virtual_time
async def test_a_model_that_rambles_past_the_baselines_allowance_pages(pinned):
    def rambles(prompt, mind):
        if prompt.max_tokens < 100:
            return Reply("Well, well, well", finish="length", usage=Usage(20, prompt.max_tokens))
        return complete(prompt, mind)

    async with watching(pinned, SimulatedCaller(respond=rambles)) as running:
        assert await running.until(lambda: "AccuracyDrop" in running.firing(), 120) is not None


@in_virtual_time
async def test_baseline_probes_keep_the_baselines_settings_whatever_traffic_uses(pinned):
    running = watching(pinned, SimulatedCaller())
    target = Target(MODEL, "chat", "/v1/chat/completions", reasoning={"reasoning_effort": "high"})
    running.monitor.prober.offer(Inspection("", MODEL, target=target))
    async with running:
        await running.wait(120)
    allowances = {level.allowance for level in pinned.models[0].levels}
    kinds = {(r.prompt.max_tokens in allowances, bool(r.prompt.reasoning)) for _, r in running.caller.requests}
    assert kinds >= {(True, False), (False, True)}
    assert (True, True) not in kinds


@in_virtual_time
async def test_a_baseline_for_another_model_is_reported_and_not_compared(pinned):
    caller = SimulatedCaller(Mind(accuracy=0.3))
    async with watching(edited(pinned, model="older"), caller, baseline={"learn": False}) as running:
        await running.wait(600)
    assert compared(running) == set()
    assert "is for 'older', so model 'simulated' is not compared" in running.monitor.report().notices[0]
    assert mismatched(running) == 1
    running.monitor.pin(pinned)
    assert mismatched(running) == 0


@in_virtual_time
async def test_a_model_that_the_pinned_file_lacks_is_no_mismatch_while_it_can_learn_its_own(pinned):
    async with watching(edited(pinned, model="older"), SimulatedCaller()) as running:
        await running.wait(60)
    assert mismatched(running) == 0


@in_virtual_time
async def test_a_level_from_another_generator_version_is_reported_and_not_compared(pinned):
    first, second = pinned.models[0].levels
    stale = edited(pinned, levels=(first.model_copy(update={"generator": "0"}), second))
    async with watching(stale, SimulatedCaller()) as running:
        await running.wait(60)
    assert compared(running) == {"all", second.probe}
    assert mismatched(running) == 1
    assert f"{first.probe} level {first.level} was measured on other questions" in running.monitor.report().notices[0]


@in_virtual_time
async def test_pinning_a_new_baseline_drops_the_alert_against_the_old_one(pinned):
    async with watching(pinned, SimulatedCaller(Mind(accuracy=0.3))) as running:
        await running.until(lambda: "AccuracyDrop" in running.firing(), HOUR)
        running.monitor.pin(pinned)
        assert "AccuracyDrop" in running.firing()
        running.monitor.pin(edited(pinned, created=pinned.models[0].created + 1))
        assert "AccuracyDrop" not in running.firing()


@in_virtual_time
async def test_without_a_pinned_baseline_one_is_learnt_and_says_so():
    async with watching(None, SimulatedCaller(Mind(accuracy=0.9))) as running:
        await running.wait(3 * HOUR)
        assert [(level.source, level.trials) for level in running.monitor.report().baselines] == [
            ("self-learnt", 200)
        ] * 2
        running.caller.mind.accuracy = 0.4
        assert await running.until(lambda: "AccuracyDrop" in running.firing(), HOUR) is not None


@pytest.mark.parametrize("outage", [False, True])
@in_virtual_time
async def test_learning_passes_over_a_family_that_only_gets_errors_but_waits_out_an_outage(outage):
    def respond(prompt, mind):
        if virtual_time.clock() < over if outage else prompt.tools:
            raise CallError("other", "the endpoint answered 500", status=500)
        return complete(prompt, mind)

    over = virtual_time.clock() + HOUR
    probes = {"enabled": ["arithmetic", "tools", "context"], "max_context_tokens": 300}
    async with Simulation(
        settings(probes=probes, baseline={"trials": 20}), SimulatedCaller(respond=respond)
    ) as running:
        baselines = running.reference()
        await running.until(lambda: "context" in {level.probe for level in baselines.levels()}, 6 * HOUR)
    assert {level.probe for level in baselines.levels()} == {"arithmetic", "context", *["tools"] * outage}
    assert ["no tools level: the endpoint answered 500" in gap for gap in baselines.gaps()] == [True] * (not outage)


@in_virtual_time
async def test_a_self_learnt_level_from_another_generator_version_is_reported_and_learnt_again(pinned):
    first, second = pinned.models[0].levels
    stale = edited(pinned, levels=(first.model_copy(update={"generator": "0"}), second))
    running = watching(None, SimulatedCaller(), baseline={"trials": 20})
    running.reference().learnt = stale.models[0]
    async with running:
        await running.wait(0.1)
        assert "self-learnt arithmetic level" in running.monitor.report().notices[0]
        assert await running.until(lambda: not running.monitor.report().notices, HOUR) is not None


@pytest.mark.parametrize("has_baseline", [True, False])
@pytest.mark.parametrize("part", ["weights", "template"])
@in_virtual_time
async def test_where_no_baseline_has_fingerprints_the_family_records_its_own(pinned, part, has_baseline):
    def respond(prompt, mind):
        reply = complete(prompt, mind)
        return replace(reply, usage=Usage(reply.usage.input + 5 * ("template" in mind.faults), reply.usage.output))

    file = counts_only(pinned, fingerprints=None) if has_baseline else None
    async with watching(file, SimulatedCaller(respond=respond), baseline={"learn": False}) as running:
        await running.wait(600)
        running.caller.mind.faults.add("fingerprint" if part == "weights" else part)
        await running.until(lambda: running.fired, HOUR)
        assert running.comparison() == ("running" if has_baseline else None)
        lasted = await running.until(lambda: "ServerChanged" not in running.firing(), 2 * HOUR)
        assert lasted < 600 if has_baseline else HOUR < lasted < HOUR + 600
        await running.wait(2 * HOUR)
        assert running.firing() == set()
    assert [(alert.rule, alert.slice, alert.severity) for alert in running.fired] == [
        ("ServerChanged", "numerics" if part == "weights" else part, "warning"),
        ("FingerprintChanged", part, "info"),
    ]


def test_gpt_4s_fall_fires_soon_and_gpt_3_5s_rise_never_does(shared):
    assert median(trials_to_fire(shared, "gpt-4", 51)) <= 70
    assert set(trials_to_fire(shared, "gpt-3.5-turbo", 20)) == {None}


@pytest.mark.parametrize(("family", "kind"), [("tools", "tools"), ("context", "overflow")])
@in_virtual_time
async def test_an_endpoint_that_now_refuses_a_baseline_level_pages(family, kind):
    def refuses(prompt, mind):
        if prompt.tools or len(prompt.last_user_text) > 2000:
            raise CallError(kind, "the endpoint answered 400", status=400, tokens=512)
        return complete(prompt, mind)

    config = settings(probes={"enabled": [family]}, baseline={"trials": 20})
    running = Simulation(config, SimulatedCaller(respond=refuses, listed=(ModelInfo(MODEL, 512, False),)))
    running.monitor.pin(await saved_baseline(config, SimulatedCaller()))
    async with running:
        assert await running.until(lambda: "AccuracyDrop" in running.firing(), 15 * 60) is not None
    assert "took such questions, but now" in running.paged()[0].examples[-1].note


@in_virtual_time
async def test_a_level_that_the_settings_rule_out_is_inconclusive_in_a_check(tmp_path):
    probes, path = {"enabled": ["arithmetic", "context"]}, tmp_path / "baseline.json"
    pinned = await saved_baseline(settings(probes=probes, baseline={"trials": 20}), SimulatedCaller())
    path.write_text(pinned.model_dump_json())
    config = settings(probes=probes | {"max_context_tokens": 1000}, files={"baseline": path})
    check = Check(config, SimulatedCaller(), virtual_time.clock)
    await check.run()
    (found,) = [result for result in check.report().rules if (result.rule, result.slice) == ("AccuracyDrop", "context")]
    assert (found.state, "probes.max_context_tokens" in found.reason) == ("inconclusive", True)


@in_virtual_time
async def test_settings_under_which_nothing_can_be_learnt_are_not_kept():
    def live(**reasoning):
        return Inspection("", MODEL, target=Target(MODEL, "chat", "/v1/chat/completions", reasoning=reasoning))

    config = settings(probes={"enabled": ["arithmetic"], "tokens_per_hour": 20_000}, baseline={"trials": 20})
    running = Simulation(config, SimulatedCaller())
    running.monitor.prober.offer(live(reasoning={"max_tokens": 32_000}))
    async with running:
        await running.wait(HOUR)
        assert running.monitor.dump()["baselines"]["learnt"] == []
        running.monitor.prober.offer(live())
        assert await running.until(lambda: running.reference().levels(), 8 * HOUR) is not None


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda model: model.update(created=1798193883645), "created"),
        (lambda model: model["levels"][0].update(trials=10**400), "trials"),
        (lambda model: model["levels"][0].update(right=1001), "more than trials"),
        (lambda model: model["levels"][0]["wordings"][0].update(right=201), "more than trials"),
        (lambda model: model["levels"][0]["wordings"].pop(), "wordings add up to .* of 800, not .* of 1000"),
        (lambda model: model["levels"][0].update(probe="aritmetic"), "did you mean 'arithmetic'"),
    ],
)
def test_a_baseline_with_an_impossible_value_is_refused(pinned, edit, said, tmp_path):
    document = pinned.model_dump(mode="json")
    edit(document["models"][0])
    (path := tmp_path / "baseline.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=said):
        load_json_model(path, BaselineFile)
