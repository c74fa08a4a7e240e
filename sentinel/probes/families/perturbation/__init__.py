"""One question, asked clean and then reworded in ways that keep its answer.

The variants have an irrelevant sentence, another order, a frame, typos, another format and new names.

The level `replay` rewords a sampled live request whose reply is a label, a number, JSON or a tool call. Of JSON and
tool calls it compares only the closed parts, so a paraphrase is no disagreement. It is skipped unless such a request
can be sent again safely and in full.
"""

import re
from dataclasses import replace
from itertools import islice
from random import Random

from sentinel.probes import haystack, invented, variants
from sentinel.probes.families.perturbation import replay, word_problems
from sentinel.probes.families.perturbation.word_problems import BUILDERS, Problem
from sentinel.probes.trial import Family, Question, Scene, Score, Trial, UnsuitableError, against_control, question

_REPLAY = "replay"
_ASIDES = (
    "By the way, {who} owns a bicycle that is {number} years old.",
    "By the way, {who} walked for {number} minutes this morning.",
    "By the way, {who} once read a book with {number} chapters.",
)
_LONG_WORD = re.compile(r"\b[a-z]{4,}\b")
"""Lower case only, which spares every name."""
_DISTRACTOR_LINES = 3


def _twins(rng: Random, level: str) -> tuple[Problem, Problem, str]:
    """One problem under two sets of names, and a person who is in neither."""
    people, places = word_problems.PEOPLE, word_problems.PLACES
    names, towns = invented.people(rng, 2 * people + 1), invented.places(rng, 2 * places)
    seed = rng.getrandbits(64)
    first = BUILDERS[level](Random(seed), names[:people], towns[:places])
    return first, BUILDERS[level](Random(seed), names[people:], towns[places:]), names[-1]


def _ask(problem: Problem, part: str, text: str = "") -> Question:
    return question(text or problem.text, problem.expected, max_tokens=problem.max_tokens, part=part)


def _reordered(rng: Random, problem: Problem) -> Problem:
    """The options in another order; the facts, where there are no options."""
    items = problem.expected.options or problem.facts
    shift = rng.randrange(1, len(items))
    moved = items[shift:] + items[:shift]
    if problem.expected.options:
        return replace(problem, expected=replace(problem.expected, options=moved))
    return replace(problem, facts=moved)


def _variants(rng: Random, problem: Problem, renamed: Problem, bystander: str) -> list[Question]:
    aside = rng.choice(_ASIDES).format(who=bystander, number=rng.randint(2, 40))
    at, bullet = rng.randint(1, len(problem.facts)), rng.choice("-*•")
    listed = "\n".join(f"{bullet} {fact}" for fact in problem.facts)
    return [
        _ask(replace(problem, facts=(*problem.facts[:at], aside, *problem.facts[at:])), "irrelevant"),
        _ask(_reordered(rng, problem), "order"),
        _ask(problem, "frame", variants.lead_in(rng, "frame", problem.text)),
        _ask(problem, "typo", variants.misspell(rng, problem.text, list(_LONG_WORD.finditer(problem.text)))),
        _ask(problem, "format", variants.lead_in(rng, "format", f"{listed}\n\n**{problem.query}**")),
        _ask(renamed, "rename"),
    ]


def _distracted(problem: Problem, scene: Scene) -> list[Question]:
    """The problem behind some of the sampled request's text, if there is any and it fits."""
    lent = scene.sample.prompt if scene.sample else None
    if lent is None:
        return []
    opening, closing = "Unrelated message, which needs no reply:", f"\n{problem.text}"
    room = scene.max_prompt_tokens - scene.count_tokens(f"{opening}\n{closing}")
    lines = islice(haystack.quote(lent.last_user_text), _DISTRACTOR_LINES)
    quoted, _ = haystack.take(lines, room, scene.count_tokens)
    if not quoted:
        return []
    asked = _ask(problem, "distractor", "\n".join((opening, *quoted, closing)))
    return [replace(asked, private=True)]


def _plain(rng: Random, level: str, scene: Scene) -> Question:
    if level == _REPLAY:
        raise UnsuitableError("a replay holds users' text, so it has no plain question")
    return _ask(_twins(rng, level)[0], "clean")


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    if level == _REPLAY:
        return (yield from replay.trial(rng, scene))
    problem, renamed, bystander = _twins(rng, level)
    clean = yield _ask(problem, "clean")
    if not clean.scored:
        return []
    scores: list[Score] = []
    for variant in _variants(rng, problem, renamed, bystander) + _distracted(problem, scene):
        answer = yield variant
        note = f"The clean question was answered rightly, and its {variant.part} variant was not."
        scores += against_control("perturbation_drop", clean, answer, variant.part, note)
    return scores


def _fit_level(rng: Random, scene: Scene) -> str | None:
    try:
        replay.original(scene)
    except UnsuitableError:
        return None
    return _REPLAY


FAMILY = Family(
    name="perturbation",
    summary="One question or live request, asked clean and then reworded",
    levels=(*BUILDERS, _REPLAY),
    default_levels=("lookup", "total", "compare", "steps2"),
    trial=_trial,
    plain=_plain,
    baseline_levels=("lookup", "total", "steps2"),
    fit_level=_fit_level,
    core=True,
    borrows_text=True,
)
