"""What a fleet costs: in tokens for the pods of a new revision, and in calls to the API server.

The model and the API server are simulated, in virtual time. The baseline is the default one.

- **A revision.** Its first pod, and then a later one, run until the canary passes. The replies are the baseline's, or
  those of other weights that are as good. The target for a later pod is 50,000 tokens.
- **Calls.** Ten busy minutes, in which all pods start together, one records, and all share findings and page.
  The target is that the calls and watch events for each pod don't grow with the pods.
"""

from statistics import median

from tests import virtual_time
from tests.fleet.memory import fleet_pod, within
from tests.fleet.test_member import calls_of_each_pod
from tests.fleet.test_pods import holding, server, tokens_to_pass
from tests.simulation import saved_baseline, settings

SEEDS = range(201, 206)


def model(weights, wordiness):
    made = server(weights=weights)
    made.mind.wordiness = wordiness
    return made


async def revision(baseline, weights, wordiness, seed):
    api = holding(baseline)
    async with fleet_pod(api, "m-r2-a", model(weights, wordiness), probes={"seed": seed}) as first:
        await within(
            8 * 3600,
            lambda: first.server().comparison in ("no_worse", "worse", "undecided") if first.caller.tokens else False,
        )
        if first.canary() != "no_worse":
            print(f"  seed {seed}: the first pod is {first.canary()}, so there is no proof")
            return None
        whole = first.caller.tokens
        await within(3600, lambda: first.pod.member.record.shared.proofs)
    async with fleet_pod(api, "m-r2-b", model(weights, wordiness), probes={"seed": seed + 100}) as later:
        return whole, await tokens_to_pass(later)


def main():
    for wordiness in 0, 200:
        baseline = virtual_time.run(saved_baseline(settings(), model(100, wordiness)))
        for is_changed in False, True:
            runs = [virtual_time.run(revision(baseline, it if is_changed else 100, wordiness, it)) for it in SEEDS]
            first, later = zip(*filter(None, runs), strict=True)
            case = f"wordiness {wordiness}, {'other weights' if is_changed else 'same replies'}"
            print(f"{case}: first pod {median(first):,}, later {median(later):,}, at most {max(later):,}", flush=True)
    for pods in 10, 100, 1000:
        print(f"{pods:,} pods: {virtual_time.run(calls_of_each_pod(pods, 1)):.0f} calls and events each", flush=True)


if __name__ == "__main__":
    main()
