"""Every probe family."""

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
FINGERPRINTING = fingerprint.FAMILY
"""The family under whose name fingerprints are asked."""
