"""The baseline file: what a trusted server answered. Older forms become this one in `migrations.py`."""

import re
from collections import Counter
from statistics import fmean
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from sentinel.baseline.migrations import upgraded_baseline
from sentinel.core.errors import unknown_name
from sentinel.core.limit import Limit
from sentinel.core.live import Target
from sentinel.core.shape import PLAIN, Shape, shape_named
from sentinel.probes.axes import AXES
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.lookup import family_named
from sentinel.probes.trial import Family
from sentinel.stats.intervals import wilson_lower
from sentinel.wire.catalogue import DIALECTS

VERSION: Final = 3
_ENTRY = re.compile(r"[0-9a-f]{10}(/[0-9a-f]{1,12}){0,2}")
_SURE, _SURE_TRIALS = 0.995, 100
_Share = Annotated[float, Field(ge=0, le=1)]


def _on_known_axes(limits: dict[str, Limit]) -> dict[str, Limit]:
    for name, limit in limits.items():
        if name not in AXES:
            raise ValueError(f"among the limits: {unknown_name('axis', name, AXES)}")
        sizes = limit.holds_to, limit.fails_at, limit.low, limit.high, limit.edge, *(it.size for it in limit.curve)
        if not all(it is None or it in AXES[name].levels for it in sizes):
            raise ValueError(f"the limit on {name} has a size that is none of {', '.join(map(str, AXES[name].levels))}")
        if not all(0 <= it.right <= it.trials <= 10**9 and it.trials for it in limit.curve):
            raise ValueError(f"the limit on {name} has more right answers than trials, or no trials")
    return limits


Limits = Annotated[dict[str, Limit], AfterValidator(_on_known_axes)]


def is_all_but_never_missed(right: int, trials: int) -> bool:
    return trials >= _SURE_TRIALS and right >= _SURE * trials


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, serialize_by_alias=True)


class Count(_Record):
    trials: int = Field(ge=1, le=10**9)
    right: int = Field(ge=0)

    @model_validator(mode="after")
    def _right_within_trials(self) -> Self:
        if self.right > self.trials:
            raise ValueError(f"right ({self.right}) is more than trials ({self.trials})")
        return self

    @property
    def accuracy(self) -> float:
        return self.right / self.trials


class Bank(_Record):
    """The questions that were answered rightly and wrongly, each as DIGEST/SEED/WORDING, with spaces between them."""

    right: str = ""
    wrong: str = ""

    @field_validator("right", "wrong")
    @classmethod
    def _well_formed(cls, names: str) -> str:
        if bad := next((name for name in names.split() if not _ENTRY.fullmatch(name)), None):
            raise ValueError(f"{bad[:40]!r} doesn't name a question; record the baseline again")
        return names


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
    bank: Bank | None = None
    """Without recorded answers, it is compared on new questions."""
    at_limit: bool = False
    """It is just under the model's limit, where a slight fault shows."""
    created: float | None = Field(None, ge=0, le=1e11)
    """Set if it was kept from an earlier recording than its baseline's latest."""

    @field_validator("probe")
    @classmethod
    def _known_family(cls, name: str) -> str:
        if family_named(name) is None:
            raise ValueError(unknown_name("probe family", name, FAMILIES))
        return name

    @model_validator(mode="after")
    def _wordings_add_up(self) -> Self:
        right, trials = sum(part.right for part in self.wordings), sum(part.trials for part in self.wordings)
        if self.wordings and (right, trials) != (self.right, self.trials):
            raise ValueError(f"the wordings add up to {right} right of {trials}, not {self.right} of {self.trials}")
        return self

    def count(self, wording: int | None) -> Count:
        return self if wording is None else self.wordings[wording]

    def control(self, wording: int | None = None) -> float:
        """For a question in this wording, or in one that is drawn at random."""
        counts = (self.wordings or (self,)) if wording is None else (self.wordings[wording],)
        return fmean(wilson_lower(count.right, count.trials) for count in counts)

    @property
    def cost(self) -> float:
        return self.tokens / self.trials

    @property
    def family(self) -> Family:
        """As this version has it, whatever the settings enable."""
        family = family_named(self.probe)
        assert family is not None
        return family

    @property
    def shape(self) -> Shape:
        return self.family.shape_at(self.level)

    @property
    def is_path(self) -> bool:
        return self.probe not in FAMILIES


class Fingerprint(_Record):
    """The start of a greedy reply."""

    prompt: str = Field(min_length=1, max_length=1000)
    prompt_tokens: int | None = Field(None, ge=1, le=10**9)
    text: str = Field(max_length=1000)
    chosen: tuple[str, ...] = ()
    top: tuple[Annotated[dict[str, _Share], Field(min_length=1)], ...] = ()
    """For each chosen token, the probabilities of the likeliest."""

    @model_validator(mode="after")
    def _top_for_each_token(self) -> Self:
        if len(self.chosen) != len(self.top):
            raise ValueError(
                f"a fingerprint has {len(self.chosen)} chosen tokens, and probabilities for {len(self.top)}"
            )
        return self


class Noise(_Record):
    """How far a second recording of the fingerprints, made with concurrent requests, lay from the first."""

    distance: _Share = 0.0
    flips: _Share = 0.0
    """The chance, at each token, that the texts part."""
    counts_vary: bool = False
    choices_vary: bool = False


class LongFingerprint(_Record):
    """A long question, of which only the server's count of tokens matters."""

    probe: str
    level: str
    seed: int = Field(ge=0, lt=2**48)
    digest: str
    prompt_tokens: int = Field(ge=1, le=10**9)


class Fingerprints(_Record):
    short: tuple[Fingerprint, ...] = Field(min_length=1, max_length=256)
    noise: Noise = Noise()
    long: LongFingerprint | None = None


class Thinking(_Record):
    """How long the model thought about some questions, with one reasoning setting."""

    setting: str = PLAIN
    """The name of a shape that has only the setting. `plain` is the baseline's own."""
    tokens: dict[Annotated[int, Field(ge=0, lt=2**48)], Annotated[int, Field(ge=0, le=10**7)]] = Field(max_length=64)
    """By each question's seed. Empty if it didn't think."""

    @field_validator("setting")
    @classmethod
    def _known_shape(cls, name: str) -> str:
        if shape_named(name) is None:
            raise ValueError(f"{name[:40]!r} doesn't name a setting; record the baseline again")
        return name


class Origin(_Record):
    """How a baseline came to be in force, if a fleet recorded it by itself or `sentinel baseline accept` did."""

    by: str = Field(max_length=300)
    """The pod or host."""
    revision: str = Field("", max_length=253)
    """Of that pod, which needs no proof against its own recording."""
    is_accepted: bool = False
    was: str = ""
    """The model's earlier name."""
    gave_up: str = Field("", max_length=2000)


class ModelBaseline(_Record):
    model: str
    stands_for: tuple[str, ...] = ()
    """Other names under which the same model is served."""
    dialect: str
    path: str = Field(pattern=r"^/\S*$")
    reasoning: dict[str, Any] = {}
    body: dict[str, Any] | None = None
    """The fields of `upstream.body` that shaped its requests. None if they aren't known, so today's are sent."""
    created: float = Field(ge=0, le=1e11)
    """Unix time, in seconds."""
    origin: Origin | None = None
    levels: tuple[BaselineLevel, ...] = ()
    left_out: dict[str, str] = {}
    """The families and shapes that were tried and have no level, each with the reason."""
    grader: int | None = Field(None, ge=1)
    """The version of the grader that marked the banks."""
    server: dict[str, str] = {}
    """What the server said that it ran."""
    fingerprints: Fingerprints | None = Field(None, alias="traces")
    thinking: tuple[Thinking, ...] = ()
    limits: Limits = {}

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, written: Any) -> Any:
        return upgraded_baseline(written)

    @field_validator("dialect")
    @classmethod
    def _known_dialect(cls, name: str) -> str:
        if name not in DIALECTS:
            raise ValueError(unknown_name("dialect", name, DIALECTS))
        return name

    @classmethod
    def begin(cls, target: Target, now: float) -> Self:
        asked = {"dialect": target.dialect, "path": target.path, "reasoning": target.reasoning, "body": target.body}
        return cls.model_validate({"model": target.model, "created": now, **asked})

    def target(self, current: Target) -> Target:
        """The baseline's own settings, on the route in use today if that speaks the same API."""
        path, key_header = (current.path, current.key_header) if current.dialect == self.dialect else (self.path, "")
        return Target(self.model, self.dialect, path, key_header, self.reasoning, self.body)


class BaselineFile(_Record):
    version: Literal[1, 2, 3]
    models: tuple[ModelBaseline, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _aliases_are_free(self) -> Self:
        names = Counter(name for each in self.models for name in {each.model, *each.stands_for})
        if taken := [name for each in self.models for name in each.stands_for if names[name] > 1]:
            raise ValueError(f"two baselines stand for model {taken[0]!r}; remove one")
        return self

    def by_name(self) -> dict[str, ModelBaseline]:
        """Each baseline under every name that it stands for."""
        return {
            name: each.model_copy(update={"model": name, "stands_for": ()})
            for each in self.models
            for name in (each.model, *each.stands_for)
        }
