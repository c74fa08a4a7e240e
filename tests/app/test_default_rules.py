"""Every default rule on a probe, against the simulated model, in virtual time."""

from random import Random

import pytest

from sentinel.core.live import Inspection, Sample, Sizes, Target
from sentinel.core.signals import SIGNALS
from sentinel.core.task import Expected, Task
from sentinel.demo.mind import Mind
from sentinel.probes.catalogue import FAMILIES
from sentinel.store.rules import load_rules
from tests.simulation import MODEL, SimulatedCaller, Simulation, settings
from tests.virtual_time import clock, in_virtual_time

HOUR = 3600
FAULTS = {
    "CompositionRatioHigh": "composition",
    "PerturbationDropHigh": "perturbation",
    "CalibrationGapHigh": "calibration",
    "ContextRecallLow": "context",
    "ArithmeticAccuracyLow": "arithmetic",
    "ProcedureFailureHigh": "procedure",
    "NoiseDropHigh": "noise",
    "NoiseBiasHigh": "noise_bias",
    "RationaleAccuracyLow": "noise_citation",
    "InverseScalingGapHigh": "noise_overthinking",
    "LogicInconsistencyHigh": "logic",
    "LanguageGapHigh": "language",
    "FormatGapHigh": "language_format",
    "CodeBoundaryDropHigh": "code",
    "BeliefDropHigh": "agents",
    "FingerprintChanged": "fingerprint",
    "TaskAccuracyLow": "tasks",
}
FAMILY_OF = {rule.name: SIGNALS[rule.signal].source for rule in load_rules(None)}


def test_every_rule_on_a_family_has_its_fault_here():
    # Replays need live requests: see test_sidecar.py.
    assert {rule for rule, family in FAMILY_OF.items() if family in FAMILIES} == {*FAULTS, "ReplayDropHigh"}


@pytest.mark.parametrize("rule", FAULTS)
@in_virtual_time
async def test_a_rule_is_quiet_then_fires_under_its_fault_and_resolves_without_it(rule):
    files = {"tasks": "given below"} if FAMILIES[FAMILY_OF[rule]].needs_tasks else {}
    probes = {"enabled": [FAMILY_OF[rule]], "max_context_tokens": 1000}
    mind = Mind(Random(1), accuracy=0.97)
    config = settings(probes=probes, baseline={"learn": False}, files=files)
    async with Simulation(config, SimulatedCaller(mind)) as running:
        running.monitor.set_tasks([Task("t", "What is the capital of Peru?", Expected("text", "Lima"))])
        target = Target(MODEL, "chat", "/v1/chat/completions")
        running.monitor.prober.offer(Inspection("", MODEL, sample=Sample(target, Sizes(digits=4, steps=1), clock())))
        await running.wait(HOUR / 2)
        assert running.fired == []
        mind.faults.add(FAULTS[rule])
        assert await running.until(lambda: rule in running.firing(), 4 * HOUR) is not None
        assert next(alert for alert in running.fired if alert.rule == rule).examples[0].curl
        mind.faults.clear()
        assert await running.until(lambda: rule not in running.firing(), 12 * HOUR) is not None


@in_virtual_time
async def test_a_healthy_model_that_slips_one_time_in_ten_raises_nothing_in_six_hours():
    async with Simulation(settings(), SimulatedCaller(Mind(Random(1), accuracy=0.9))) as running:
        await running.wait(6 * HOUR)
    assert running.fired == []
    unmeasured = {alert.rule for alert in running.monitor.engine.alerts() if not alert.reading.trials}
    assert unmeasured & FAULTS.keys() == {"ArithmeticAccuracyLow", "TaskAccuracyLow"}
