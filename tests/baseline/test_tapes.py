"""Real servers' replies, from tape, through the whole of `sentinel compare`."""

import pytest

from tests import taped

CASES = [(model, name) for model, (_, names) in taped.MODELS.items() for name in names if name != "q5"]


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize(("model", "name"), CASES)
async def test_each_taped_server_gets_its_cause_and_its_verdict(model, name, hidden, tmp_path):
    reference, tape = taped.tapes(model, name, reference=True), taped.tapes(model, name, reference=False)
    path = await taped.record(tmp_path / "baseline.json", taped.config(name), reference, hide_logprobs=hidden)
    found, _ = await taped.compare(path, taped.config(name), tape, hide_logprobs=hidden)
    cause = taped.SERVERS[name].cause
    assert (found.changed, found.cause, found.verdict) == (bool(cause), cause, "worse" if cause else "no_worse")
