"""Does the model still follow a function when its input sits on a boundary?

The function is generated. A boundary is an input such as an empty list or an exact limit.
"""

from random import Random
from textwrap import indent

from sentinel.core.task import Expected
from sentinel.probes.families.code import functions
from sentinel.probes.families.code.functions import Call, Shape
from sentinel.probes.fitting import fitted
from sentinel.probes.trial import Family, Question, Scene, Trial, against_control, question

_BRANCHES = (functions.threshold, functions.fallback)
_LOOPS = (functions.range_sum, functions.filtered_sum, functions.distance, functions.batches)
_EDITS = (functions.account, functions.bounded_queue, functions.merged_spans, functions.longest_run)
_LEVELS: dict[str, tuple[tuple[Shape, ...], int]] = {
    "line": ((functions.clamp, functions.total), 0),
    "branch": (_BRANCHES, 0),
    "loop": (_LOOPS, 4),
    "edits5": (_EDITS, 5),
    "edits16": (_EDITS, 16),
    "edits48": (_EDITS, 48),
}
"""Each level's shapes, and the length of their inputs."""

_NAMES = ("f", "compute", "process", "evaluate", "tally", "measure")
_WORDINGS = (
    "```python\n{source}\n```\n\nWhat does `{call}` return?",
    "What does this Python program print?\n\n```python\n{source}\n\nprint({call})\n```",
    "I am reviewing this function.\n\n```python\n{source}\n```\n\nWhat is the value of `{call}`?",
    "```python\n{source}\n\nresult = {call}\n```\n\nWhat is `result` after this runs?",
)
_INSTRUCTIONS = (
    'Trace it briefly, then end with "Answer:" and the number.',
    'Keep your working short, and put the number last, after "Answer:".',
)
_SHORT_INSTRUCTION = "Work it out step by step."
"""Asked for the number alone, tiny models copy one from the source."""


def _pose(rng: Random, level: str, scene: Scene) -> tuple[Question, Question, str]:
    shapes, size = _LEVELS[level]
    function, name, wording = rng.choice(shapes)(rng, size), rng.choice(_NAMES), rng.choice(_WORDINGS)
    source = f"def {name}({function.parameter}):\n{indent(function.body, '    ')}"
    instruction = rng.choice(_INSTRUCTIONS) if size else _SHORT_INSTRUCTION

    def ask(call: Call, part: str) -> Question:
        text = f"{wording.format(source=source, call=f'{name}({call.argument})')}\n\n{instruction}"
        expected = Expected("number", str(call.result))
        return fitted(question(text, expected, max_tokens=384 + 60 * size, part=part), level, scene)

    return ask(function.ordinary, "ordinary"), ask(function.boundary, "boundary"), function.edge


def _plain(rng: Random, level: str, scene: Scene) -> Question:
    return _pose(rng, level, scene)[0]


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    ordinary, boundary, edge = _pose(rng, level, scene)
    control = yield ordinary
    if not control.scored:
        return []
    answer = yield boundary
    note = f"Right on an ordinary input, but wrong when the input {edge}."
    return against_control("code_boundary_drop", control, answer, note=note)


FAMILY = Family(
    name="code",
    summary="Predicts what a function returns, on an ordinary input and on a boundary input",
    levels=tuple(_LEVELS),
    default_levels=("loop", "edits5"),
    trial=_trial,
    plain=_plain,
    baseline_levels=("line", "loop"),
)
