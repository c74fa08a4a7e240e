"""New tasks and new baselines, while alerts fire and trials are in flight."""

import asyncio

import pytest

from sentinel.alerting.rules import Rule
from sentinel.app.check import Check
from sentinel.baseline.file import BaselineFile
from sentinel.core.chat import Reply, Usage
from sentinel.core.task import Expected, Task
from sentinel.demo.mind import Mind
from sentinel.experiments.baseline_questions import ask_fresh
from sentinel.store.rules import load_rules
from sentinel.tasks.file import load_tasks
from tests.baseline.test_baselines import edited
from tests.simulation import MODEL, SimulatedCaller, Simulation, settings
from tests.virtual_time import clock, in_virtual_time

RULES = [*load_rules(None), Rule(name="TasksLow", signal="task_accuracy", below="80%")]
NEW = [Task("new", "What is left?", Expected("number", "1"), group="fresh")]


def says(text):
    return lambda prompt, mind: Reply(text, usage=Usage(20, 1))


def evidence(running, signal):
    return running.monitor.engine.recent(signal, MODEL)


async def paging_for_tasks(tmp_path):
    (path := tmp_path / "tasks.jsonl").write_text('{"prompt": "What is right?", "expected": 1, "group": "old"}\n')
    config = settings(probes={"enabled": ["tasks"]}, files={"tasks": path}, baseline={"trials": 20})
    check = Check(config, SimulatedCaller(respond=says("1")), clock)
    await check.run(learn=True)
    running = Simulation(config, SimulatedCaller(respond=says("2")), RULES)
    running.monitor.set_tasks(load_tasks(path).tasks)
    running.monitor.pin(edited(check.new_baseline(), fingerprints=None))
    return running


@in_virtual_time
async def test_editing_the_tasks_strands_no_alert_and_saving_them_unchanged_drops_none(tmp_path):
    async with await paging_for_tasks(tmp_path) as running:
        assert await running.until(lambda: running.firing() >= {"AccuracyDrop", "TasksLow"}, 7200) is not None
        running.monitor.set_tasks(load_tasks(tmp_path / "tasks.jsonl").tasks)
        running.monitor.tick()
        assert running.firing() >= {"AccuracyDrop", "TasksLow"}
        running.monitor.set_tasks(NEW)
        running.monitor.tick()
        assert (running.firing(), evidence(running, "accuracy_drop"), evidence(running, "task_accuracy")) == (
            set(),
            [],
            [],
        )


@in_virtual_time
async def test_tasks_that_were_edited_during_a_restart_strand_no_alert(tmp_path):
    async with await paging_for_tasks(tmp_path) as before:
        await before.until(lambda: before.firing() >= {"AccuracyDrop", "TasksLow"}, 7200)
    config = settings(probes={"enabled": ["tasks"]}, files={"tasks": tmp_path / "tasks.jsonl"})
    after = Simulation(config, SimulatedCaller(), RULES)
    after.resume(before, "evidence", "baselines")
    assert after.firing() >= {"AccuracyDrop", "TasksLow"}
    after.monitor.set_tasks(NEW)
    after.monitor.pin(BaselineFile(version=1, models=(before.reference().pinned,)))
    after.monitor.tick()
    assert after.firing() == set()


@in_virtual_time
async def test_a_trial_of_the_old_tasks_that_is_in_flight_is_not_scored(tmp_path):
    running = await paging_for_tasks(tmp_path)
    monitor = running.monitor
    model, (family,) = monitor.registry.model(MODEL), monitor.families
    flying = asyncio.gather(
        monitor.client.trials.probe(model, family), ask_fresh(monitor.prober.subject(model), *model.reference.levels())
    )
    await asyncio.sleep(0.1)
    monitor.set_tasks(NEW)
    assert all("changed during the trial" in result.halted for result in await flying)
    assert evidence(running, "accuracy_drop") == evidence(running, "task_accuracy") == []


@pytest.mark.parametrize("change", ["a new one", "an edit"])
@in_virtual_time
async def test_trials_against_the_old_baseline_do_not_count_against_the_new(change, pinned):
    old = pinned.models[0]
    levels = tuple(level.model_copy(update={"allowance": 999}) for level in old.levels)
    new = edited(pinned, levels=levels, created=old.created + (change == "a new one"))
    config = settings(probes={"enabled": ["arithmetic"], "concurrency": 8})
    running = Simulation(config, SimulatedCaller(Mind(accuracy=0.0)))
    running.monitor.pin(pinned)
    async with running:
        await running.wait(0.5)
        assert evidence(running, "accuracy_drop")
        running.caller.mind.accuracy = 1.0
        running.monitor.pin(new)
        await running.wait(5)
    assert {seen.value for seen in evidence(running, "accuracy_drop")} == {1.0}
