"""Shaped probes as families: the built-in shapes, and one for any shape that the traffic has.

The paths are the smallest built-in shapes. Those here are larger, or have what no path has. A family's levels are
shapes, and a baseline takes the largest that the model answers rightly.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from random import Random

from sentinel.core.shape import ARGUMENTS, BANDS, Shape, shape_named
from sentinel.probes.paths import paths
from sentinel.probes.shapes.question import shaped
from sentinel.probes.trial import Family, Path, Question, Scene, Trial, accuracy

PREFIX = "shape_"
_COSTLY, _SHORT = 700, 1000
_LEARNT_TOKENS, _MIN_LEARNT, _MAX_LEARNT = 60_000, 12, 40
"""A shape from the traffic joins the baseline on about so many tokens, within so many questions."""

_CALL = Shape().having(tools=1, calls=1)
_PARALLEL = _CALL.having(tools=4, calls=3)
_AGENT = _CALL.having("stream", "system", "results", "last_result", tools=4, turns=5)
_EVERYTHING = Shape().having("system", "sampled", "stop", "emoji", "cjk", turns=11, output=500, images=1)
_WITH_TOOLS = _EVERYTHING.having("results", "strict", tools=16)


def _up_to(tokens: int, *shapes: Shape, least: int = 2000) -> list[Shape]:
    sizes = (size for size in BANDS["context"] if least <= size <= tokens and size != 3000)
    return [shape.having(context=size) for size in sizes for shape in shapes]


# Each has its levels, smallest first, and the questions that a baseline asks. It takes eight to fail a gate, and about
# thirty to page quickly. The three that are long have every pair of the common features among them.
_TABLE: dict[str, tuple[Sequence[Shape], int]] = {
    "streamed_emoji": ([Shape().having("stream", "emoji")], 80),
    "streamed_scripts": ([Shape().having("stream", "cjk"), Shape().having("stream", "cjk", "non_latin")], 80),
    "image": ([Shape().having(images=1)], 40),
    "strict_tool": ([_CALL.having("strict")], 40),
    "nested_arguments": ([_CALL.having("stream", *ARGUMENTS[:count]) for count in (1, 2, 3)], 40),
    "parallel_calls": ([_PARALLEL.having(calls=2), _PARALLEL], 40),
    "parallel_calls_stream": ([_PARALLEL.having("stream", calls=2), _PARALLEL.having("stream")], 40),
    "many_turns": ([Shape().having("system", turns=turns) for turns in (11, 31)], 40),
    "agent": ([_AGENT, _AGENT.having(context=2000), _AGENT.having(context=2000, turns=11)], 20),
    "long_prefix": ([Shape().having("system", "cached", context=2000)], 10),
    "long_reply": ([Shape().having("stream", output=tokens) for tokens in (500, 1000, 2000)], 14),
    "long_text": (_up_to(8000, Shape().having("stream"), _EVERYTHING.having("stream")), 28),
    "long_json": (_up_to(8000, Shape().having("schema"), _WITH_TOOLS.having("schema")), 8),
    "long_calls": (_up_to(8000, _CALL.having("stream"), _WITH_TOOLS.having("stream", calls=3)), 8),
    "longest": (_up_to(32_000, Shape(), least=12_000), 8),
}


def _plain(rng: Random, level: str, scene: Scene) -> Question:
    shape = shape_named(level)
    assert shape is not None
    return shaped(shape, rng)


def _trial(name: str, rng: Random, level: str, scene: Scene) -> Trial:
    answer = yield _plain(rng, level, scene)
    return accuracy("path_accuracy", answer, name, answer.grade.fault)


def _family(name: str, shapes: Sequence[Shape], questions: int, *, is_from_traffic: bool = False) -> Family:
    levels, top = tuple(dict.fromkeys(shape.name for shape in shapes)), shapes[-1]
    simpler = {it.name: it.path.shape for it in paths() if it.path and it.plain and not it.path.has_code}
    simpler |= {PREFIX + other: each[-1] for other, (each, _) in _TABLE.items() if each[-1] != top}
    bases = tuple(other for other, shape in simpler.items() if top.contains(shape) and other != name)
    return Family(
        name=name,
        summary="Give back the facts that are planted in each part of the request",
        levels=levels,
        default_levels=levels[:1],
        trial=partial(_trial, name),
        plain=_plain,
        baseline_levels=levels,
        baseline_trials=questions,
        path=Path(top, top.words, "", bases, top.tokens > _COSTLY, is_shaped=True, is_from_traffic=is_from_traffic),
    )


ANY_SHAPE = replace(
    _family("shape", [Shape()], 0),
    baseline_levels=(),
    path=Path(Shape(), "in the traffic's shapes", needs_samples=True, is_shaped=True, is_from_traffic=True),
)
"""Enabling it has the traffic's shapes probed. A question that is in no baseline goes under its name."""


@cache
def built_in(*lacking: str) -> tuple[Family, ...]:
    """Without the features that the settings rule out."""
    rows = ((name, [shape.without(*lacking) for shape in shapes], count) for name, (shapes, count) in _TABLE.items())
    return tuple(_family(PREFIX + name, shapes, count) for name, shapes, count in rows)


@lru_cache(maxsize=256)
def from_traffic(shape: Shape) -> Family:
    questions = min(max(round(_LEARNT_TOKENS / shape.tokens), _MIN_LEARNT), _MAX_LEARNT)
    return _family(PREFIX + shape.name, [shape], questions, is_from_traffic=True)


def possible_levels(family: Family, unable: Iterable[Shape]) -> tuple[str, ...]:
    """Its baseline levels, each less what it shares with a shape that the model is `unable` to answer."""
    if not (family.is_shaped and family.baseline_levels):
        return family.baseline_levels
    shapes = [family.shape_at(level) for level in family.baseline_levels]
    # A long prompt can fail in one form of reply and work in another, so each form is tried.
    for failed in (it for it in unable if it.parts and it.context <= _SHORT):
        shapes = [_avoiding(shape, failed) for shape in shapes]
    point = family.shape_at(family.baseline_levels[0]).without("context")
    return tuple(dict.fromkeys(shape.name for shape in shapes if shape.contains(point)))


def _avoiding(shape: Shape, failed: Shape) -> Shape:
    if not shape.contains(failed):
        return shape
    return shape.having(calls=1) if failed.calls > 1 else shape.without(*failed.without("context").parts[-1:])
