"""Small Python functions, each with an ordinary input, a boundary input and what it returns for both.

The results are worked out here, by other means than the printed source, which is never executed.
"""

from collections.abc import Callable
from itertools import pairwise
from operator import ge, gt, le, lt
from random import Random
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Call(NamedTuple):
    argument: object
    result: int


class Function(NamedTuple):
    parameter: str
    body: str
    ordinary: Call
    boundary: Call
    edge: str
    """What makes the boundary input one, to follow "the input"."""


Shape = Callable[[Random, int], Function]
"""The number is the length of an ordinary input, where that is a list."""

_COMPARISONS = {">": gt, ">=": ge, "<": lt, "<=": le}


def _function(parameter: str, body: str, result: Callable[[T], int], ordinary: T, boundary: T, edge: str) -> Function:
    return Function(parameter, body, Call(ordinary, result(ordinary)), Call(boundary, result(boundary)), edge)


def _numbers(rng: Random, size: int, but: int = 0) -> list[int]:
    return rng.sample([number for number in range(1, max(20, 2 * size)) if number != but], size)


def _planted(rng: Random, numbers: list[int], value: int) -> list[int]:
    at = rng.randrange(len(numbers))
    return [*numbers[:at], value, *numbers[at + 1 :]]


def clamp(rng: Random, _size: int) -> Function:
    name, pick, limit = rng.choice(("x", "n", "speed")), rng.choice((max, min)), rng.randint(10, 90)
    ordinary = limit + rng.choice((-1, 1)) * rng.randint(3, 9)
    body = f"return {pick.__name__}({name}, {limit})"
    return _function(name, body, lambda n: pick(n, limit), ordinary, limit, "equals the limit")


def total(rng: Random, _size: int) -> Function:
    name, extra = rng.choice(("items", "xs", "costs")), rng.randint(2, 30)
    body = f"return sum({name}) + {extra}"
    return _function(name, body, lambda items: sum(items) + extra, rng.sample(range(1, 6), 2), [], "is empty")


def threshold(rng: Random, _size: int) -> Function:
    name, sign = rng.choice(("age", "score", "weight", "n")), rng.choice(list(_COMPARISONS))
    limit, (yes, no) = rng.randint(10, 40), rng.sample(range(50, 100), 2)
    body = f"if {name} {sign} {limit}:\n    return {yes}\nreturn {no}"
    ordinary = limit + rng.choice((-1, 1)) * rng.randint(4, 9)
    return _function(
        name, body, lambda n: yes if _COMPARISONS[sign](n, limit) else no, ordinary, limit, "equals the limit"
    )


def fallback(rng: Random, _size: int) -> Function:
    name, default, at = rng.choice(("items", "queue", "prices")), rng.randint(20, 99), rng.choice((0, -1))
    body = f"if not {name}:\n    return {default}\nreturn {name}[{at}]"
    return _function(name, body, lambda items: items[at] if items else default, _numbers(rng, 3), [], "is empty")


def range_sum(rng: Random, size: int) -> Function:
    start, first, extra = rng.randint(10, 60), rng.randint(2, 6), rng.randint(0, 1)
    body = f"total = {start}\nfor i in range({first}, n{' + 1' * extra}):\n    total += i\nreturn total"

    def result(n: int) -> int:
        return start + (n + extra - first) * (first + n + extra - 1) // 2

    return _function("n", body, result, first + size - extra, first - extra, "makes the range empty")


def filtered_sum(rng: Random, size: int) -> Function:
    name, sign = rng.choice(("values", "readings", "marks")), rng.choice(list(_COMPARISONS))
    start, limit = rng.randint(0, 40), rng.randint(7, 13)
    body = f"total = {start}\nfor x in {name}:\n    if x {sign} {limit}:\n        total += x\nreturn total"

    def result(values: list[int]) -> int:
        return start + sum(x for x in values if _COMPARISONS[sign](x, limit))

    ordinary = _numbers(rng, size, but=limit)
    return _function(name, body, result, ordinary, _planted(rng, ordinary, limit), "holds the limit itself")


def distance(rng: Random, size: int) -> Function:
    name, start = rng.choice(("stops", "floors", "points")), rng.randint(10, 60)
    body = (
        f"total = {start}\nfor i in range(len({name}) - 1):\n    total += abs({name}[i + 1] - {name}[i])\nreturn total"
    )

    def result(stops: list[int]) -> int:
        return start + sum(abs(b - a) for a, b in pairwise(stops))

    return _function(name, body, result, _numbers(rng, size), _numbers(rng, rng.randint(0, 1)), "has no pair")


def batches(rng: Random, size: int) -> Function:
    name, sign = rng.choice(("rows", "parcels", "guests")), rng.choice((">", ">="))
    start, batch, price = rng.randint(1, 40), rng.choice((10, 20, 25, 50)), rng.randint(2, 9)
    body = f"cost = {start}\nwhile {name} {sign} {batch}:\n    {name} -= {batch}\n    cost += {price}\nreturn cost"

    def result(count: int) -> int:
        return start + price * ((count - (sign == ">")) // batch)

    full = batch * (size - 1)
    return _function(name, body, result, full + rng.randint(2, batch - 2), full, "is an exact multiple")


def account(rng: Random, size: int) -> Function:
    name, sign = rng.choice(("balance", "stock", "credit")), rng.choice((">", ">="))
    start, fee = rng.randint(30, 70), rng.randint(2, 9)
    body = (
        f"{name} = {start}\nfor change in changes:\n    if {name} + change {sign} 0:\n        {name} += change\n"
        f"    else:\n        {name} += {fee}\nreturn {name}"
    )

    def result(changes: list[int]) -> int:
        held = start
        for change in changes:
            held += change if _COMPARISONS[sign](held + change, 0) else fee
        return held

    def history(drained_at: int | None) -> list[int]:
        changes: list[int] = []
        for at in range(size):
            held = result(changes)
            free = [change for change in range(-30, 25) if change not in (0, -held)]
            changes.append(-held if at == drained_at else rng.choice(free))
        return changes

    return _function("changes", body, result, history(None), history(rng.randrange(1, size - 1)), "reaches exactly 0")


def bounded_queue(rng: Random, size: int) -> Function:
    name, room, end = rng.choice(("buffer", "recent", "cache")), rng.randint(3, 4), rng.choice(("0", ""))
    body = (
        f"{name} = []\nfor event in events:\n    if event == 0:\n        if {name}:\n            {name}.pop({end})\n"
        f"    else:\n        if len({name}) >= {room}:\n            {name}.pop(0)\n        {name}.append(event)\n"
        f"return sum({name})"
    )

    def kept(events: list[int]) -> list[int]:
        held: list[int] = []
        for event in events:
            held = [*held, event][-room:] if event else held[1:] if end else held[:-1]
        return held

    def calm(events: list[int]) -> list[int]:
        """Goes on without ever overflowing or taking from nothing, and ends with something held."""
        while len(events) < size or not kept(events):
            held = len(kept(events))
            takes = held == room or (held > 1 and rng.random() < 0.4)
            events = [*events, 0 if takes else rng.randint(1, 30)]
        return events

    is_full = rng.random() < 0.5
    opening = _numbers(rng, room + 1) if is_full else [rng.randint(1, 30), 0, 0]
    edge = "overflows the queue" if is_full else "takes from an empty queue"
    return _function("events", body, lambda events: sum(kept(events)), calm([]), calm(opening), edge)


def merged_spans(rng: Random, size: int) -> Function:
    sign, price = rng.choice((">", ">=")), rng.randint(11, 49)
    body = (
        f"cost = 0\nend = -1\nfor start, stop in spans:\n    if start {sign} end:\n        cost += {price}\n"
        "    end = max(end, stop)\nreturn cost + end"
    )

    def result(spans: list[tuple[int, int]]) -> int:
        gaps = sum(_COMPARISONS[sign](after[0], before[1]) for before, after in pairwise(spans))
        return price * (1 + gaps) + spans[-1][1]

    def drawn(touching: list[int]) -> list[tuple[int, int]]:
        spans = [(rng.randint(1, 4), rng.randint(8, 12))]
        for at in range(1, size):
            start = spans[-1][1] + (0 if at in touching else rng.choice((-3, -2, 2, 3)))
            spans.append((start, start + rng.randint(5, 9)))
        return spans

    touching = rng.sample(range(1, size), 1 + size // 8)
    return _function("spans", body, result, drawn([]), drawn(touching), "has spans that just touch")


def longest_run(rng: Random, size: int) -> Function:
    sign, weight = rng.choice((">", ">=")), rng.randint(11, 49)
    body = (
        f"best = 1\nrun = 1\nfor i in range(1, len(days)):\n    if days[i] {sign} days[i - 1]:\n        run += 1\n"
        f"    else:\n        run = 1\n    best = max(best, run)\nreturn best * {weight}"
    )

    def result(days: list[int]) -> int:
        rises = "".join("r" if _COMPARISONS[sign](b, a) else " " for a, b in pairwise(days))
        return weight * (1 + max(map(len, rises.split(" "))))

    ordinary, length = _numbers(rng, size), max(3, size // 3)
    at = rng.randrange(size - length + 1)
    ordinary[at : at + length] = sorted(ordinary[at : at + length])
    boundary = [*ordinary[: at + 1], ordinary[at], *ordinary[at + 2 :]]
    return _function("days", body, result, ordinary, boundary, "repeats a value within a run")
