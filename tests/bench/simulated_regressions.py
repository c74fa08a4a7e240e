"""How fast and how cheaply the scheduler finds faults in the simulated model, and whether it ever cries wolf."""

import itertools
from bisect import bisect_left
from dataclasses import replace
from random import Random
from statistics import median

from sentinel.core.chat import Reply, Usage
from sentinel.demo.completion import complete, prompt_tokens
from sentinel.demo.mind import Mind
from sentinel.demo.simulated import FAULTS
from sentinel.shadow.schedule import Job, Schedule
from tests import virtual_time
from tests.simulation import SimulatedCaller, Simulation, saved_baseline, settings

HEALTHY, DEGRADED = 0.9, 0.6
HOUR, DAY = 3600, 86400
WARM_UP = 2 * HOUR
"""Long enough for the burst at start to be over and paid for."""
PATIENCE = 4 * DAY


class RoundRobin(Schedule):
    """Every family and baseline level in turn, and no bursts."""

    def __init__(self):
        super().__init__()
        self._turns = itertools.count()

    def routine(self, agendas, *, cheapest=False):
        arms = [arm for agenda in agendas for arm in agenda.arms]
        return Job(arms[next(self._turns) % len(arms)])

    def burst(self, leads, *, pages_only=False):
        return None

    recheck = burst


def caller(seed, accuracy=HEALTHY):
    return SimulatedCaller(Mind(Random(seed), accuracy=accuracy), keep_requests=False)


def baseline(seed):
    return virtual_time.run(saved_baseline(settings(probes={"seed": seed}), caller(seed)))


def watched(seed, pinned, accuracy=HEALTHY):
    simulation = Simulation(settings(probes={"seed": 1000 + seed}), caller(1000 + seed, accuracy))
    simulation.monitor.pin(pinned)
    return simulation


async def first_alert(seed, pinned, harm, *, round_robin=False):
    """Hours and tokens from a fault that begins in steady running to the first alert; infinite if there is none."""
    simulation = watched(seed, pinned)
    if round_robin:
        simulation.monitor.loop.schedule = RoundRobin()
    async with simulation:
        await simulation.wait(WARM_UP + Random(seed).uniform(0, HOUR))
        assert not simulation.fired, simulation.fired
        harm(simulation.caller.mind)
        before = simulation.caller.tokens
        seconds = await simulation.until(lambda: simulation.fired, PATIENCE)
    return (float("inf"),) * 2 if seconds is None else (seconds / HOUR, simulation.caller.tokens - before)


def medians(baselines, harm, **options):
    runs = [virtual_time.run(first_alert(seed, pinned, harm, **options)) for seed, pinned in enumerate(baselines)]
    return tuple(median(column) for column in zip(*runs, strict=True))


def against_round_robin(baselines):
    print(f"One family falls from {HEALTHY:.0%} to {DEGRADED:.0%}; medians of {len(baselines)} runs\n")
    print("| Family | Hours | Tokens | Round-robin tokens | Ratio |\n|---|---|---|---|---|")
    sums = [0, 0]
    for family in [level.probe for level in baselines[0].models[0].levels]:

        def harm(mind, family=family):
            mind.accuracy_by_family[family] = DEGRADED

        (hours, tokens), (_, plain) = medians(baselines, harm), medians(baselines, harm, round_robin=True)
        sums = [sums[0] + tokens, sums[1] + plain]
        print(f"| {family} | {hours:.1f} | {tokens:,.0f} | {plain:,.0f} | {tokens / plain:.2f} |", flush=True)
    print(f"| all together | | {sums[0]:,.0f} | {sums[1]:,.0f} | {sums[0] / sums[1]:.2f} |")


def hours_to_detect(baselines):
    print(f"Each fault, at the default budget; medians of {len(baselines)} runs\n")
    print("| Fault | The simulated model | Hours | Tokens |\n|---|---|---|---|")
    for fault, effect in FAULTS.items():
        if fault != "tasks":
            hours, tokens = medians(baselines, lambda mind, fault=fault: mind.faults.add(fault))
            print(f"| `{fault}` | {effect} | {hours:.2f} | {tokens:,.0f} |", flush=True)


async def bad_rollout(seed, pinned):
    """Minutes from start to a critical alert, when every family has gone from 90% to 70%."""
    async with watched(seed, pinned, accuracy=0.7) as simulation:
        seconds = await simulation.until(lambda: "AccuracyDrop" in {alert.rule for alert in simulation.fired}, DAY)
    return float("inf") if seconds is None else seconds / 60


def rollouts(baselines, repeats=4):
    starts = enumerate(baselines * repeats)
    minutes = sorted(virtual_time.run(bad_rollout(seed, pinned)) for seed, pinned in starts)
    in_time = sum(taken <= 15 for taken in minutes)
    print(
        f"A rollout from 90% to 70%: median {median(minutes):.1f} min, slowest {minutes[-1]:.1f} min; "
        f"{in_time} of {len(minutes)} within 15 min"
    )


def quiet_month(days=30):
    async def month():
        async with Simulation(settings(), caller(1)) as simulation:
            await simulation.wait(days * DAY)
        return simulation

    done = virtual_time.run(month())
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

    config = settings(probes={"tokens_per_hour": budget, "interval": 1, "concurrency": 4})
    async with Simulation(config, SimulatedCaller(Mind(accuracy=0.8), metered, keep_requests=False)) as simulation:
        await simulation.wait(hours * HOUR)
    times, totals = [at for at, _ in spent], [0, *itertools.accumulate(tokens for _, tokens in spent)]
    return max(totals[bisect_left(times, start + HOUR)] - totals[index] for index, start in enumerate(times))


def spend():
    print("| The model | Worst hour of 12, budget 20,000 | Budget 200,000 |\n|---|---|---|")
    for name, spender in SPENDERS.items():
        worst = [virtual_time.run(worst_hour(*spender, budget, 12)) for budget in (20_000, 200_000)]
        print(f"| {name} | {worst[0]:,} | {worst[1]:,} |", flush=True)
