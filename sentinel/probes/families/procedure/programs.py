"""Straight-line programs over small whole numbers, in which every step matters to the result."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import NamedTuple

LARGEST = 999
_PRIME = 2**31 - 1
"""Runs with a step left out don't divide exactly, so they are followed modulo this prime."""


class Step(NamedTuple):
    """The previous value, combined with a constant or with an earlier value."""

    operator: str
    operand: int
    looks_back: bool = False
    """`operand` is the index of an earlier value, not a constant."""


@dataclass(frozen=True, slots=True)
class Program:
    letter: str
    """Value number k is named by this letter and k. Step k computes it, and value 0 is given."""
    steps: tuple[Step, ...]
    values: tuple[int, ...]


def generate(rng: Random, letter: str, length: int, look_back: int, largest: int = LARGEST) -> Program:
    """A program whose values are all different, and whose result changes if any one step is left out."""
    values = [rng.randint(2, 9)]
    steps: list[Step] = []
    skipping: list[list[int]] = []
    while len(steps) < length:
        step, value, others = next(_fitting(_candidates(rng, len(values), look_back), values, skipping, largest))
        for run, other in zip(skipping, others, strict=True):
            run.append(other)
        skipping.append([*values, values[-1]])
        values.append(value)
        steps.append(step)
    return Program(letter, tuple(steps), tuple(values))


def _candidates(rng: Random, index: int, look_back: int) -> Iterator[Step]:
    for attempt in count():
        # Few divisions are exact, so they are proposed more often.
        operator = rng.choice("+-**///")
        reach = min(look_back, index)
        if reach > 1 and rng.random() < 0.5:
            yield Step(operator, index - rng.randint(2, reach), looks_back=True)
        else:
            # The range widens so that a value whose neighbours are all taken is no dead end.
            yield Step(operator, rng.randint(2, 9 + attempt // 10))


def _fitting(
    steps: Iterator[Step], values: list[int], skipping: list[list[int]], largest: int
) -> Iterator[tuple[Step, int, list[int]]]:
    """The steps that may come next, each with its value and its values in the runs that left a step out."""
    for step in steps:
        value = _exact(step, values)
        if value is not None and 2 <= value <= largest and value not in values:
            others = [_modular(step, run) for run in skipping]
            if value not in others and 0 not in others:
                yield step, value, others


def _exact(step: Step, values: list[int]) -> int | None:
    left, right = values[-1], values[step.operand] if step.looks_back else step.operand
    if step.operator == "/":
        return None if left % right else left // right
    return {"+": left + right, "-": left - right, "*": left * right}[step.operator]


def _modular(step: Step, values: list[int]) -> int:
    left, right = values[-1], values[step.operand] if step.looks_back else step.operand
    if step.operator == "/":
        return left * pow(right, -1, _PRIME) % _PRIME
    return {"+": left + right, "-": left - right, "*": left * right}[step.operator] % _PRIME
