"""Lays a new recording over a model's old baseline, family by family."""

from collections.abc import Collection, Iterable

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
            "origin": new.origin,
            "levels": tuple(by_family.values()),
            "left_out": {name: why for name, why in left_out.items() if name not in by_family},
            "limits": (old.limits if kept else {}) | new.limits,
            "grader": min(graders, default=None),
        }
    )


def superseded(old: ModelBaseline, new: ModelBaseline, asked: Collection[str]) -> ModelBaseline:
    """For a server that is accepted as it is: only the families that it wasn't `asked` keep their old levels."""
    kept = (level for level in kept_levels(old, new) if level.probe not in asked)
    stands_for = old.stands_for if old.model == new.model else ()
    return new.model_copy(update={"levels": (*new.levels, *kept), "stands_for": stands_for})


def without_alias(models: Iterable[ModelBaseline], name: str) -> list[ModelBaseline]:
    """For a name that only stood for another model, and now gets a baseline of its own."""
    return [it.model_copy(update={"stands_for": tuple(n for n in it.stands_for if n != name)}) for it in models]


def with_model(models: Iterable[ModelBaseline], new: ModelBaseline) -> list[ModelBaseline]:
    """In the place of that model's, or else last."""
    return [*({it.model: it for it in without_alias(models, new.model)} | {new.model: new}).values()]
