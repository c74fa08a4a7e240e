"""The slices that each signal can have."""

from functools import cache
from itertools import combinations

from sentinel.core.observation import ALL
from sentinel.core.signals import LIVE_LEVEL, SIGNALS
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.families.language.stories import LANGUAGES
from sentinel.probes.families.language.tables import FORMATS
from sentinel.probes.paths import paths
from sentinel.probes.shapes import built_in
from sentinel.probes.variants import VARIANTS

_SAMPLED = "path_sampled_"


@cache
def _open_sets() -> dict[str, tuple[str, ...]]:
    """Those that the catalogue of signals doesn't fix."""
    every = [*FAMILIES.values(), *paths(), *built_in()]
    sums, steps = FAMILIES["arithmetic"].levels, FAMILIES["procedure"].levels
    return {
        "accuracy_drop": (ALL, *(family.name for family in every if family.baseline_levels)),
        "probe_errors": (ALL, *(family.name for family in every)),
        "path_accuracy": tuple(family.name for family in every if family.path),
        "arithmetic_accuracy": (*sums, *(LIVE_LEVEL + level for level in sums)),
        "procedure_accuracy": steps,
        "procedure_any_accuracy": steps,
        "perturbation_drop": (*VARIANTS, "order", "rename", "distractor"),
        "replay_drop": VARIANTS,
        "calibration_gap": ("stated", "logprob", "sampled"),
        "noise_drop": ("documents", "chat", "hard_negatives", "mix", "tool_results"),
        "language_gap": tuple(map("_".join, combinations(LANGUAGES, 2))),
        "format_gap": tuple(map("_".join, combinations(FORMATS, 2))),
        "belief_drop": tuple("23456"),
    }


def slices_of(signal: str) -> tuple[str, ...] | None:
    """None where the operator or the traffic names them: the groups of tasks, tenants and shapes."""
    if signal in ("task_accuracy", "shape_accuracy") or signal.startswith("reply_"):
        return None
    return SIGNALS[signal].slices or _open_sets().get(signal, (ALL,))


@cache
def with_any_temperature(slices: tuple[str, ...]) -> tuple[str, ...]:
    """A sampled path is named by its temperature, which the settings choose."""
    if not any(name.startswith(_SAMPLED) for name in slices):
        return slices
    return (*slices, f"{_SAMPLED}default", *(f"{_SAMPLED}{hundredths / 100:g}" for hundredths in range(1, 501)))
