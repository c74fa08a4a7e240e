"""`reply_arithmetic_errors`: the reply states an equation that is false however it is read."""

from collections.abc import Iterator
from itertools import islice
from time import thread_time

from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, fault
from sentinel.traffic.code_spans import without_code
from sentinel.traffic.doubts import OTHER_ARITHMETIC, in_doubt
from sentinel.traffic.equations import Equation, Interpretation, find_equations, holds, readings
from sentinel.traffic.evaluation import Quantity
from sentinel.traffic.notation import normalise
from sentinel.traffic.slices import BLOCK, slices

MAX_SLICES = 16
"""Pieces of a reply that are read for equations. The rest is not read."""
CPU_SECONDS = 0.02
"""CPU time for one reply's equations. The rest are taken as sound."""

_OPERATIONS = {"+": "addition", "-": "subtraction", "*": "multiplication", "/": "division", "^": "power"}


def check_reply_arithmetic(turn: InspectedTurn) -> CheckResult | None:
    """Judges replies that state an equation between plain numbers.

    A fault is one that is false however it is read.
    """
    answer = turn.answer
    if ("=" not in answer and "＝" not in answer and " equal" not in answer) or len(turn.reply.text) > BLOCK:
        return None
    prose = list(without_code(islice(slices(answer), MAX_SLICES)))
    finding, until = None, thread_time() + CPU_SECONDS
    ends_early = turn.reply.unfinished or turn.reply.finish in ("length", "repetition")
    for number, equation in enumerate(_equations(prose), 1):
        failed: list[Interpretation] = []
        for reading in readings(equation):
            if holds(reading):
                finding = SOUND
                break
            if thread_time() > until:
                return finding
            failed.append(reading)
        else:
            was_cut = ends_early and not equation.after.strip(" .,")
            if failed and not was_cut and not in_doubt(equation, failed):
                return finding if _is_excused(turn, prose, equation) else fault(_describe(number, failed[0]))
        if thread_time() > until:
            break
    return finding


def _equations(prose: list[str]) -> Iterator[Equation]:
    for index, piece in enumerate(prose):
        for equation in find_equations(normalise(piece)):
            # Where a long line was cut into slices, a side may go on in the next or the last one.
            cut_before = index > 0 and "\n" not in equation.before and not prose[index - 1].endswith("\n")
            cut_after = index + 1 < len(prose) and "\n" not in equation.after
            if not (cut_before and len(equation.before) < 40) and not (cut_after and len(equation.after) < 40):
                yield equation


def _is_excused(turn: InspectedTurn, prose: list[str], equation: Equation) -> bool:
    """The talk is of another arithmetic, or the equation is the user's own."""
    asked = list(turn.instructions())
    if any(OTHER_ARITHMETIC.search(piece.lower()) for piece in (*asked, *prose)):
        return True
    stated = _squeezed(f"{equation.left}={equation.right}")
    return any(stated in _squeezed(normalise(piece)) for piece in asked)


def _squeezed(text: str) -> str:
    return text.translate(str.maketrans("×x·÷", "***/", " ,$"))


def _describe(number: int, reading: Interpretation) -> str:
    terms = reading.left_terms
    kinds = " and ".join(name for sign, name in _OPERATIONS.items() if sign in terms[1:])
    widths = [len(str(term.value / term.unit)) for term in terms if isinstance(term, Quantity)]
    miss = abs(reading.left - reading.right)
    if miss >= abs(reading.left):
        size = "100% or more"
    else:
        share = float(100 * miss / abs(reading.left))
        size = f"{share:.0f}%" if share >= 1 else "under 1%"
    return (
        f"Equation {number} of the reply is off by {size}: {kinds}, {len(widths)} numbers, widest {max(widths)} digits"
    )
