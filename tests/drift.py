"""Replays published replies of GPT-4 and GPT-3.5 through the real grader and engine."""

from random import Random

from sentinel.alerting.engine import Engine
from sentinel.alerting.readings import wilson_lower
from sentinel.core.chat import Reply
from sentinel.core.observation import Observation, Outcome
from sentinel.probes.grading import grade
from sentinel.store.rules import load_rules
from tests.outside_data import llmdrift_rows


def trials_to_fire(folder, model, shuffles):
    """For each shuffle of June's replies, the trial at which AccuracyDrop fires against March's, or None."""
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
