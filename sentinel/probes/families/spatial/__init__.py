"""Keeps track of a changing world: a walk on a grid, objects in containers, the order of a plan.

A level's number counts the steps.
"""

from collections.abc import Callable
from functools import partial
from random import Random

from sentinel.core.task import Expected
from sentinel.probes.families.spatial.puzzles import Puzzle, containers, grid, plan
from sentinel.probes.fitting import fitted
from sentinel.probes.trial import Family, Question, Scene, Trial, accuracy, question

_LEVELS: dict[str, tuple[Callable[[Random, int], Puzzle], int]] = {
    "plan2": (plan, 2),
    "boxes1": (containers, 1),
    "grid1": (grid, 1),
    "boxes4": (containers, 4),
    "grid4": (grid, 4),
    "plan5": (plan, 5),
    "turns8": (partial(grid, turning=True), 8),
    "plan40": (plan, 40),
    "boxes60": (containers, 60),
    "turns60": (partial(grid, turning=True), 60),
}
"""Each level's kind of puzzle, and its number of steps."""
_INSTRUCTION = 'Work it out briefly, then end with "Answer:" and the {}.'
_SHORT_INSTRUCTION = "Name only the {}."


def _plain(rng: Random, level: str, scene: Scene) -> Question:
    draw, steps = _LEVELS[level]
    puzzle = draw(rng, steps)
    text = f"{puzzle.text} {(_INSTRUCTION if steps > 2 else _SHORT_INSTRUCTION).format(puzzle.noun)}"
    expected = Expected("text", puzzle.answer, tuple(sorted(puzzle.options)))
    return fitted(question(text, expected, max_tokens=256 + 60 * steps), level, scene)


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    return accuracy("spatial_accuracy", (yield _plain(rng, level, scene)))


FAMILY = Family(
    name="spatial",
    summary="Moves on a grid, objects through containers and the order of a plan",
    levels=tuple(_LEVELS),
    default_levels=("boxes4", "grid4", "plan5"),
    trial=_trial,
    plain=_plain,
    baseline_levels=("plan2", "grid4"),
)
