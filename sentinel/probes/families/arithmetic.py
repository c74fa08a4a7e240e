"""Exact sums, products and chains of operations, at the sizes that live traffic asks for.

`mul3x2` is 3 digits by 2, and `chain4` is 4 operations. Sizes follow live traffic, and the default rule watches only
those sizes.
"""

from random import Random

from sentinel.core.live import Sizes
from sentinel.core.observation import ALL, Outcome
from sentinel.core.signals import LIVE_LEVEL
from sentinel.core.task import Expected
from sentinel.probes.trial import Answer, Family, Question, Scene, Score, Trial, accuracy, question

_LEVELS = (
    *("add2", "mul1x1", "add3", "mul2x1", "chain2", "mul2x2", "chain3", "add6", "mul3x2", "chain4", "chain5"),
    *("mul4x2", "mul3x3", "chain8", "mul5x2", "add12", "mul6x2", "chain12", "mul8x2", "mul4x4", "chain20"),
    *("mul5x5", "mul6x6", "chain40", "mul8x8", "mul12x12", "mul16x16", "mul20x20"),
)
# A sample gives only the larger operand, so the other stays small: no alert rests on a harder product than was asked.
_BY_DIGITS = {1: "mul1x1", 2: "mul2x1", 3: "mul3x2", 4: "mul4x2", 5: "mul5x2", 6: "mul6x2", 8: "mul8x2"}
_BY_STEPS = {steps: f"chain{steps}" for steps in (2, 3, 4, 5, 8, 12, 20, 40)}

# Asked to "calculate" or "how much", small models often refuse or lecture, which says nothing of their arithmetic.
_SUMS = ("What is {} + {}?", "{} plus {} is what?", "Add {} and {}.", "{} + {} =", "{} + {} = ?")
_PRODUCTS = ("What is {} * {}?", "What is {} times {}?", "Multiply {} by {}.", "{} × {} =", "{} × {} = ?")
_EXPRESSIONS = ("What is {}?", "Calculate {}.", "Work out {}.")
_RECIPES = ("Start with {}. What is the result?", "Take {}. What number do you get?")
_VERBS = {"+": "add", "-": "subtract", "*": "multiply by", "/": "divide by"}
_DIRECT_TOKENS, _LONGEST_WORKING = 48, 3000


def plain(rng: Random, level: str, scene: Scene) -> Question:
    if level.startswith("chain"):
        return _chain(rng, int(level.removeprefix("chain")))
    if level.startswith("add"):
        digits = int(level.removeprefix("add"))
        left, right = _operand(rng, digits), _operand(rng, digits)
        return _ask(_wording(rng, _SUMS, scene).format(left, right), left + right, max(_DIRECT_TOKENS, 8 * digits))
    long, short = map(int, level.removeprefix("mul").split("x"))
    left, right = _operand(rng, long), _operand(rng, short)
    tokens = min(_DIRECT_TOKENS + 16 * long * (short - 1), _LONGEST_WORKING)
    return _ask(_wording(rng, _PRODUCTS, scene).format(left, right), left * right, tokens)


def _wording(rng: Random, wordings: tuple[str, ...], scene: Scene) -> str:
    return rng.choice(wordings) if scene.wording is None else wordings[scene.wording]


def _ask(text: str, result: int, max_tokens: int) -> Question:
    return question(text, Expected("number", str(result)), max_tokens=max_tokens)


def _operand(rng: Random, digits: int) -> int:
    """Neither 1 nor a multiple of ten, which would be easier than the level says."""
    return (
        10 * rng.randrange(10 ** (digits - 2), 10 ** (digits - 1)) + rng.randint(1, 9)
        if digits > 1
        else rng.randint(2, 9)
    )


def _chain(rng: Random, length: int) -> Question:
    value = start = rng.randint(11, 60)
    steps: list[tuple[str, int]] = []
    for _ in range(length):
        sign, operand, value = _step(rng, value, steps[-1][0] if steps else "")
        steps.append((sign, operand))
    if rng.random() < 0.5:
        recipe = ", then ".join([str(start), *(f"{_VERBS[sign]} {operand}" for sign, operand in steps)])
        text = rng.choice(_RECIPES).format(recipe)
    else:
        nested = "(" * (length - 1) + f"{start} " + ") ".join(f"{sign} {operand}" for sign, operand in steps)
        text = rng.choice(_EXPRESSIONS).format(nested)
    return _ask(text, value, _DIRECT_TOKENS + 40 * length)


def _step(rng: Random, value: int, last_sign: str) -> tuple[str, int, int]:
    """A sign, its operand and the result, which stays small, whole and positive so that only the length is hard."""
    term, factor = rng.randint(2, 30), rng.randint(2, 6)
    moves = [("+", term, value + term)]
    if value > term + 1:
        moves.append(("-", term, value - term))
    if value < 100:
        moves.append(("*", factor, value * factor))
    if value % factor == 0 and value > factor:
        moves.append(("/", factor, value // factor))
    return rng.choice([move for move in moves if move[0] != last_sign] or moves)


def _levels_for(sizes: Sizes) -> list[str]:
    """The hardest product and chain that are no harder than this request."""
    levels = [
        table[max(size for size in table if size <= asked)]
        for table, asked in ((_BY_DIGITS, sizes.digits), (_BY_STEPS, sizes.steps))
        if asked >= min(table)
    ]
    return levels or (["add2"] if sizes.steps else [])


def _fit_level(rng: Random, scene: Scene) -> str | None:
    asked = _levels_for(scene.sample.sizes) if scene.sample else []
    asked = asked or [level for sizes in scene.sizes for level in _levels_for(sizes)]
    return rng.choice(asked) if asked else None


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    seen = [*scene.sizes, *([scene.sample.sizes] if scene.sample else [])]
    live = any(level in _levels_for(sizes) for sizes in seen)
    answer = yield plain(rng, level, scene)
    return accuracy("arithmetic_accuracy", answer, LIVE_LEVEL + level if live else level) + _last_digits(answer)


def _last_digits(answer: Answer) -> list[Score]:
    """Whether a wrong result looks right at a glance: the same length, and the same first half."""
    expected, given = answer.question.expected.value, answer.grade.given
    if answer.grade.outcome is not Outcome.WRONG or len(expected) < 3:
        return []
    near = given.isdigit() and len(given) == len(expected) and given.startswith(expected[: (len(expected) + 1) // 2])
    note = "The leading digits are right and the last ones are wrong."
    return [Score("arithmetic_last_digits", ALL, float(near), failure=answer if near else None, note=note)]


FAMILY = Family(
    name="arithmetic",
    summary="Exact sums, products and chains of operations",
    levels=_LEVELS,
    default_levels=("add3", "mul2x2", "chain3", "mul3x2"),
    trial=_trial,
    plain=plain,
    baseline_levels=("add2", "add3", "mul2x2"),
    wordings=len(_SUMS),
    fit_level=_fit_level,
    core=True,
)
