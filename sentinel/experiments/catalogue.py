"""The experiments that `sentinel run` makes on every model that it probes."""

from collections.abc import Callable
from pkgutil import resolve_name

from sentinel.monitor.experiment import Experiment
from sentinel.monitor.subject import Subject

_NAMES = (
    "liveness:Liveness",
    "families:Families",
    "learning:Learning",
    "change:Changes",
    "comparing:Comparing",
    "fresh:Fresh",
    "corruption:Corruption",
    "shrinking:Shrinking",
    "shapes:Shapes",
    "paths:Paths",
    "effort:Effort",
    "thinking:Thinking",
    "adapters:Adapters",
    "limits:Limits",
)
EXPERIMENTS: tuple[Callable[[Subject], Experiment], ...] = tuple(resolve_name(f"{__package__}.{it}") for it in _NAMES)
