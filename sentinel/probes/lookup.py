"""Any family, path or shape, by its name."""

from functools import lru_cache

from sentinel.core.shape import shape_named
from sentinel.probes import shapes
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.paths import paths, temperatures_in
from sentinel.probes.shapes.effort import EFFORT
from sentinel.probes.trial import Family, Path


@lru_cache(maxsize=256)
def family_named(name: str) -> Family | None:
    fixed = *FAMILIES.values(), *paths(temperatures_in([name])), *shapes.built_in(), shapes.ANY_SHAPE, EFFORT
    shape = shape_named(name.removeprefix(shapes.PREFIX)) if name.startswith(shapes.PREFIX) else None
    return next(
        (family for family in fixed if family.name == name), None if shape is None else shapes.from_traffic(shape)
    )


def path_named(name: str) -> Path | None:
    family = family_named(name)
    return family.path if family else None


def is_path(name: str) -> bool:
    return path_named(name) is not None


def is_learnt(name: str) -> bool:
    """Whether it names a shape from the traffic. There is no end to those names."""
    family = family_named(name)
    return bool(family and family.path and family.path.is_from_traffic and family.baseline_levels)
