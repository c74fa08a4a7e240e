"""Whether a model's live requests are failing, by the endpoint's fault and not the caller's."""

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
        self.wants_probe = False

    def note(self, now: float, error: str = "") -> bool:
        """Return whether a probe has just become wanted: after a failure, and after the success that follows one."""
        was_wanted = self.wants_probe
        self.wants_probe |= bool(error or (self._recent and self._recent[-1][1]))
        self._recent.append((now, error))
        return self.wants_probe and not was_wanted

    def why_failing(self, now: float) -> str:
        """Nothing unless, within the last minute, the latest request or several others failed."""
        errors = [error for time, error in self._recent if time > now - _WINDOW]
        failed = [error for error in errors if error]
        if not failed or not (errors[-1] or len(failed) > _MAX_FAILED):
            return ""
        return f"{len(failed)} of the last {len(errors)} failed, since {ENDPOINT_ERRORS[failed[-1]]}"
