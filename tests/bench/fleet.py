"""What a fleet costs: in tokens for the pods of a new revision, and in calls to the API server.

The model and the API server are simulated, in virtual time. The baseline is the default one.

- **A revision.** Its first pod, and then a later one, run until the canary passes. The replies are the baseline's, or
  those of other weights that are as good. The target for a later pod is 50,000 tokens.
- **Calls.** Ten busy minutes, in which all pods start together, one records, and all share findings and page.
  The target is that the calls and watch events for each pod don't grow with the pods.
"""

from dataclasses import replace
from random import Random
from statistics import median

from sentinel.demo.completion import complete
from tests import virtual_time
from tests.fleet.memory import fleet_pod, within
from tests.fleet.test_member import calls_of_each_pod
from tests.fleet.test_pods import holding, server
from tests.simulation import saved_baseline, settings

SEEDS = range(401, 406)


def model(weights, kind, pod=0):
    made = server(weights=weights)
    made.mind.wordiness = 200 if kind == "wordy" else 0
    if kind == "noisy":
        made.mind.rng, made.respond = Random(pod), noisy
    return made


def noisy(prompt, mind):
    """One reply in five is drawn anew, so about 2% of right answers are lost on a repeat."""
    is_drawn = not prompt.logprobs and mind.rng.random() < 0.2
    return complete(prompt, replace(mind, seed=None) if is_drawn else mind)


def has_verdict(running):
    return running.caller.tokens and running.server().comparison in ("no_worse", "worse", "undecided")


async def revision(baseline, weights, kind, seed):
    api = holding(baseline)
    async with fleet_pod(api, "m-r2-a", model(weights, kind, seed), probes={"seed": seed}) as first:
        await within(8 * 3600, lambda: has_verdict(first))
        if first.canary() != "no_worse":
            print(f"  seed {seed}: the first pod is {first.canary()}, so there is no proof")
            return None
        whole = first.caller.tokens
        await within(3600, lambda: first.pod.member.record.shared.proofs)
    async with fleet_pod(api, "m-r2-b", model(weights, kind, seed + 100), probes={"seed": seed + 100}) as later:
        await within(8 * 3600, lambda: has_verdict(later))
        return whole, later.caller.tokens, later.canary() == "no_worse"


def main():
    for kind in "brief", "wordy", "noisy":
        baseline = virtual_time.run(saved_baseline(settings(), model(100, kind)))
        for is_changed in False, True:
            runs = [virtual_time.run(revision(baseline, it if is_changed else 100, kind, it)) for it in SEEDS]
            first, later, passed = zip(*filter(None, runs), strict=True)
            case = f"{kind}, {'other weights' if is_changed else 'same replies'}"
            print(f"{case}: first pod {median(first):,.0f}, later {median(later):,.0f}, at most {max(later):,}", end="")
            print(f"; {sum(passed)} of {len(passed)} later pods passed", flush=True)
    for pods in 10, 100, 1000:
        print(f"{pods:,} pods: {virtual_time.run(calls_of_each_pod(pods, 1)):.0f} calls and events each", flush=True)


if __name__ == "__main__":
    main()
