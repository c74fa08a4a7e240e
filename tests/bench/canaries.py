"""How long a rollout's gate waits for a canary's verdict: python -m tests.bench.canaries

A new pod of the simulated model has every family, and the default baseline of a model that is 90% right. It runs in
virtual time, for at most four hours. All cases take about three minutes of CPU.
"""

from random import Random

from sentinel.demo.mind import Mind
from tests import virtual_time
from tests.simulation import SimulatedCaller, Simulation, saved_baseline, settings

REFERENCE, LOOK_EVERY, PATIENCE = 1, 15, 4 * 3600
CASES = [
    # What it is, whether its weights are new, its accuracy, tokens an hour, runs.
    ("Unchanged", False, 0.9, 200_000, 10),
    ("Unchanged", False, 0.9, 20_000, 1),
    ("As good", True, 0.9, 200_000, 20),
    ("As good", True, 0.9, 500_000, 20),
    ("80% right", True, 0.8, 200_000, 5),
    ("70% right", True, 0.7, 200_000, 10),
]


def server(weights, accuracy=0.9):
    return SimulatedCaller(Mind(Random(weights), set(), accuracy, {}, weights), keep_requests=False)


def verdict(pod):
    """As the gates' queries read it: a page is as good as `worse`."""
    return "worse" if pod.paged() else "".join(it.labels["state"] for it in pod.samples("sentinel_canary_state"))


async def wait_for_verdict(pinned, caller, seed, budget):
    pod = Simulation(settings(probes={"seed": seed, "tokens_per_hour": budget}, baseline={"learn": False}), caller)
    pod.monitor.pin(pinned)
    async with pod:
        waited = 0
        while waited < PATIENCE and verdict(pod) not in ("no_worse", "worse", "undecided"):
            await pod.wait(LOOK_EVERY)
            waited += LOOK_EVERY
        return verdict(pod), waited / 60


def main():
    pinned = virtual_time.run(saved_baseline(settings(), server(REFERENCE)))
    print("| Canary | Tokens an hour | Verdict | Minutes, in each run |\n|---|---|---|---|")
    for name, is_new, accuracy, budget, runs in CASES:
        found = {}
        for seed in range(REFERENCE + 1, REFERENCE + 1 + runs):
            caller = server(seed if is_new else REFERENCE, accuracy)
            state, minutes = virtual_time.run(wait_for_verdict(pinned, caller, seed, budget))
            found.setdefault(state, []).append(minutes)
        for state, times in found.items():
            print(f"| {name} | {budget:,} | {state} | {', '.join(f'{it:g}' for it in sorted(times))} |", flush=True)


if __name__ == "__main__":
    main()
