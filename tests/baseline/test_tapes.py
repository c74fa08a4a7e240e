"""Real servers' replies, from tape, through the whole of `sentinel compare`."""

import pytest

from tests import taped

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
