"""The whole monitor against a recorded baseline: changed, worse or no worse, and recovered."""

import asyncio
import json
from collections import Counter
from dataclasses import replace
from itertools import count
from random import Random

import pytest

from sentinel.app.announce import Announcer
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.tasks.file import load_tasks
from tests import virtual_time
from tests.baseline.test_baselines import counts_only
from tests.baseline.test_server_changed import live_traffic
from tests.drift import trials_to_page
from tests.simulation import MODEL, SimulatedCaller, Simulation, saved_baseline, settings
from tests.virtual_time import in_virtual_time

MINUTE = 60
PROBES = {"enabled": ["arithmetic", "code", "spatial"]}
PAGE = "AccuracyDrop"


def server(*faults, seed=1, accuracy=0.9, respond=complete, **by_family):
    return SimulatedCaller(Mind(Random(seed), set(faults), accuracy, by_family, seed), respond)


@pytest.fixture(scope="module")
def pinned():
    return virtual_time.run(saved_baseline(settings(probes=PROBES, baseline={"trials": 100}), server()))


def watching(pinned, caller, rules=None, **probes):
    running = Simulation(settings(probes=PROBES | {"seed": 2} | probes), caller, rules)
    running.monitor.pin(pinned)
    running.seen, running.resolved = [], []
    running.monitor.on_observation.append(lambda it: running.seen.extend([it] * (it.signal == "accuracy_drop")))
    running.monitor.on_transitions.append(
        lambda changes: running.resolved.extend(it.alert for it in changes if it.previous == "firing")
    )
    return running


def kinds(running):
    return Counter(seen.recorded and seen.recorded.kind for seen in running.seen if seen.slice == "all")


def questions(running, pinned):
    allowances = {level.allowance for level in pinned.models[0].levels}
    return [it.prompt.last_user_text for _, it in running.caller.requests if it.prompt.max_tokens in allowances]


@in_virtual_time
async def test_a_new_pod_asks_the_bank_until_it_passes_and_then_only_fresh_questions(pinned):
    async with watching(pinned, server()) as running:
        await running.wait(3 * MINUTE)
        at_pass = kinds(running)
        await running.wait(10 * MINUTE)
        assert [it.labels for it in running.samples("sentinel_comparison_state")] == [
            {"model": MODEL, "state": "no_worse"}
        ]
        assert running.said() == ""
    assert 40 < at_pass["paired"] == kinds(running)["paired"] < 200
    assert kinds(running)["fresh"] > at_pass["fresh"]
    assert running.fired == []


@in_virtual_time
async def test_a_collapse_that_outruns_the_fingerprints_has_its_cause_before_a_notification_would_go_out(pinned):
    async with watching(pinned, server()) as running:
        await running.wait(5 * MINUTE)
        running.delay_fingerprints(60 * MINUTE)
        running.caller.mind = server("fingerprint", accuracy=0.0).mind
        assert await running.until(running.paged, 10 * MINUTE)
        await running.wait(20)
        causes = {it.labels["cause"] for it in running.samples("sentinel_regression_since_seconds")}
    assert causes == {"numerics"}
    assert "have not changed" not in running.paged()[0].summary


@in_virtual_time
async def test_a_bad_rollout_pages_with_its_cause_and_a_rollback_ends_both_alerts(pinned, caplog):
    caplog.set_level("INFO")
    async with watching(pinned, server()) as running:
        running.monitor.on_transitions.append(Announcer(settings(), running.monitor.tracing, lambda: 0.0))
        await running.wait(5 * MINUTE)
        running.caller.mind = server("fingerprint", accuracy=0.7).mind
        assert await running.until(running.paged, 5 * MINUTE)
        await running.wait(5 * MINUTE)
        assert running.comparison() == "worse"
        findings = [it.labels for it in running.samples("sentinel_regression_since_seconds")]
        assert {(it["cause"], it["command"][:13]) for it in findings} == {("numerics", "sentinel ask ")}
        assert not [alert for alert in running.resolved if alert.rule == PAGE]
        running.caller.mind = server().mind
        assert await running.until(lambda: not running.firing() & {PAGE, "ServerChanged"}, MINUTE)
        pages = len(running.paged())
        await running.wait(5 * MINUTE)
        assert (running.comparison(), len(running.paged())) == ("no_worse", pages)
    assert running.fired[0].rule == "ServerChanged"
    assert "% before, " in running.paged()[0].summary
    assert "The likely cause is the weights" in running.paged()[0].summary
    why = f"the server replies as it did before the change (model {MODEL}, slice {running.paged()[0].slice})"
    assert f"RESOLVED {PAGE}: {why}" in caplog.text


@in_virtual_time
async def test_a_rollback_during_a_restart_ends_the_page(pinned):
    async with watching(pinned, server("fingerprint", accuracy=0.3)) as before:
        await before.until(before.paged, 5 * MINUTE)
    after = watching(pinned, server())
    after.monitor.engine.restore(json.loads(json.dumps(before.monitor.engine.dump())))
    async with after:
        assert after.firing() >= {PAGE}
        assert await after.until(lambda: PAGE not in after.firing(), 10)


@in_virtual_time
async def test_a_change_that_is_no_worse_says_so_and_the_next_is_compared_again(pinned):
    async with watching(pinned, server(seed=2)) as running:
        assert await running.until(lambda: "ServerChanged" in running.firing(), 10)
        assert await running.until(lambda: "ServerChanged" not in running.firing(), 10 * MINUTE)
        assert "is no worse" in running.resolved[0].reason
        await running.wait(5 * MINUTE)
        assert "has changed, and is no worse. Of " in running.said()
        assert (len(running.fired), running.firing()) == (1, set())
        running.caller.mind = server(seed=3, accuracy=0.5).mind
        assert await running.until(running.paged, 5 * MINUTE)
        assert "ServerChanged" in running.firing()
        running.caller.mind = server().mind
        assert await running.until(lambda: not running.firing() & {PAGE, "ServerChanged"}, 2 * MINUTE)
        assert "has changed" not in running.said()


@in_virtual_time
async def test_a_rollback_that_the_questions_see_first_does_not_clear_the_bad_server(pinned):
    async with watching(pinned, server(seed=2, accuracy=0.1)) as running:
        await running.until(running.paged, 5 * MINUTE)
        await running.wait(2 * MINUTE)
        running.delay_fingerprints(60 * MINUTE)
        running.caller.mind = server().mind
        assert await running.until(lambda: not running.firing() & {PAGE, "ServerChanged"}, 30 * MINUTE)
        assert [change.kind for change in running.monitor.history.changes()] == ["restored", "changed"]


@in_virtual_time
async def test_a_fix_by_a_third_server_resolves_the_page_and_then_the_warning(pinned):
    async with watching(pinned, server(seed=2, accuracy=0.4)) as running:
        await running.until(running.paged, 5 * MINUTE)
        await running.wait(2 * MINUTE)
        running.caller.mind, paired = server(seed=3).mind, kinds(running)["paired"]
        assert await running.until(lambda: not running.firing() & {PAGE, "ServerChanged"}, 15 * MINUTE)
    assert kinds(running)["paired"] == paired, "with no new fingerprint, the bank's answers must not count again"


@in_virtual_time
async def test_one_family_that_falls_with_no_fingerprint_pages_by_name_holds_and_resolves(pinned):
    async with watching(pinned, server()) as running:
        await running.wait(15 * MINUTE)
        running.caller.mind.accuracy_by_family["code"] = 0.5
        assert await running.until(lambda: "code" in {alert.slice for alert in running.paged()}, 30 * MINUTE)
        await running.wait(15 * MINUTE)
        assert not [alert for alert in running.resolved if (alert.rule, alert.slice) == (PAGE, "code")]
        (told, *_) = [it.summary for it in running.monitor.engine.alerts() if (it.rule, it.state) == (PAGE, "firing")]
        running.caller.mind.accuracy_by_family.clear()
        assert await running.until(lambda: PAGE not in running.firing(), 15 * MINUTE)
        assert "cache" not in running.said()
    assert {alert.slice for alert in running.paged()} <= {"code", "all"}
    assert "The cause is not known yet" in running.paged()[0].summary
    assert "Its fingerprints have not changed" in told


@in_virtual_time
async def test_one_wording_that_falls_in_steady_running_pages(pinned):
    def respond(prompt, mind):
        is_hit = "wording" in mind.faults and "Multiply" in prompt.last_user_text
        return complete(prompt, replace(mind, accuracy=0.4) if is_hit else mind)

    async with watching(pinned, server(respond=respond)) as running:
        await running.wait(5 * MINUTE)
        running.caller.mind.faults.add("wording")
        assert await running.until(running.paged, 15 * MINUTE)
    assert "Multiply" in running.paged()[0].examples[0].question


@in_virtual_time
async def test_pods_with_one_seed_ask_different_fresh_questions(pinned):
    asked = []
    for _ in range(2):
        async with watching(pinned, server(), enabled=["spatial"]) as running:
            await running.wait(MINUTE)
            running.caller.requests.clear()
            await running.wait(2 * MINUTE)
        asked.append(set(questions(running, pinned)))
    assert len(asked[0]) > 20
    assert not asked[0] & asked[1]


@in_virtual_time
async def test_tasks_that_flip_for_good_never_page_however_often_they_come_up_and_a_collapse_does(tmp_path):
    path = tmp_path / "tasks.jsonl"
    path.write_text("".join(json.dumps({"prompt": f"What is {n} + 17?", "expected": n + 17}) + "\n" for n in range(30)))

    def respond(prompt, mind):
        is_lost = any(f" {n} +" in prompt.last_user_text for n in mind.accuracy_by_family.get("lost", ()))
        return complete(prompt, Mind(accuracy=float(not is_lost)))

    config = settings(probes={"enabled": ["tasks"], "interval": 2}, files={"tasks": path})
    running = Simulation(config, server(respond=respond, lost=range(7)))
    running.monitor.set_tasks(load_tasks(path).tasks)
    running.monitor.pin(await saved_baseline(config.model_copy(), server(respond=respond)))
    async with running:
        await running.wait(10 * MINUTE)
        assert (running.paged(), len(running.caller.requests) > 1500) == ([], True)
        assert not [it for it in running.monitor.engine.series() if it.signal == "accuracy_drop" and it.trials]
        running.caller.mind.accuracy_by_family["lost"] = range(24)
        assert await running.until(running.paged, 5 * MINUTE)


def cached(*, new_ids):
    replies, serial = {}, count()

    def respond(prompt, mind):
        key = repr(prompt)
        if key not in replies:
            replies[key] = replace(complete(prompt, mind), id=f"reply-{next(serial)}")
        return replace(replies[key], id=f"reply-{next(serial)}") if new_ids else replies[key]

    return respond


@pytest.mark.parametrize(("new_ids", "sign"), [(False, "the same id"), (True, "fails fresh ones")])
@in_virtual_time
async def test_fresh_questions_see_through_a_cache_and_it_is_named(new_ids, sign):
    gateway = cached(new_ids=new_ids)
    recorded = await saved_baseline(settings(probes=PROBES, baseline={"trials": 50}), server(respond=gateway))
    async with watching(recorded, server(seed=2, accuracy=0.3, respond=gateway)) as running:
        assert await running.until(running.paged, 15 * MINUTE)
        assert await running.until(lambda: "from its cache" in running.said(), 15 * MINUTE) is not None
        await running.wait(MINUTE)
        assert (sign in running.said(), running.comparison(), PAGE in running.firing()) == (True, "cached", True)


@in_virtual_time
async def test_a_server_that_numbers_its_replies_anew_after_a_restart_is_no_cache(pinned):
    restarts, first_ids, asked = [], {}, Counter()

    def respond(prompt, mind):
        # The worst case: every fingerprint gets the number that it had before the restart.
        key = repr(prompt)
        asked[key] += 1
        restarts.extend([key] * (asked[key] == 2))
        number = first_ids.setdefault(key, len(first_ids)) if asked[key] <= 2 else asked.total() + 10**6
        return replace(complete(prompt, mind), id=f"reply-{number}")

    async with watching(pinned, server(respond=respond)) as running:
        await running.wait(5 * MINUTE)
        assert len(restarts) >= 3
        assert (running.comparison(), running.said()) == ("no_worse", "")


@in_virtual_time
async def test_the_bank_is_asked_once_a_cache_has_gone(pinned, monkeypatch):
    monkeypatch.setattr("sentinel.baseline.cache._REMEMBERED", 10 * MINUTE)
    gateways = [complete, cached(new_ids=False)]
    async with watching(pinned, server(respond=lambda *asked: gateways[-1](*asked))) as running:
        assert await running.until(lambda: running.comparison() == "cached", 5 * MINUTE)
        gateways.pop()
        await running.wait(13 * MINUTE)
        assert (running.comparison(), running.said()) == ("no_worse", "")


@in_virtual_time
async def test_a_server_that_gives_every_reply_one_id_is_no_cache(pinned):
    async with watching(pinned, server(respond=lambda *asked: replace(complete(*asked), id="same"))) as running:
        await running.wait(3 * MINUTE)
        assert running.comparison() == "no_worse"


@in_virtual_time
async def test_a_level_with_no_recorded_answers_is_compared_on_new_questions_which_can_page(pinned):
    async with watching(counts_only(pinned), server(accuracy=0.5)) as running:
        assert await running.until(running.paged, 5 * MINUTE)
    assert "again" in set(kinds(running)) <= {"again", "fresh"}


@in_virtual_time
async def test_the_bank_gets_through_on_a_server_that_cancels_most_probes(pinned):
    running = watching(pinned, server())
    traffic = asyncio.create_task(live_traffic(running.monitor.sender, 0.4, 0.15))
    async with running:
        assert await running.until(lambda: running.comparison() == "no_worse", 20 * MINUTE)
    traffic.cancel()


@in_virtual_time
async def test_a_self_learnt_baseline_has_fingerprints_in_minutes_and_pages_after_a_restart_into_a_bad_rollout():
    async with watching(None, server()) as before:
        await before.wait(MINUTE)
        assert len(before.reference().fingerprints.short) == 32
        await before.wait(4 * MINUTE)
    after = watching(None, server(seed=2, accuracy=0.3))
    after.resume(before, "baselines")
    async with after:
        assert await after.until(after.paged, MINUTE)
    assert "ServerChanged" in after.firing()


@pytest.mark.parametrize(("model", "pages"), [("gpt-4", True), ("gpt-3.5-turbo", False)])
@in_virtual_time
async def test_gpt_4s_fall_pages_and_gpt_3_5s_rise_does_not(shared, tmp_path, model, pages):
    assert [bool(it) for it in await trials_to_page(shared, model, 1, tmp_path / "tasks.jsonl")] == [pages]
