"""Whether probes are getting through: the `probe_errors` signal, and the log lines that say what to fix."""

import logging

from sentinel.core.observation import ALL, UNKNOWN, Clock, Example, Observation
from sentinel.shadow.calls import CallError
from sentinel.shadow.results import Result

log = logging.getLogger(__name__)

_REPEAT_LOG = 300.0


class Sight:
    def __init__(self, startup_grace: float, clock: Clock) -> None:
        self._clock = clock
        self._grace_ends = clock() + startup_grace
        self._failing: set[str] = set()
        self._logged: dict[tuple[str, str], float] = {}

    def is_failing(self, model: str) -> bool:
        return model in self._failing

    def after_trial(self, result: Result) -> list[Observation]:
        """A family has a slice of its own only while others get through, so that one outage is one alert."""
        model, family = result.plan.target.model, result.plan.family.name
        slices = [ALL] if model in self._failing else [ALL, family]
        if result.error is not None:
            self._failing.add(model)
            return self._failed(result.error, result.problem, model, slices, family)
        if not any(call.reply for call in result.calls):
            return []
        self._failing.discard(model)
        self._grace_ends = 0.0
        return [Observation("probe_errors", model, slice_, 0.0, time=self._clock()) for slice_ in (ALL, family)]

    def after_failed_listing(self, error: CallError) -> list[Observation]:
        return self._failed(error, error.cause, UNKNOWN, [ALL], "")

    def _failed(self, error: CallError, problem: str, model: str, slices: list[str], probe: str) -> list[Observation]:
        now = self._clock()
        starting = now < self._grace_ends and error.kind in ("unreachable", "busy")
        if now >= self._logged.get((model, error.kind), 0.0):
            self._logged[model, error.kind] = now + _REPEAT_LOG
            if starting:
                log.info("waiting for the endpoint to come up: %s", problem)
            else:
                log.warning("a probe of model %s failed: %s", model, problem)
        if starting:
            return []
        example = Example(now, probe, note=problem)
        return [Observation("probe_errors", model, slice_, 1.0, time=now, example=example) for slice_ in slices]
