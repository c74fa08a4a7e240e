"""What has been learnt about a model from its own replies. There is no table of quirks by model name."""

import math
from collections import deque
from dataclasses import dataclass, field

from sentinel.core.chat import Reply, Usage
from sentinel.probes.grading import visible_text

_TEMPLATE_TOKENS = 64
_REMEMBERED = 50
_COUNT_MARGIN = 1.5
_LONG_PROMPT = 200
_WORDY_SPARE = 512
_LONGEST_BACKOFF, _LONGEST_RETRY_AFTER = 300.0, 3600.0


@dataclass(slots=True)
class Traits:
    refused: frozenset[str] = frozenset()
    window: int | None = None
    spare: int = 0
    """Tokens added to every allowance, for a model that reasons or explains before it answers."""
    scale: float = 1.0
    """The endpoint's token counts over ours."""
    extras: deque[int] = field(default_factory=lambda: deque([_TEMPLATE_TOKENS] * 2, maxlen=_REMEMBERED))
    """What recent calls cost beyond prompt and allowance: a template, a hidden system prompt, an ignored limit."""
    backoff: float = 0.0
    """How long it was left alone when it last said that it was busy; 0 once it has answered."""
    busy_until: float = 0.0

    def learn_busy(self, now: float, retry_after: float | None) -> None:
        self.backoff = min(2 * self.backoff or 1.0, _LONGEST_BACKOFF)
        self.busy_until = now + max(self.backoff, min(retry_after or 0.0, _LONGEST_RETRY_AFTER))

    def learn_overflow(self, counted: int, allowance: int, window: int | None) -> None:
        size = int(counted * self.scale) + allowance
        if window and size < window:
            self.scale = min(4.0, self.scale * 1.1 * window / size)
        self.window = window or max(256, int(0.75 * min(size, self.window or size)))

    def most_cost(self, counted: int, allowance: int, budget: int) -> int:
        """One freak report counts only in part, or it could price every later call out of the budget."""
        second, worst = sorted(self.extras)[-2:]
        return self._plain_cost(counted, allowance) + max(second, min(worst, budget // 4))

    def _plain_cost(self, counted: int, allowance: int) -> int:
        return math.ceil(counted * self.scale * _COUNT_MARGIN) + allowance

    def learn_usage(self, counted: int, allowance: int, usage: Usage) -> None:
        self.extras.append(max(_TEMPLATE_TOKENS, usage.input + usage.output - self._plain_cost(counted, allowance)))
        if counted >= _LONG_PROMPT:
            # The floor keeps an endpoint that cuts prompts silently from earning ever longer ones.
            self.scale = (self.scale + min(max(usage.input / counted, 0.8), 4.0)) / 2

    def learn_truncation(self, reply: Reply, needed: int, most: int) -> None:
        """Reasoning earns more room than visible text does, which may be rambling."""
        if visible_text(reply).strip() and not reply.reasoning:
            self.spare = max(self.spare, min(max(2 * self.spare, 64), max(_WORDY_SPARE, 2 * needed), most))
        else:
            self.spare = min(max(2 * self.spare, 512), most)
