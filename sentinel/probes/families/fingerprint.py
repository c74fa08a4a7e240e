"""Replies to a few short prompts, with their token counts and probabilities: a cheap sign that the server has changed.

A baseline's fingerprints are asked under this name whether or not the family is enabled. Where no baseline has any,
enabling it makes Sentinel record its own. A change raises `ServerChanged` for as long as it lasts, or for an hour if
there is no baseline to compare with, and `FingerprintChanged` once.
"""

from random import Random

from sentinel.core.task import Expected
from sentinel.probes.trial import Family, Scene, Trial, question


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    """Only shows that probes get through, where no other family is enabled."""
    yield question("Which digit comes after 6?", Expected("number", "7"))
    return []


FAMILY = Family(
    name="fingerprint",
    summary="Short fixed prompts whose token counts and probabilities reveal a new template or new weights",
    levels=("fixed",),
    default_levels=("fixed",),
    trial=_trial,
    watches_server=True,
)
