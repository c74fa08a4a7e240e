"""How many of a check's questions were graded, and how many were right, whether or not a rule looks at them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from sentinel.shadow.results import Result


@dataclass(slots=True)
class Tally:
    """One family's, on one model."""

    model: str
    family: str
    trials: int = 0
    graded: int = 0
    """Those of the trials that have a scored answer."""
    problem: str = "its replies were cut off before an answer"
    """Why the others have none."""
    answers: defaultdict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    """By level, whether each was right."""


def tallies(results: Iterable[Result]) -> list[Tally]:
    found: dict[tuple[str, str], Tally] = {}
    for result in results:
        if result.family.take_fingerprint:
            continue
        key = result.target.model, result.family.name
        tally = found.setdefault(key, Tally(*key))
        scored = [call for call in result.calls if call.grade.outcome.scored and not result.problem]
        tally.trials += 1
        tally.graded += bool(scored)
        tally.problem = result.problem or tally.problem
        for call in (call for call in scored if call.question.graded):
            tally.answers[call.level].append(call.right)
    return list(found.values())
