"""Whether a sampled request may lend its text to probes."""

from dataclasses import replace
from urllib.parse import parse_qsl

from sentinel.core.chat import Prompt, Reply
from sentinel.core.live import Exchange, Target
from sentinel.traffic.prompt_size import sample_characters
from sentinel.wire.codec import parse_handling

MAX_SAMPLE_CHARACTERS = 1_000_000
"""Characters of text in a sample. Only the shape of a larger one is kept."""

_KEYS = frozenset({"key", "api_key", "api-key", "apikey", "x-api-key", "subscription-key", "access_token"})


def lendable(exchange: Exchange, target: Target, prompt: Prompt, reply: Reply) -> Prompt | None:
    """The prompt with its `handling`, or None if it lends only its shape.

    The body is read a second time here, so that the many requests that aren't drawn pay nothing for it.
    """
    if exchange.request is None or _query(exchange.target) != _query(target.path):
        return None
    handling = parse_handling(exchange.request, exchange.request_encoding)
    if handling is None:
        return None
    lent = replace(prompt, handling=handling)
    return lent if sample_characters(lent, reply) <= MAX_SAMPLE_CHARACTERS else None


def _query(path: str) -> list[tuple[str, str]]:
    """Less any key, since probes have their own."""
    pairs = parse_qsl(path.partition("?")[2], keep_blank_values=True)
    return [(name, value) for name, value in pairs if name.lower() not in _KEYS]
