"""That a server has passed its comparison, in a form that a later process can take up with a spot check."""

from pydantic import BaseModel

from sentinel.baseline.change import Change
from sentinel.baseline.file import ModelBaseline

RECORDED = "recorded"
"""Stands for any comparison, on the server that gave the baseline."""


class Proof(BaseModel):
    accepted: ModelBaseline | None = None
    """The server's fingerprints, if they are not the baseline's."""
    accepted_change: Change | None = None
    passed: str = ""
    """Names the comparison."""
    kept: str = ""
    """The digests of the questions that it kept right, with spaces between them."""
