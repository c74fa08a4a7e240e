"""Every probe family, and the paths beside them."""

from collections.abc import Iterable

from sentinel.core.settings import Probes
from sentinel.core.signals import PATHS
from sentinel.probes.families import (
    agents,
    arithmetic,
    calibration,
    code,
    composition,
    context,
    fingerprint,
    language,
    logic,
    noise,
    perturbation,
    procedure,
    spatial,
    tasks,
    tools,
)
from sentinel.probes.paths import paths, temperatures_in
from sentinel.probes.trial import Family

# The first that is enabled asks the question that shows, at start, that probes get through.
_TABLE = (
    arithmetic.FAMILY,
    composition.FAMILY,
    perturbation.FAMILY,
    calibration.FAMILY,
    context.FAMILY,
    fingerprint.FAMILY,
    tasks.FAMILY,
    procedure.FAMILY,
    noise.FAMILY,
    code.FAMILY,
    logic.FAMILY,
    language.FAMILY,
    tools.FAMILY,
    agents.FAMILY,
    spatial.FAMILY,
)

FAMILIES: dict[str, Family] = {family.name: family for family in _TABLE}
TRACING = fingerprint.FAMILY
"""The family under whose name a baseline's traces are asked."""


def by_name(probes: Probes, recorded: Iterable[str] = ()) -> dict[str, list[Family]]:
    """What each name in `probes.enabled` stands for. The temperatures default to those of a baseline's paths."""
    own = () if "temperatures" in probes.model_fields_set else temperatures_in(recorded)
    each = paths([*(own or probes.temperatures), *temperatures_in(probes.enabled or ())])
    return {family.name: [family] for family in (*_TABLE, *each)} | {PATHS: each}
