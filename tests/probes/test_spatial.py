import re
from random import Random

import pytest

from sentinel.core.chat import Message, Prompt
from sentinel.demo.solvers.spatial import SOLVER
from sentinel.probes.families.spatial import FAMILY
from sentinel.probes.trial import Scene
from tests.probes.playing import simulated


@pytest.mark.parametrize("at", [0, -1])
@pytest.mark.parametrize("level", FAMILY.default_levels)
def test_guessing_by_place_in_the_text_mostly_fails(level, at):
    right = 0
    for seed in range(100):
        asked = FAMILY.plain(Random(seed), level, Scene())
        named = re.findall(rf"\b(?:{'|'.join(asked.expected.options)})\b", asked.prompt.last_user_text)
        right += named[at] == asked.expected.value
    assert right < 45


def test_left_and_right_are_the_walkers_own():
    text = (
        "The well is at (3, 1). The pond is at (7, 1).\nA robot starts at (5, 2), facing south. "
        "It turns left and goes 2 squares forward, then turns right and goes 1 square forward.\n\n"
        "At which landmark does it stop? Name only the landmark."
    )
    assert simulated(SOLVER)(Prompt((Message("user", text),))).text == "Answer: pond"
