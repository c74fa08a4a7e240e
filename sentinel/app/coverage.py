"""How much of each family, and of each group of tasks, a check graded, whether or not a rule reads the answers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sentinel.client.results import Result
from sentinel.core.task import Task

_MAX_NOTICES = 3


@dataclass(slots=True)
class FamilyCoverage:
    """One family's trials on one model."""

    model: str
    family: str
    is_required: bool
    """The operator named it or wrote its questions, so it can't be left out for a missing feature."""
    trials: int = 0
    not_offered: int = 0
    """The trials that needed a feature which the endpoint doesn't offer."""
    graded: int = 0
    """The trials that have a scored answer."""
    problem: str = "its replies were cut off before an answer"
    """Why the others have none."""
    answers: defaultdict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    """By level, whether each was right."""

    @property
    def is_skipped(self) -> bool:
        """Whether the verdict leaves it out, since most of its trials needed what the endpoint doesn't offer."""
        return 2 * self.not_offered > self.trials and not self.is_required


def family_coverage(results: Iterable[Result], named: Collection[str]) -> list[FamilyCoverage]:
    """`named` are the families that the operator chose. A path tests an optional feature, so none is required."""
    found: dict[tuple[str, str], FamilyCoverage] = {}
    for result in results:
        if result.family.watches_server or result.is_aside:
            continue
        key = result.target.model, result.family.name
        is_required = result.family.needs_tasks or (result.family.name in named and not result.family.path)
        coverage = found.setdefault(key, FamilyCoverage(*key, is_required))
        scored = [call for call in result.calls if call.grade.outcome.scored and not result.problem]
        coverage.trials += 1
        coverage.not_offered += result.not_offered
        coverage.graded += bool(scored)
        coverage.problem = result.problem or coverage.problem
        for call in (call for call in scored if call.question.graded):
            coverage.answers[call.level].append(call.right)
    return list(found.values())


class TaskCoverage:
    """Which of the operator's tasks got a grade. Groups are keyed by model and name."""

    def __init__(self, tasks: Mapping[str, Sequence[Task]], results: Iterable[Result]) -> None:
        """`tasks` are those that each model was to be asked."""
        last = {(it.target.model, it.task.id): it for it in results if it.task and not _is_paired(it)}
        self._sizes = Counter[tuple[str, str]]()
        self._ungraded = defaultdict[tuple[str, str], list[tuple[Task, str]]](list)
        for model, own in tasks.items():
            for task in own:
                self._sizes[model, task.group] += 1
                if why := _why_ungraded(last.get((model, task.id))):
                    self._ungraded[model, task.group].append((task, why))

    @property
    def complete_groups(self) -> set[tuple[str, str]]:
        """Those in which every task got a grade, so that their accuracy is exact."""
        return self._sizes.keys() - self._ungraded.keys()

    @property
    def ungraded_groups(self) -> dict[tuple[str, str], str]:
        """Those in which no task got a grade, with the reason."""
        return {group: it[-1][1] for group, it in self._ungraded.items() if len(it) == self._sizes[group]}

    def notices(self) -> list[str]:
        by_cause = defaultdict[tuple[str, str], list[str]](list)
        for (model, _), ungraded in self._ungraded.items():
            for task, why in ungraded:
                by_cause[model, why].append(task.id)
        return [
            f"{len(ids):,} of the tasks for {model!r} got no grade, {ids[0]} among them: {why.rstrip('.')}."
            for (model, why), ids in sorted(by_cause.items(), key=lambda each: -len(each[1]))[:_MAX_NOTICES]
        ]


def _is_paired(result: Result) -> bool:
    return any(seen.signal == "accuracy_drop" for seen in result.observations)


def _why_ungraded(result: Result | None) -> str:
    if result is None:
        return "the check stopped first"
    return result.problem or ("" if result.calls[-1].grade.outcome.scored else "the reply was cut off")
