"""Lays a new recording over a model's old baseline, family by family."""

from sentinel.baseline.file import BaselineLevel, ModelBaseline


def other_settings(old: ModelBaseline, new: ModelBaseline) -> list[str]:
    """The settings in which their requests differ. A baseline has one set, so their levels can't then be mixed."""
    differs = {
        "API (upstream.probe_path)": old.dialect != new.dialect,
        "reasoning settings": old.reasoning != new.reasoning,
        "upstream.body": None not in (old.body, new.body) and old.body != new.body,
    }
    return [name for name, is_other in differs.items() if is_other]


def kept_levels(old: ModelBaseline, new: ModelBaseline) -> list[BaselineLevel]:
    """Also those of a family that was asked and got no level, since a broken server must not end their watch."""
    recorded = {level.probe for level in new.levels}
    kept = [] if other_settings(old, new) else [level for level in old.levels if level.probe not in recorded]
    return [level.model_copy(update={"created": level.created or old.created}) for level in kept]


def merged(old: ModelBaseline, new: ModelBaseline) -> ModelBaseline:
    """The fingerprints are those of the server that gave most of the levels."""
    kept = kept_levels(old, new)
    # In the old order, so that the file changes only where a family has.
    by_family = {level.probe: level for level in (*(old.levels if kept else ()), *kept, *new.levels)}
    left_out = (old.left_out if kept else {}) | new.left_out
    graders = filter(None, [new.grader, old.grader if kept else None])
    head = old if old.fingerprints and (len(kept) > len(new.levels) or (kept and not new.fingerprints)) else new
    return head.model_copy(
        update={
            "stands_for": old.stands_for,
            "created": new.created,
            "levels": tuple(by_family.values()),
            "left_out": {name: why for name, why in left_out.items() if name not in by_family},
            "limits": (old.limits if kept else {}) | new.limits,
            "grader": min(graders, default=None),
        }
    )
