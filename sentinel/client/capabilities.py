"""What has been learnt about a model from its own replies. There is no table of quirks by model name.

A lesson applies only to requests with the same model, path and reasoning settings. A refused field is also kept apart
by whether the request has tools or a JSON format, and by how many log-probabilities it asks for. A lesson lapses after
30 s, and lasts four times as long each time that it is learnt again, up to an hour.
"""

import json
import math
from collections import deque
from dataclasses import dataclass

from sentinel.client.budget import HOUR
from sentinel.core.chat import Prompt, Reply, Usage
from sentinel.core.live import Target
from sentinel.core.observation import Clock
from sentinel.probes.grading.visible import thinking_tokens, visible_text

WINDOW, CUT, FEWEST, MOST = "window", "cut", "fewest", "most"
"""Limits in tokens: on a request, on a prompt before it is cut silently, and on the token limit either way."""
ALTERNATIVES = "alternatives"
"""A limit on the log-probabilities that come with each token."""

_TEMPLATE_TOKENS = 64
_REMEMBERED = 50
_COUNT_MARGIN = 1.5
_LONG_PROMPT = 200
_WORDY_SPARE = 512
_LONGEST_BACKOFF, _LONGEST_RETRY_AFTER = 300.0, 3600.0
_FIRST_TERM, _GROWTH = 30.0, 4
_SURE = 3
_MAX_FACTS = 256
_RUNAWAYS, _RUNAWAYS_TURN = 3, 16
"""After so many replies in a row whose thinking never ended, only one in so many gets room to try."""


@dataclass(frozen=True, slots=True)
class _Fact:
    tokens: int
    times: int
    term: float
    until: float


class ExpiringFacts:
    """What refusals have taught. Each lapses, after a term that grows every time that it is learnt again."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._kept: dict[tuple[str, str], _Fact] = {}

    def learn(self, scope: str, name: str, tokens: int = 0) -> None:
        old, now = self._kept.pop((scope, name), None), self._clock()
        term = _FIRST_TERM if old is None else old.term if now < old.until else min(_GROWTH * old.term, HOUR)
        self._kept[scope, name] = _Fact(tokens, old.times + 1 if old else 1, term, now + term)
        if len(self._kept) > _MAX_FACTS:
            del self._kept[next(iter(self._kept))]

    def unlearn(self, scope: str, name: str) -> None:
        self._kept.pop((scope, name), None)

    def last(self, scope: str, name: str) -> int | None:
        """Lapsed or not."""
        lesson = self._kept.get((scope, name))
        return lesson.tokens if lesson else None

    def in_force(self, scope: str, *, sure: bool = False) -> dict[str, int]:
        """With `sure`, only what has been learnt several times."""
        now, least = self._clock(), _SURE if sure else 1
        held = (item for item in self._kept.items() if item[0][0] == scope and now < item[1].until)
        return {name: lesson.tokens for (_, name), lesson in held if lesson.times >= least}


def scope_of(target: Target) -> str:
    """Names the requests that are like this one, and so share its lessons."""
    return json.dumps([target.dialect, target.path, dict(target.reasoning)], sort_keys=True)


def likeness(target: Target, prompt: Prompt) -> str:
    """The scope of a refused field, which may be refused only beside tools, a format or so many log-probabilities."""
    return f"{scope_of(target)} {bool(prompt.tools)} {prompt.wants_json} {prompt.logprobs}"


def scale_of(counted: int, usage: Usage | None) -> float | None:
    """The floor keeps an endpoint that cuts prompts silently from earning ever longer ones."""
    return min(max(usage.input / counted, 0.8), 4.0) if usage and usage.input and counted >= _LONG_PROMPT else None


class Capabilities:
    def __init__(self, clock: Clock) -> None:
        self.listed_window: int | None = None
        self.longest_live = 0
        """The band of the longest prompt in its recent traffic."""
        self.limits, self.refused_fields = ExpiringFacts(clock), ExpiringFacts(clock)
        self.levels_not_offered = ExpiringFacts(clock)
        """By family, the levels whose questions need a feature that the endpoint lacks."""
        self.spare = 0
        """Tokens added to every allowance, for a model that reasons or explains before it answers."""
        self.thinks = False
        """Whether any reply has."""
        self._runaways = 0
        self.scale = 1.0
        """The endpoint's token counts over ours."""
        self.reports_usage = self.answers_uncounted = False
        """Whether a reply has counted its tokens, and whether one that didn't was right beyond chance."""
        self.short_counts: deque[tuple[int, int]] = deque(maxlen=3)
        """Our count and the endpoint's, of the last long prompts in which it counted fewer tokens."""
        self.lost: set[str] = set()
        """The abilities and optional fields that have been shown to break a request, and not seen to work since."""
        self.honoured: set[str] = set()
        """Of the abilities that an endpoint can silently ignore, those that a reply has shown to work."""
        self.backoff = 0.0
        """How long it was left alone when it last said that it was busy; 0 once it has answered."""
        self.busy_until = 0.0
        self._clock = clock
        self._extras: deque[tuple[float, int]] = deque(maxlen=_REMEMBERED)
        """When calls cost more than prompt and allowance, and by how much: a hidden prompt, or an ignored limit."""

    def window(self, target: Target) -> int | None:
        limits = self.limits.in_force(scope_of(target))
        return min(filter(None, (self.listed_window, limits.get(WINDOW), limits.get(CUT))), default=None)

    def shortfall(self, target: Target) -> int | None:
        return self.limits.in_force(scope_of(target)).get(ALTERNATIVES)

    def learn_busy(self, retry_after: float | None) -> None:
        """Refusals of requests that were sent together count as one."""
        now = self._clock()
        if now >= self.busy_until:
            self.backoff = min(2 * self.backoff or 1.0, _LONGEST_BACKOFF)
        self.busy_until = max(self.busy_until, now + max(self.backoff, min(retry_after or 0.0, _LONGEST_RETRY_AFTER)))

    def learn_overflow(self, target: Target, counted: int, allowance: int, stated: int | None) -> None:
        size = int(counted * self.scale) + allowance
        if stated and size < stated:
            self.scale = min(4.0, self.scale * 1.1 * stated / size)
        window = stated or max(256, min(int(0.75 * size), self.window(target) or size))
        self.limits.learn(scope_of(target), WINDOW, window)

    def learn_answer(self, target: Target, counted: int, allowance: int, usage: Usage | None) -> None:
        """From a prompt that was read whole. It lifts the limits that it passed."""
        read = usage.input if usage else int(counted * self.scale)
        for name, size in ((WINDOW, read + allowance), (CUT, read)):
            if size > (self.limits.last(scope_of(target), name) or size):
                self.limits.unlearn(scope_of(target), name)
        if scale := scale_of(counted, usage):
            self.scale = (self.scale + scale) / 2

    def most_cost(self, counted: int, allowance: int, budget: int) -> int:
        """One freak report counts only in part, and none for long, or it could price every later call out."""
        oldest = self._clock() - HOUR
        extras = [_TEMPLATE_TOKENS, _TEMPLATE_TOKENS, *(extra for time, extra in self._extras if time > oldest)]
        second, worst = sorted(extras)[-2:]
        return self._plain_cost(counted, allowance) + max(second, min(worst, budget // 4))

    def learn_cost(self, counted: int, allowance: int, tokens: int) -> None:
        self._extras.append((self._clock(), tokens - self._plain_cost(counted, allowance)))

    def _plain_cost(self, counted: int, allowance: int) -> int:
        return math.ceil(counted * self.scale * _COUNT_MARGIN) + allowance

    @property
    def deserves_room(self) -> bool:
        """To think past a baseline's allowance. Thinking without end must not use up the tokens that would prove it."""
        return self.thinks and (self._runaways < _RUNAWAYS or self._runaways % _RUNAWAYS_TURN == 0)

    def learn_ending(self, *, is_runaway: bool) -> None:
        self._runaways = self._runaways + 1 if is_runaway else 0

    def learn_truncation(self, reply: Reply, needed: int, sent: int, most: int, spare: int) -> None:
        """Of a request that was `sent` with so much to `spare`. Thinking earns more room than text that may ramble."""
        if was_cut_thinking(reply, sent):
            self.spare = max(self.spare, min(max(2 * sent, _WORDY_SPARE), most))
        else:
            self.spare = max(self.spare, min(max(2 * spare, 64), max(_WORDY_SPARE, 2 * needed), most))


def was_cut_thinking(reply: Reply, allowance: int) -> bool:
    """Of a reply that was cut off: whether its thinking took the room."""
    return not visible_text(reply).strip() or 2 * thinking_tokens(reply) > allowance
