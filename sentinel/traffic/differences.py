"""How often each part of the replies has differed, and so which of them are only wording."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sentinel.traffic.closed import VALUES, ClosedParts, Departures, Part

MAX_PARTS = 1000
"""Arguments and JSON fields whose differences are counted by name. Any more are counted together."""
MAX_EXAMPLES = 20
"""Requests that a report shows for each part that differs. It counts the rest."""
_OFTEN, _LEAST = 0.25, 4
_MORE, _LONGEST_VALUE = "…", 200


class Shown(NamedTuple):
    """A request and its replies, cut short."""

    request: str
    asked: str
    reference: str
    candidate: str


@dataclass(slots=True)
class PartTally:
    compared: int = 0
    differs: int = 0
    reference_differs: int = 0
    free_text: int = 0
    """The times that the reference gave it no closed value, and it was not compared."""
    is_wordless: bool = True
    """Every value that the reference gave it was."""
    examples: list[tuple[Shown, str, str]] = field(default_factory=list)
    """With the reference's value and the candidate's."""


class Judged(NamedTuple):
    """Whether the reference's second reply agrees with its first, and whether the candidate's does."""

    before: bool
    now: bool


class Differences:
    def __init__(self) -> None:
        self.tallies: dict[Part, PartTally] = {}

    def _is_loose(self, part: Part) -> bool:
        """Whether the reference often departs from itself in it."""
        tally = self._tally(part)
        loose = tally.reference_differs + tally.free_text
        return part.kind in VALUES and loose >= _LEAST and loose > _OFTEN * (tally.compared + tally.free_text)

    def is_wording(self, part: Part) -> bool:
        return self._is_loose(part) and not self._tally(part).is_wordless

    def wording(self) -> list[Part]:
        """The parts that are left out, and those that have only ever been free text."""
        return [
            part
            for part, tally in self.tallies.items()
            if self.is_wording(part) or (tally.free_text and not tally.compared)
        ]

    def holds_decision(self, first: ClosedParts) -> bool:
        """If not, it is prose."""
        return first.has_calls or any(part.kind in VALUES and not self._is_loose(part) for part in first.parts)

    def judge(
        self, first: ClosedParts, again: Departures, theirs: Departures, shown: Shown | None
    ) -> tuple[Judged, Judged | None]:
        """On the steady parts, and on any numbers and choices that are not: there, by which reply departs less.

        Only earlier replies say what is steady. To go by these would drop just what the reference got wrong.
        """
        parts = dict.fromkeys([*first.parts, *again, *theirs])
        steady = {part for part in parts if not self._is_loose(part)}
        unsteady = {part for part in first.wordless - steady if not self.is_wording(part)}
        for part in first.free_text:
            self._tally(part).free_text += 1
        for part in (*first.parts, *first.free_text):
            self._tally(part).is_wordless &= part in first.wordless
        for part in parts:
            tally = self._tally(part)
            tally.compared += 1
            tally.differs += part in theirs
            tally.reference_differs += part in again
            if shown and part in theirs and part not in again and len(tally.examples) < MAX_EXAMPLES:
                tally.examples.append((shown, theirs[part][0][:_LONGEST_VALUE], theirs[part][1][:_LONGEST_VALUE]))
        own, other = len(unsteady & again.keys()), len(unsteady & theirs.keys())
        judged = Judged(steady.isdisjoint(again), steady.isdisjoint(theirs))
        return judged, Judged(own <= other, other <= own) if unsteady else None

    def _tally(self, part: Part) -> PartTally:
        if part not in self.tallies and len(self.tallies) >= MAX_PARTS and part.kind in VALUES:
            part = Part(part.kind, _MORE)
        return self.tallies.setdefault(part, PartTally())
