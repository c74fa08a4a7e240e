"""The simulated model's state, and what a solver is."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Self

from sentinel.core.chat import Prompt, Reply

_LIMITS = {"digits": (3.3, 8), "steps": (24.0, 3), "hops": (4.5, 4), "context": (14_000.0, 3)}
"""For each axis, the size at which a model of ability 1 keeps 80% of its accuracy, and how steeply that falls."""


@dataclass(slots=True)
class Mind:
    rng: Random = field(default_factory=lambda: Random(0))
    faults: set[str] = field(default_factory=set)
    accuracy: float = 1.0
    """The chance of a right answer when no fault applies."""
    accuracy_by_family: dict[str, float] = field(default_factory=dict)
    seed: int | None = None
    """Stands for the weights: it settles every reply at temperature 0. Without one, all replies draw on `rng`."""
    fault_share: float = 1.0
    """The share of the requests on its path that a fault of the server spoils."""
    prefixes: dict[int, None] = field(default_factory=dict)
    """The hashes of the long system prompts that the server has read, oldest first."""
    ability: float = math.inf
    """Its limits grow in proportion. An 8B model has about 1."""
    wordiness: int = 0
    """Tokens of working before the answer to a question that takes thought."""
    thinking: int = 0
    """Tokens of reasoning before every reply, at a medium effort."""

    def luck(self, question: str) -> Random:
        """Draws that depend only on the seed and the question."""
        return Random(question if self.seed is None else f"{self.seed} {question!a}")

    def facing(self, prompt: Prompt, question: str) -> Self:
        """The mind that answers this prompt. At temperature 0, prompts that put the same question fare alike."""
        return self if self.seed is None or prompt.temperature != 0 else replace(self, rng=self.luck(question))

    def skill(self, family: str) -> float:
        return self.accuracy_by_family.get(family, self.accuracy)

    def reach(self, axis: str, size: float) -> float:
        """The share of its accuracy that it keeps at this size."""
        limit, steepness = _LIMITS[axis]
        return 1 / (1 + (size / limit / self.ability) ** steepness / 4)

    def slips(self, family: str, reach: float = 1.0) -> bool:
        """Whether this answer goes wrong by chance."""
        return self.rng.random() >= self.skill(family) * reach


@dataclass(frozen=True, slots=True)
class Solver:
    family: str
    faults: Mapping[str, str]
    """Each fault that it acts out, with what the fault does. The first is named after the family."""
    solve: Callable[[Prompt, Mind], Reply | None]
    """Returns None for a prompt that isn't its own."""
