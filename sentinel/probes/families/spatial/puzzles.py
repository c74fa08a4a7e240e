"""Moves on a grid, objects through containers, and the order of a plan."""

from itertools import pairwise
from random import Random
from typing import NamedTuple

from sentinel.probes import invented


class Puzzle(NamedTuple):
    text: str
    answer: str
    options: list[str]
    noun: str
    """What the options are."""


_WALKERS = ("robot", "rover", "hiker", "drone")
_LANDMARKS = ("well", "tower", "bridge", "pond", "gate", "mill", "barn", "statue", "cave")
_COMPASS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
_TURNS = {"right": 1, "around": 2, "left": 3}


def grid(rng: Random, count: int, *, turning: bool = False) -> Puzzle:
    walker, verb, headings = rng.choice(_WALKERS), rng.choice(("moves", "goes", "travels")), list(_COMPASS)
    heading = rng.randrange(4)
    facing, path, moves = f", facing {headings[heading]}" if turning else "", [(0, 0)], []
    for _ in range(count):
        turn, length = rng.choice(list(_TURNS)), rng.randint(1, 4)
        heading = (heading + _TURNS[turn]) % 4
        (x, y), (dx, dy) = path[-1], _COMPASS[headings[heading]]
        path.append((x + dx * length, y + dy * length))
        far = f"{length} square{'s' * (length > 1)}"
        moves.append(f"turns {turn} and {verb} {far} forward" if turning else f"{verb} {far} {headings[heading]}")
    # The landmarks fill a block, with the right one anywhere in it, so their layout gives nothing away.
    left, bottom = (end - rng.randrange(2) for end in path[-1])
    squares = rng.sample([(left + dx, bottom + dy) for dx in (0, 1) for dy in (0, 1)], 4)
    x, y = (rng.randint(1, 4) - min(axis) for axis in zip(*path, *squares, strict=True))
    names = rng.sample(_LANDMARKS, len(squares))
    landmarks = (f"The {name} is at ({x + dx}, {y + dy})." for name, (dx, dy) in zip(names, squares, strict=True))
    text = (
        f"On a grid of squares (x, y), east adds to x and north adds to y.\n{' '.join(landmarks)}\n"
        f"A {walker} starts at ({x}, {y}){facing}. It {', then '.join(moves)}.\n\n"
        f"{rng.choice(('At which landmark does it stop?', 'Which landmark is on its last square?'))}"
    )
    return Puzzle(text, names[squares.index(path[-1])], names, "landmark")


_CONTAINERS = (
    (("coin", "ring", "key", "marble", "stamp", "button"), ("jar", "box", "bag", "bowl", "tin", "basket")),
    (("drill", "hammer", "rope", "lamp", "helmet", "saw"), ("crate", "locker", "trunk", "barrel", "cart", "bin")),
)
_SWAPS = ("Swap the contents of the {} and the {}.", "Exchange what is in the {} with what is in the {}.")
_POURS = ("Empty the {} into the {}.", "Move everything from the {} to the {}.")


def containers(rng: Random, count: int) -> Puzzle:
    things, holders = (rng.sample(names, min(2 + count, 6)) for names in rng.choice(_CONTAINERS))
    lines = [" ".join(f"The {thing} is in the {holder}." for thing, holder in zip(things, holders, strict=True))]
    asked, holder = rng.choice(list(zip(things, holders, strict=True)))
    for _ in range(count):
        other = rng.choice([each for each in holders if each != holder])
        first, second = rng.sample([holder, other] if rng.random() < 0.6 else holders, 2)
        swaps = rng.random() < 0.7
        lines.append(rng.choice(_SWAPS if swaps else _POURS).format(first, second))
        holder = {first: second, second: first if swaps else second}.get(holder, holder)
    query = rng.choice(("In the end, which container holds the {}?", "Which container is the {} in now?"))
    return Puzzle("\n".join(lines) + "\n\n" + query.format(asked), holder, holders, "container")


_PLANS = (
    ("A courier plans a route through these towns, each once", "visited", "town"),
    ("A crew plans the repair of these bridges, one at a time", "repaired", "bridge"),
    ("A port plans the unloading of these ships, one at a time", "unloaded", "ship"),
)


def plan(rng: Random, count: int) -> Puzzle:
    (opening, done, noun), order = rng.choice(_PLANS), invented.places(rng, count)
    rules = [
        rng.choice((f"{first} must be {done} before {second}.", f"{second} must be {done} after {first}."))
        for first, second in pairwise(order)
    ]
    rng.shuffle(rules)
    at, names = rng.randrange(count), sorted(order)
    place = {0: "first", 1: "second", count - 1: "last"}.get(at, f"in position {at + 1}")
    text = f"{opening}: {', '.join(names)}.\n" + "\n".join(rules) + f"\n\nWhich {noun} comes {place}?"
    return Puzzle(text, order[at], names, noun)
