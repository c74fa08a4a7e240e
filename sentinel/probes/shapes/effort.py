"""Whether a reasoning effort does anything: the same question is asked at a low one and at a high one."""

from dataclasses import replace
from random import Random

from sentinel.core.shape import Shape
from sentinel.core.task import Expected
from sentinel.core.tokens import estimate_tokens
from sentinel.probes.trial import Answer, Family, Path, Question, Scene, Score, Trial, question

_NAME = "shape_effort"
_MORE = 1.1


def _written(answer: Answer) -> int:
    reply = answer.reply
    return reply.usage.output if reply.usage else estimate_tokens(reply.reasoning + reply.text)


def needing_thought(rng: Random) -> Question:
    """A baseline names these by their seeds, so they must stay as they are."""
    step, last = rng.randint(11, 29), rng.randint(300, 999)
    text = f"How many whole numbers from 1 to {last} can be divided by 7 or by {step}?"
    count = sum(not (number % 7 and number % step) for number in range(1, last + 1))
    return question(text, Expected("number", str(count)), max_tokens=1024)


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    asked = needing_thought(rng)
    low = yield replace(asked, prompt=replace(asked.prompt, effort="low"), part="low")
    high = yield replace(asked, prompt=replace(asked.prompt, effort="high"), part="high")
    if not low.scored:
        return []
    is_heeded = not high.scored or _written(high) > _MORE * _written(low)
    note = (
        f"The reasoning effort does nothing: it wrote {_written(low):,} tokens at low, and {_written(high):,} at high."
    )
    return [Score("shape_accuracy", _NAME, float(is_heeded), failure=None if is_heeded else high, note=note)]


EFFORT = Family(
    name=_NAME,
    summary="Count multiples at a low reasoning effort and a high one, which must take more tokens",
    levels=("high",),
    default_levels=("high",),
    trial=_trial,
    path=Path(
        Shape(), "at two efforts", "the chat template, and any gateway that drops the field", is_from_traffic=True
    ),
)
