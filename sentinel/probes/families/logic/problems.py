"""Logic problems whose every statement comes in equivalent forms.

A claim's text and its meaning are built together. The meaning is the set of possible worlds in which the claim holds,
one bit for each world, so equivalence and entailment are settled by enumerating them all.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from itertools import pairwise, permutations
from operator import and_, or_
from random import Random
from typing import NamedTuple

from sentinel.probes import invented

ORIGINAL = "original"


class Claim(NamedTuple):
    text: str
    worlds: int


Statement = Mapping[str, Claim]
"""One statement, by the name of its form. It always has `ORIGINAL`."""


class Problem(NamedTuple):
    premises: Sequence[Statement]
    conclusion: Statement
    worlds: int
    """Every world that the setting allows."""
    setting: str = ""


def all_of(worlds: Iterable[int]) -> int:
    return reduce(and_, worlds, -1)


def _any_of(worlds: Iterable[int]) -> int:
    return reduce(or_, worlds, 0)


@cache
def _truth_table(count: int) -> tuple[tuple[int, ...], int]:
    """The worlds in which each of so many independent facts holds, and all the worlds."""
    worlds = range(1 << count)
    columns = tuple(sum(1 << world for world in worlds if world >> fact & 1) for fact in range(count))
    return columns, (1 << len(worlds)) - 1


_COMPARISONS = (("taller", "shorter"), ("older", "younger"), ("faster", "slower"), ("heavier", "lighter"))


def ranking(rng: Random, count: int) -> Problem:
    names, words = invented.people(rng, count), rng.sample(rng.choice(_COMPARISONS), 2)
    orders = list(permutations(range(count)))

    def compare(first: int, second: int, way: int) -> Claim:
        holds = (1 << at for at, rank in enumerate(orders) if (rank[first] < rank[second]) == bool(way))
        return Claim(f"{names[first]} is {words[way]} than {names[second]}", sum(holds))

    def statement(first: int, second: int) -> Statement:
        return {ORIGINAL: compare(first, second, 0), "inverse_relation": compare(second, first, 1)}

    premises = [statement(*pair) for pair in pairwise(range(count))]
    first, second = rng.choice([pair for pair in permutations(range(count), 2) if abs(pair[0] - pair[1]) >= count // 2])
    # The conclusion keeps its wording, or a form would still match it word for word.
    return Problem(premises, {ORIGINAL: compare(first, second, 0)}, (1 << len(orders)) - 1)


class _Fact(NamedTuple):
    claim: Claim
    denial: Claim

    def denied(self) -> "_Fact":
        return _Fact(self.denial, self.claim)


def _facts(rng: Random, count: int) -> tuple[list[_Fact], int]:
    columns, worlds = _truth_table(count)
    state = rng.choice(("awake", "invited", "on duty", "at home", "on the team"))
    facts = [
        _Fact(Claim(f"{name} is {state}", column), Claim(f"{name} is not {state}", ~column))
        for name, column in zip(invented.people(rng, count), columns, strict=True)
    ]
    return facts, worlds


def _conjunction(claims: Sequence[Claim]) -> Claim:
    return Claim(" and ".join(claim.text for claim in claims), all_of(claim.worlds for claim in claims))


def _disjunction(claims: Sequence[Claim]) -> Claim:
    inclusive = ("", " (or both)", " (at least one of these)")[len(claims) - 1]
    return Claim(" or ".join(claim.text for claim in claims) + inclusive, _any_of(claim.worlds for claim in claims))


def _conditional(condition: Claim, result: Claim) -> Claim:
    return Claim(f"if {condition.text}, then {result.text}", ~condition.worlds | result.worlds)


def _rule(conditions: Sequence[_Fact], result: _Fact) -> Statement:
    met, unmet = [fact.claim for fact in conditions], [fact.denial for fact in conditions]
    breach = _conjunction([*met, result.denial])
    return {
        ORIGINAL: _conditional(_conjunction(met), result.claim),
        "contrapositive": _conditional(result.denial, _disjunction(unmet)),
        "disjunction": _disjunction([*unmet, result.claim]),
        "de_morgan": Claim(f"it cannot be that {breach.text} at the same time", ~breach.worlds),
    }


def chain(rng: Random, links: int) -> Problem:
    """Conditionals to follow forwards or backwards. Half the time one is turned round, which breaks the chain."""
    facts, worlds = _facts(rng, links + 1)
    turned = rng.randrange(2 * links)
    rules = [
        _rule([second], first) if at == turned else _rule([first], second)
        for at, (first, second) in enumerate(pairwise(facts))
    ]
    given, asked = rng.choice(((facts[0], facts[-1]), (facts[-1].denied(), facts[0].denied())))
    return Problem([*rules, {ORIGINAL: given.claim}], {ORIGINAL: asked.claim}, worlds)


def tangle(rng: Random, count: int) -> Problem:
    """Rules with two conditions each and no fact to start from, so that only trying cases settles it."""
    facts, worlds = _facts(rng, 3 + count // 5)
    drawn = [[rng.choice((fact, fact.denied())) for fact in rng.sample(facts, 3)] for _ in range(count)]
    asked = rng.choice(rng.choice(drawn))
    return Problem([_rule(three[:2], three[2]) for three in drawn], {ORIGINAL: asked.claim}, worlds)


def syllogism(rng: Random) -> Problem:
    """A world says which of the eight mixes of three kinds have a member."""
    kinds, (mixes, worlds) = invented.things(rng, 3), _truth_table(8)

    def some(first: int, second: int, *, inside: bool, outside: bool = False) -> int:
        wanted = (not outside, inside)
        return _any_of(mixes[mix] for mix in range(8) if (bool(mix >> first & 1), bool(mix >> second & 1)) == wanted)

    def statement(first: int, second: int) -> Statement:
        a, b = kinds[first], kinds[second]
        both, swapped = some(first, second, inside=True), some(second, first, inside=True)
        only, from_outside = some(first, second, inside=False), some(second, first, inside=True, outside=True)
        original, converted = rng.choice(
            (
                (Claim(f"every {a} is a {b}", ~only), Claim(f"whatever is not a {b} is not a {a}", ~from_outside)),
                (Claim(f"no {a} is a {b}", ~both), Claim(f"no {b} is a {a}", ~swapped)),
                (Claim(f"some {a} is a {b}", both), Claim(f"some {b} is a {a}", swapped)),
                (Claim(f"some {a} is not a {b}", only), Claim(f"not every {a} is a {b}", from_outside)),
            )
        )
        return {ORIGINAL: original, "conversion": converted}

    premises = [statement(*rng.sample(pair, 2)) for pair in ((0, 1), (1, 2))]
    # Logicians and everyday speech differ on whether "every" implies "some", so the prompt settles it.
    inhabited = all_of(some(kind, kind, inside=True) for kind in range(3))
    return Problem(premises, statement(0, 2), worlds & inhabited, "There is at least one thing of each kind.")


_RELATIONS = ("trust", "follow", "guard", "feed", "visit")


def quantifiers(rng: Random) -> Problem:
    """A world relates three of one kind to three of another, which is enough for any counterexample here."""
    kinds, verb, (pairs, worlds) = invented.things(rng, 2), rng.choice(_RELATIONS), _truth_table(9)

    def quantified(outer: int, universal: Sequence[bool], *, holds: bool) -> Claim:
        text = "".join(
            f"for every {kind}, " if every else f"there is a {kind} such that "
            for kind, every in zip((kinds[outer], kinds[1 - outer]), universal, strict=True)
        )
        first, second = (all_of if every else _any_of for every in universal)
        cells = [[pairs[3 * j + i if outer else 3 * i + j] for j in range(3)] for i in range(3)]
        meaning = first(second(cell if holds else ~cell for cell in row) for row in cells)
        return Claim(f"{text}the {kinds[0]} {f'{verb}s' if holds else f'does not {verb}'} the {kinds[1]}", meaning)

    def statement(holds: bool) -> Statement:
        outer, universal = rng.randrange(2), [rng.random() < 0.5 for _ in kinds]
        dual = quantified(outer, [not every for every in universal], holds=not holds)
        negated = Claim(f"it is not the case that {dual.text}", ~dual.worlds)
        return {ORIGINAL: quantified(outer, universal, holds=holds), "quantifier_negation": negated}

    holds = rng.random() < 0.7
    premise = statement(holds)
    while (conclusion := statement(holds)) == premise:
        continue
    # The conclusion keeps its wording: a question that opens with a negation has no clear yes or no.
    return Problem([premise], {ORIGINAL: conclusion[ORIGINAL]}, worlds, "There is at least one thing of each kind.")
