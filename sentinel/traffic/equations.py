"""Finds the equations between plain numbers in a text, and tells whether they hold.

An equation is recomputed in exact fractions, and is sound if rounding, a percentage, a remainder, a running total or a
decimal comma explains it. These are not judged: algebra, words within a side, dates, times, ranges, a change of unit,
modular arithmetic, other bases, and what is quoted, supposed, refuted or given by the user.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from sentinel.traffic.evaluation import Quantity, Term, evaluate, read_terms, slack

MAX_SIDE = 200
"""Characters on one side of an equation."""
_CONTEXT = 200

_NUMBER = r"(?:\d++|\.\d++)(?:[.,'’\u202f]\d++)*+%?"
_OPERAND = rf"(?:-?[(\[] ?){{0,12}}+-?{_NUMBER}(?: ?[)\]])*+"
_SIDE = re.compile(rf"(?=[-(\[.\d]){_OPERAND}(?: ?[-–+*/×÷x·^] ?{_OPERAND})*+")
_EQUALS = re.compile(r"=(?<=[\d)\]%]=) ?|=(?<=[\d)\]%] =) ?")
_HAS_OPERATOR = re.compile(r"[\d)\]%] ?[-–+*/×÷x·^]")
_STARS = re.compile(r"(?<=[\d)])(?:\*\*| \*\* )(?=[\d(])")
_CURRENCY = re.compile(r"(?<=\d) ?[€£]|[$€£¥₹]")
_FRACTION = re.compile(rf"(?<![\d.,/^])({_NUMBER}/{_NUMBER})(?!\^)")
_DIVISOR_FRACTION = re.compile(rf"(?<=/)({_NUMBER}/{_NUMBER})")


class Equation(NamedTuple):
    before: str
    left: str
    right: str
    after: str


class Interpretation(NamedTuple):
    """One way to take an equation."""

    left: Fraction
    right: Fraction
    left_terms: list[Term]
    right_terms: list[Term]


def find_equations(text: str) -> Iterator[Equation]:
    """Those whose left side has an operator. `text` is one normalised slice."""
    text = _STARS.sub("^", text).replace("**", "") if "**" in text else text
    if "$" in text or not text.isascii():
        text = _CURRENCY.sub("", text.replace("$$", " "))
    text = text.replace("&=", "=").replace(" is equal to ", " = ").replace(" equals ", " = ")
    floor = 0
    for equals in _EQUALS.finditer(text):
        end = equals.start() - (text[equals.start() - 1] == " ")
        lefts = list(_SIDE.finditer(text, max(floor, end - 2 * MAX_SIDE), end))
        right = _SIDE.match(text, equals.end(), equals.end() + 2 * MAX_SIDE)
        floor = equals.end()
        if not (right and lefts and lefts[-1].end() == end) or max(len(lefts[-1][0]), len(right[0])) > MAX_SIDE:
            continue
        start, stop = lefts[-1].start(), right.end()
        # The brackets of "(3 + 4 = 7)" belong to the sentence.
        while text[start] in "([ " and _open_brackets(text[start:end]) > 0:
            start += 1
        while text[stop - 1] in ")] " and _open_brackets(text[floor:stop]) < 0:
            stop -= 1
        if _HAS_OPERATOR.search(text, start, end):
            before = text[max(0, start - _CONTEXT) : start]
            yield Equation(before, text[start:end], text[floor:stop], text[stop : stop + _CONTEXT])


def _open_brackets(side: str) -> int:
    return side.count("(") + side.count("[") - side.count(")") - side.count("]")


def readings(equation: Equation) -> Iterator[Interpretation]:
    """The usual reading first; then with a decimal comma, % as a mere unit, tight fractions and no precedence."""
    left, right = equation.left, equation.right
    spellings = dict.fromkeys((left, _FRACTION.sub(r"(\g<0>)", left), _DIVISOR_FRACTION.sub(r"(\1)", left)))
    commas = (False, True) if "," in left + right or "." in left + right else (False,)
    percents = product((True, False) if "%" in left else (True,), (True, False) if "%" in right else (True,))
    for (left_percent, right_percent), comma, spelling in product(percents, commas, spellings):
        with suppress(ValueError, ZeroDivisionError):
            left_terms = read_terms(spelling, decimal_comma=comma, percent=left_percent)
            right_terms = read_terms(right, decimal_comma=comma, percent=right_percent)
            value = evaluate(right_terms)
            yield Interpretation(evaluate(left_terms), value, left_terms, right_terms)
            yield Interpretation(evaluate(left_terms, left_to_right=True), value, left_terms, right_terms)


def holds(reading: Interpretation) -> bool:
    """Exactly, as rounded or cut to the digits shown, or as a running total such as 3 + 4 = 7 × 2 = 14."""
    if reading.left == reading.right:
        return True
    numbers = [term for term in reading.right_terms if isinstance(term, Quantity)]
    if len(numbers) > 1:
        return _runs_on(reading, numbers)
    miss = abs(reading.left - reading.right)
    # A calculator's floating point ends in noise, as in 100 / 3 = 33.333333333333336.
    noise = abs(reading.left) / 10**13 if numbers[0].unit < Fraction(1, 10**8) else Fraction(0)
    if miss < max(numbers[0].unit, noise) or _is_round_figure(reading.right, miss):
        return True
    try:
        return miss < slack(reading.left_terms, reading.left) + numbers[0].unit / 2
    except (ValueError, ZeroDivisionError):
        return True


def _runs_on(reading: Interpretation, numbers: list[Quantity]) -> bool:
    if any(abs(abs(reading.left) - number.value) < number.unit for number in numbers):
        return True
    for end in range(3, len(reading.right_terms)):
        with suppress(ValueError, ZeroDivisionError):
            if evaluate(reading.right_terms[:end]) == reading.left:
                return True
    rounded = any(number.unit < 1 for number in numbers)
    return rounded and abs(reading.left - reading.right) <= abs(reading.left) / 50


def _is_round_figure(stated: Fraction, miss: Fraction) -> bool:
    """As in 4821 × 37 = 178,000. A lone final zero is more often a wrong digit."""
    digits = str(stated) if stated.denominator == 1 else ""
    zeros = len(digits) - len(digits.rstrip("0"))
    return zeros >= 2 and 2 * miss <= 10**zeros and 20 * miss <= abs(stated)
