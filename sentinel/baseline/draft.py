"""A recording that isn't finished: all that it takes to go on from there."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, NonNegativeInt

from sentinel.baseline.file import ModelBaseline
from sentinel.core.observation import Outcome


class Answered(NamedTuple):
    probe: str
    level: str
    allowance: NonNegativeInt | None
    """None for a screening question."""
    digest: str
    seed: NonNegativeInt | None
    wording: NonNegativeInt | None
    outcome: Outcome
    read: NonNegativeInt
    written: NonNegativeInt


class ModelDraft(BaseModel):
    head: ModelBaseline
    """With its fingerprints, and no levels."""
    answers: list[Answered] = []
    climbed: list[str] = []
    """The axes whose search has ended. The head has the limits that were found."""
    is_brief: dict[str, bool] = {}
    """By family, whether its screening was cut short to save tokens. The same answers must choose the same level."""


class Draft(BaseModel):
    version: Literal[1] = 1
    questions: str = ""
    """Names the generators and the grader. Answers to others are of no use."""
    models: dict[str, ModelDraft] = {}
