"""The same problem in five languages, or the same data in three formats.

The `steps` levels ask in English, Chinese, Spanish, German and Japanese, and the `rows` levels vary the format. Every
pair is compared.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations
from random import Random
from typing import NamedTuple

from sentinel.core.task import Expected
from sentinel.probes.families.language.stories import LANGUAGES, story
from sentinel.probes.families.language.tables import FORMATS, records
from sentinel.probes.fitting import fitted
from sentinel.probes.trial import Answer, Family, Question, Scene, Score, Trial, question


class _Level(NamedTuple):
    signal: str
    draw: Callable[[Random], tuple[Mapping[str, str], int]]
    max_tokens: int


_LEVELS = {
    "rows3": _Level("format_gap", partial(records, count=3, groups=3, total=False), 128),
    "steps1": _Level("language_gap", partial(story, length=1, largest=9), 384),
    "steps4": _Level("language_gap", partial(story, length=4, largest=40), 512),
    "rows9": _Level("format_gap", partial(records, count=9, groups=3, total=True), 384),
    "steps12": _Level("language_gap", partial(story, length=12, largest=99), 1024),
    "rows40": _Level("format_gap", partial(records, count=40, groups=5, total=True), 768),
    "steps60": _Level("language_gap", partial(story, length=60, largest=400), 3072),
    "rows240": _Level("format_gap", partial(records, count=240, groups=6, total=True), 2048),
}
_NAMES = LANGUAGES | FORMATS


def _pose(rng: Random, level: str, scene: Scene) -> list[Question]:
    _, draw, max_tokens = _LEVELS[level]
    texts, answer = draw(rng)
    expected = Expected("number", str(answer))
    return [
        fitted(question(text, expected, max_tokens=max_tokens, part=part), level, scene) for part, text in texts.items()
    ]


def _compare(signal: str, first: Answer, second: Answer) -> Score:
    """A gap counts in either direction, so the proof is whichever of the two went wrong alone."""
    score = Score(signal, f"{first.question.part}_{second.question.part}", float(second.right), float(first.right))
    if first.right == second.right:
        return score
    right, wrong = (first, second) if first.right else (second, first)
    note = f"Right in {_NAMES[right.question.part]}, but wrong in {_NAMES[wrong.question.part]}."
    return Score(signal, score.slice, score.value, score.control, wrong, note)


def _plain(rng: Random, level: str, scene: Scene) -> Question:
    return rng.choice(_pose(rng, level, scene))


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    answers: list[Answer] = []
    for asked in _pose(rng, level, scene):
        answers.append((yield asked))
    scored = [answer for answer in answers if answer.scored]
    return [_compare(_LEVELS[level].signal, *pair) for pair in combinations(scored, 2)]


FAMILY = Family(
    name="language",
    summary="The same problem in five languages, and the same data as prose, a table and JSON",
    levels=tuple(_LEVELS),
    default_levels=("steps4", "rows9"),
    trial=_trial,
    plain=_plain,
    baseline_levels=("rows3", "steps4"),
)
