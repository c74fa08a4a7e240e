"""Exact values of written arithmetic, in each of the ways that a fair reader could take it."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

MAX_POWER_BITS = 4096

_TOKEN = re.compile(r"[\d.][\d.,'’\u202f]*+%?|\S")
_POINT = re.compile(r"(\d*|[1-9]\d{0,2}(?:,\d\d)*(?:[,'’\u202f]\d{3})+)(?:\.(\d+))?")
_COMMA = re.compile(r"(\d+|[1-9]\d{0,2}(?:[.'’\u202f]\d{3})+)(?:,(\d+))?")
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
_LEFT_TO_RIGHT = {"+": 1, "-": 1, "*": 1, "/": 1, "^": 4}
_SIGN_PRECEDENCE = 3
_SPELLINGS = {"×": "*", "x": "*", "·": "*", "÷": "/", "–": "-", "[": "(", "]": ")"}


class Quantity(NamedTuple):
    value: Fraction
    unit: Fraction
    """What its last written digit is worth."""


Term = Quantity | str


def read_terms(expression: str, *, decimal_comma: bool, percent: bool) -> list[Term]:
    """Raises ValueError if a number isn't written that way. Without `percent`, % is only a unit."""
    terms: list[Term] = []
    for token in _TOKEN.findall(expression):
        if not (token[0].isdigit() or token[0] == "."):
            terms.append(_SPELLINGS.get(token, token))
            continue
        found = (_COMMA if decimal_comma else _POINT).fullmatch(token.rstrip("%"))
        if not found:
            raise ValueError("not a number")
        decimals = found[2] or ""
        unit = Fraction(1, 10 ** len(decimals) * (100 if percent and token[-1] == "%" else 1))
        terms.append(Quantity(int("".join(filter(str.isdigit, found[1])) + decimals) * unit, unit))
    return terms


def evaluate(terms: list[Term], *, left_to_right: bool = False) -> Fraction:
    """Raises ValueError or ZeroDivisionError where there is no value."""
    stack = terms[::-1]
    value = _expression(stack, 0, _LEFT_TO_RIGHT if left_to_right else _PRECEDENCE)
    if stack:
        raise ValueError("text after the expression")
    return value


def slack(terms: list[Term], value: Fraction) -> Fraction:
    """How far `value` can move if its decimal operands were themselves rounded, as in 0.33 × 300 = 100."""
    return sum((abs(evaluate(nudged) - value) for nudged in _nudged(terms)), Fraction(0))


def _nudged(terms: list[Term]) -> Iterator[list[Term]]:
    for index, term in enumerate(terms):
        if isinstance(term, Quantity) and term.unit < 1:
            written = term.value / term.unit
            if written > 10 and written % 5:
                yield [*terms[:index], Quantity(term.value + term.unit, term.unit), *terms[index + 1 :]]


def _expression(stack: list[Term], floor: int, precedence: dict[str, int]) -> Fraction:
    value = _operand(stack, precedence)
    while stack and isinstance(sign := stack[-1], str) and precedence.get(sign, 0) > floor:
        stack.pop()
        value = _apply(sign, value, _expression(stack, precedence[sign] - (sign == "^"), precedence))
    return value


def _operand(stack: list[Term], precedence: dict[str, int]) -> Fraction:
    term = stack.pop() if stack else ""
    if isinstance(term, Quantity):
        return term.value
    if term == "-":
        return -_expression(stack, _SIGN_PRECEDENCE, precedence)
    if term == "(":
        value = _expression(stack, 0, precedence)
        if stack and stack.pop() == ")":
            return value
    raise ValueError("no operand")


def _apply(sign: str, left: Fraction, right: Fraction) -> Fraction:
    match sign:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*":
            return left * right
        case "/":
            return left / right
    if right.denominator != 1 or abs(right) * (left.numerator * left.denominator).bit_length() > MAX_POWER_BITS:
        raise ValueError("a root, or too large a power")
    return left**right.numerator
