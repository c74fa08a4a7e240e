"""Calculations that a prompt gives one step at a time: "take 5, add 3, double it"."""

import re
from collections.abc import Iterator

from sentinel.traffic.expressions import WrittenCalculation, digits_of
from sentinel.traffic.slices import mentions
from sentinel.traffic.wording import AMOUNT, NUMBER

_IT = r"(?: (?:it|that|this|the (?:result|total|answer|sum|number)|el resultado|das ergebnis|es))?"
_MULTIPLY = rf"multiply{_IT} (?:by|with)|times|multipl[ií]ca(?:lo)?{_IT} por|multipliziere{_IT} mit|乘以|乘"
_OTHER = (
    rf"add|plus|subtract|minus|take away|divide{_IT} by|(?:increase|decrease|reduce){_IT} by"
    rf"|s[uú]ma(?:le)?|r[eé]sta(?:le)?|div[ií]de(?:lo)?{_IT} (?:entre|por)"
    rf"|addiere|subtrahiere|(?:teile|dividiere){_IT} durch|加上|加|减去|減去|减|除以"
)
# "Add 3" is a step only where the clause ends there: "add 3 eggs" is a recipe.
_CLAUSE_END = (
    r"(?= ?(?:[,.;:?!、。\n]|$|再|然后|等于|是多少)| (?:and|then|y|luego|und|dann|dazu)\b"
    r"| (?:to|from) (?:it|that|the (?:result|total|answer))\b)"
)
_STEP = re.compile(
    rf"(?<![a-z])(?:(?:(?P<times>{_MULTIPLY})|{_OTHER}) ?(?P<number>{AMOUNT}){_CLAUSE_END}"
    r"|(?:double|triple|halve|square|negate) (?:it|that|the (?:result|total|answer|sum|number))\b"
    r"|dupl[ií]calo|verdopple|halbiere|翻倍)"
    rf"|(?<![\d.,])(?P<object>{NUMBER}) ?(?:(?P<kakeru>を(?:掛|か)け|倍[しにす])|を足|を引|で割)"
)
_OPENING = re.compile(
    r"(?:take|(?:start|begin)(?:ing)? (?:with|from|at)|number|toma|empieza con|nimm|beginne mit|从|把|将|\n)"
    rf" ?({AMOUNT})[^\d]{{0,24}}$"
)
_IN_STEPS = (
    *("multipl", "times", "add", "plus", "subtra", "minus", "take away", "divid", "divíd", "crease", "reduce", "teile"),
    *("suma", "súma", "resta", "résta", "double", "triple", "halve", "square", "negate", "dupl", "verdopp", "halbier"),
    *"乘加减減除倍をで",
)
_MAX_GAP = 32
"""Characters between two steps of one calculation."""


def _steps(text: str) -> Iterator[WrittenCalculation]:
    for step in _STEP.finditer(text):
        width = digits_of(step["number"] or step["object"] or "0")
        yield WrittenCalculation(*step.span(), width if step["times"] or step["kakeru"] else 0, 1, width)


def find_chains(text: str, expressions: list[WrittenCalculation]) -> Iterator[WrittenCalculation]:
    """Runs of steps. One step alone counts only after an opening number or an expression."""
    if not mentions(text, _IN_STEPS):
        return
    chain: WrittenCalculation | None = None
    steps = set(_steps(text))
    for part in sorted(steps.union(expressions)):
        if part not in steps:
            chain = part
            continue
        if chain is None or part.start - chain.end > _MAX_GAP:
            chain = _opening(text, part.start)
            if chain is None:
                chain = part
                continue
        digits = max(chain.digits, part.digits, chain.widest if part.digits else 0)
        chain = WrittenCalculation(chain.start, part.end, digits, chain.steps + 1, max(chain.widest, part.widest))
        yield chain


def _opening(text: str, end: int) -> WrittenCalculation | None:
    found = _OPENING.search(text, max(0, end - 2 * _MAX_GAP), end)
    return WrittenCalculation(*found.span(), 0, 0, digits_of(found[1])) if found else None
