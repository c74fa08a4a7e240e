"""The manual's examples of a new family and a new experiment do what they say."""

import re
from collections import Counter
from pathlib import Path
from random import Random

from sentinel.core.signals import SIGNALS
from sentinel.demo.mind import Mind
from sentinel.experiments.catalogue import EXPERIMENTS
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.trial import Scene
from tests.probes.harness import play
from tests.probes.playing import constant, scores_of, simulated
from tests.simulation import SimulatedCaller, Simulation, settings
from tests.virtual_time import in_virtual_time

DOCS = Path(__file__).parents[2] / "docs"
BLOCKS = re.findall(r"```python\n(.*?)```", (DOCS / "architecture.md").read_text(), re.S)


def test_the_example_of_a_new_family_works():
    modules = [{}, {"Signal": type(SIGNALS["accuracy_drop"]), "_FORMAL_FUNDAMENTAL": None}, {}]
    exec(BLOCKS[0], modules[0])
    signal = eval(BLOCKS[1].strip().rstrip(","), modules[1])
    exec(BLOCKS[2], modules[2])
    family, solver = modules[0]["FAMILY"], modules[2]["SOLVER"]

    assert signal.source == family.name == solver.family
    assert solver.solve(next(FAMILIES["arithmetic"].trial(Random(0), "add2", Scene())).prompt, Mind()) is None
    for level in family.levels:
        healthy, faulty = (scores_of(family, level, simulated(solver, *faults), 10) for faults in ((), [family.name]))
        assert [(score.signal, score.value) for score in healthy] == [(signal.name, 1)] * 10
        assert [score.value for score in faulty] == [0] * 10
        assert play(family, level, 0, constant("", "length"))[1] == []


@in_virtual_time
async def test_the_example_of_a_new_experiment_works(monkeypatch):
    exec(BLOCKS[3], module := {})
    monkeypatch.setattr("sentinel.app.monitor.EXPERIMENTS", (*EXPERIMENTS, module["Crowd"]))
    config = settings(probes={"enabled": ["spatial"]}, baseline={"learn": False})
    async with Simulation(config, SimulatedCaller()) as running:
        await running.wait(2.5 * 3600)
    at_once = Counter(time for time, request in running.caller.requests if request.probe == "arithmetic")
    assert list(at_once.values()) == [8, 8, 8]
    assert sum(it.trials for it in running.monitor.engine.series() if it.signal == "arithmetic_accuracy") == 24


def test_every_file_that_the_page_names_is_there():
    named = re.findall(r"`(?:sentinel/)?(\w+/[\w/]+\.py)`", (DOCS / "architecture.md").read_text())
    assert named
    assert [it for it in named if not any((DOCS.parent / root / it).is_file() for root in ("", "sentinel"))] == []
