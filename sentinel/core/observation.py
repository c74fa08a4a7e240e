"""The record in which every check ends."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

Clock = Callable[[], float]
"""Returns seconds, on the scale of Unix time."""

ALL = "all"
"""The slice of a signal that has no slices."""
OTHER = "other"
"""Stands for every label value past a cap. It pools unrelated things, so it is never judged."""
UNKNOWN = "unknown"
"""The model label where no model could be named."""


class Outcome(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    NO_ANSWER = "no_answer"
    TRUNCATED = "truncated"
    ERROR = "error"
    SKIPPED = "skipped"

    @property
    def scored(self) -> bool:
        return self in (Outcome.CORRECT, Outcome.WRONG, Outcome.NO_ANSWER)


@dataclass(frozen=True, slots=True)
class Example:
    """One failure, fit to be logged, stored and shown: it holds no key, and no users' text unless opted in."""

    time: float
    probe: str = ""
    level: str = ""
    question: str = ""
    expected: str = ""
    reply: str = ""
    note: str = ""
    curl: str = ""
    """Repeats the request. Empty when the text is withheld."""


class Observation(NamedTuple):
    signal: str
    model: str
    slice: str
    value: float
    control: float | None = None
    time: float = 0.0
    level: str = ""
    example: Example | None = None
    """Set only when the trial shows a failure."""
