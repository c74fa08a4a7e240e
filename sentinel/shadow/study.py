"""Learns one family's part of a baseline: finds a level that the model mostly gets right, then measures it."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from sentinel.alerting.baseline import BaselineLevel, Count
from sentinel.core.observation import Outcome
from sentinel.core.task import Task
from sentinel.probes.trial import Family
from sentinel.shadow.results import Call, Result

TOKENS_PER_LEVEL = 40_000
FEWEST_TRIALS = 30
"""A costly level stops at `TOKENS_PER_LEVEL`, once it has this many trials."""
CHEAP_TRIAL = 100
"""A level whose trials cost at most this many tokens can afford a full set of them for each wording."""

# A sequential test of "right three times in five": a right answer scores 2 and a wrong one -3.
_PASS, _FAIL, _LONGEST_SCREEN = 14, -12, 30
_MOSTLY_WRONG = 6
"""A level that passed by luck is dropped once it has this many more wrong answers than right ones."""
_FORGIVEN_CUTS = 3
"""The allowance may still be growing to fit the model."""
_MOST_ERRORS = 8
"""In a row, while other probes get through. The level is then dropped, so that later families have their turn."""
_TOO_HARD = "the model gets too few of its questions right"


def generator_of(family: Family, tasks: Sequence[Task]) -> str:
    """Names the questions that a family asks, which for `tasks` depends on the operator's file."""
    if family.name != "tasks":
        return str(family.version)
    listed = sorted(repr((task.system, task.prompt, task.expected.value)) for task in tasks)
    return f"{family.version}-{hashlib.sha256(ascii(listed).encode()).hexdigest()[:12]}"


@dataclass(slots=True)
class _Tally:
    trials: int = 0
    tokens: int = 0
    cuts: int = 0
    errors: int = 0
    right_lengths: list[int] = field(default_factory=list)
    asked: Counter[int | None] = field(default_factory=Counter)
    right: Counter[int | None] = field(default_factory=Counter)
    """Both by wording."""

    def add(self, call: Call, wording: int | None = None) -> None:
        self.trials += 1
        self.asked[wording] += 1
        self.right[wording] += call.right
        self.tokens += call.cost.input + call.cost.output
        if call.right:
            self.right_lengths.append(call.cost.output)

    @property
    def score(self) -> int:
        return 5 * len(self.right_lengths) - 3 * self.trials


class Study:
    """The hardest level that passes is the most sensitive. Screening trials are not reused: they were selected."""

    def __init__(
        self, family: Family, generator: str, trials: int, *, capped: bool = True, by_wording: bool = False
    ) -> None:
        self.family = family
        self.allowance: int | None = None
        """None while screening."""
        self.learnt: BaselineLevel | None = None
        self.why_not = ""
        self._generator, self._trials, self._capped = generator, trials, capped
        self._levels = list(family.baseline_levels)
        self._wordings = range(family.wordings if by_wording and family.wordings > 1 else 0)
        self._turns = itertools.cycle(self._wordings)
        self._tally = _Tally()

    @property
    def done(self) -> bool:
        return self.learnt is not None or not self._levels

    @property
    def level(self) -> str:
        return self._levels[-1]

    def next_wording(self) -> int | None:
        return None if self.allowance is None else next(self._turns, None)

    def record(self, result: Result, allowance: int | None, *, in_outage: bool = False) -> None:
        """Take the result of a question that was asked with this allowance."""
        if self.done or (result.level, allowance) != (self.level, self.allowance):
            return
        if result.skipped:
            self._give_up(result.skipped)
        elif result.error and not in_outage:
            self._tally.errors += 1
            if self._tally.errors >= _MOST_ERRORS:
                self._give_up(result.problem)
        elif not result.problem:
            self._tally.errors = 0
            if allowance is None:
                self._screen(result.calls[-1])
            else:
                self._measure(result.calls[-1], result.plan.wording)

    def _screen(self, call: Call) -> None:
        tally = self._tally
        if call.grade.outcome is Outcome.TRUNCATED and tally.cuts < _FORGIVEN_CUTS:
            tally.cuts += 1
            return
        tally.add(call)
        if tally.score >= _PASS or (tally.trials >= _LONGEST_SCREEN and tally.score > 0):
            self.allowance = int(1.5 * sorted(tally.right_lengths)[-2]) + 8
            self._tally = _Tally()
        elif tally.score <= _FAIL or tally.trials >= _LONGEST_SCREEN:
            self._give_up(_TOO_HARD)

    def _measure(self, call: Call, wording: int | None) -> None:
        tally = self._tally
        tally.add(call, wording)
        fewest = min((tally.asked[each] for each in self._wordings), default=0)
        # A wording that mostly ends in an error would never have its trials.
        even = 2 * fewest * len(self._wordings) >= tally.trials
        split = self._wordings if even and tally.tokens <= CHEAP_TRIAL * tally.trials else ()
        if split:
            enough = fewest >= self._trials
        else:
            costly = self._capped and tally.tokens >= TOKENS_PER_LEVEL and tally.trials >= FEWEST_TRIALS
            enough = tally.trials >= self._trials or costly
        if tally.trials - 2 * len(tally.right_lengths) >= _MOSTLY_WRONG:
            self._give_up(_TOO_HARD)
        elif enough:
            assert self.allowance is not None
            self.learnt = BaselineLevel(
                probe=self.family.name,
                level=self.level,
                generator=self._generator,
                allowance=self.allowance,
                trials=tally.trials,
                right=len(tally.right_lengths),
                tokens=tally.tokens,
                wordings=tuple(Count(trials=tally.asked[each], right=tally.right[each]) for each in split),
            )

    def _give_up(self, why: str) -> None:
        self._levels.pop()
        self.why_not, self.allowance, self._tally = why, None, _Tally()
