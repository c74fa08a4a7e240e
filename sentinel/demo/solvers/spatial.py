"""Walks a grid, follows an object through containers, and puts the steps of a plan in order."""

import re

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver

_LONGEST = 8000
_SQUARE = r"\(([0-9]{1,4}), ([0-9]{1,4})\)"
_HEADINGS = {"north": 1j, "east": 1 + 0j, "south": -1j, "west": -1 + 0j}
_TURNS = {"left": 1j, "right": -1j, "around": -1 + 0j}
_MOVE = re.compile(r"(?:turns (left|right|around) and )?(?:moves|goes|travels) ([0-9]) squares? (\w+)")
_TRANSFER = re.compile(
    r"^(Swap|Exchange|Empty|Move)(?: the contents of| what is in| everything from)? the (\w+) .* (\w+)\.$", re.MULTILINE
)
_RULE = re.compile(r"^(\w+) must be \w+ (before|after) (\w+)\.$", re.MULTILINE)

_Solution = tuple[str, list[str]]
"""The answer, and every candidate."""


def _grid(facts: str, query: str) -> _Solution | None:
    start = re.search(rf"starts at {_SQUARE}(?:, facing (north|east|south|west))?", facts)
    if start is None or "landmark" not in query:
        return None
    square, heading = complex(int(start[1]), int(start[2])), _HEADINGS.get(start[3], 0j)
    for turn, length, direction in _MOVE.findall(facts):
        heading = heading * _TURNS[turn] if turn else _HEADINGS.get(direction, heading)
        square += heading * int(length)
    landmarks = {complex(int(x), int(y)): name for name, x, y in re.findall(rf"The (\w+) is at {_SQUARE}", facts)}
    return landmarks.get(square, "none"), list(landmarks.values())


def _containers(facts: str, query: str) -> _Solution | None:
    asked = re.match(r"(?:In the end, which container holds|Which container is) the (\w+)", query)
    holders = dict(re.findall(r"The (\w+) is in the (\w+)\.", facts))
    if asked is None or asked[1] not in holders:
        return None
    holder = holders[asked[1]]
    for verb, first, second in _TRANSFER.findall(facts):
        if holder == first:
            holder = second
        elif holder == second and verb in ("Swap", "Exchange"):
            holder = first
    return holder, list(holders.values())


def _plan(facts: str, query: str) -> _Solution | None:
    asked = re.match(r"Which \w+ comes (?:(first|second|last)|in position ([1-9][0-9]?))\?", query)
    following = dict((a, b) if side == "before" else (b, a) for a, side, b in _RULE.findall(facts))
    order = [name for name in following if name not in following.values()]
    if asked is None or len(order) != 1:
        return None
    while order[-1] in following:
        order.append(following.pop(order[-1]))
    at = {"first": 0, "second": 1, "last": -1}[asked[1]] if asked[1] else int(asked[2]) - 1
    return (order[at], order) if at < len(order) else None


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    facts, _, query = prompt.last_user_text.rpartition("\n\n")
    if len(facts) > _LONGEST:
        return None
    if (solution := _grid(facts, query) or _containers(facts, query) or _plan(facts, query)) is None:
        return None
    answer, candidates = solution
    if "spatial" in mind.faults or mind.slips("spatial"):
        answer = mind.rng.choice([other for other in candidates if other != answer] or ["none"])
    return Reply(f"Answer: {answer}")


SOLVER = Solver("spatial", {"spatial": "loses track of where things are and what comes next"}, _solve)
