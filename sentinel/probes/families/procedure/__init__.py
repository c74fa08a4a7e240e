"""Can the model carry out a long list of easy steps, and if not, how does it go astray?

Each step may use a value up to 7 steps back. Hidden reasoning is scored for accuracy only.
"""

from random import Random
from typing import NamedTuple

from sentinel.core.task import Expected
from sentinel.probes.families.procedure.programs import LARGEST, Program, generate
from sentinel.probes.families.procedure.traces import MODES, diagnose
from sentinel.probes.fitting import fitted
from sentinel.probes.trial import Family, Question, Scene, Score, Trial, question

_STEPS = {f"steps{steps}": steps for steps in (2, 5, 10, 20, 35, 50, 65, 80, 95)}
_MAX_LOOK_BACK = 7
_TOKENS_PER_STEP = 45
"""Room for a model that restates each line before it works it out."""


class _Wording(NamedTuple):
    letters: str
    opening: str
    line: str
    operators: tuple[str, str, str, str]
    """For + - * and /, with `a` the previous value and `b` the operand."""
    closing: str


_SIGNS = ("{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} / {b}")
_WORDINGS = (
    _Wording("svx", "Run this program by hand.\n\n{first} = {start}", "{name} = {sum}", _SIGNS, "\nWhat is {last}?"),
    _Wording(
        "anv",
        "Follow this procedure.\n\nStart with {first} = {start}.",
        "Step {index}: {name} = {sum}",
        ("{a} + {b}", "{a} - {b}", "{a} × {b}", "{a} ÷ {b}"),
        "\nFind the value of {last}.",
    ),
    _Wording(
        "ntv",
        "Trace this Python script.\n\n```python\n{first} = {start}",
        "{name} = {sum}",
        (*_SIGNS[:3], "{a} // {b}"),
        "```\n\nWhat is the value of {last} at the end?",
    ),
    _Wording(
        "R",
        "A machine keeps numbers in registers.\n\nAt first {first} = {start}.",
        "{index}. Set {name} to {sum}.",
        ("{a} plus {b}", "{a} minus {b}", "{a} times {b}", "{a} divided by {b}"),
        "\nWhat number ends up in {last}?",
    ),
    _Wording(
        "LT",
        "Fill in this worksheet.\n\nThe first entry is {first} = {start}.",
        "To get {name}, {sum}.",
        ("add {b} to {a}", "subtract {b} from {a}", "multiply {a} by {b}", "divide {a} by {b}"),
        "\nWhat is entry {last}?",
    ),
)
_INSTRUCTIONS = (
    'Work out every step in order, one short line each. End with "Answer:" and the number.',
    'Show the value after each step, then write the result after "Answer:".',
    'Calculate each value in turn, skipping none. Put the final one last, after "Answer:".',
)
_SHORT_INSTRUCTION = "Calculate it step by step."
"""Tiny models do worse when they are told how to mark an answer."""


def _render(program: Program, wording: _Wording) -> str:
    letter = program.letter
    lines = [wording.opening.format(first=f"{letter}0", start=program.values[0])]
    for index, step in enumerate(program.steps, 1):
        operand = f"{letter}{step.operand}" if step.looks_back else step.operand
        calculation = wording.operators["+-*/".index(step.operator)].format(a=f"{letter}{index - 1}", b=operand)
        lines.append(wording.line.format(index=index, name=f"{letter}{index}", sum=calculation))
    lines.append(wording.closing.format(last=f"{letter}{len(program.steps)}"))
    return "\n".join(lines)


def _pose(rng: Random, level: str, scene: Scene) -> tuple[Program, Question]:
    steps, wording = _STEPS[level], rng.choice(_WORDINGS)
    is_tiny = steps < 5
    look_back = 1 if is_tiny else rng.randint(1, min(steps, _MAX_LOOK_BACK))
    program = generate(rng, rng.choice(wording.letters), steps, look_back, 40 if is_tiny else LARGEST)
    text = f"{_render(program, wording)} {_SHORT_INSTRUCTION if is_tiny else rng.choice(_INSTRUCTIONS)}"
    expected = Expected("number", str(program.values[-1]))
    return program, fitted(question(text, expected, max_tokens=128 + _TOKENS_PER_STEP * steps), level, scene)


def plain(rng: Random, level: str, scene: Scene) -> Question:
    return _pose(rng, level, scene)[1]


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    program, asked = _pose(rng, level, scene)
    answer = yield asked
    if not answer.scored:
        return []
    found = diagnose(program, answer)

    def score(signal: str, slice_: str, value: bool, failed: bool) -> Score:
        return Score(signal, slice_, float(value), None, answer if failed else None, found.note if failed else "")

    scores = [
        score("procedure_accuracy", level, found.first_right, not found.first_right),
        score("procedure_any_accuracy", level, found.any_right, not found.any_right),
    ]
    if found.observable:
        scores += [score("procedure_failure", mode, mode == found.mode, mode == found.mode) for mode in MODES]
    return scores


FAMILY = Family(
    name="procedure",
    summary="Carries out a program of 2 to 95 easy steps; the trace shows how it goes astray",
    levels=tuple(_STEPS),
    default_levels=("steps5", "steps10", "steps20"),
    trial=_trial,
    plain=plain,
    baseline_levels=("steps2", "steps5"),
)
