"""Asks the questions of a `LimitSearch`. Their sizes are chosen by their results, so they score no series."""

import sys
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from random import Random

from sentinel.baseline.limit_search import LimitSearch
from sentinel.client.capabilities import was_cut_thinking
from sentinel.client.client import Client
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.core.limit import Limit
from sentinel.core.observation import Outcome
from sentinel.experiments.listed import Draw, Step
from sentinel.probes import sheet
from sentinel.probes.axes import AXES, Axis
from sentinel.probes.fitting import prompt_tokens
from sentinel.probes.trial import Question, Scene

_SHEET, _SHEET_TOKENS = 4, 1000
"""A model that thinks is asked so many questions in one request, if each is no longer than this."""
_USED_SHARE = 0.3
"""Of a question's token limit, about what its answer takes."""
_AGAIN = 8
_USUAL_TRIALS = 4
"""Of the largest size, which is what a whole search comes to."""
_DOUBLINGS = 256, 512, *(1000 * 2**it for it in range(8))


@cache
def _guess(name: str, size: int) -> tuple[int, float]:
    """The tokens of a question's prompt, and of that with its answer."""
    axis = AXES[name]
    if axis.family.needs_long_prompts:
        return size, size
    asked = axis.ask(Random(0), axis.levels[size], Scene())
    read = prompt_tokens(asked.prompt, Scene())
    return read, read + _USED_SHARE * (asked.prompt.max_tokens or 0)


def sizes_for(client: Client, model: Model, axis: Axis) -> list[int]:
    """Those that there is room for. Lengths double, since each trial is dear, but the longest that fits is the last."""
    capabilities = model.capabilities
    most = client.caller.max_prompt_tokens(capabilities, capabilities.window(model.baseline_target))
    fitting = [size for size in axis.levels if _guess(axis.name, size)[0] <= most]
    return [it for it in fitting if not axis.family.needs_long_prompts or it in (*_DOUBLINGS, fitting[-1])]


def usual_tokens(client: Client, model: Model, axis: Axis) -> float:
    """About what a search takes."""
    return _USUAL_TRIALS * max((_guess(axis.name, it)[1] for it in sizes_for(client, model, axis)), default=0)


class Climb:
    """What it asks depends only on the answers so far, and never on how many requests are in flight."""

    def __init__(self, client: Client, model: Model, axis: Axis, max_tokens: float) -> None:
        self.axis, self._client, self._model = axis, client, model
        sizes = sizes_for(client, model, axis)
        self.search = LimitSearch(axis, sizes, [_guess(axis.name, it)[1] for it in sizes], max_tokens)
        self._planned, self._open, self._takes_sheets = list[int](), 0, True
        self._turns = Counter[int]()
        # Whether a limit has moved shows best on both sides of where it was.
        if (old := model.reference.recorded_limits.get(axis.name)) and axis.most_routine:
            again = [it for it in (old.edge or old.holds_to, old.fails_at) if it in sizes and it] * _AGAIN
            self._planned = sorted(again) if 2 * sum(map(self.search.cost_of, again)) <= max_tokens else []

    @property
    def limit(self) -> Limit:
        return self.search.limit

    @property
    def why_no_higher(self) -> str:
        """Empty if nothing kept it from the top of the axis."""
        if self.search.why_short or max(self.axis.levels) in self.search.sizes:
            return self.search.why_short
        capabilities, caller = self._model.capabilities, self._client.caller
        window, allowed = capabilities.window(self._model.baseline_target), caller.affordable_tokens(capabilities)
        if window and caller.max_prompt_tokens(capabilities, window) < allowed:
            return f"the model's window of {window:,} tokens has no room for the next size"
        return f"the next size is past {allowed:,} tokens; raise probes.max_context_tokens"

    @property
    def upcoming(self) -> Sequence[int]:
        """The sizes that may be asked now."""
        if not (self._planned or self._open):
            self._planned = self.search.plan()
        return self._planned

    @property
    def is_done(self) -> bool:
        return not (self.upcoming or self._open)

    def steps(self, most: int) -> list[Step]:
        sizes = self.upcoming[:most]
        self._planned, self._open = self._planned[most:], self._open + len(sizes)
        return [self._step(size) for size in sizes]

    def abandon(self) -> None:
        """Steps that were drawn will never be taken."""
        self._open = 0

    def _step(self, size: int) -> Step:
        axis, model, client = self.axis, self._model, self._client
        rng, level = Random(client.trials.next_seed(model, f"{axis.name} limit")), axis.levels[size]
        counter = client.caller.counter(model.capabilities)
        scene = Scene(max_prompt_tokens=sys.maxsize, count_tokens=counter, level_turn=self._turns[size])
        self._turns[size] += 1
        is_short = not axis.family.needs_long_prompts and _guess(axis.name, size)[1] <= _SHEET_TOKENS
        count = _SHEET if model.capabilities.thinks and is_short and self._takes_sheets else 1
        questions = [axis.ask(rng, level, scene) for _ in range(count)]
        whole = sheet.sheet_of(questions) if count > 1 else questions[0]
        ask = partial(client.trials.ask, model, axis.family, level, whole, max_prompt_tokens=sys.maxsize)
        doing = f"finding the limit on {axis.name}, at {size:,}"
        return Step(doing, partial(client.with_room, model, ask), partial(self._take, size, questions))

    def _take(self, size: int, questions: Sequence[Question], result: Result) -> None:
        self._open -= 1
        search, call = self.search, result.calls[-1] if result.calls else None
        if result.halted or result.failures > 1:
            return
        if call is None or call.reply is None:
            search.unanswered(size, result.tokens, result.problem)
            if result.skipped:
                search.end_before(size, result.skipped)
        elif len(questions) > 1:
            graded = sheet.grades(questions, call.reply) or ()
            search.answered(size, [it.outcome is Outcome.CORRECT for it in graded], result.tokens)
            self._takes_sheets &= bool(graded)
        elif call.grade.outcome is Outcome.TRUNCATED and was_cut_thinking(call.reply, call.cost.output):
            search.unanswered(size, result.tokens, "it thinks for longer than probes.max_answer_tokens allows")
        else:
            search.answered(size, [call.right], result.tokens)


def side_by_side(climbs: Sequence[Climb]) -> Draw:
    def draw(size: int) -> list[Step]:
        steps = list[Step]()
        for climb in climbs:
            steps += climb.steps(size - len(steps))
        return steps

    return draw
