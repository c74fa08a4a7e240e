"""Which of the operator's tasks a check has graded. Each is asked once, so a group that is all there is no sample."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from sentinel.alerting.rules import Rule
from sentinel.alerting.views import Alert
from sentinel.app.session import Session
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.core.task import Task

_MAX_NAMED = 3


class Census:
    def __init__(self, session: Session, models: Sequence[Model], results: Sequence[Result]) -> None:
        self._signals = [signal for it in session.families if it.needs_tasks for signal in it.signals]
        last = {(it.target.model, it.task.id): it for it in results if it.task and not _is_paired(it)}
        self._sizes = Counter[tuple[str, str]]()
        self._ungraded = defaultdict[tuple[str, str], list[tuple[Task, str]]](list)
        for name in (model.name for model in models if self._signals):
            for task in session.baselines.tasks_for(name):
                self._sizes[name, task.group] += 1
                if why := _why_ungraded(last.get((name, task.id))):
                    self._ungraded[name, task.group].append((task, why))

    @property
    def whole(self) -> set[tuple[str, str, str]]:
        return {(signal, *group) for signal in self._signals for group in self._sizes.keys() - self._ungraded.keys()}

    @property
    def unseen(self) -> dict[tuple[str, str], str]:
        """By model and group, why none of its tasks got a grade."""
        return {group: it[-1][1] for group, it in self._ungraded.items() if len(it) == self._sizes[group]}

    def unmeasured(self, rules: Sequence[Rule]) -> Iterator[Alert]:
        """Leaving out a group with no graded answer would pass for health."""
        for rule, (group, why) in product(rules, self.unseen.items()):
            applies = rule.enabled and rule.absent_for is None and rule.signal in self._signals and rule.matches(*group)
            if applies:
                yield Alert.of(rule, *group, "inconclusive", reason=why)

    def notices(self) -> list[str]:
        by_cause = defaultdict[tuple[str, str], list[str]](list)
        for (model, _), ungraded in self._ungraded.items():
            for task, why in ungraded:
                by_cause[model, why].append(task.id)
        return [
            f"{len(ids):,} of the tasks for {model!r} got no grade, {ids[0]} among them: {why.rstrip('.')}."
            for (model, why), ids in sorted(by_cause.items(), key=lambda each: -len(each[1]))[:_MAX_NAMED]
        ]


def _is_paired(result: Result) -> bool:
    return any(seen.signal == "accuracy_drop" for seen in result.observations)


def _why_ungraded(result: Result | None) -> str:
    if result is None:
        return "the check stopped first"
    return result.problem or ("" if result.calls[-1].grade.outcome.scored else "the reply was cut off")
