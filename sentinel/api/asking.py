"""`sentinel.questions`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from sentinel.api.grading import ExpectedAnswer
from sentinel.core.errors import unknown_name
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.trial import Family, Scene, UnsuitableError
from sentinel.wire.codec import build_request
from sentinel.wire.dialects import chat

_SCENE = Scene(max_prompt_tokens=sys.maxsize)
_OFFERED = {name: family for name, family in FAMILIES.items() if not (family.needs_tasks or family.watches_server)}


@dataclass(frozen=True, slots=True)
class Question:
    """One question with a known answer. `messages` and `tools` are plain dicts in OpenAI's chat format."""

    # Typed loosely, so that a client's own types for them accept these.
    messages: list[Any]
    expected: ExpectedAnswer
    level: str
    tools: list[Any]
    """Empty unless the question needs them."""
    max_tokens: int | None
    """What a direct answer needs. A reasoning model needs more."""


def questions(family: str, *, seed: int = 0, level: str | None = None) -> Iterator[Question]:
    """Endless questions of a probe family, at `level` or else at its default levels. A seed repeats them."""
    if not isinstance(family, str):
        raise TypeError(f"family must be a name, not {type(family).__name__}")
    if not isinstance(seed, int):
        raise TypeError(f"seed must be an integer, not {type(seed).__name__}")
    if not isinstance(level, str | None):
        raise TypeError(f"level must be a name, not {type(level).__name__}")
    if family not in FAMILIES:
        raise ValueError(unknown_name("family", family, _OFFERED))
    if family not in _OFFERED:
        raise ValueError(f"{family} makes no questions with known answers; choose from {', '.join(sorted(_OFFERED))}")
    chosen = _OFFERED[family]
    if level is None:
        return _endless(chosen, chosen.default_levels, seed)
    if level not in chosen.levels:
        raise ValueError(f"{family} has no level {level[:80]!r}; choose from {', '.join(chosen.levels)}")
    try:
        # A generator would fail only at its first question, far from the mistake.
        _draw(chosen, level, Random(seed))
    except UnsuitableError as error:
        raise ValueError(f"level {level} of {family} can't be used here: {error}") from None
    return _endless(chosen, [level], seed)


def _endless(family: Family, levels: Sequence[str], seed: int) -> Iterator[Question]:
    # As text, since Random gives an integer and its negative the same stream.
    rng = Random(str(seed))
    while True:
        yield _draw(family, rng.choice(levels), rng)


def _draw(family: Family, level: str, rng: Random) -> Question:
    asked = family.plain(rng, level, _SCENE) if family.plain else next(family.trial(rng, level, _SCENE))
    request = build_request(chat.DIALECT, asked.prompt)
    expected = ExpectedAnswer._of(asked.expected)
    return Question(request["messages"], expected, level, request.get("tools", []), asked.prompt.max_tokens)
