"""Whether a sampled request may lend its text to probes, and if not, why."""

import logging
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import parse_qsl

from sentinel.core.chat import Prompt, Reply
from sentinel.core.live import Exchange, Target
from sentinel.core.shape import Shape
from sentinel.traffic.prompt_size import sample_characters
from sentinel.traffic.requests import UserRequest
from sentinel.wire.acting import why_it_acts
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import load_request, parse_handling
from sentinel.wire.handling import opt_out

log = logging.getLogger(__name__)

MAX_SAMPLE_CHARACTERS = 1_000_000
"""Characters of text in a sample. Only the shape of a larger one is kept."""

_KEYS = frozenset({"key", "api_key", "api-key", "apikey", "x-api-key", "subscription-key", "access_token"})
_LOGGED_REASONS = 50


class WithheldError(Exception):
    """Says why a request lends only its shape. Of the request, it quotes at most a header's name."""


class WithheldLog:
    """Logs each reason once. Callers choose the names of headers, so it stops after a few dozen."""

    def __init__(self, what: str = "a sampled request lends probes its sizes and settings but no text") -> None:
        self._what, self._logged = what, set[str]()

    def __call__(self, reason: str) -> None:
        if reason not in self._logged and len(self._logged) < _LOGGED_REASONS:
            self._logged.add(reason)
            log.info("%s, since %s", self._what, reason)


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


class Offer(NamedTuple):
    """An answered request, for the capture or the mirror. Its body is read again only if one of them takes it."""

    exchange: Exchange
    target: Target
    prompt: Prompt
    reply: Reply
    shape: Shape
    tokens: int
    """Of the prompt."""

    def lent(self, *, is_stored: bool) -> UserRequest:
        """Raises WithheldError if it may not leave its own way, or be stored."""
        handling = lend(self.exchange, self.target, self.prompt, self.reply).handling
        body = load_request(self.exchange.request or b"", self.exchange.request_encoding)
        if field := opt_out(handling) or ("store" if is_stored and handling.get("store") is False else ""):
            raise WithheldError(f"its field {field} restricts what is done with its text")
        if why := why_it_acts(body, self.prompt):
            raise WithheldError(f"it {why}")
        return UserRequest(DIALECTS[self.target.dialect], body, self.prompt, self.tokens)


def _query(path: str) -> list[tuple[str, str]]:
    """Less any key, since probes have their own."""
    pairs = parse_qsl(path.partition("?")[2], keep_blank_values=True)
    return [(name, value) for name, value in pairs if name.lower() not in _KEYS]
