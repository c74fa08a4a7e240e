"""The curve of entropy under noise, on endpoints that give the top ten log-probabilities and on those that don't."""

import io
import json
from dataclasses import replace

import pytest
from rich.console import Console

from sentinel.alerting.rules import Rule
from sentinel.app.check import Check
from sentinel.client.endpoint import CallError
from sentinel.demo.completion import complete
from sentinel.report.terminal import print_report
from tests.simulation import SimulatedCaller, Simulation, settings
from tests.virtual_time import clock, in_virtual_time

CURVE = {"enabled": ["noise"], "levels": {"noise": ["negatives10"]}}
COUNTS = [str(count) for count in range(11)]


class Capped(SimulatedCaller):
    """It gives so many alternatives, and if it `refuses`, takes no request for more."""

    def __init__(self, most, *, refuses=False):
        super().__init__()
        self.most, self.refuses = most, refuses

    async def ask(self, request):
        wanted = 0 if "top_logprobs" in request.refused else request.prompt.logprobs
        if self.refuses and wanted > self.most:
            raise CallError("parameter", "the endpoint answered 400", status=400, parameter="top_logprobs")
        reply, given = await super().ask(request), min(wanted, self.most)
        tokens = tuple(it._replace(alternatives=it.alternatives[:given]) for it in reply.tokens if given)
        return replace(reply, tokens=tokens)


async def checked(caller, probes, trials):
    check = Check(settings(probes=probes), caller, clock, trials)
    await check.run()
    return check.report()


@in_virtual_time
async def test_one_check_gives_the_whole_curve_in_order_as_json_and_as_a_table():
    report, printed = await checked(SimulatedCaller(), CURVE, 2), io.StringIO()
    rows = [row for row in json.loads(report.to_json())["signals"] if row["signal"] == "noise_entropy"]
    assert [(row["slice"], row["trials"]) for row in rows] == [(count, 2) for count in COUNTS]
    print_report(report, Console(file=printed))
    table = [line.split() for line in printed.getvalue().partition("Hard negatives")[2].splitlines()[2:13]]
    assert [(*cells[:2], cells[5]) for cells in table] == [(r["slice"], f"{r['reading']:.1%}", "100%") for r in rows]


@pytest.mark.parametrize(
    ("most", "refuses", "gets"), [(0, False, "none"), (5, False, "only 5"), (0, True, "none"), (5, True, "none")]
)
@in_virtual_time
async def test_without_the_top_ten_one_short_question_is_spent_and_nothing_is_read(most, refuses, gets):
    caller = Capped(most, refuses=refuses)
    report = await checked(caller, CURVE, 20)
    assert len(caller.requests) == 1
    assert report.tokens_spent < 100
    assert {(it.signal, it.reading.value) for it in report.signals} == {("probe_errors", 0), ("probe_truncation", 0)}
    assert [it.reason.partition("asking for them gets ")[2] for it in report.problems] == [gets]


@pytest.mark.parametrize(("most", "curves"), [(10, [3, 7]), (0, [3])])
@in_virtual_time
async def test_the_curve_has_every_fourth_turn_unless_it_has_just_failed(most, curves):
    report = await checked(Capped(most), {"enabled": ["noise"]}, 8)
    levels = [it.level for it in report.answers if it.id.endswith("-0")]
    assert len(levels) == 8
    assert [turn for turn, level in enumerate(levels) if level == "negatives10"] == curves


@in_virtual_time
async def test_a_refusal_of_ten_leaves_log_probabilities_on_for_probes_that_ask_for_fewer():
    caller = Capped(5, refuses=True)
    check = Check(settings(probes=CURVE | {"enabled": ["noise", "calibration"]}), caller, clock, 3)
    await check.run()
    sent = [(request.prompt.logprobs, bool(request.refused)) for _, request in caller.requests]
    assert sent == [(1, False), (10, True), (1, False), (1, False)]


@in_virtual_time
async def test_a_sidecar_seldom_asks_again_and_measures_once_the_endpoint_gives_them():
    caller = Capped(0)
    async with Simulation(settings(probes=CURVE | {"interval": 120}, baseline={"learn": False}), caller) as running:
        await running.wait(2 * 3600)
        assert 2 <= sum(bool(request.prompt.logprobs) for _, request in caller.requests) <= 7
        # With no other level to ask, nothing is measured, and that must not pass for health.
        assert {(alert.rule, "top 10" in alert.reason) for alert in running.fired} == {("ProbesAbsent", True)}
        caller.most = 20

        def read():
            return [it for it in running.samples("sentinel_signal") if it.labels["signal"] == "noise_entropy"]

        assert read() == []
        await running.until(read, 2 * 3600)
        assert [it.labels["slice"] for it in read()] == COUNTS


@in_virtual_time
async def test_a_rule_on_entropy_fires_at_the_counts_that_are_over_its_limit():
    def torn_by_many(prompt, mind):
        reply = complete(prompt, mind)
        even = tuple(it._replace(alternatives=(("a", -3.0),) * 10) for it in reply.tokens)
        return replace(reply, tokens=even) if prompt.last_user_text.count("[") == 11 else reply

    rules = [Rule(name="Unsure", signal="noise_entropy", slice=[0, 10], above="20%")]
    config = settings(probes=CURVE, baseline={"learn": False})
    async with Simulation(config, SimulatedCaller(respond=torn_by_many), rules) as running:
        await running.until(running.firing, 3600)
    assert [(alert.slice, alert.reading.value) for alert in running.fired] == [("10", pytest.approx(1))]
