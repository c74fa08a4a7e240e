"""What an endpoint's reply to one fixed prompt looks like."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class FirstToken:
    prompt_tokens: int | None = None
    logprobs: Mapping[str, float] = field(default_factory=dict)
    """Of the likeliest first tokens."""
    noise: float = 0.0
    """How far repeats of the same request lay apart."""
