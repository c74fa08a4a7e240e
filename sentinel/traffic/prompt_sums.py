"""`prompt_digits` and `prompt_steps`: how hard a calculation the user asks for.

A bracket that is multiplied counts as the largest number in it. Prose also puts `-`, `/` and `x` between numbers, so
with no other sign they count only beside a cue such as "what is" or `= ?`, or alone in the message. A word problem that
names no operation counts as 0.
"""

import re
from collections import deque
from itertools import islice

from sentinel.traffic.code_spans import without_code
from sentinel.traffic.expressions import find_expressions
from sentinel.traffic.instructions import find_chains
from sentinel.traffic.notation import normalise
from sentinel.traffic.numerals import may_spell_a_sum, with_digits
from sentinel.traffic.slices import SLICE, has_ascii_digit, slices
from sentinel.traffic.wording import with_signs

SLICES_AT_EACH_END = 16
"""Pieces with numbers that are read for calculations, at each end of a prompt. The middle is not read, since a question
comes before or after its documents."""

_NEAR = 80
_FAR_FROM_NUMBERS = re.compile(rf"(?:^|[0-9])[^0-9]{{{2 * _NEAR},}}+")
_LIST_MARK = re.compile(r"\n ?(?:[*•-]|\d\d?[.)]|step \d\d?[:.]) ")


def measure_sums(text: str) -> tuple[int, int]:
    """Digits in the largest operand of a multiplication, and operations in the longest calculation."""
    if len(text) <= SLICE and not _has_number(text):
        return 0, 0
    pieces = filter(_has_number, without_code(slices(text), keep_arithmetic=True))
    digits = steps = 0
    for piece in [*islice(pieces, SLICES_AT_EACH_END), *deque(pieces, SLICES_AT_EACH_END)]:
        plain = with_digits(_LIST_MARK.sub("\n", normalise(f"\n{piece}").lower()))
        signed = with_signs(_FAR_FROM_NUMBERS.sub(_ends, plain))
        expressions = list(find_expressions(signed))
        for calculation in (*expressions, *find_chains(signed, expressions)):
            digits, steps = max(digits, calculation.digits), max(steps, calculation.steps)
    return digits, steps


def _ends(prose: re.Match[str]) -> str:
    return f"{prose[0][:_NEAR]}…{prose[0][-_NEAR:]}"


def _has_number(text: str) -> bool:
    if has_ascii_digit(text) or may_spell_a_sum(text):
        return True
    return not text.isascii() and any(digit in text for digit in "１２３４５６７８９")
