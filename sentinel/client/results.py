"""The records of a call and of a trial."""

import itertools
from dataclasses import dataclass, field

from sentinel.client.endpoint import CallError, Request
from sentinel.core.chat import Reply, Usage
from sentinel.core.covered import Covered
from sentinel.core.live import Sample, Target
from sentinel.core.observation import Observation, Outcome
from sentinel.core.task import Task
from sentinel.core.tokens import estimate_tokens
from sentinel.probes.trial import Family, Grade, Question

_EXCERPT = 1500


@dataclass(frozen=True, slots=True)
class Call:
    """One probe request and its graded reply."""

    request: Request
    level: str
    question: Question
    grade: Grade
    reply: Reply | None
    cost: Usage
    """As reported, or else the most that it can have been."""
    started: float
    ended: float
    trace: object = None
    load: int = 1
    """The most requests that were in flight with it, itself and live ones included."""

    @property
    def right(self) -> bool:
        return self.grade.outcome is Outcome.CORRECT

    @property
    def covered(self) -> Covered:
        """Only a right reply shows what was asked for: a wrong one may ramble, or have had its prompt cut."""
        prompt, shape, reply = self.request.prompt, self.question.shape, self.reply if self.right else None
        read = reply.usage.input if reply and reply.usage else 0
        written, calls = (estimate_tokens(self.reply_text), len(reply.tool_calls)) if reply else (0, 0)
        asked = (shape.output, shape.calls) if shape else (0, 0)
        sizes = max(written, asked[0]), len(prompt.messages), max(calls, asked[1])
        return Covered(read or self.request.counted, *sizes, self.load)

    @property
    def reply_text(self) -> str:
        return reply_text(self.reply or Reply())


@dataclass(slots=True)
class Result:
    """One trial: whom its questions go to, and what came of them."""

    target: Target
    family: Family
    seed: int
    level: str = ""
    sample: Sample | None = None
    task: Task | None = None
    """The only one of the operator's tasks to draw from."""
    generation: int = 0
    """Of the tasks, when it began."""
    calls: list[Call] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    error: CallError | None = None
    failures: int = 0
    """If it has an error, how many have followed one another since an answer. Over one, it is an outage."""
    skipped: str = ""
    """Why the endpoint can't serve this trial."""
    lost_ability: bool = False
    """A question was refused or cut, while the endpoint did answer."""
    not_offered: bool = False
    """It was skipped for a feature that the endpoint refuses or ignores."""
    ignored: str = ""
    """That feature, if it was ignored."""
    halted: str = ""
    """Why Sentinel itself broke it off."""
    is_aside: bool = False
    """It was sent to be cancelled or to explain a failure, or was asked again, so it is no trial of its family."""
    serial: int = field(default_factory=itertools.count().__next__, compare=False)
    """Orders trials as they began, however they end."""

    @property
    def tokens(self) -> int:
        return sum(call.cost.input + call.cost.output for call in self.calls)

    @property
    def is_wrong(self) -> bool:
        """Whether its last question got a wrong reply, or was refused or cut by an endpoint that does answer."""
        call = self.calls[-1] if self.calls else None
        return bool(call and not call.right and (self.lost_ability or (call.grade.outcome.scored and not self.problem)))

    @property
    def is_private(self) -> bool:
        return any(call.question.private for call in self.calls)

    @property
    def problem(self) -> str:
        """Why the trial didn't finish; empty when it did. It holds no users' text."""
        if self.error is None:
            return self.skipped or self.halted
        return f"{self.error.cause}: {self.error.said}" if self.error.said and not self.is_private else self.error.cause


def reply_text(reply: Reply) -> str:
    return "\n".join(filter(None, [reply.text, *(f"{call.name}({call.arguments})" for call in reply.tool_calls)]))


def excerpt(text: str) -> str:
    if len(text) <= _EXCERPT:
        return text
    half = _EXCERPT // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters …]\n{text[-half:]}"
