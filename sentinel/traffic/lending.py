"""Whether a sampled request may lend its text to probes, and if not, why."""

import logging
from dataclasses import replace
from urllib.parse import parse_qsl

from sentinel.core.chat import Prompt, Reply
from sentinel.core.live import Exchange, Target
from sentinel.traffic.prompt_size import sample_characters
from sentinel.wire.codec import parse_handling

log = logging.getLogger(__name__)

MAX_SAMPLE_CHARACTERS = 1_000_000
"""Characters of text in a sample. Only the shape of a larger one is kept."""

_KEYS = frozenset({"key", "api_key", "api-key", "apikey", "x-api-key", "subscription-key", "access_token"})
_LOGGED_REASONS = 50


class WithheldError(Exception):
    """Says why a request lends only its shape. Of the request, it quotes at most a header's name."""


class WithheldLog:
    """Logs each reason once. Callers choose the names of headers, so it stops after a few dozen."""

    def __init__(self) -> None:
        self._logged: set[str] = set()

    def __call__(self, reason: str) -> None:
        if reason not in self._logged and len(self._logged) < _LOGGED_REASONS:
            self._logged.add(reason)
            log.info("a sampled request lends probes its sizes and settings but no text, since %s", reason)


def lend(exchange: Exchange, target: Target, prompt: Prompt, reply: Reply) -> Prompt:
    """The prompt with its `handling`, and less its images and forms.

    Raises WithheldError if a probe couldn't send it on the request's terms.
    The body is read a second time here, so that the many requests that aren't drawn pay nothing for it.
    """
    if name := exchange.unknown_header:
        raise WithheldError(
            f"its header {name} may choose a region, an account or a logging policy, and upstream.headers doesn't "
            "give probes the same value"
        )
    if _query(exchange.target) != _query(target.path):
        raise WithheldError("it has a query parameter that probes wouldn't repeat")
    handling = parse_handling(exchange.request or b"", exchange.request_encoding)
    if handling is None:
        raise WithheldError("its body has a field that is unknown, or that probes can't repeat")
    # A form is written on every message or tool, so one that the request had only in places could get a replay refused.
    lent = replace(prompt, handling=handling, images=(), forms=frozenset())
    if sample_characters(lent, reply) > MAX_SAMPLE_CHARACTERS:
        raise WithheldError(f"it holds over {MAX_SAMPLE_CHARACTERS:,} characters")
    return lent


def _query(path: str) -> list[tuple[str, str]]:
    """Less any key, since probes have their own."""
    pairs = parse_qsl(path.partition("?")[2], keep_blank_values=True)
    return [(name, value) for name, value in pairs if name.lower() not in _KEYS]
