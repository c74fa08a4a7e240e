"""The simulated model's state, and what a solver is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Self

from sentinel.core.chat import Prompt, Reply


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

    def luck(self, question: str) -> Random:
        """Draws that depend only on the seed and the question."""
        return Random(question if self.seed is None else f"{self.seed} {question!a}")

    def facing(self, prompt: Prompt, question: str) -> Self:
        """The mind that answers this prompt. At temperature 0, prompts that put the same question fare alike."""
        return self if self.seed is None or prompt.temperature != 0 else replace(self, rng=self.luck(question))

    def skill(self, family: str) -> float:
        return self.accuracy_by_family.get(family, self.accuracy)

    def slips(self, family: str) -> bool:
        """Whether this answer goes wrong by chance."""
        return self.rng.random() >= self.skill(family)


@dataclass(frozen=True, slots=True)
class Solver:
    family: str
    faults: Mapping[str, str]
    """Each fault that it acts out, with what the fault does. The first is named after the family."""
    solve: Callable[[Prompt, Mind], Reply | None]
    """Returns None for a prompt that isn't its own."""
