"""The likely cause of a fall in accuracy, as far as it is known."""

from collections.abc import Iterable

from sentinel.alerting.views import NO_CAUSE, LikelyCause
from sentinel.core.observation import ALL
from sentinel.core.signals import CORRUPTION, SIGNALS
from sentinel.monitor.lifecycle import Lifecycle
from sentinel.probes.trial import Family

CROSSED = LikelyCause(
    "crossed",
    "Replies are crossed: a probe's code came back in the reply to another request, so users see each other's.",
)


def causes(server: Lifecycle, families: Iterable[Family], *, is_crossing: bool) -> dict[str, LikelyCause]:
    """By slice. A path has advice of its own, a shape has its smallest failure, and `all` stands for the rest."""
    cause = CROSSED if is_crossing else _cause(server)
    seen = cause if server.change or is_crossing else NO_CAUSE
    paths = {
        it.name: seen._replace(likely=f"{it.path.advice} {seen.likely}".strip())
        for it in families
        if it.path and it.path.suspects
    }
    shrunk = {
        name: seen._replace(likely=f"{found.words} {seen.likely}".strip(), example=found.example)
        for name, found in server.smallest.items()
    }
    spoilt = seen._replace(likely=f"{seen.likely} {SIGNALS[CORRUPTION].advice}".strip())
    return {ALL: cause, CORRUPTION: spoilt} | paths | shrunk


def _cause(server: Lifecycle) -> LikelyCause:
    if change := server.change:
        return LikelyCause(change.cause, change.likely, change.seen)
    if server.epoch and server.epoch.is_cached:
        return LikelyCause(likely="A cache answers the fingerprints, so they can't show the cause.")
    if old := server.accepted_change:
        return LikelyCause(
            old.cause, f"The server had changed earlier, and seemed no worse then. {old.likely}", old.seen
        )
    if not server.checked_at:
        return NO_CAUSE
    # Only a check that follows the page can clear the server: any earlier one may be older than the fault.
    if server.fallen and server.checked_at >= server.fell_at:
        hint = "Its fingerprints have not changed, so look for a fault that spares short prompts; the examples show it."
        return LikelyCause(likely=hint)
    return LikelyCause(likely="The cause is not known yet: no change of the server has been seen so far.")
