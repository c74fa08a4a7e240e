"""What an experiment is: something that asks one model questions, when the scheduler gives it a turn."""

from collections.abc import Callable, Coroutine, Hashable, Iterable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from sentinel.client.results import Result
from sentinel.core.observation import Observation

Ask = Callable[[], Coroutine[Any, Any, Result | Sequence[Result]]]
"""Sends one trial, or several that depend on each other."""


class Purpose(Enum):
    """Why an experiment wants a turn. `POLICIES`, in `scheduler.py`, says what each is worth."""

    GREETING = auto()
    """A model's first probe."""
    LIVENESS = auto()
    """Live requests have begun to fail, or work again."""
    FINGERPRINTS = auto()
    NEW_FINGERPRINTS = auto()
    ALARM = auto()
    """A shape in which a reply has just gone bad."""
    SHRINKING = auto()
    SPOILT = auto()
    """A code has come back spoilt."""
    PATHS = auto()
    STEADY = auto()
    """Very cheap questions at a steady pace, for a fault that spoils few replies, or only those of the peaks."""
    EARLY_COMPARISON = auto()
    """The first questions of a comparison, which show a gross fault."""
    COMPARISON = auto()
    PROOF = auto()
    """The latest answers point strongly towards a page."""
    SUSPICION = auto()
    """They point weakly towards a page, or towards its end."""
    WARNING = auto()
    """They point towards any other alert, or its end."""
    SAMPLE = auto()
    """A sampled request's text is waiting."""
    ROUTINE = auto()
    HEARTBEAT = auto()
    """Something very cheap, for when routine trials can't be afforded."""
    RECOVERY = auto()
    """A page, or lost sight, needs answers in order to end."""
    LEARNING = auto()
    SPARE = auto()


class Demand(NamedTuple):
    """An experiment's bid for a turn."""

    purpose: Purpose
    job: Hashable = ""
    """Tells the experiment's demands apart, and holds this one's place in the queue."""
    cost: float = 0.0
    """The tokens that the whole batch is expected to take."""
    weight: float = 1.0
    """Among demands of one rank, turns go in proportion to this."""
    due: float = 0.0
    """The earliest time for it."""
    lead: float = 0.0
    """For a recovery, how near the alert looks to its end, from 0 to 1."""
    is_exclusive: bool = False
    """It waits while any batch of its experiment is in flight."""
    holds_others: bool = False
    """No other batch of its model starts while it is in flight."""


class Batch(NamedTuple):
    """It is admitted whole. Unless its asks go `at_once`, the first that gets no answer ends it."""

    asks: Sequence[Ask]
    at_once: bool = False


class Experiment(Protocol):
    def demands(self, now: float) -> Iterable[Demand]:
        """What it could ask. This is called before every choice, so it must be quick."""

    def next(self, demand: Demand) -> Batch:
        """One of those has been chosen."""

    def record(self, demand: Demand, results: Sequence[Result]) -> Iterable[Observation]:
        """Take the batch's results. Return what they show, beyond the observations that each already holds."""
