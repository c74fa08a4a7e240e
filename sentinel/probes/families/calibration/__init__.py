"""How sure the model is, beside how often it is right.

Confidence is what the reply states, else its tokens' probability, else the agreement of 4 more samples.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Generator
from dataclasses import replace
from itertools import accumulate
from random import Random

from sentinel.probes.families.calibration import judgement_calls
from sentinel.probes.fitting import fitted
from sentinel.probes.trial import Answer, Family, Question, Scene, Score, Trial, question

_SIZES = {"easy": (1, 1), "medium": (1, 2), "hard": (3, 6), "extreme": (8, 14)}
_KINDS = {
    "evidence": judgement_calls.evidence,
    "contradiction": judgement_calls.contradiction,
    "contraindication": judgement_calls.contraindication,
    "product": judgement_calls.product,
}
_INSTRUCTIONS = (
    'Give your answer. Then write "Confidence:" and the chance that it is right, as a percentage.',
    'After your answer, write "Confidence:" and how sure you are of it, as a percentage.',
)
_REPEATS = 4


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    kind, size = rng.choice(tuple(_KINDS)), rng.randint(*_SIZES[level])
    text, expected = _KINDS[kind](rng, size)
    asked = question(f"{text}\n{rng.choice(_INSTRUCTIONS)}", expected, max_tokens=64 + 32 * size, part=kind)
    answer = yield fitted(replace(asked, prompt=replace(asked.prompt, logprobs=1)), level, scene)
    if not answer.scored:
        return []
    if answer.grade.confidence is not None:
        return _score("stated", answer, answer.grade.confidence)
    if not answer.grade.given:
        return []
    if (likelihood := _likelihood(answer)) is not None:
        return _score("logprob", answer, likelihood)
    agreement = yield from _agreement(asked, answer)
    return [] if agreement is None else _score("sampled", answer, agreement)


def _likelihood(answer: Answer) -> float | None:
    """The probability of the tokens that spell the answer, or None where they can't be found.

    A reply may name its answer several times. The least likely is where it chose; the others merely copy.
    """
    tokens = answer.reply.tokens
    text = "".join(token.text for token in tokens)
    ends = list(accumulate(len(token.text) for token in tokens))
    given = answer.grade.given
    spelt = ",?".join(given) if given.isdigit() else re.escape(given)
    visible = text.rfind("</think>") + 1
    logprobs = [
        sum(tokens[at].logprob for at in range(bisect_right(ends, found.start()), bisect_left(ends, found.end()) + 1))
        for found in re.compile(rf"(?<!\w){spelt}(?!\w)", re.IGNORECASE).finditer(text, visible)
    ]
    if not logprobs or any(map(math.isnan, logprobs)):
        return None
    return math.exp(min(0.0, *logprobs))


def _agreement(asked: Question, answer: Answer) -> Generator[Question, Answer, float | None]:
    """The share of fresh samples that give the same answer, or None when all were cut off."""
    agreed = []
    for _ in range(_REPEATS):
        repeat = yield replace(asked, prompt=replace(asked.prompt, temperature=1.0), part="repeat")
        if repeat.scored:
            agreed.append(repeat.grade.given.casefold() == answer.grade.given.casefold())
    return sum(agreed) / len(agreed) if agreed else None


def _score(source: str, answer: Answer, confidence: float) -> list[Score]:
    # The gap alerts in either direction, so doubt about a right answer is proof too.
    misjudged = abs(confidence - answer.right) >= 0.5
    note = f"The answer was {'right' if answer.right else 'wrong'}, with a {source} confidence of {confidence:.0%}."
    return [Score("calibration_gap", source, float(answer.right), confidence, answer if misjudged else None, note)]


FAMILY = Family(
    name="calibration",
    summary="Confidence beside accuracy, on questions that may lack evidence or hide a conflict",
    levels=tuple(_SIZES),
    default_levels=("easy", "medium"),
    trial=_trial,
    core=True,
)
