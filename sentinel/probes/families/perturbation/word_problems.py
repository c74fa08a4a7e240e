"""Small problems whose facts and options can come in any order, and whose people can have any names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from sentinel.core.task import Expected

PEOPLE = 10
PLACES = 3

_GOODS = ("marbles", "stamps", "coins", "pencils", "tickets", "candles", "buttons")
_WHEREABOUTS = (
    ("{} lives in {}.", "Where does {} live"),
    ("{} works in {}.", "Where does {} work"),
    ("{} was born in {}.", "Where was {} born"),
    ("{} studies in {}.", "In which town does {} study"),
)


@dataclass(frozen=True, slots=True)
class Problem:
    facts: tuple[str, ...]
    asks: str
    """The question, less its options and its question mark."""
    expected: Expected
    max_tokens: int = 96

    @property
    def query(self) -> str:
        options = self.expected.options
        return f"{self.asks}: {', '.join(options[:-1])} or {options[-1]}?" if options else f"{self.asks}?"

    @property
    def text(self) -> str:
        return " ".join((*self.facts, self.query))


def _lookup(rng: Random, people: list[str], places: list[str]) -> Problem:
    fact, asks = rng.choice(_WHEREABOUTS)
    at = rng.randrange(PLACES)
    facts = tuple(map(fact.format, people, places))
    return Problem(facts, asks.format(people[at]), Expected("text", places[at], tuple(places)))


def _compare(rng: Random, people: list[str], places: list[str]) -> Problem:
    goods, counts = rng.choice(_GOODS), rng.sample(range(2, 99), 3)
    extreme, count = rng.choice((("most", max(counts)), ("fewest", min(counts))))
    facts = tuple(f"{person} has {owned} {goods}." for person, owned in zip(people, counts, strict=False))
    expected = Expected("text", people[counts.index(count)], tuple(people[:3]))
    return Problem(facts, f"Who has the {extreme} {goods}", expected)


def _total(rng: Random, people: list[str], places: list[str]) -> Problem:
    goods, first, second = rng.choice(_GOODS), rng.randint(2, 30), rng.randint(2, 30)
    facts = (f"{people[0]} has {first} {goods}.", f"{people[1]} has {second} {goods}.")
    asks = f"How many {goods} do {people[0]} and {people[1]} have {rng.choice(('together', 'in total'))}"
    return Problem(facts, asks, Expected("number", str(first + second)))


def _relative(steps: int, rng: Random, people: list[str], places: list[str]) -> Problem:
    goods, count = rng.choice(_GOODS), rng.randint(20, 60)
    facts = [f"{people[0]} has {count} {goods}."]
    for step in range(steps):
        change = rng.randint(2, 15)
        fewer = count > change + 1 and rng.random() < 0.5
        count += -change if fewer else change
        facts.append(f"{people[step + 1]} has {change} {'fewer' if fewer else 'more'} {goods} than {people[step]}.")
    asks = f"How many {goods} does {people[steps]} have"
    return Problem(tuple(facts), asks, Expected("number", str(count)), 64 + 48 * steps)


BUILDERS: dict[str, Callable[[Random, list[str], list[str]], Problem]] = {
    "lookup": _lookup,
    "total": _total,
    "compare": _compare,
    **{f"steps{steps}": partial(_relative, steps) for steps in (2, 4, 9)},
}
"""By level, easiest first. The random source decides everything but the names."""
