"""Load as a stratum: a fault that shows only with many requests in flight is weighed on those trials alone."""

from collections.abc import Sequence
from typing import NamedTuple

from sentinel.core.observation import Observation
from sentinel.stats.detector import TIE, Detector, Excess
from sentinel.stats.exact import binomial_tail

LOADS = (4, 8, 16, 32, 64, 128, 256)
"""Each begins a stratum, of the trials with more requests in flight."""
_DISCOUNT = 100
"""A stratum needs this many times the evidence, so that all together add at most 7% to the false alerts."""
_SELDOM = 0.01
_OWN = 16
"""A lower load may be that of the probes which look into the fault, so it is named only if it is to blame."""


class Peaks:
    """A detector for each stratum that has had a trial."""

    __slots__ = ("_control_known", "_detectors", "_excess", "over")

    def __init__(self, excess: Excess, *, control_known: bool) -> None:
        self._excess, self._control_known = excess, control_known
        self._detectors: dict[int, Detector] = {}
        self.over = 0
        """The stratum that had the most evidence at the last trial."""

    def update(self, value: float, control: float, load: int) -> float:
        """Weigh one trial. The evidence may be held to the same threshold as that of all trials together."""
        most = 0.0
        for edge in LOADS:
            if load <= edge:
                break
            if edge not in self._detectors:
                self._detectors[edge] = Detector(self._excess, control_known=self._control_known)
            if (evidence := self._detectors[edge].update(value, control)) >= most:
                most, self.over = evidence, edge
        return most / _DISCOUNT

    def lead(self) -> float:
        return max((detector.lead() for detector in self._detectors.values()), default=0.0)


class LoadFinding(NamedTuple):
    over: int
    is_sound_below: bool
    """Whether enough trials with fewer in flight have shown that."""

    @property
    def words(self) -> str:
        only = f"only with over {self.over} in flight"
        if self.is_sound_below:
            return f"It fails {only}."
        return f"It has been seen {only}, though little or nothing was asked with fewer."


def find_load(fault: Sequence[Observation], excess: Excess) -> LoadFinding | None:
    """The highest load that explains a `fault`'s trials: leaving out the others loses none of their excess."""
    trials = [(it.load, excess(it.value, it.control or 0.0)) for it in fault]
    for over in reversed(LOADS):
        first = next((at for at, (load, _) in enumerate(trials) if load > over), len(trials))
        high, low = ([it for load, it in trials[first:] if (load > over) is wanted] for wanted in (True, False))
        # A fault's start is a guess, which may take in a few chance failures from before the load came.
        if sum(high) <= 0 or sum(low) > TIE or sum(it for _, it in trials[:first]) > sum(high) / 2:
            continue
        failing, sound = sum(it > 0 for it in high) / len(high), sum(it <= 0 for it in low)
        is_sound = bool(low) and binomial_tail(sound, len(low), max(1 - failing, _SELDOM)) <= _SELDOM
        return LoadFinding(over, is_sound) if is_sound or over >= _OWN else None
    return None
