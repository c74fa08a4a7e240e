"""Learns one family's part of a baseline: finds a level that the model mostly gets right, then measures it."""

import hashlib
import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sentinel.baseline.bank import Entry, bank_of
from sentinel.baseline.comparison import COSTLY
from sentinel.baseline.file import BaselineLevel, Count
from sentinel.baseline.thinning import MIN_QUESTIONS, Need
from sentinel.core.chat import Usage
from sentinel.core.limit import Limit
from sentinel.core.observation import Outcome
from sentinel.core.shape import Shape
from sentinel.core.task import Task
from sentinel.probes.axes import BY_FAMILY
from sentinel.probes.paths import codes
from sentinel.probes.shapes import possible_levels
from sentinel.probes.trial import Family

LEARNT_CAP, RECORDED_CAP, NO_CAP = (40_000, 30), (16_000, 40), (math.inf, 0)
"""A costly level stops at so many tokens, once it has so many trials. A bank needs 40 to prove that half are lost."""
RECORDED_PATH_CAP = 32_000, 40
"""A path is in no pool, so its own trials must be enough to show a fault that spoils only some replies."""
_AT_LIMIT_CAP = 100_000, 40
"""A level at the model's limit is where a slight fault shows, and it takes many questions to show one."""
CHEAP_TRIAL = 100
"""A level whose trials cost at most this many tokens can afford a full set of them for each wording."""


class Screen(NamedTuple):
    """A sequential test of "right three times in five": a right answer scores 2 and a wrong one -3."""

    passes: int
    fails: int
    longest: int
    outliers: int
    """How many of the longest right answers the allowance ignores."""

    @property
    def shortest(self) -> int:
        return self.passes // 2


FULL_SCREEN, BRIEF_SCREEN = Screen(14, -12, 30, 1), Screen(4, -9, 10, 0)
_SHAPE_SCREEN = Screen(2, -6, 5, 0)
"""A shaped probe takes no wit and may be long, so one right answer will do, and counts. Measuring is the stricter."""
_MIN_BY_WORDING = 20
_MOSTLY_WRONG = 6
"""A level that passed by luck is dropped once it has this many more wrong answers than right ones."""
_AHEAD = 6
_LONG_REPLY = 1000
_FORGIVEN_CUTS = 3
"""The allowance may still be growing to fit the model."""
_MAX_ERRORS = 8
"""In a row, while other probes get through. The level is then dropped, so that later families have their turn."""
_SIMPLER_FAILS = "a simpler shape already fails"
_TOO_LARGE = "it is too large for the window, probes.max_context_tokens or --max-tokens"
_TOO_HARD = "the model gets too few of its questions right"


def in_order(families: Iterable[Family]) -> list[Family]:
    """Those whose baseline costs most come last. Codes come second, since a rule of their own pages on them."""
    ordered = sorted(
        families,
        key=lambda it: (it.needs_long_prompts or bool(it.path and it.path.is_costly), bool(it.path), it.is_shaped),
    )
    return ordered[:1] + sorted(ordered[1:], key=lambda it: it.name != codes.PATH)


def generator_of(family: Family, tasks: Sequence[Task]) -> str:
    """Names the questions that a family asks, which may depend on the operator's file."""
    if not family.needs_tasks:
        return str(family.version)
    listed = sorted(repr((task.system, task.prompt, task.expected.value)) + task.extras for task in tasks)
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
    outcomes: list[tuple[Entry, bool]] = field(default_factory=list)

    def add(self, outcome: Outcome, cost: Usage, wording: int | None = None) -> None:
        self.trials += 1
        self.asked[wording] += 1
        self.tokens += cost.input + cost.output
        if outcome is Outcome.CORRECT:
            self.right[wording] += 1
            self.right_lengths.append(cost.output)

    @property
    def score(self) -> int:
        return 5 * len(self.right_lengths) - 3 * self.trials


class LevelSearch:
    """The hardest level that passes is the most sensitive. A family's screening trials were selected, so go unused."""

    def __init__(
        self,
        family: Family,
        generator: str,
        trials: int,
        cap: tuple[float, int] = LEARNT_CAP,
        *,
        by_wording: bool = False,
        screen: Screen = FULL_SCREEN,
        others: Iterable["LevelSearch"] = (),
        limits: Mapping[str, Limit] | None = None,
    ) -> None:
        """With `by_wording`, each wording of a cheap level gets all the `trials`. It avoids what `others` ruled out.

        It begins just under the family's limit, if that is among the `limits`.
        """
        self._edge: Collection[str] = ()
        if (axis := BY_FAMILY.get(family.name)) and limits:
            family = axis.baseline_family(family, limits.get(axis.name))
            self._edge = axis.edge_levels(limits.get(axis.name))
        if family.is_shaped:
            trials, cap, screen = min(trials, family.baseline_trials or trials), NO_CAP, _SHAPE_SCREEN
        self.family, self.generator = family, generator
        self.allowance: int | None = None
        """None while screening."""
        self.learnt: BaselineLevel | None = None
        self.unable: list[Shape] = []
        """The shapes that it has given up."""
        self.cost = 0.0
        """Of a trial, by the screening."""
        self._trials, self._usual_cap, self._test = trials, cap, screen
        self._levels = list(possible_levels(family, (shape for other in others for shape in other.unable)))
        self.why_not = "" if self._levels else _SIMPLER_FAILS if family.baseline_levels else _TOO_LARGE
        self._wordings = range(family.wordings if by_wording and family.wordings > 1 else 0)
        self._turns = itertools.cycle(self._wordings)
        self._tally = _Tally()

    @property
    def done(self) -> bool:
        return self.learnt is not None or not self._levels

    @property
    def refused(self) -> bool:
        """Whether it ended with no level because its questions got no answers."""
        return self.done and self.learnt is None and self.why_not != _TOO_HARD

    @property
    def level(self) -> str:
        return self._levels[-1]

    @property
    def is_at_limit(self) -> bool:
        return not self.done and self.level in self._edge

    @property
    def _cap(self) -> tuple[float, int]:
        return max(self._usual_cap, _AT_LIMIT_CAP) if self.is_at_limit and self.cost <= COSTLY else self._usual_cap

    @property
    def left(self) -> int:
        """About how many questions remain, if this level passes."""
        return self.wanted(self.cost) - self.need.answered

    @property
    def need(self) -> Need:
        tally = _Tally() if self.allowance is None else self._tally
        # The screening counts as a few trials, so that the first answers don't swing the cost.
        cost = (tally.tokens + MIN_QUESTIONS * self.cost) / (tally.trials + MIN_QUESTIONS)
        wanted = 0 if self.done else max(self.wanted(self.cost), tally.trials + 1)
        return Need(wanted, tally.trials, cost, self.allowance or 0)

    @property
    def at_once(self) -> int:
        """How many questions may go together: few enough that the level is unlikely to change among them."""
        tally, test = self._tally, self._test
        if self.allowance is None:
            to_pass, to_fail = (test.passes - tally.score) / 2, (tally.score - test.fails) / 3
            return max(math.ceil(min(to_pass, to_fail, test.longest - tally.trials)), 1)
        right, wrong = len(tally.right_lengths), tally.trials - len(tally.right_lengths)
        # Its screening makes a drop unlikely, and more so with every right answer.
        is_shaky = wrong * _AHEAD > right if self.family.is_shaped else 4 * wrong > right
        to_drop = right if self.family.is_shaped else right + _MOSTLY_WRONG - wrong
        return max(
            min(to_drop if is_shaky else max(_AHEAD * right, to_drop), self.wanted(self.need.cost) - tally.trials), 1
        )

    @property
    def forgives_cuts(self) -> bool:
        return self._tally.cuts < _FORGIVEN_CUTS

    def next_wording(self) -> int | None:
        return None if self.allowance is None else next(self._turns, None)

    def wanted(self, cost: float) -> int:
        """How many questions measuring would ask, if each cost so much."""
        if self._wordings and cost <= CHEAP_TRIAL:
            return len(self._wordings) * self._trials
        return int(min(self._trials, max(self._cap[0] / max(cost, 1), self._cap[1])))

    def plan(self) -> list[int | None]:
        """Once screening is over, the wording of each question that measuring would ask."""
        if self._wordings and self.cost <= CHEAP_TRIAL:
            return [*self._wordings] * self._trials
        return [None] * self.wanted(self.cost)

    def is_at(self, level: str, allowance: int | None) -> bool:
        """Whether a question that was asked in this way still counts: another worker may have moved the search on."""
        return not self.done and (level, allowance) == (self.level, self.allowance)

    def answered(self, outcome: Outcome, cost: Usage, wording: int | None, entry: Entry | None = None) -> None:
        """With an `entry`, the question goes into the level's bank."""
        self._tally.errors = 0
        if not (is_kept := self.allowance is not None):
            self._screen(outcome, cost)
            is_kept = self.family.is_shaped and self.allowance is not None
        if is_kept:
            self._tally.outcomes += [(entry, outcome is Outcome.CORRECT)] if entry else []
            self._measure(outcome, cost, wording)

    def failed(self, problem: str) -> None:
        self._tally.errors += 1
        if self._tally.errors >= _MAX_ERRORS:
            self.drop_level(problem)

    def _screen(self, outcome: Outcome, cost: Usage) -> None:
        tally = self._tally
        if outcome is Outcome.TRUNCATED and self.forgives_cuts:
            tally.cuts += 1
            return
        tally.add(outcome, cost)
        test = self._test
        if tally.score >= test.passes or (tally.trials >= test.longest and tally.score > 0):
            longest = sorted(tally.right_lengths)[-1 - test.outliers]
            self.allowance = 3 * longest + 64 if self.family.is_shaped else int(1.5 * longest) + 8
            if self.family.is_shaped and longest > _LONG_REPLY:
                self.allowance = 2 * longest
            self.cost, self._tally = tally.tokens / tally.trials, _Tally()
        elif tally.score <= test.fails or tally.trials >= test.longest:
            self.drop_level(_TOO_HARD)

    def _measure(self, outcome: Outcome, cost: Usage, wording: int | None) -> None:
        tally = self._tally
        tally.add(outcome, cost, wording)
        if self._is_by_wording():
            enough = self._fewest() >= self._trials
        else:
            costly = tally.tokens >= self._cap[0] and tally.trials >= self._cap[1]
            enough = tally.trials >= self._trials or costly
        right, wrong = len(tally.right_lengths), tally.trials - len(tally.right_lengths)
        if wrong >= (2 + right / 5 if self.family.is_shaped else right + _MOSTLY_WRONG):
            self.drop_level(_TOO_HARD)
        elif enough:
            self.finish()

    def _fewest(self) -> int:
        return min((self._tally.asked[each] for each in self._wordings), default=0)

    def _is_by_wording(self) -> bool:
        """A wording that mostly ends in an error would never have its trials."""
        tally = self._tally
        is_even = 2 * self._fewest() * len(self._wordings) >= tally.trials
        return is_even and tally.tokens <= CHEAP_TRIAL * tally.trials

    def finish(self) -> None:
        """Make the level of the answers so far."""
        tally = self._tally
        if not tally.right_lengths:
            self.drop_level(_TOO_HARD)
            return
        assert self.allowance is not None
        is_split = self._is_by_wording() and self._fewest() >= min(self._trials, _MIN_BY_WORDING)
        self.learnt = BaselineLevel(
            probe=self.family.name,
            level=self.level,
            generator=self.generator,
            allowance=self.allowance,
            trials=tally.trials,
            right=len(tally.right_lengths),
            tokens=tally.tokens,
            wordings=tuple(Count(trials=tally.asked[it], right=tally.right[it]) for it in self._wordings if is_split),
            at_limit=self.is_at_limit,
            bank=bank_of(tally.outcomes) if tally.outcomes else None,
        )

    def drop_level(self, why: str) -> None:
        level = self._levels.pop()
        if self.family.is_shaped or (self.family.path and not (self._levels or self.family.path.has_code)):
            self.unable.append(self.family.shape_at(level))
        self.why_not, self.allowance, self._tally = why, None, _Tally()
