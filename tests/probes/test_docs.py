"""The manual's example of a new family does what it says."""

import re
from pathlib import Path
from random import Random

from sentinel.core.signals import SIGNALS
from sentinel.demo.mind import Mind
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.trial import Scene
from tests.probes.harness import play
from tests.probes.playing import constant, scores_of, simulated

DOCS = Path(__file__).parents[2] / "docs"


def test_the_example_of_a_new_family_works():
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "architecture.md").read_text(), re.S)
    modules = [{}, {"Signal": type(SIGNALS["accuracy_drop"]), "_FORMAL_FUNDAMENTAL": None}, {}]
    exec(blocks[0], modules[0])
    signal = eval(blocks[1].strip().rstrip(","), modules[1])
    exec(blocks[2], modules[2])
    family, solver = modules[0]["FAMILY"], modules[2]["SOLVER"]

    assert signal.source == family.name == solver.family
    assert solver.solve(next(FAMILIES["arithmetic"].trial(Random(0), "add2", Scene())).prompt, Mind()) is None
    for level in family.levels:
        healthy, faulty = (scores_of(family, level, simulated(solver, *faults), 10) for faults in ((), [family.name]))
        assert [(score.signal, score.value) for score in healthy] == [(signal.name, 1)] * 10
        assert [score.value for score in faulty] == [0] * 10
        assert play(family, level, 0, constant("", "length"))[1] == []
