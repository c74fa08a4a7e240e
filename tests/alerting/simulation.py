"""Seeded runs of a model with a known recall through the real engine, shared by the tests and the benchmark."""

from random import Random

from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.core.observation import Observation

NOW = 1_800_000_000.0
RECALL = Rule(name="ContextRecallLow", signal="context_recall", below="80%")
_WRONG, _RIGHT = (Observation("context_recall", "m", "middle", value, None, NOW) for value in (0.0, 1.0))


def new_engine():
    return Engine([RECALL], lambda: NOW)


def firings(engine, rng, recall, trials):
    """How many times the alert starts to fire."""
    return sum(
        transition.alert.state == "firing"
        for _ in range(trials)
        for transition in engine.observe(_RIGHT if rng.random() < recall else _WRONG)
    )


def trials_until(engine, rng, recall, firing):
    for trial in range(1, 100_000):
        for transition in engine.observe(_RIGHT if rng.random() < recall else _WRONG):
            if (transition.alert.state if firing else transition.previous) == "firing":
                return trial
    raise AssertionError("the alert never changed")


def steady(recall, runs, seed):
    """The firings in each run of 10,000 trials."""
    rng = Random(seed)
    return [firings(new_engine(), rng, recall, 10_000) for _ in range(runs)]


def fall_and_recovery(recall, runs, seed):
    """After 200 trials at 95%: the trials to fire at `recall`, and after 100 more, to resolve back at 95%."""
    rng, fired, resolved = Random(seed), [], []
    for _ in range(runs):
        engine = new_engine()
        firings(engine, rng, 0.95, 200)
        fired.append(trials_until(engine, rng, recall, firing=True))
        firings(engine, rng, recall, 100)
        resolved.append(trials_until(engine, rng, 0.95, firing=False))
    return fired, resolved
