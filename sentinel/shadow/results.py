"""A trial to run, and what came of it."""

from dataclasses import dataclass, field

from sentinel.core.chat import Reply, Usage
from sentinel.core.fingerprint import Fingerprint
from sentinel.core.live import Sample, Shape, Target
from sentinel.core.observation import Observation, Outcome
from sentinel.core.task import Task
from sentinel.probes.trial import Family, Grade, Question
from sentinel.shadow.calls import CallError, Request


@dataclass(frozen=True, slots=True)
class Plan:
    target: Target
    family: Family
    seed: int
    level: str = ""
    """Empty to draw one from the settings, from traffic or from the family's defaults."""
    sample: Sample | None = None
    shapes: tuple[Shape, ...] = ()
    task: Task | None = None
    """The only one of the operator's tasks to draw from."""
    fingerprint: Fingerprint | None = None
    focus: str = ""
    """The slice whose evidence is wanted."""
    wording: int | None = None
    """Of a baseline question; None to draw one."""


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

    @property
    def right(self) -> bool:
        return self.grade.outcome is Outcome.CORRECT


@dataclass(slots=True)
class Result:
    plan: Plan
    level: str = ""
    calls: list[Call] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    error: CallError | None = None
    skipped: str = ""
    """Why the endpoint can't serve this trial."""
    halted: str = ""
    """Why Sentinel itself broke it off."""

    @property
    def tokens(self) -> int:
        return sum(call.cost.input + call.cost.output for call in self.calls)

    @property
    def problem(self) -> str:
        """Why the trial didn't finish; empty when it did. It holds no users' text."""
        if self.error is None:
            return self.skipped or self.halted
        quotable = self.error.said and not any(call.question.private for call in self.calls)
        return f"{self.error.cause}: {self.error.said}" if quotable else self.error.cause
