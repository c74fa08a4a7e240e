"""The recent trials, running totals and example failures of one signal, for one model and slice."""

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
"""How many observations a series keeps. A new or edited rule is judged on these."""
RECENT = 100
"""How many of them the reported value covers."""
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
        """Whether it has had a trial since this process started. Restored trials don't count."""
        self._relative = signal.kind in ("ratio", "drop")
        self._bounds = signal.buckets
        self._counts = [0] * len(self._bounds)
        self.forget()

    def forget(self) -> None:
        """Drop the evidence. The totals stay, since Prometheus reads them as counters."""
        self.kept: deque[Observation] = deque(maxlen=KEPT)
        self.recent_trials, self.recent_values, self.recent_controls = 0, 0.0, 0.0
        self.examples: tuple[Example, ...] = ()
        # A cache of `kept` in its saved form. Few series change between saves, and saving runs on the event loop.
        self.columns: dict[str, object] | None = None

    def add(self, observation: Observation, value: float, control: float, time: float) -> None:
        """Record a new trial: count it in the exported totals, and keep it."""
        self.is_live = True
        # Fleet rules sum these totals over pods. All pods ask the same recorded questions, so only new ones count.
        if (recorded := observation.recorded) is None or recorded.kind in ("fresh", "large"):
            self.trials += 1
            self.value_sum += value
            # Pods also share the baseline's sampling error, so the control is capped at what this pod expects.
            self.control_sum += control if recorded is None else min(control, recorded.expected)
        if self._bounds:
            self._counts[bisect_left(self._bounds, value)] += 1
        self.keep(observation, value, control, time)

    def keep(self, observation: Observation, value: float, control: float, time: float) -> None:
        """Add a trial to the recent ones without counting it in the totals, as when it is restored."""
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
        """Keep the newest examples, and among them always one with a `curl` command, if there has been one."""
        examples = [example, *self.examples]
        if len(examples) > EXAMPLES:
            del examples[-2 if examples[-1].curl and not any(other.curl for other in examples[:-1]) else -1]
        self.examples = tuple(examples)

    @property
    def too_hard(self) -> bool:
        """Whether the model gets too few control questions right for a ratio or a drop to mean anything."""
        return self._relative and self.recent_controls < MIN_CONTROL * self.recent_trials - TIE

    def latest(self, trials: int) -> list[Observation]:
        return list(islice(self.kept, max(len(self.kept) - trials, 0), None))

    def reading(self) -> Reading:
        return read(self.signal.kind, self.latest(RECENT))

    def view(self, recent: Reading) -> SeriesView:
        buckets = tuple(zip(self._bounds, accumulate(self._counts), strict=True))
        totals = self.trials, self.value_sum, self.control_sum
        return SeriesView(self.signal.name, self.model, self.slice, recent, *totals, buckets)
