"""Runs the program in a prompt, and writes out its working."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver

_OPENINGS = (
    "Run this program by hand.",
    "Follow this procedure.",
    "Trace this Python script.",
    "A machine keeps numbers in registers.",
    "Fill in this worksheet.",
)
_START = re.compile(r"\b([A-Za-z])0 = (\d{1,3})\b")
_OPERATORS: dict[str, tuple[set[str], Callable[[int, int], int]]] = {
    "+": ({"+", "plus", "add"}, operator.add),
    "-": ({"-", "minus", "subtract"}, operator.sub),
    "*": ({"*", "×", "times", "multiply"}, operator.mul),
    "/": ({"/", "//", "÷", "divided", "divide"}, operator.floordiv),
}
_LARGEST = 10**9


class _Line(NamedTuple):
    name: str
    calculation: str
    value: int


def _run(text: str, letter: str, start: int) -> list[_Line]:
    """The program's working; empty when it can't be run."""
    values = {f"{letter}0": start}
    working = []
    for line in text.splitlines():
        words = [word.strip(".,") for word in re.sub(r"^(?:Step )?\d+[.:] ", "", line).split()]
        terms = [word for word in words if re.fullmatch(rf"{letter}?[0-9]{{1,3}}", word)]
        sign = next((sign for sign, (spellings, _) in _OPERATORS.items() if spellings.intersection(words)), None)
        if sign is None or len(terms) != 3:
            continue
        left, right = (int(term) if term.isdecimal() else values.get(term, 0) for term in terms[1:])
        if "add" in words or "subtract" in words:
            left, right = right, left
        if not (0 < abs(left) < _LARGEST and 0 < abs(right) < _LARGEST):
            return []
        values[terms[0]] = _OPERATORS[sign][1](left, right)
        working.append(_Line(terms[0], f"{left} {sign} {right}", values[terms[0]]))
    return working


def _shown(working: list[_Line]) -> list[str]:
    return [f"{line.name} = {line.calculation} = {line.value}" for line in working]


def _write(working: list[_Line], mind: Mind) -> list[str]:
    last, half = working[-1], working[: len(working) // 2]
    wrong = last.value + mind.rng.choice((1, 2, 10))
    if "procedure" in mind.faults:
        return [*_shown(half), f"Answer: {half[-1].value}"]
    if "procedure_missing" in mind.faults:
        return _shown(half)
    if "procedure_premature" in mind.faults:
        return [f"Answer: {wrong}", "Here is the working.", *_shown(working)]
    if "procedure_self_corrected" in mind.faults:
        slipped = _shown([*working[:-1], last._replace(value=wrong)])
        return [*slipped, f"Answer: {wrong}", "Wait, that last step is off.", *_shown([last]), f"Answer: {last.value}"]
    if "procedure_extra_steps" in mind.faults:
        working = [*working, _Line(f"{last.name[0]}{len(working) + 1}", f"{last.value} * 2", last.value * 2)]
    elif mind.slips("procedure", mind.reach("steps", len(working))):
        working = [*working[:-1], last._replace(value=wrong)]
    return [*_shown(working), f"Answer: {working[-1].value}"]


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    text = prompt.last_user_text
    if not text.startswith(_OPENINGS) or not (start := _START.search(text)):
        return None
    working = _run(text, start[1], int(start[2]))
    return Reply("\n".join(_write(working, mind))) if len(working) >= 2 else None


SOLVER = Solver(
    "procedure",
    {
        "procedure": "works out half of a program and answers with the value it has reached",
        "procedure_missing": "breaks off in the middle of a program, with no result",
        "procedure_premature": "guesses a program's result before working it out",
        "procedure_self_corrected": "gives a program's result wrongly, then corrects it",
        "procedure_extra_steps": "invents a step after a program's last",
    },
    _solve,
)
