"""The operator's tasks as a level of a baseline. There is no level to choose, and each is asked once."""

from collections import deque
from collections.abc import Iterable, Sequence

from sentinel.baseline.bank import Entry, bank_of, by_digest
from sentinel.baseline.draft import Answered
from sentinel.baseline.file import BaselineLevel
from sentinel.baseline.thinning import Need
from sentinel.core.observation import Outcome
from sentinel.core.task import Task
from sentinel.probes.trial import Family


class TaskLevel:
    def __init__(self, family: Family, tasks: Sequence[Task], earlier: Iterable[Answered]) -> None:
        self.family, self.level, self.tasks = family, family.baseline_levels[0], by_digest(family, tasks)
        self.answers: dict[str, Answered] = {}
        self.problems: list[str] = []
        self._tokens = self._allowance = 0
        for answer in earlier:
            if answer.digest in self.tasks:
                self.answered(answer)
        self.waiting = deque(sorted(self.tasks.keys() - self.answers.keys()))
        """Digests are random, so the first of them are a fair sample."""

    @property
    def need(self) -> Need:
        asked, cost = len(self.tasks) - len(self.waiting), self._tokens / max(len(self.answers), 1)
        return Need(len(self.tasks), asked, cost, self._allowance)

    def answered(self, answer: Answered) -> None:
        self.answers[answer.digest] = answer
        self._tokens += answer.read + answer.written
        self._allowance = max(self._allowance, answer.allowance or 0)

    def learnt(self, generator: str) -> BaselineLevel | None:
        """None if no answer was right."""
        outcomes = [(Entry(it.digest), it.outcome is Outcome.CORRECT) for it in self.answers.values()]
        allowances = [it.allowance or 1 for it in self.answers.values() if it.outcome is Outcome.CORRECT]
        if not allowances:
            return None
        return BaselineLevel(
            probe=self.family.name,
            level=self.level,
            generator=generator,
            allowance=max(allowances),
            trials=len(outcomes),
            right=len(allowances),
            tokens=self._tokens,
            bank=bank_of(outcomes),
        )
