"""The families, paths and shapes that the settings can name. Apart from the catalogue, which then needs no pydantic."""

from collections.abc import Iterable

from sentinel.core.settings import Probes
from sentinel.core.signals import PATHS, SHAPES
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.paths import paths, temperatures_in
from sentinel.probes.shapes import ANY_SHAPE, built_in
from sentinel.probes.shapes.question import TEMPERATURE
from sentinel.probes.trial import Family


def by_name(probes: Probes, recorded: Iterable[str] = ()) -> dict[str, list[Family]]:
    """What each name in `probes.enabled` stands for. The temperatures default to those of a baseline's paths."""
    own = () if "temperatures" in probes.model_fields_set else temperatures_in(recorded)
    each = paths([*(own or probes.temperatures), *temperatures_in(probes.enabled or ())])
    shaped = [*built_in(*["sampled"] * (TEMPERATURE not in (own or probes.temperatures))), ANY_SHAPE]
    named = {family.name: [family] for family in (*FAMILIES.values(), *each, *shaped)}
    return named | {PATHS: each, SHAPES: [*each, *shaped]}
