"""How fast and how cheaply the scheduler finds faults in the simulated model, and whether it ever cries wolf."""

import itertools
import math
import os
from bisect import bisect_left
from dataclasses import replace
from functools import partial
from random import Random
from statistics import median

from sentinel.core.chat import Reply, Usage
from sentinel.demo import serving
from sentinel.demo.completion import complete, prompt_tokens
from sentinel.demo.mind import Mind
from sentinel.demo.simulated import FAULTS
from sentinel.experiments.baseline_questions import ask_fresh
from sentinel.experiments.families import Families
from sentinel.experiments.fresh import Fresh
from sentinel.monitor.experiment import Batch, Demand, Purpose
from tests import virtual_time
from tests.simulation import MODEL, NO_PATHS, SimulatedCaller, Simulation, saved_baseline, settings

HEALTHY, DEGRADED = 0.9, 0.6
HOUR, DAY = 3600, 86400
WARM_UP = 2 * HOUR
"""Long enough for the burst at start to be over and paid for."""
PATIENCE = 4 * DAY
PROBES = NO_PATHS if os.environ.get("PATHS") == "off" else {}


class RoundRobin:
    """In place of `Families` and `Fresh`: every family and baseline level in turn, and no bursts."""

    def __init__(self, subject):
        self._subject, self._turns = subject, itertools.count()

    def demands(self, now):
        return [Demand(Purpose.ROUTINE)]

    def next(self, demand):
        subject, client = self._subject, self._subject.client
        families = (it for it in client.families if not (it.path or it.watches_server))
        batches = [[partial(client.trials.probe, subject.model, family)] for family in families]
        for level in (it for it in subject.model.reference.levels() if not it.is_path):
            batches.append([partial(ask_fresh, subject, level)] * min(math.ceil(500 / level.cost), 8))
        return Batch(batches[next(self._turns) % len(batches)])

    def record(self, demand, results):
        return ()


def caller(seed):
    return SimulatedCaller(Mind(Random(seed), accuracy=HEALTHY), keep_requests=False)


def baseline(seed):
    return virtual_time.run(saved_baseline(settings(probes=PROBES | {"seed": seed}), caller(seed)))


def families_of(pinned):
    return [level.probe for level in pinned.models[0].levels if not level.is_path]


def watched(seed, pinned, budget=None):
    config = settings(probes=PROBES | {"seed": 1000 + seed, "tokens_per_hour": budget})
    simulation = Simulation(config, caller(1000 + seed))
    simulation.monitor.pin(pinned)
    return simulation


async def in_steady_running(seed, pinned, cases, *, budget=None, round_robin=False, warm_up=WARM_UP):
    """What each case returns, when it is given a simulation that has been healthy for some hours."""
    simulation = watched(seed, pinned, budget=budget)
    if round_robin:
        subject = simulation.monitor.prober.subject(simulation.monitor.registry.model(MODEL))
        others = (it for it in subject.experiments if not isinstance(it, Families | Fresh))
        subject.experiments = [*others, RoundRobin(subject)]
    async with simulation:
        await simulation.wait(warm_up + Random(seed).uniform(0, HOUR))
        assert not simulation.fired, simulation.fired
        return [await virtual_time.in_a_copy(partial(case, simulation)) for case in cases]


def medians(baselines, cases, **options):
    """For each case, the median of each figure that it returns."""
    runs = [virtual_time.run(in_steady_running(*each, cases, **options)) for each in enumerate(baselines)]
    return [[median(column) for column in zip(*found, strict=True)] for found in zip(*runs, strict=True)]


async def first_alert(harm, simulation):
    """Hours and tokens from a fault to the first alert; infinite if there is none."""
    harm(simulation.caller.mind)
    before = simulation.caller.tokens
    seconds = await simulation.until(lambda: simulation.fired, PATIENCE)
    return (math.inf,) * 2 if seconds is None else (seconds / HOUR, simulation.caller.tokens - before)


def degrade(family, mind):
    mind.accuracy_by_family[family] = DEGRADED


def against_round_robin(baselines):
    print(f"One family falls from {HEALTHY:.0%} to {DEGRADED:.0%}; medians of {len(baselines)} runs\n")
    print("| Family | Tokens | Round-robin tokens | Ratio |\n|---|---|---|---|")
    families = families_of(baselines[0])
    cases = [partial(first_alert, partial(degrade, family)) for family in families]
    own, plain = ([tokens for _, tokens in medians(baselines, cases, round_robin=it)] for it in (False, True))
    for name, tokens, turns in zip([*families, "all together"], [*own, sum(own)], [*plain, sum(plain)], strict=True):
        print(f"| {name} | {tokens:,.0f} | {turns:,.0f} | {tokens / turns:.2f} |")


def hours_to_detect(baselines):
    print(f"Each fault, at the default budget; medians of {len(baselines)} runs\n")
    print("| Fault | The simulated model | Hours | Tokens |\n|---|---|---|---|")
    faults = [fault for fault in FAULTS if fault != "tasks" and fault not in serving.FAULTS]
    cases = [partial(first_alert, lambda mind, fault=fault: mind.faults.add(fault)) for fault in faults]
    for fault, (hours, tokens) in zip(faults, medians(baselines, cases), strict=True):
        print(f"| `{fault}` | {FAULTS[fault]} | {hours:.2f} | {tokens:,.0f} |")


def quiet_week(days=7):
    async def week():
        async with Simulation(settings(probes=PROBES), caller(1)) as simulation:
            await simulation.wait(days * DAY)
        return simulation

    done = virtual_time.run(week())
    fired = [alert.summary for alert in done.fired]
    print(f"{days} healthy days at {HEALTHY:.0%}, self-learnt baseline: {done.caller.tokens:,} tokens, alerts: {fired}")


def reasons_at_length(prompt, mind):
    """Thinks for 3,000 tokens before every answer."""
    if prompt.max_tokens <= 3000:
        return Reply(reasoning="hmm", finish="length", usage=Usage(prompt_tokens(prompt), prompt.max_tokens))
    reply = complete(replace(prompt, max_tokens=prompt.max_tokens - 3000), mind)
    return replace(reply, reasoning="hmm", usage=Usage(reply.usage.input, reply.usage.output + 3000))


SPENDERS = {
    "answers directly": (complete, True),
    "reasons at length": (reasons_at_length, True),
    "reports no usage": (complete, False),
    "reasons at length and reports no usage": (reasons_at_length, False),
}


async def worst_hour(respond, reports_usage, budget, hours):
    """The most tokens that the model really used in any hour, with a fault that keeps the scheduler hungry."""
    spent = []

    def metered(prompt, mind):
        reply = respond(prompt, mind)
        spent.append((virtual_time.clock(), sum(reply.usage)))
        return reply if reports_usage else replace(reply, usage=None)

    config = settings(probes=PROBES | {"tokens_per_hour": budget, "interval": 1, "concurrency": 4})
    async with Simulation(config, SimulatedCaller(Mind(accuracy=0.8), metered, keep_requests=False)) as simulation:
        await simulation.wait(hours * HOUR)
    times, totals = [at for at, _ in spent], [0, *itertools.accumulate(tokens for _, tokens in spent)]
    return max(totals[bisect_left(times, start + HOUR)] - totals[index] for index, start in enumerate(times))


def spend():
    print("| The model | Worst hour of 12, budget 20,000 | Budget 200,000 |\n|---|---|---|")
    for name, spender in SPENDERS.items():
        worst = [virtual_time.run(worst_hour(*spender, budget, 12)) for budget in (20_000, 200_000)]
        print(f"| {name} | {worst[0]:,} | {worst[1]:,} |", flush=True)
