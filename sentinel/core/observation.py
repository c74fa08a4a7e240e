"""The record in which every check ends."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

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
    name: str = ""
    """What `sentinel ask` builds the question from. Only a baseline's questions have one."""
    kind: str = ""
    """With `options`, how a reply is held against `expected`. Empty if that alone would not show the failure."""
    options: tuple[str, ...] = ()


class Recorded(NamedTuple):
    """What a recorded baseline adds to a trial of `accuracy_drop`."""

    kind: Literal["fresh", "large", "again", "paired", "suspect"]
    """A new question; a task, which comes up `again`; or the bank's, asked once and `paired` with its recorded answer.

    A `large` one is new too, and of thousands of tokens. A `suspect` is paired, and of the kind that the fingerprints
    show to be harmed.
    """
    before: float
    """The recorded answer if it is paired, and otherwise the baseline's accuracy on such questions."""
    expected: float
    """The accuracy that the server is held to, fixed before the trial."""
    era: float
    """When the server was last taken to be a new one. It names the epoch, in which the bank is asked once."""

    @property
    def is_paired(self) -> bool:
        return self.kind in ("paired", "suspect")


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
    recorded: Recorded | None = None
    load: int = 0
    """The requests that were in flight, this one among them; 0 if that isn't known."""
