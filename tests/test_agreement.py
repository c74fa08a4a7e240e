"""`check`, `compare` and a canary give one verdict on one server."""

import json
from dataclasses import replace
from itertools import count
from random import Random

import pytest

from sentinel.app.check import Check
from sentinel.app.verdict import LaunchPolicy
from sentinel.client.endpoint import CallError
from sentinel.core.chat import Reply, Usage
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.store.baselines import load_baselines
from sentinel.store.rules import load_rules
from sentinel.tasks.file import load_tasks
from tests import virtual_time
from tests.compatibility.surface import V1
from tests.simulation import SimulatedCaller, Simulation, compared, recorded, settings
from tests.virtual_time import clock, in_virtual_time

pytestmark = pytest.mark.simulation

LAUNCH, DONT_LAUNCH, NOT_KNOWN = 0, 1, 3
FAMILIES = ["arithmetic", "code", "spatial"]
_CANARY = {"no_worse": LAUNCH, "worse": DONT_LAUNCH}
"""A rollout's gate waits on any other state."""


def server(accuracy=0.9, weights=1, respond=complete):
    """Each command gets a server of its own, and all are alike."""
    return lambda: SimulatedCaller(Mind(Random(weights), set(), accuracy, {}, weights), respond, keep_requests=False)


def record(folder, enabled, trials=200, reference=None, **files):
    config = settings(probes={"enabled": enabled}, baseline={"trials": trials}, files=files)
    return virtual_time.run(recorded(folder / "baseline.json", config, (reference or server())()))


def rules_with(folder, fields):
    (path := folder / "rules.yaml").write_text(f"extends: default\nrules: [{{name: AccuracyDrop, {fields}}}]")
    return path


async def canary(config, baseline, caller):
    pod = Simulation(config, caller, load_rules(config.files.rules))
    pod.monitor.set_tasks(load_tasks(config.files.tasks).tasks if config.files.tasks else ())
    pod.monitor.pin(load_baselines(baseline))
    async with pod:
        # A gate acts on the first verdict that it reads.
        for _ in range(360):
            if pod.canary() in (*_CANARY, "undecided"):
                break
            await pod.wait(5)
        return pod


async def verdicts(baseline, candidate, enabled=FAMILIES, seed=2, **files):
    """The exit statuses of `check --fail-on critical` and `compare`, and what the canary's state amounts to."""
    probes = {"enabled": enabled, "seed": seed}
    config = settings(probes=probes, baseline={"learn": False}, files=files | {"baseline": baseline})
    check = Check(config, candidate(), clock, policy=LaunchPolicy(["critical"]))
    await check.run()
    reports = check.report(), await compared(baseline, config, candidate())
    pod = await canary(config, baseline, candidate())
    return [*(report.launch.exit_status for report in reports), _CANARY.get(pod.canary(), NOT_KNOWN)], reports, pod


async def verdict(*arguments, **named):
    statuses, *_ = await verdicts(*arguments, **named)
    assert len(set(statuses)) == 1, f"check, compare and the canary gave {statuses}"
    return statuses[0]


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return record(tmp_path_factory.mktemp("baseline"), FAMILIES)


@pytest.mark.parametrize(
    ("accuracy", "has_new_weights", "expected"),
    [
        (0.9, False, LAUNCH),
        (0.9, True, LAUNCH),
        (0.97, True, LAUNCH),
        (0.7, False, DONT_LAUNCH),
        (0.5, True, DONT_LAUNCH),
    ],
)
@in_virtual_time
async def test_they_agree_on_seeded_servers(baseline, accuracy, has_new_weights, expected):
    for seed in range(2, 5):
        assert await verdict(baseline, server(accuracy, seed if has_new_weights else 1), seed=seed) == expected


@pytest.mark.parametrize(("limit", "expected"), [("10%", DONT_LAUNCH), ("50%", LAUNCH)])
@in_virtual_time
async def test_the_rules_set_the_limit_of_every_command(baseline, limit, expected, tmp_path):
    assert await verdict(baseline, server(0.75), rules=rules_with(tmp_path, f"above: {limit}")) == expected


@in_virtual_time
async def test_they_agree_on_a_fall_between_half_the_limit_and_the_limit(baseline, tmp_path):
    rules = rules_with(tmp_path, "above: 30%")
    for seed in range(2, 6):
        assert await verdict(baseline, server(0.7), seed=seed, rules=rules) in (LAUNCH, DONT_LAUNCH)


@in_virtual_time
async def test_a_limit_on_the_command_line_overrides_the_rules(baseline, tmp_path):
    config = settings(probes={"enabled": FAMILIES}, files={"rules": rules_with(tmp_path, "above: 50%")})
    reports = [await compared(baseline, config, server(0.75)(), limit=limit) for limit in (None, 0.1)]
    assert [(it.limit, it.verdict) for it in reports] == [(0.5, "no_worse"), (0.1, "worse")]


def test_one_small_group_of_tasks_that_is_wholly_lost_fails_them_all(tmp_path):
    rows = ({"prompt": f"Echo {n}", "expected": n, "group": "rare" if n < 12 else "usual"} for n in range(400))
    (tasks := tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def echoing(first):
        def respond(prompt, mind):
            number = prompt.last_user_text.removeprefix("Echo ").split()[0]
            is_task = number.isdigit()
            return (
                Reply(number if int(number) >= first else "-1", usage=Usage(9, 1))
                if is_task
                else complete(prompt, mind)
            )

        return server(respond=respond)

    baseline = record(tmp_path, ["tasks"], reference=echoing(0), tasks=tasks)
    for first, expected in ((0, LAUNCH), (12, DONT_LAUNCH)):
        assert virtual_time.run(verdict(baseline, echoing(first), ["tasks"], tasks=tasks)) == expected


def test_on_a_small_baseline_the_canary_fails_when_the_gate_does(tmp_path):
    baseline = record(tmp_path, ["spatial"])
    found = [virtual_time.run(verdict(baseline, server(0.75, seed), ["spatial"], seed)) for seed in range(2, 10)]
    assert (LAUNCH not in found, found.count(DONT_LAUNCH) >= 5) == (True, True)


@in_virtual_time
async def test_a_rules_evidence_sets_the_threshold_of_a_page_and_a_canary_can_still_pass(baseline, tmp_path):
    rules, tokens = rules_with(tmp_path, "evidence: 10000"), []
    assert await verdict(baseline, server(), rules=rules) == LAUNCH
    for chosen in (rules, None):
        pod = Simulation(settings(probes={"enabled": FAMILIES}), server(0.6)(), load_rules(chosen))
        pod.monitor.pin(load_baselines(baseline))
        async with pod:
            assert await pod.until(pod.paged, 600)
        tokens.append(pod.caller.tokens)
    assert tokens[0] < tokens[1]


@pytest.fixture(scope="module")
def with_paths(tmp_path_factory):
    return record(tmp_path_factory.mktemp("paths"), ["arithmetic", "tools", "paths"], trials=40)


@in_virtual_time
async def test_a_server_that_fails_every_stream_is_not_known(with_paths):
    def respond(prompt, mind):
        if prompt.stream:
            raise CallError("other", "the endpoint answered 500", status=500)
        return complete(prompt, mind)

    assert await verdict(with_paths, server(respond=respond), ["arithmetic", "tools", "paths"]) == NOT_KNOWN


def breaking_calls(seed):
    rng = Random(seed)

    def respond(prompt, mind):
        reply = complete(prompt, mind)
        calls = tuple(call._replace(arguments=call.arguments[:-2]) for call in reply.tool_calls)
        return replace(reply, tool_calls=calls) if prompt.tools and rng.random() < 0.25 else reply

    return server(respond=respond)


@in_virtual_time
async def test_a_broken_call_in_one_request_of_four_never_launches(with_paths):
    enabled = ["arithmetic", "tools", "paths"]
    assert await verdict(with_paths, breaking_calls(0), enabled) == DONT_LAUNCH
    # Seed 0 breaks none of its first 25 calls, which is as many as a pass asks for, and one run in 1,300.
    for seed in range(1, 21):
        config = settings(probes={"enabled": enabled, "seed": seed})
        assert (await compared(with_paths, config, breaking_calls(seed)())).verdict != "no_worse"


@pytest.mark.parametrize(("accuracy", "expected"), [(1.0, LAUNCH), (0.7, DONT_LAUNCH)])
@in_virtual_time
async def test_a_version_1_baseline_gives_the_same_verdict_to_all(accuracy, expected):
    assert await verdict(V1 / "baseline.json", server(accuracy, None)) == expected


@pytest.mark.parametrize("change", ["generator", "questions"])
@pytest.mark.parametrize("families", [1, 3])
@in_virtual_time
async def test_a_baseline_whose_questions_cannot_be_rebuilt_is_not_known(baseline, change, families, tmp_path):
    document = json.loads(baseline.read_text())
    for level in document["models"][0]["levels"][-families:]:
        if change == "generator":
            level["generator"] = "0"
        else:
            bank = level["bank"].items()
            level["bank"] = {outcome: " ".join(it[9::-1] + it[10:] for it in names.split()) for outcome, names in bank}
    (path := tmp_path / "baseline.json").write_text(json.dumps(document))
    assert await verdict(path, server()) == NOT_KNOWN


def caching(replies, *, new_ids):
    serial = count()

    def respond(prompt, mind):
        if (key := repr(prompt)) not in replies:
            replies[key] = replace(complete(prompt, mind), id=f"reply-{len(replies)}")
        return replace(replies[key], id=f"new-{next(serial)}") if new_ids else replies[key]

    return respond


@pytest.mark.parametrize(
    ("new_ids", "accuracy", "expected"), [(False, 0.9, NOT_KNOWN), (False, 0.6, DONT_LAUNCH), (True, 0.3, DONT_LAUNCH)]
)
def test_every_command_looks_for_a_gateway_that_caches_replies(new_ids, accuracy, expected, tmp_path):
    replies = {}
    baseline = record(tmp_path, FAMILIES, 100, server(respond=caching(replies, new_ids=new_ids)))

    def candidate():
        return server(accuracy, 3, caching(dict(replies), new_ids=new_ids))()

    statuses, reports, pod = virtual_time.run(verdicts(baseline, candidate))
    assert statuses == [expected] * 3
    assert all("from its cache" in " ".join(report.notices) for report in reports)
    assert expected == DONT_LAUNCH or pod.server().epoch.is_cached
