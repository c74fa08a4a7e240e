"""What a command that runs once will cost: guessed from its questions, and corrected by the model's first answers."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple

from sentinel.client.results import Result
from sentinel.core.chat import Reply
from sentinel.core.observation import Outcome
from sentinel.probes.fitting import prompt_tokens
from sentinel.probes.trial import Answer, Family, Grade, Question, Scene, UnsuitableError

_TEMPLATE_TOKENS = 15
_USED_SHARE = 0.15
"""Of a question's token limit, about what a direct answer takes."""
_SHORT = 500
"""Only shorter questions correct the estimate, since a long prompt's count depends on the tokenizer."""
_ENOUGH_ANSWERS = 5
_REVISE_ABOVE = 1.5


class Cost(NamedTuple):
    tokens: float = 0.0
    """If the model answers at once."""
    requests: float = 0.0

    def times(self, count: float) -> "Cost":
        return Cost(self.tokens * count, self.requests * count)


def total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


def mean(costs: Sequence[Cost]) -> Cost:
    return total(costs).times(1 / max(len(costs), 1))


def question_cost(question: Question) -> Cost:
    limit = question.prompt.max_tokens or 256
    once = prompt_tokens(question.prompt, Scene()) + _TEMPLATE_TOKENS + limit * (1 if question.clipped else _USED_SHARE)
    return Cost(once, not question.clipped).times(1 + question.is_repeated)


def trial_cost(family: Family, levels: Sequence[str], scene: Scene) -> Cost:
    """The mean over the levels, found by playing a trial in which every answer is right."""
    costs = []
    for level in levels:
        asked, trial = list[Question](), family.trial(Random(0), level, scene)
        with contextlib.suppress(StopIteration, UnsuitableError):
            asked.append(next(trial))
            while True:
                right = asked[-1].expected.value
                asked.append(trial.send(Answer(asked[-1], Reply(right), Grade(Outcome.CORRECT, right))))
        costs.append(total(map(question_cost, asked)))
    return mean(costs)


class Estimate:
    def __init__(self) -> None:
        self.on_estimate: Callable[[int, bool], None] = lambda tokens, is_measured: None
        self._plan: Callable[[], float] | None = None
        self._reported = 0.0
        self._answers, self._extra = 0, 0.0

    def tokens(self, cost: Cost) -> float:
        """The cost, with the tokens that the model's answers so far show it to add to a request, as by thinking."""
        return cost.tokens + cost.requests * max(self._extra / max(self._answers, 1), 0.0)

    def announce(self, plan: Callable[[], float]) -> None:
        """Report the tokens of the whole `plan` now, and again whenever the answers show that it was far too low."""
        self._plan, self._reported = plan, plan()
        self.on_estimate(_rounded(self._reported), False)

    def learn(self, result: Result) -> None:
        for call in result.calls:
            guess = question_cost(call.question) if call.grade.outcome.scored and call.cost.input else Cost()
            if guess.requests == 1 and guess.tokens < _SHORT:
                self._answers, self._extra = self._answers + 1, self._extra + sum(call.cost) - guess.tokens
                if self._plan and self._answers in (_ENOUGH_ANSWERS, 10 * _ENOUGH_ANSWERS):
                    self._revise(self._plan())

    def _revise(self, tokens: float) -> None:
        if tokens > _REVISE_ABOVE * self._reported:
            self._reported = tokens
            self.on_estimate(_rounded(tokens), True)


def _rounded(tokens: float) -> int:
    return round(float(f"{tokens:.2g}"))
