"""Reads premises and a conclusion, and looks for a counterexample among all possible worlds."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import permutations
from operator import and_, or_

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver

_LONGEST = 6000
_PROBLEM = re.compile(
    r"(?:Suppose the following|Take these premises as given|This is all that we know)\.\n"
    r"(?:There is at least one thing of each kind\.\n)?((?:.+\.\n)+)\n"
    r"(?:Does it follow|Can we conclude|Can we be certain) that ([^?\n]+)\? .*"
)
_COMPARISON = re.compile(r"(\w+) is (\w+) than (\w+)")
_LESSER = ("shorter", "younger", "slower", "lighter")
_FACT = re.compile(r"\b(\w+) is (not )?(?:awake|invited|on duty|at home|on the team)")
_CATEGORICAL = re.compile(r"(not every|every|no|some|whatever is not a) (\w+) is (not )?a (\w+)")
_QUANTIFIER = r"(for every|there is a) (\w+)(?:,| such that) "
_QUANTIFIED = re.compile(rf"(it is not the case that )?{_QUANTIFIER}{_QUANTIFIER}the (\w+) (does not )?\w+ the \w+")

_Reading = tuple[list[str], list[int], int]
"""The terms, the worlds in which each statement holds, and the possible worlds. A world is one bit."""


@cache
def _columns(count: int) -> list[int]:
    return [sum(1 << world for world in range(1 << count) if world >> at & 1) for at in range(count)]


def _ranking(found: Sequence[re.Match[str]]) -> _Reading | None:
    names = sorted({name for each in found for name in each.group(1, 3)})
    if len(names) > 6:
        return None
    orders = list(permutations(names))
    pairs = [each.group(3, 1) if each[2] in _LESSER else each.group(1, 3) for each in found]
    held = [sum(1 << at for at, order in enumerate(orders) if order.index(a) < order.index(b)) for a, b in pairs]
    return names, held, (1 << len(orders)) - 1


def _categories(found: Sequence[re.Match[str]]) -> _Reading | None:
    kinds = sorted({kind for each in found for kind in each.group(2, 4)})
    if len(kinds) > 3:
        return None

    def exists(*wanted: tuple[str, bool]) -> int:
        mixes = (mix for mix in range(8) if all(bool(mix >> kinds.index(kind) & 1) == is_ for kind, is_ in wanted))
        return reduce(or_, (_columns(8)[mix] for mix in mixes), 0)

    def meaning(quantity: str, first: str, denied: str | None, second: str) -> int:
        subject = (first, quantity != "whatever is not a")
        example, exception = exists(subject, (second, not denied)), exists(subject, (second, bool(denied)))
        return {"some": example, "no": ~example, "not every": exception}.get(quantity, ~exception)

    return kinds, [meaning(*each.groups()) for each in found], reduce(and_, (exists((kind, True)) for kind in kinds))


def _relations(found: Sequence[re.Match[str]]) -> _Reading:
    def meaning(each: re.Match[str]) -> int:
        rows = [_columns(9)[at : at + 3] if each[3] == each[6] else _columns(9)[at // 3 :: 3] for at in (0, 3, 6)]
        outer, inner = (and_ if quantifier == "for every" else or_ for quantifier in each.group(2, 4))
        worlds: int = reduce(outer, (reduce(inner, (~cell if each[7] else cell for cell in row)) for row in rows))
        return ~worlds if each[1] else worlds

    return sorted(found[0].group(3, 5)), [meaning(each) for each in found], (1 << 512) - 1


def _propositions(statements: Sequence[str]) -> _Reading | None:
    names = sorted({name for statement in statements for name, _ in _FACT.findall(statement)})
    if len(names) > 12 or not all(map(_FACT.search, statements)):
        return None
    columns = dict(zip(names, _columns(len(names)), strict=True))

    def meaning(text: str) -> int:
        condition, then, result = text.partition(", then ")
        if then:
            return ~meaning(condition) | meaning(result)
        facts = [~columns[name] if denied else columns[name] for name, denied in _FACT.findall(text)]
        worlds = reduce(or_, facts, 0) if " or " in text else reduce(and_, facts, -1)
        return ~worlds if text.startswith("it cannot be that") else worlds

    return names, [meaning(statement) for statement in statements], (1 << (1 << len(names))) - 1


_READERS: dict[re.Pattern[str], Callable[[Sequence[re.Match[str]]], _Reading | None]] = {
    _COMPARISON: _ranking,
    _CATEGORICAL: _categories,
    _QUANTIFIED: _relations,
}


def _read(statements: Sequence[str]) -> _Reading | None:
    for pattern, reader in _READERS.items():
        found = [each for each in map(pattern.fullmatch, statements) if each]
        if len(found) == len(statements):
            return reader(found)
    return _propositions(statements)


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    text = prompt.last_user_text
    if len(text) > _LONGEST or not (problem := _PROBLEM.fullmatch(text)):
        return None
    if (reading := _read([line.rstrip(".").lower() for line in (*problem[1].splitlines(), problem[2])])) is None:
        return None
    terms, (*premises, conclusion), worlds = reading
    allowed = reduce(and_, premises, worlds)
    follows = not allowed & ~conclusion
    if "logic" in mind.faults:
        follows = mind.luck(text).random() < 0.5
    # Equivalent forms allow the same worlds, so a slip that these decide is made in all of them or in none.
    elif replace(mind, rng=mind.luck(f"{terms} {allowed:x} {allowed & conclusion:x}")).slips("logic"):
        follows = not follows
    return Reply(f"Answer: {'yes' if follows else 'no'}")


SOLVER = Solver("logic", {"logic": "answers a logic problem by its wording, so equivalent forms disagree"}, _solve)
