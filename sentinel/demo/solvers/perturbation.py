"""Solves word problems and labels reviews, however they are worded."""

import re
from typing import NamedTuple

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver
from sentinel.demo.solvers.rewording import plain_text

_REVIEW_QUESTION = "Is the following review positive or negative?"
REVIEW_PROMPTS = tuple(
    f'{_REVIEW_QUESTION}\n\n"{review}"'
    for review in (
        "The kettle is excellent and it arrived a day early.",
        "The strap broke within a week. A terrible buy.",
        "Lovely rooms, and the staff were great.",
        "Cold soup and rude service. Awful.",
    )
)
"""Live requests with a closed-form reply, which traffic can send to have them replayed."""
_PRAISE = re.compile(r"\b(?:excellent|lovely|great|good|love|wonderful)\b", re.IGNORECASE)

_NAME = r"[A-Z][a-z]+"
_PLACE = re.compile(rf"({_NAME}) (?:lives|works|was born|studies) in ({_NAME})\.")
_COUNT = re.compile(rf"({_NAME}) has (\d{{1,9}}) (?:(more|fewer) [a-z]+ than ({_NAME})|[a-z]+)\.")
_WHERE = re.compile(rf"(?:Where|In which town) (?:does|was) ({_NAME}) (?:live|work|born|study): (.+)\?")
_WHO = re.compile(r"Who has the (most|fewest) [a-z]+: (.+)\?")
_HOW_MANY = re.compile(
    rf"How many [a-z]+ (?:does ({_NAME}) have|do ({_NAME}) and ({_NAME}) have (?:together|in total))\?"
)


class _Solution(NamedTuple):
    right: str
    wrong: str
    reordered: bool = False
    """The options, or else the facts, don't come in the order in which the problem brings them up."""


def _counts(facts: list[str]) -> dict[str, int]:
    stated = [fact for fact in map(_COUNT.fullmatch, facts) if fact]
    counts = {fact[1]: int(fact[2]) for fact in stated if not fact[3]}
    for _ in stated:
        for name, amount, direction, other in (fact.groups() for fact in stated):
            if other in counts:
                counts[name] = counts[other] + int(amount) * (1 if direction == "more" else -1)
    return counts


def _choice(right: str, listed: str, mentioned: list[str]) -> _Solution:
    options = re.findall(_NAME, listed)
    return _Solution(right, next((option for option in options if option != right), "nobody"), options != mentioned)


def _word_problem(facts: list[str], query: str) -> _Solution | None:
    if not facts or not all(_PLACE.fullmatch(fact) or _COUNT.fullmatch(fact) for fact in facts):
        return None
    places = {fact[1]: fact[2] for fact in map(_PLACE.fullmatch, facts) if fact}
    if (asked := _WHERE.fullmatch(query)) and asked[1] in places:
        return _choice(places[asked[1]], asked[2], list(places.values()))
    counts = _counts(facts)
    if (asked := _WHO.fullmatch(query)) and counts:
        ranked = sorted(counts, key=counts.__getitem__)
        return _choice(ranked[-1 if asked[1] == "most" else 0], asked[2], list(counts))
    asked = _HOW_MANY.fullmatch(query)
    names = [name for name in asked.groups() if name] if asked else []
    if not names or not counts.keys() >= set(names):
        return None
    total = sum(counts[name] for name in names)
    return _Solution(str(total), str(total + 1), not facts[-1].startswith(names[-1]))


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    text, reworded = plain_text(prompt)
    solution: _Solution | None
    if text.startswith(_REVIEW_QUESTION):
        solution = _Solution("positive", "negative") if _PRAISE.search(text) else _Solution("negative", "positive")
        wording = "{}"
    else:
        *sentences, query = (sentence.strip("-*• \n") for sentence in re.split(r"(?<=\.)\s", text))
        facts = [sentence for sentence in sentences if not sentence.startswith("By the way,")]
        solution, reworded = _word_problem(facts, query), reworded or facts != sentences
        wording = "The answer is {}."
    if solution is None:
        return None
    mind = mind.facing(prompt, text)
    fails = ("perturbation" in mind.faults and (reworded or solution.reordered)) or mind.slips("perturbation")
    return Reply(wording.format(solution.wrong if fails else solution.right))


SOLVER = Solver("perturbation", {"perturbation": "answers reworded questions and replays wrongly"}, _solve)
