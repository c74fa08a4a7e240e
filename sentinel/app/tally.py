"""How many of a check's questions were graded, and how many were right, whether or not a rule looks at them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from sentinel.client.results import Result


@dataclass(slots=True)
class Tally:
    """One family's, on one model."""

    model: str
    family: str
    is_wanted: bool
    """The operator asked for it by name or wrote its questions, so it can't be left out for a missing feature."""
    trials: int = 0
    not_offered: int = 0
    """Those of the trials that needed a feature which the endpoint doesn't offer."""
    graded: int = 0
    """Those of the trials that have a scored answer."""
    problem: str = "its replies were cut off before an answer"
    """Why the others have none."""
    answers: defaultdict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    """By level, whether each was right."""

    @property
    def is_excused(self) -> bool:
        """Whether a launch can do without it, since most of its trials needed what the endpoint doesn't offer."""
        return 2 * self.not_offered > self.trials and not self.is_wanted


def tallies(results: Iterable[Result], named: Collection[str]) -> list[Tally]:
    """`named` are the families that the operator chose. A path only asks after a feature, so it is never wanted."""
    found: dict[tuple[str, str], Tally] = {}
    for result in results:
        if result.family.take_fingerprint:
            continue
        key = result.target.model, result.family.name
        is_wanted = result.family.needs_tasks or (result.family.name in named and not result.family.path)
        tally = found.setdefault(key, Tally(*key, is_wanted))
        scored = [call for call in result.calls if call.grade.outcome.scored and not result.problem]
        tally.trials += 1
        tally.not_offered += result.not_offered
        tally.graded += bool(scored)
        tally.problem = result.problem or tally.problem
        for call in (call for call in scored if call.question.graded):
            tally.answers[call.level].append(call.right)
    return list(found.values())
