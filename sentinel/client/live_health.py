"""Whether a model's live requests are failing, by the endpoint's fault and not the caller's."""

import math
from collections import deque

ENDPOINT_ERRORS = {
    "upstream_unreachable": "the endpoint can't be reached",
    "upstream_broke": "the endpoint broke off or timed out",
    "status_5xx": "the endpoint answers with a server error",
    "error_in_reply": "the reply reports an error",
}
_RECENT, _MAX_FAILED, _WINDOW = 20, 3, 60.0


class LiveHealth:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, str]] = deque(maxlen=_RECENT)
        """When each request ended, and its error if it had one."""
        self._is_probe_wanted = False
        self._next_probe = -math.inf

    def note(self, now: float, error: str = "") -> bool:
        """Return whether a probe has just become wanted: after a failure, and after the success that follows one."""
        was_wanted = self._is_probe_wanted
        self._is_probe_wanted |= bool(error or (self._recent and self._recent[-1][1]))
        self._recent.append((now, error))
        return self._is_probe_wanted and not was_wanted

    def why_failing(self, now: float) -> str:
        """Nothing unless, within the last minute, the latest request or several others failed."""
        errors = [error for time, error in self._recent if time > now - _WINDOW]
        failed = [error for error in errors if error]
        if not failed or not (errors[-1] or len(failed) > _MAX_FAILED):
            return ""
        return f"{len(failed)} of the last {len(errors)} failed, since {ENDPOINT_ERRORS[failed[-1]]}"

    def probe_wait(self, now: float) -> float:
        return max(self._next_probe - now, 0.0) if self._is_probe_wanted else math.inf

    def probe_began(self) -> None:
        self._is_probe_wanted, self._next_probe = False, math.inf

    def probe_ended(self, not_again_before: float) -> None:
        self._next_probe = not_again_before
