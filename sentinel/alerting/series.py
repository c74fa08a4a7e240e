"""What is remembered of one signal for one model and slice."""

from bisect import bisect_left
from collections import deque
from itertools import accumulate, islice

from sentinel.alerting.limits import MIN_CONTROL
from sentinel.alerting.views import SeriesView
from sentinel.core.observation import Example, Observation
from sentinel.core.signals import Signal
from sentinel.stats.detector import TIE
from sentinel.stats.intervals import Reading, read

KEPT = 200
"""The observations on which an edited rule is judged again."""
RECENT = 100
"""The observations in the recent reading."""
EXAMPLES = 3


class Series:
    __slots__ = (
        "_bounds", "_counts", "_relative", "columns", "control_sum", "examples", "is_live", "kept", "last",
        "model", "recent_controls", "recent_trials", "recent_values", "signal", "slice", "trials", "value_sum",
    )  # fmt: skip

    def __init__(self, signal: Signal, model: str, slice_: str) -> None:
        self.signal, self.model, self.slice = signal, model, slice_
        self.trials, self.value_sum, self.control_sum = 0, 0.0, 0.0
        self.last = 0.0
        self.is_live = False
        """Whether it has had a trial in this process, and was not only restored."""
        self._relative = signal.kind in ("ratio", "drop")
        self._bounds = signal.buckets
        self._counts = [0] * len(self._bounds)
        self.forget()

    def forget(self) -> None:
        """Drop the evidence. The totals stay, since Prometheus reads them as counters."""
        self.kept: deque[Observation] = deque(maxlen=KEPT)
        self.recent_trials, self.recent_values, self.recent_controls = 0, 0.0, 0.0
        self.examples: tuple[Example, ...] = ()
        # `kept` as it was last saved. Few series change between saves, and saving runs on the event loop.
        self.columns: dict[str, object] | None = None

    def add(self, observation: Observation, value: float, control: float, time: float) -> None:
        self.is_live = True
        # The fleet's rules add up these totals, and all its pods ask the same bank and the same tasks.
        if (recorded := observation.recorded) is None or recorded.kind == "fresh":
            self.trials += 1
            self.value_sum += value
            # They share the baseline's luck too, which each pod's own trials wash out.
            self.control_sum += control if recorded is None else min(control, recorded.expected)
        if self._bounds:
            self._counts[bisect_left(self._bounds, value)] += 1
        self.keep(observation, value, control, time)

    def keep(self, observation: Observation, value: float, control: float, time: float) -> None:
        if self.recent_trials == RECENT:
            leaving = self.kept[-RECENT]
            value -= leaving[3]
            control -= leaving[4] or 0.0
        else:
            self.recent_trials += 1
        self.recent_values += value
        self.recent_controls += control
        self.kept.append(observation)
        self.last = time
        self.columns = None

    def add_example(self, example: Example) -> None:
        """Keep the newest, but never push out the last one that can be rerun."""
        examples = [example, *self.examples]
        if len(examples) > EXAMPLES:
            del examples[-2 if examples[-1].curl and not any(other.curl for other in examples[:-1]) else -1]
        self.examples = tuple(examples)

    @property
    def too_hard(self) -> bool:
        return self._relative and self.recent_controls < MIN_CONTROL * self.recent_trials - TIE

    def latest(self, trials: int) -> list[Observation]:
        return list(islice(self.kept, max(len(self.kept) - trials, 0), None))

    def reading(self, trials: int = RECENT) -> Reading:
        return read(self.signal.kind, self.latest(trials))

    def view(self, recent: Reading) -> SeriesView:
        buckets = tuple(zip(self._bounds, accumulate(self._counts), strict=True))
        totals = self.trials, self.value_sum, self.control_sum
        return SeriesView(self.signal.name, self.model, self.slice, recent, *totals, buckets)
