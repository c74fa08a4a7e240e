"""What a healthy model scored: the control of `accuracy_drop`."""

from statistics import fmean
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from sentinel.alerting.readings import wilson_lower
from sentinel.core.errors import unknown_name
from sentinel.core.fingerprint import Fingerprint
from sentinel.core.live import Target
from sentinel.probes.catalogue import FAMILIES
from sentinel.wire.catalogue import DIALECTS


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Count(_Record):
    trials: int = Field(ge=1, le=10**9)
    right: int = Field(ge=0)

    @model_validator(mode="after")
    def _right_within_trials(self) -> Self:
        if self.right > self.trials:
            raise ValueError(f"right ({self.right}) is more than trials ({self.trials})")
        return self


class BaselineLevel(Count):
    probe: str
    level: str
    generator: str
    """Names the questions that were asked; others are not compared with them."""
    allowance: int = Field(ge=1, le=10**7)
    """A reply counts only if it is right within this many tokens."""
    tokens: int = Field(ge=0, le=10**15)
    """What all the trials cost."""
    wordings: tuple[Count, ...] = ()
    """The same trials by wording, if each wording had enough for a control of its own."""

    @field_validator("probe")
    @classmethod
    def _known_family(cls, name: str) -> str:
        if name not in FAMILIES:
            raise ValueError(unknown_name("probe family", name, FAMILIES))
        return name

    @model_validator(mode="after")
    def _wordings_add_up(self) -> Self:
        right, trials = sum(part.right for part in self.wordings), sum(part.trials for part in self.wordings)
        if self.wordings and (right, trials) != (self.right, self.trials):
            raise ValueError(f"the wordings add up to {right} right of {trials}, not {self.right} of {self.trials}")
        return self

    @property
    def accuracy(self) -> float:
        return self.right / self.trials

    def control(self, wording: int | None = None) -> float:
        """For a question in this wording, or in one that is drawn at random."""
        counts = (self.wordings or (self,)) if wording is None else (self.wordings[wording],)
        return fmean(wilson_lower(count.right, count.trials) for count in counts)

    @property
    def cost(self) -> float:
        return self.tokens / self.trials

    def effective_limit(self, limit: float) -> float:
        """The fall from the measured accuracy at which a rule with this limit is crossed."""
        return 1 - (1 - limit) * self.control() / self.accuracy if self.right else 1.0


class ModelBaseline(_Record):
    model: str
    dialect: str
    path: str = Field(pattern=r"^/\S*$")
    reasoning: dict[str, Any] = {}
    created: float = Field(ge=0, le=1e11)
    """Unix time, in seconds."""
    levels: tuple[BaselineLevel, ...] = ()
    fingerprint: Fingerprint | None = None

    @field_validator("dialect")
    @classmethod
    def _known_dialect(cls, name: str) -> str:
        if name not in DIALECTS:
            raise ValueError(unknown_name("dialect", name, DIALECTS))
        return name

    @classmethod
    def begin(cls, target: Target, now: float) -> Self:
        return cls(
            model=target.model, dialect=target.dialect, path=target.path, reasoning=dict(target.reasoning), created=now
        )

    def target(self, current: Target) -> Target:
        """The baseline's own settings, on the route in use today if that speaks the same API."""
        if current.dialect == self.dialect:
            return Target(self.model, self.dialect, current.path, current.key_header, self.reasoning)
        return Target(self.model, self.dialect, self.path, reasoning=self.reasoning)


class BaselineFile(_Record):
    version: Literal[1]
    models: tuple[ModelBaseline, ...] = Field(min_length=1)
