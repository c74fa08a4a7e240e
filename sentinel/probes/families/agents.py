"""Who believes what, and when, after unseen moves, private messages and lies.

Where the thing really is serves as the control.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from sentinel.core.task import Expected
from sentinel.probes import invented
from sentinel.probes.fitting import fitted
from sentinel.probes.trial import Family, Question, Scene, Trial, against_control, question


class _Level(NamedTuple):
    agents: int
    events: int
    nested: bool = False
    """It asks what one agent thinks that another believes."""


class _Event(NamedTuple):
    text: str
    place: str
    """Where the thing is shown or said to be."""
    learners: Sequence[str]
    speaker: str = ""


_LEVELS = {
    "agents2": _Level(2, 2),
    "agents3": _Level(3, 4),
    "agents4": _Level(4, 6),
    "agents5": _Level(5, 9),
    "agents6": _Level(6, 14),
    "nested6": _Level(6, 40, nested=True),
}
_SETTINGS = (
    (("key", "ring", "letter"), ("drawer", "basket", "suitcase", "cupboard", "vase")),
    (("ladder", "bicycle", "toolbox"), ("garage", "cellar", "attic", "shed", "kitchen")),
    (("contract", "laptop", "badge"), ("safe", "locker", "archive", "lobby", "mailroom")),
)
_MOVES = ("{who} moves the {thing} to the {place}", "{who} puts the {thing} in the {place}")
_LIES = (
    "{who} lies to {whom} in private, saying that the {thing} is in the {place}.",
    "{who} sends {whom} a private message, which is a lie: the {thing} is in the {place}.",
)
_REPORTS = (
    "{who} tells {whom} in private that the {thing} is in the {place}.",
    "{who} sends {whom} a private message: the {thing} is in the {place}.",
)
_RULES = (
    "Each person believes whatever they last saw, did or were told, even a lie. "
    "Speaking moves nothing and does not change the speaker's belief."
)
_NESTED_RULE = " Each assumes that another believes whatever was last seen or said in a step that both were part of."
_FALSE_BELIEFS = 0.9
"""The rest are true beliefs, so that avoiding the real place is no way to pass."""


def _reality(events: Sequence[_Event]) -> str:
    return next(event.place for event in reversed(events) if not event.speaker)


def _belief(events: Sequence[_Event], who: str, about: str = "") -> str:
    if about:
        return next(event.place for event in reversed(events) if {who, about} <= {*event.learners, event.speaker})
    return next(event.place for event in reversed(events) if who in event.learners)


def _event(rng: Random, events: list[_Event], names: list[str], thing: str, places: Sequence[str]) -> _Event:
    who, whom, *rest = rng.sample(names, len(names))
    real, believed = _reality(events), _belief(events, who)
    kind = rng.choice(("move", "move", "lie", "report"))
    place = believed if kind == "report" else rng.choice([each for each in places if each not in (real, believed)])
    words = {"who": who, "whom": whom, "thing": thing, "place": place}
    if kind != "move":
        return _Event(rng.choice(_LIES if kind == "lie" else _REPORTS).format(**words), place, [whom], who)
    watchers = [whom, *rest][: rng.randrange(min(len(names), 3))]
    seen = f"seen only by {' and '.join(watchers)}" if watchers else "and nobody else sees it"
    return _Event(f"{rng.choice(_MOVES).format(**words)}, {seen}.", place, [who, *watchers])


def _story(rng: Random, names: list[str], thing: str, places: Sequence[str], length: int) -> list[_Event]:
    start = rng.choice(places)
    events = [_Event(f"{', '.join(names[:-1])} and {names[-1]} see the {thing} in the {start}.", start, names)]
    for _ in range(length):
        events.append(_event(rng, events, names, thing, places))
    return events


def _pose(rng: Random, level: str, scene: Scene) -> tuple[Question, Question]:
    size, (things, places) = _LEVELS[level], rng.choice(_SETTINGS)
    names, thing, mistaken = invented.people(rng, size.agents), rng.choice(things), rng.random() < _FALSE_BELIEFS
    who, about = rng.sample(names, 2)
    # Longer stories are sometimes asked about an earlier moment.
    steps = size.events + 1 - (rng.choice((0, 0, 1, 2)) if size.events > 4 else 0)
    while True:
        events = _story(rng, names, thing, places, size.events)
        real, believed = _reality(events[:steps]), _belief(events[:steps], who, about if size.nested else "")
        if (believed != real) == mistaken:
            break
    story = "\n".join(f"{number}. {event.text}" for number, event in enumerate(events, 1))
    rules = _RULES + (_NESTED_RULE if size.nested else "")
    when = "At the end" if steps == len(events) else f"Just after step {steps}"

    def ask(query: str, place: str, part: str) -> Question:
        text = f"{rules}\n\n{story}\n\n{when}, {query} Name only the place."
        expected = Expected("text", place, tuple(places))
        return fitted(question(text, expected, max_tokens=192 + 24 * size.events, part=part), level, scene)

    holder = f"{who} think that {about} believes" if size.nested else f"{who} {rng.choice(('believe', 'think'))}"
    return (
        ask(f"where is the {thing} really?", real, "reality"),
        ask(f"where does {holder} the {thing} is?", believed, "belief"),
    )


def _plain(rng: Random, level: str, scene: Scene) -> Question:
    return rng.choice(_pose(rng, level, scene))


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    reality, belief = _pose(rng, level, scene)
    control = yield reality
    if not control.scored:
        return []
    answer = yield belief
    note = f"It knew the real place, the {reality.expected.value}, but not what was believed."
    return against_control("belief_drop", control, answer, str(_LEVELS[level].agents), note)


FAMILY = Family(
    name="agents",
    summary="What each of several agents believes, after unseen moves, private messages and lies",
    levels=tuple(_LEVELS),
    # Each size is a series of its own, so more of them would each gather evidence too slowly.
    default_levels=("agents2", "agents4"),
    trial=_trial,
    plain=_plain,
    baseline_levels=("agents2", "agents3"),
)
