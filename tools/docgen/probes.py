"""The page of families and shapes."""

import inspect
from collections.abc import Iterator
from random import Random

from sentinel.core.shape import BANDS, FEATURES
from sentinel.core.signals import SIGNALS
from sentinel.core.task import Expected, Task
from sentinel.probes import shapes
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.paths import judging, paths
from sentinel.probes.shapes import judging as shape_judging
from sentinel.probes.trial import Family, Scene
from tools.docgen.docstrings import paragraphs
from tools.docgen.markdown import code, table

_SEED = 1
_SCENE = Scene(tasks=[Task("capital", "What is the capital of Australia?", Expected("text", "Canberra"))])
_MAX_LINES = 14


def blocks() -> Iterator[str]:
    yield "## Families"
    core = code(*(name for name, family in FAMILIES.items() if family.core))
    yield f"Core families, which get most of the budget: {core}."
    yield "Levels are listed easiest first, with the defaults in bold. An example's arrow marks the expected answer."
    for family in FAMILIES.values():
        yield from _family(family)
    yield from _paths()
    yield from _shapes()


def _family(family: Family) -> Iterator[str]:
    yield f"### {code(family.name)}"
    yield f"{family.summary}."
    yield from paragraphs(inspect.getmodule(family.trial))[1:]
    yield _signals(family)
    yield _levels(family)
    if family.baseline_levels:
        yield f"A baseline chooses from: {', '.join(family.baseline_levels)}"
    yield f"Example ({code(family.levels[0])}):"
    yield _example(family)


def _signals(family: Family) -> str:
    rows = ((code(name), SIGNALS[name].meaning, ", ".join(SIGNALS[name].cell or ["none"])) for name in family.signals)
    return table(("[Signal](signals.md)", "Measures", "Cell on the failure map"), rows)


def _levels(family: Family) -> str:
    return "Levels: " + ", ".join(f"**{it}**" if it in family.default_levels else it for it in family.levels)


def _example(family: Family) -> str:
    draw = Random(_SEED), family.levels[0], _SCENE
    asked = family.plain(*draw) if family.plain else next(family.trial(*draw))
    lines = "\n\n".join(message.text for message in asked.prompt.messages).splitlines()
    if len(lines) > _MAX_LINES:
        lines = [*lines[:3], "…", *(line for line in lines[3:-3] if asked.expected.value in line), "…", *lines[-3:]]
    if asked.prompt.tools:
        lines.append(f"(tools: {', '.join(tool.name for tool in asked.prompt.tools)})")
    return "\n".join(("````text", *lines, "", f"→ {asked.expected.value}", "````"))


def _paths() -> Iterator[str]:
    families = paths()
    rows = (
        (code(it.name) + " (costly)" * path.is_costly, it.summary, path.how, path.suspects, code(*path.bases))
        for it in families
        if (path := it.path)
    )
    yield "## Paths"
    yield table(("Path", "The question", "Asked", "On a fault, look at", "Shares the faults of"), rows)
    yield "There is a sampled path for each of [`probes.temperatures`](settings.md#probes)."
    yield _signals(families[0])
    yield _levels(families[0])
    yield "### A sound reply"
    yield from paragraphs(judging)[1:]


def _shapes() -> Iterator[str]:
    rows = ((code(it.name), it.shape_at(it.levels[-1]).words, str(it.baseline_trials)) for it in shapes.built_in())
    yield "## Built-in shapes"
    yield "Beside the paths. A baseline takes a smaller level of one where it must."
    yield table(("Shape", "At its largest", "Questions in a baseline"), rows)
    yield from paragraphs(shape_judging)[1:]
    yield "### Features of a shape"
    yield "A shape from the traffic is named by its sizes and features, such as `shape_in8000-tools4-calls2-stream`."
    yield table(("Feature", "The request is"), ((code(name), it.words) for name, it in FEATURES.items()))
    yield table(("Size", "Bands"), ((code(size), ", ".join(map(str, bands))) for size, bands in BANDS.items()))
