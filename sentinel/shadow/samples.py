"""Samples that wait for a trial. This is the only place where users' text is kept, and not for long."""

from collections import defaultdict, deque

from sentinel.core.live import Sample, Shape
from sentinel.core.observation import Clock

WAITING = 16
_SHAPES = 200
_SHAPE_AGE = 86400.0


class Samples:
    def __init__(self, max_age: float, clock: Clock) -> None:
        self._max_age, self._clock = max_age, clock
        self._waiting: deque[Sample] = deque(maxlen=WAITING)
        self._shapes: defaultdict[str, deque[tuple[float, Shape]]] = defaultdict(lambda: deque(maxlen=_SHAPES))

    def add(self, sample: Sample, *, probed: bool) -> None:
        """The text of a sample for a model that isn't probed has nowhere to go, so only its sizes are kept."""
        self._shapes[sample.target.model].append((sample.time, sample.shape))
        if probed:
            self._waiting.append(sample)

    def expire(self) -> None:
        oldest = self._clock() - self._max_age
        self._waiting = deque((sample for sample in self._waiting if sample.time > oldest), maxlen=WAITING)

    def models(self) -> set[str]:
        self.expire()
        return {sample.target.model for sample in self._waiting}

    def take(self, model: str) -> Sample | None:
        """The newest for this model."""
        for index in reversed(range(len(self._waiting))):
            if (sample := self._waiting[index]).target.model == model:
                del self._waiting[index]
                return sample
        return None

    def shapes(self, model: str) -> tuple[Shape, ...]:
        return tuple(shape for time, shape in self._shapes[model] if self._clock() - time < _SHAPE_AGE)
