"""Replays published replies of GPT-4 and GPT-3.5: March's are the baseline, and June's the server."""

import json
from random import Random

from sentinel.alerting.engine import Engine
from sentinel.app.check import Check
from sentinel.core.chat import Reply, Usage
from sentinel.core.observation import Observation, Outcome
from sentinel.demo.completion import complete
from sentinel.probes.grading import grade
from sentinel.stats.intervals import wilson_lower
from sentinel.store.rules import load_rules
from sentinel.tasks.file import load_tasks
from tests import virtual_time
from tests.outside_data import llmdrift_rows
from tests.simulation import SimulatedCaller, Simulation, settings


def trials_to_fire(folder, model, shuffles):
    """For each shuffle of June's replies, the trial at which AccuracyDrop fires against March's counts, or None."""
    right = {"march": [], "june": []}
    for row in llmdrift_rows(folder):
        if row.model == model:
            right[row.month].append(grade(row.expected, Reply(row.reply)).outcome is Outcome.CORRECT)
    control, rules = wilson_lower(sum(right["march"]), len(right["march"])), load_rules(None)

    def replay(seed):
        engine = Engine(rules, lambda: 1.0)
        for trial, value in enumerate(Random(seed).sample(right["june"], len(right["june"])), 1):
            changes = engine.observe(Observation("accuracy_drop", model, "all", float(value), control))
            if any(change.alert.state == "firing" for change in changes):
                return trial
        return None

    return [replay(seed) for seed in range(shuffles)]


def _server(rows, month):
    replies = {row.question: row.reply for row in rows if row.month == month}

    def respond(prompt, mind):
        reply = replies.get(prompt.last_user_text)
        return complete(prompt, mind) if reply is None else Reply(reply, usage=Usage(30, len(reply) // 4))

    return SimulatedCaller(respond=respond, keep_requests=False)


async def trials_to_page(folder, model, shuffles, path):
    """The same through `sentinel run`, with the questions as tasks, which are written to `path`."""
    rows = [row for row in llmdrift_rows(folder) if row.model == model]
    answers = {row.question: row.expected.value for row in rows}
    path.write_text("".join(json.dumps({"prompt": asked, "expected": it}) + "\n" for asked, it in answers.items()))
    probes, tasks = {"enabled": ["tasks"]}, load_tasks(path).tasks
    check = Check(settings(probes=probes, files={"tasks": path}), _server(rows, "march"), virtual_time.clock, trials=0)
    await check.run(learn=True)

    async def replay(seed):
        running = Simulation(settings(probes=probes | {"seed": seed}, files={"tasks": path}), _server(rows, "june"))
        running.monitor.set_tasks(tasks)
        running.monitor.pin(check.new_baseline())
        async with running:
            await running.until(running.paged, 3600)
        return running.server().epoch.comparison.total.trials if running.paged() else None

    return [await replay(seed) for seed in range(shuffles)]
