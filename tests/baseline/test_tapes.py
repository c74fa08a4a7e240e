"""Real servers' replies, from tape, through the whole of `sentinel compare` and `sentinel run`."""

import math
from statistics import median

import pytest

from sentinel.baseline.change import MEANINGS
from tests import taped, virtual_time

pytestmark = pytest.mark.simulation

CASES = [(model, name) for model, (_, names) in taped.MODELS.items() for name in names if name != "q5"]


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize(("model", "name"), CASES)
async def test_each_taped_server_gets_its_cause_and_its_verdict(model, name, hidden, tmp_path):
    reference, tape = taped.tapes(model, name, reference=True), taped.tapes(model, name, reference=False)
    path = await taped.record(tmp_path / "baseline.json", taped.config(name), reference, hide_logprobs=hidden)
    # From text alone, one order in twenty confuses `sampler` and `numerics`, so there the cause is that of most.
    seeds = range(1, 4 if hidden and name in ("penalty", "q2", "q4") else 2)
    runs = [(await taped.compare(path, taped.config(name, seed=it), tape, hide_logprobs=hidden))[0] for it in seeds]
    cause = taped.SERVERS[name].cause
    assert {(found.changed, found.verdict) for found in runs} == {(bool(cause), "worse" if cause else "no_worse")}
    assert 2 * sum(found.cause == cause for found in runs) > len(runs)


MAX_TOKENS = {"template": 2000, "penalty": 2000, "q2": 2900, "q3": 8000, "q4": 8000, "rope": 4818, "cut": 50_000}


@pytest.mark.parametrize("name", taped.SERVERS)
def test_a_running_sentinel_pages_for_each_fault_in_time_and_for_nothing_else(name, tmp_path):
    reference, tape = taped.tapes("smollm2", name, reference=True), taped.tapes("smollm2", name, reference=False)
    path = virtual_time.run(taped.record(tmp_path / "baseline.json", taped.config(name), reference))
    seeds = range(5 if name in MAX_TOKENS else 1)
    runs = [virtual_time.run(taped.run(path, taped.config(name, seed=seed), tape)) for seed in seeds]
    if name in MAX_TOKENS:
        assert median(run.tokens for run in runs) <= MAX_TOKENS[name]
        assert MEANINGS[taped.SERVERS[name].cause] in runs[0].fired[-1].summary
    else:
        assert [(run.tokens, run.comparison, run.firing - {"FingerprintChanged"}) for run in runs] == [
            (math.inf, "no_worse", set())
        ]
