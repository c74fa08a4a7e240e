"""The live requests that wait for the mirror: one for each thing that it may draw, and none for long."""

from collections.abc import Collection
from typing import NamedTuple

from sentinel.core.observation import Clock
from sentinel.traffic.lending import Offer, WithheldError, WithheldLog
from sentinel.traffic.requests import ANY, NOT, UserRequest, suits
from sentinel.wire.catalogue import DIALECTS

_PATIENCE = 300.0
"""A feature is waited for while its requests come less than so many seconds apart."""


class Held(NamedTuple):
    request: UserRequest
    offer: Offer
    expires: float


class Waiting:
    def __init__(self, max_age: float, clock: Clock) -> None:
        self._offered = self._drawn = self._withheld = 0
        """The last two are of those that were drawn at random."""
        self._max_age, self._clock = max_age, clock
        self._held, self._awaited_until = dict[str, Held](), dict[str, float]()
        self._log = WithheldLog("a request is not mirrored")

    def offer(self, offer: Offer, also: Collection[str] = ()) -> bool:
        """Return whether it was kept. It is kept `also` for any of those draws that it suits."""
        features = UserRequest(DIALECTS[offer.target.dialect], {}, offer.prompt, offer.tokens).features
        draws = [it for it in (ANY, *features, *also) if it not in self._held and suits(features, it)]
        self._offered += 1
        if not draws:
            return False
        self._drawn += ANY in draws
        try:
            request = offer.lent(is_stored=False)
        except WithheldError as error:
            self._withheld += ANY in draws
            self._log(str(error))
            return False
        self._held |= dict.fromkeys(draws, Held(request, offer, self._clock() + self._max_age))
        self._awaited_until |= dict.fromkeys(features, self._clock() + _PATIENCE)
        return True

    def count_anew(self) -> None:
        self._offered = len({id(it) for it in self._held.values()})
        self._drawn, self._withheld = int(ANY in self._held), 0

    def counts(self) -> tuple[int, int]:
        """The requests since, and about how many of them could not have been mirrored."""
        return self._offered, round(self._offered * self._withheld / max(self._drawn, 1))

    def on_offer(self) -> set[str]:
        now = self._clock()
        features = {*self._held, *(it for it, until in self._awaited_until.items() if until > now)} - {ANY}
        return {ANY, *features, *(NOT + it for it in features if not it.startswith(NOT))}

    def peek(self, draw: str) -> Held | None:
        return self._held.get(draw)

    def take(self, draw: str) -> None:
        if self._held.pop(draw, None) and draw in self._awaited_until:
            self._awaited_until[draw] = self._clock() + _PATIENCE

    def expire(self) -> None:
        self._held = {draw: it for draw, it in self._held.items() if it.expires > self._clock()}
