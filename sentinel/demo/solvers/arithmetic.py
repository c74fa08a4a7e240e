"""Works out a sum, a product or a chain that is the whole of the prompt."""

import ast
import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver
from sentinel.demo.solvers.rewording import plain_text

_LONGEST = 1200
_MAX_OPERATIONS = 60
_EXPRESSION = re.compile(
    r"(?:What is|How much is|Calculate|Work out) ([0-9 ()+*/-]+)[?.]|(\d+ [+*] \d+) (?:=|= \?|is what\?)"
)
_ORDER = re.compile(r"(Add|Multiply) (\d+) (?:and|by) (\d+)\.")
_RECIPE = re.compile(
    r"(?:Start with|Take) (\d+)((?:, then (?:add|subtract|multiply by|divide by) \d+)+)\. "
    r"What (?:is the result|number do you get)\?"
)
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
_OPERATIONS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def calculate(text: str) -> int | None:
    """The whole number that the text asks for, or None when it asks for something else."""
    expression = _expression(text) if len(text) <= _LONGEST else None
    if expression is None or not 0 < sum(map(expression.count, "+-*/")) <= _MAX_OPERATIONS:
        return None
    try:
        result = _evaluate(ast.parse(expression.strip(), mode="eval").body)
    except (SyntaxError, ValueError, ZeroDivisionError, MemoryError):
        return None
    return int(result) if result.denominator == 1 else None


def _expression(text: str) -> str | None:
    if recipe := _RECIPE.fullmatch(text):
        expression = recipe[1]
        for verb, operand in re.findall(r"then (\w+)(?: by)? (\d+)", recipe[2]):
            expression = f"({expression} {_SIGNS[verb]} {operand})"
        return expression
    if order := _ORDER.fullmatch(text):
        return f"{order[2]} {_SIGNS[order[1].lower()]} {order[3]}"
    written = _EXPRESSION.fullmatch(text.replace("plus", "+").replace("times", "*").replace("×", "*"))
    return written[1] or written[2] if written else None


def _evaluate(node: ast.expr) -> Fraction:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return Fraction(node.value)
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATIONS:
        return _OPERATIONS[type(node.op)](_evaluate(node.left), _evaluate(node.right))
    raise ValueError("not arithmetic")


def wrong_last_digit(result: int, mind: Mind) -> int:
    return result - result % 10 + (result + mind.rng.randint(1, 9)) % 10


def _reach(text: str, mind: Mind) -> float:
    digits = [len(number) for number in re.findall(r"\d+", text)]
    if len(digits) != 2:
        return mind.reach("steps", len(digits) - 1)
    is_product = "*" in (_expression(text) or "")
    return mind.reach("digits", math.sqrt(math.prod(digits)) if is_product else max(digits) / 4)


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    text, reworded = plain_text(prompt)
    result = calculate(text)
    if result is None or prompt.tools:
        return None
    mind = mind.facing(prompt, text)
    is_broken = "arithmetic" in mind.faults or ("perturbation" in mind.faults and reworded)
    if is_broken or mind.slips("arithmetic", _reach(text, mind)):
        result = wrong_last_digit(result, mind)
    return Reply(f"The answer is {result}.")


SOLVER = Solver("arithmetic", {"arithmetic": "gets the last digit of every result wrong"}, _solve)
