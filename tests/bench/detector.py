"""How many trials the detector takes, and how seldom it errs: python -m tests.bench.detector

It plays seeded, simulated trials through the real engine, in about a minute of CPU. It prints the trials that a rule
needs to fire and to resolve, how often a steady series fires, and the cost of an observation and of the saved state.
"""

import json
import time
from random import Random
from statistics import mean, median

from sentinel.alerting.engine import Engine
from sentinel.alerting.verdicts import judge
from sentinel.core.observation import Observation
from sentinel.core.signals import SIGNALS
from tests.alerting.cases import default_rules, trials
from tests.alerting.simulation import NOW, RECALL, fall_and_recovery, steady


def recall_figures():
    print("Recall against the 80% limit")
    print(f"  steady 90%: {sum(n > 0 for n in steady(0.9, 300, seed=11))} of 300 runs of 10,000 trials alert")
    for recall, seed in (0.8, 12), (0.75, 13):
        firings = steady(recall, 100, seed)
        print(f"  steady {recall:.0%}: fires {mean(firings):.2f} times per 10,000 trials, at most {max(firings)}")
    for recall in 0.7, 0.5, 0.0:
        fired, resolved = fall_and_recovery(recall, 500, seed=14)
        print(f"  95% to {recall:.0%}: fires in a median of {median(fired):g}, resolves in {median(resolved):g}")


def trials_to_fire(signal, draw, rng):
    engine = Engine(default_rules(), lambda: NOW)
    for count in range(1, 100_000):
        (trial,) = trials(signal, [draw(rng)])
        if any(change.alert.state == "firing" for change in engine.observe(trial)):
            return count
    raise AssertionError(f"{signal} never fired")


def default_rule_figures():
    print("Median trials to fire a default rule, from no evidence")
    faults = [
        ("probe_errors", "every call fails", lambda rng: 1),
        ("accuracy_drop", "70% against a bound of 86%", lambda rng: (rng.random() < 0.7, 0.86)),
        ("accuracy_drop", "30% against a bound of 86%", lambda rng: (rng.random() < 0.3, 0.86)),
        ("perturbation_drop", "50% against 100%", lambda rng: (rng.random() < 0.5, 1)),
        ("composition_ratio", "30% against 100%", lambda rng: (rng.random() < 0.3, 1)),
        ("calibration_gap", "50% right, 95% sure", lambda rng: (rng.random() < 0.5, 0.95)),
        ("reply_invalid_json", "half are invalid", lambda rng: rng.random() < 0.5),
    ]
    for signal, fault, draw in faults:
        rng = Random(15)
        print(f"  {signal}, {fault}: {median(trials_to_fire(signal, draw, rng) for _ in range(200)):g}")


def verdict_figures():
    rng, crossed = Random(16), 0
    for _ in range(500):
        slices = (trials("context_recall", rng.choices([1, 0], [8, 2], k=30), slice_=str(n)) for n in range(50))
        crossed += any(j.verdict == "crossed" for j in judge([RECALL], [t for each in slices for t in each]))
    print(f"Checks of 50 series of 30 trials, all exactly on the limit: {crossed} of 500 call any crossed")


def cpu_seconds(work, repeats):
    def once():
        started = time.process_time()
        for _ in range(repeats):
            work()
        return (time.process_time() - started) / repeats

    return min(once() for _ in range(5))


def cost_figures():
    engine, rng = Engine(default_rules(), lambda: NOW), Random(17)
    for signal in "reply_degenerate", "prompt_digits":
        trial = Observation(signal, "m", "all", 0.0, None, NOW)
        cost = cpu_seconds(lambda trial=trial: engine.observe(trial), 50_000)
        making = cpu_seconds(lambda signal=signal: Observation(signal, "m", "all", 0.0, None, NOW), 50_000)
        print(f"observe({signal}): {cost * 1e6:.1f} µs, {cost / making:.1f} times the cost of making the record")
    for name, signal in SIGNALS.items():
        for index in range(800):
            control = 1.0 if signal.has_control else None
            engine.observe(Observation(name, "m", str(index % 4), float(rng.random() < 0.9), control, NOW + index))
    print(f"With {len(engine.series())} full series, whose saved state is {len(json.dumps(engine.dump())) // 1000} KB:")
    print("  (dump is of unchanged series, as most are between saves)")
    for call in engine.tick, engine.series, engine.alerts, engine.dump:
        print(f"  {call.__name__}: {cpu_seconds(call, 3) * 1e3:.1f} ms")


if __name__ == "__main__":
    recall_figures()
    default_rule_figures()
    verdict_figures()
    cost_figures()
