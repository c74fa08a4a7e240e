"""A model's recent traffic, set against the shapes that its baseline holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from sentinel.core.shape import API, ARGUMENTS, Shape, settings_of
from sentinel.monitor.subject import Subject
from sentinel.probes.shapes.coverage import Coverage
from sentinel.probes.shapes.question import TEMPERATURE
from sentinel.traffic.shapes import kinds

MIN_REQUESTS = 10
"""With fewer lately, the traffic is not known."""
_NAMED = 3


def as_probed(subject: Subject, shape: Shape) -> Shape:
    """A live shape, less what every probe of the model has anyway, or none may have, and within the model's window."""
    model = subject.model
    target, window = model.baseline_target, model.capabilities.listed_window
    own = [API + target.dialect, *settings_of(target.reasoning)]
    own += ["sampled"] * (f"path_sampled_{TEMPERATURE}" not in subject.client.baselines.families)
    return shape.without(*own).within(0.99 * window) if window else shape.without(*own)


@dataclass(frozen=True)
class TrafficCoverage:
    coverage: Coverage
    shares: dict[Shape, float]
    """Of the recent requests."""
    is_known: bool
    failing: Sequence[Shape]
    """The smallest forms of the traffic's shapes that fail, and have never worked. No probe speaks for those."""

    @classmethod
    def of(cls, subject: Subject) -> Self:
        model, epoch, shares = subject.model, subject.server.epoch, dict[Shape, float]()
        model.traffic.fade(subject.client.clock())
        for live, count in model.traffic.counts.items():
            shape = as_probed(subject, live)
            shares[shape] = shares.get(shape, 0.0) + count / model.traffic.requests
        limits, omitted = (epoch.limits, epoch.omitted) if epoch else (None, ())
        unjudged = {*omitted, *(limits.unjudged if limits else ())} - {it.probe for it in subject.server.owed()}
        probed = Coverage(level.shape for level in model.reference.levels() if level.probe not in unjudged)
        misses, smallest = subject.server.misses, subject.server.smallest.items()
        on_trial = (
            it.shape for name, it in smallest if (it.example or misses[name] > 1) and not model.reference.level(name)
        )
        failing = [shape.without(*ARGUMENTS) for shape in on_trial]
        return cls(probed, shares, model.traffic.requests >= MIN_REQUESTS, failing)

    @cached_property
    def outside(self) -> dict[Shape, float]:
        shares = self.shares.items()
        return {
            it: share for it, share in shares if not self.coverage.covers(it) or any(map(it.contains, self.failing))
        }

    @property
    def share(self) -> float | None:
        """Of the requests that are covered."""
        return round(max(1 - sum(self.outside.values()), 0.0), 4) if self.is_known else None

    @property
    def gaps(self) -> list[Shape]:
        """The least that the other requests have and no probe does, the commonest first."""
        lacking = (shape for shape in kinds(self.outside) if self.is_known and not self.coverage.covers(shape))
        return [*dict.fromkeys(map(self.coverage.gap, lacking))]

    @property
    def words(self) -> str:
        named = [*dict.fromkeys(shape.words for shape in (*self.failing, *self.gaps))][:_NAMED]
        return f"Not seen to work: requests {'; requests '.join(named)}." if named else ""
